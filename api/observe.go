package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// An exchange is what is learnt about a request as it is served.
type exchange struct {
	id       string
	response middleware.WrapResponseWriter
	owner    string        // stands for the API key; empty without keys
	job      string        // its id
	held     time.Duration // spent waiting for the job, at the client's wish
	err      error
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// observe gives each request an id, a line in the log and its metrics, and turns a panic into a 500.
func (s *server) observe() func(http.Handler) http.Handler {
	with := promauto.With(s.Registry)
	inFlight := with.NewGauge(prometheus.GaugeOpts{Name: "unmix_http_requests_in_flight", Help: "Requests being served."})
	requests := with.NewCounterVec(prometheus.CounterOpts{Name: "unmix_http_requests_total", Help: "Requests answered."},
		[]string{"method", "route", "code"})
	durations := with.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "unmix_http_request_duration_seconds",
		Help:    "Time to answer, without any spent waiting for a job.",
		Buckets: []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 60},
	}, []string{"method", "route"})

	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			began := time.Now()
			x := &exchange{id: uuid.NewString(), response: middleware.NewWrapResponseWriter(w, r.ProtoMajor)}
			w, r = x.response, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
			w.Header().Set("X-Request-Id", x.id)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			inFlight.Inc()
			defer func() {
				inFlight.Dec()
				method, route := labels(r)
				requests.WithLabelValues(method, route, strconv.Itoa(x.status())).Inc()
				durations.WithLabelValues(method, route).Observe((time.Since(began) - x.held).Seconds())
				s.logRequest(r, x, time.Since(began))
			}()
			defer func() {
				if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // as net/http compares it
					panic(cause)
				} else if cause != nil {
					fail(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
				}
			}()
			next.ServeHTTP(w, r)
		})
	}
}

func (x *exchange) status() int { return cmp.Or(x.response.Status(), http.StatusOK) }

// labels come from closed sets, whatever a client sends.
func labels(r *http.Request) (method, route string) {
	method = "other"
	if slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete}, r.Method) {
		method = r.Method
	}
	return method, cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "other")
}

// logRequest leaves out the query and the headers, where a key could be.
func (s *server) logRequest(r *http.Request, x *exchange, took time.Duration) {
	method, route := labels(r)
	level := slog.LevelInfo
	switch {
	case x.status() >= http.StatusInternalServerError:
		level = slog.LevelError
	case slices.Contains(probes, route):
		level = slog.LevelDebug
	}
	attrs := []any{"request_id", x.id, "method", method, "route", route, "status", x.status(), "seconds", took.Seconds()}
	if x.job != "" {
		attrs = append(attrs, "job_id", x.job)
	}
	if x.err != nil {
		attrs = append(attrs, "error", x.err)
	}
	s.Log.Log(r.Context(), level, "request", attrs...)
}

func (x *exchange) holdFrom(began time.Time) { x.held += time.Since(began) }
