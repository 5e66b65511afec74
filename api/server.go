// Package api is the HTTP face of the service. Its routes are generated from openapi.yaml.
package api

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config generate.yaml ../openapi.yaml

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/swaggest/swgui/v5emb"

	"github.com/unmix-dev/unmix/api/web"
	"github.com/unmix-dev/unmix/service"
)

// Config holds what the API needs beside the service.
type Config struct {
	Keys []string // with any, each call on jobs or data needs one
	// LocalOnly refuses a Host header that is not a loopback name or one of AllowedHosts. Without keys, that
	// is what stops another site from reaching a loopback server by pointing its own name at it.
	LocalOnly    bool
	AllowedHosts []string

	MaxUpload int64         // bytes in one request
	RateLimit int           // requests a minute for each key, or without keys each address; 0 for no limit
	Patience  time.Duration // with a slow client; see pace

	OpenAPI  []byte
	Log      *slog.Logger
	Registry *prometheus.Registry
}

type server struct {
	Config
	jobs    *service.Service
	metrics http.Handler
}

var _ ServerInterface = (*server)(nil)

func newServer(jobs *service.Service, c Config) (*server, *chi.Mux) {
	s := &server{c, jobs, promhttp.HandlerFor(c.Registry, promhttp.HandlerOpts{})}
	router := chi.NewRouter()
	router.Use(s.observe(), s.pace, s.checkHost, middleware.GetHead)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		fail(w, r, problem{http.StatusNotFound, "there is nothing at this path: /docs lists the calls"})
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, func(method string) bool {
			return !router.Match(chi.NewRouteContext(), method, r.URL.Path)
		})
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		fail(w, r, problem{http.StatusMethodNotAllowed, "this path takes " + strings.Join(allowed, " or ")})
	})
	return s, router
}

// New returns the whole API, with its documentation and the page.
func New(jobs *service.Service, c Config) (http.Handler, error) {
	s, router := newServer(jobs, c)
	checkQuery, err := queryChecker(c.OpenAPI)
	if err != nil {
		return nil, fmt.Errorf("reading openapi.yaml: %w", err)
	}
	HandlerWithOptions(s, ChiServerOptions{
		BaseRouter:       router.With(checkOrigin, s.admit(), checkQuery),
		ErrorHandlerFunc: func(w http.ResponseWriter, r *http.Request, err error) { fail(w, r, badParameter(err)) },
	})
	router.Get("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(c.OpenAPI)
	})
	docs, page := v5emb.New("unmix", "/openapi.yaml", "/docs").ServeHTTP, web.Handler().ServeHTTP
	router.Get("/docs", docs)
	router.Get("/docs/*", docs)
	router.Get("/", page)
	router.Get("/assets/*", page)
	return router, nil
}

// NewProbes returns only health, readiness and metrics, for a process that has only workers.
func NewProbes(jobs *service.Service, c Config) http.Handler {
	s, router := newServer(jobs, c)
	router.Get("/healthz", s.GetHealth)
	router.Get("/readyz", s.GetReadiness)
	router.Get("/metrics", s.GetMetrics)
	return router
}

func (*server) GetHealth(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func (s *server) GetReadiness(w http.ResponseWriter, r *http.Request) {
	if !failed(w, r, s.jobs.Ready(r.Context())) {
		fmt.Fprintln(w, "ready")
	}
}

func (s *server) GetMetrics(w http.ResponseWriter, r *http.Request) { s.metrics.ServeHTTP(w, r) }
