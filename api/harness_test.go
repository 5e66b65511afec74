package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation/signal"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

const (
	quick   = "/jobs?algorithm=fastica"
	endless = "/jobs?algorithm=anica&preset=paper&patience=0&max_epochs=1000000"
)

var (
	openAPI  = check(os.ReadFile("../openapi.yaml"))
	contract = sync.OnceValue(func() routers.Router {
		return check(legacy.NewRouter(check(openapi3.NewLoader().LoadFromData(openAPI))))
	})
)

func TestMain(m *testing.M) {
	// The S3 client keeps its connections open.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A node is one process of the service, behind a real HTTP server.
type node struct {
	t       testing.TB
	url     string
	headers []string // sent with every call
	log     *logBuffer
	drain   func() // begins to stop it
	stop    func()
}

type option func(*service.Config, *api.Config)

func noWorkers(s *service.Config, _ *api.Config) { s.Workers = 0 }

// hasty makes a node take over silent jobs within a test's time.
func hasty(s *service.Config, _ *api.Config) { s.Silence = 200 * time.Millisecond }

func around(f func(operation string, run func() error) error) option {
	return func(s *service.Config, _ *api.Config) { s.Storage.Around = f }
}

func start(t testing.TB, store storage.Config, options ...option) *node {
	t.Helper()
	logs, registry := &logBuffer{}, prometheus.NewRegistry()
	log := slog.New(slog.NewJSONHandler(logs, nil))
	serviceConfig := service.Config{
		Storage: store, Workers: 2, MaxMemory: 1 << 30, MaxDecoded: 1 << 28, MaxChannels: 64, MaxQueue: 100, MaxJobTime: time.Hour,
		Log: log, Registry: registry,
	}
	apiConfig := api.Config{LocalOnly: true, MaxUpload: 1 << 26, Patience: time.Minute, OpenAPI: openAPI, Log: log, Registry: registry}
	for _, o := range options {
		o(&serviceConfig, &apiConfig)
	}
	ctx, drain := context.WithCancel(context.Background())
	jobs := check(service.Open(ctx, serviceConfig))
	server := httptest.NewServer(check(api.New(jobs, apiConfig)))
	n := &node{t: t, url: server.URL, log: logs, drain: drain, stop: sync.OnceFunc(func() {
		drain()
		<-jobs.Drained()
		server.Close()
		jobs.Close()
		if t.Failed() {
			t.Log(logs)
		}
	})}
	t.Cleanup(n.stop)
	return n
}

// embedded starts a node for a test that does not depend on the back end.
func embedded(t *testing.T, options ...option) (*node, storage.Config) {
	t.Parallel()
	store := storagetest.Embedded(t)
	return start(t, store, options...), store
}

type logBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

// with returns the node as a client sees it that always sends this header.
func (n *node) with(header string) *node {
	other := *n
	other.headers = append([]string{header}, n.headers...)
	return &other
}

func (n *node) request(method, path string, body io.Reader) *http.Request {
	r := check(http.NewRequest(method, n.url+path, body))
	for _, header := range n.headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	return r
}

type answer struct {
	*http.Response
	t    testing.TB
	body []byte
}

// call checks every answer against openapi.yaml.
func (n *node) call(method, path string, body []byte) answer {
	n.t.Helper()
	request := n.request(method, path, bytes.NewReader(body))
	response := check(http.DefaultClient.Do(request))
	defer response.Body.Close()
	a := answer{response, n.t, check(io.ReadAll(response.Body))}
	if route, params, err := contract().FindRoute(request); err == nil {
		err := openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: params},
			Status:                 a.StatusCode,
			Header:                 a.Header,
			Body:                   io.NopCloser(bytes.NewReader(a.body)),
			Options:                &openapi3filter.Options{IncludeResponseStatus: true},
		})
		if unparsed, ok := errors.AsType[*openapi3filter.ParseError](err); err != nil && (!ok || unparsed.Kind != openapi3filter.KindUnsupportedFormat) {
			n.t.Errorf("%s %s breaks the contract: %.600v", method, path, err)
		}
	}
	return a
}

func (n *node) get(path string) answer               { n.t.Helper(); return n.call("GET", path, nil) }
func (n *node) post(path string, body []byte) answer { n.t.Helper(); return n.call("POST", path, body) }

// want checks the status, and that the body holds each of the words.
func (a answer) want(status int, words ...string) answer {
	a.t.Helper()
	ok := a.StatusCode == status
	for _, word := range words {
		ok = ok && bytes.Contains(a.body, []byte(word))
	}
	if !ok {
		a.t.Fatalf("%s %s: want %d with %q, got %d: %.600s", a.Request.Method, a.Request.URL.RequestURI(), status, words, a.StatusCode, a.body)
	}
	return a
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	if err := json.Unmarshal(a.body, &value); err != nil {
		a.t.Fatalf("%v in %.300s", err, a.body)
	}
	return value
}

// submit returns the path of a new job.
func (n *node) submit(path string, body []byte) string {
	n.t.Helper()
	return n.post(path, body).want(202).Header.Get("Location")
}

func (n *node) job(path string) client.Job {
	n.t.Helper()
	return decode[client.Job](n.get(path).want(200))
}

// end waits for a job, and checks how it ended.
func (n *node) end(path string, want client.Status) client.Job {
	n.t.Helper()
	job := n.with("Prefer: wait=60").job(path)
	if job.Status != want {
		n.t.Fatalf("the job is %s, not %s: %+v", job.Status, want, job.Error)
	}
	return job
}

// fit returns the path of a job that has succeeded.
func (n *node) fit(path string, body []byte) string {
	n.t.Helper()
	path = n.submit(path, body)
	n.end(path, client.Succeeded)
	return path
}

// eventually waits for what gives no signal.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (n *node) running(path string) {
	n.t.Helper()
	eventually(n.t, "progress", func() bool { return n.job(path).Progress.Epoch > 0 })
}

func (n *node) metric(series string) float64 {
	n.t.Helper()
	for line := range strings.Lines(string(n.get("/metrics").body)) {
		if value, ok := strings.CutPrefix(line, series+" "); ok {
			return check(strconv.ParseFloat(strings.TrimSpace(value), 64))
		}
	}
	n.t.Fatalf("there is no metric %s", series)
	return 0
}

// matrix reads signals in any format.
func (a answer) matrix() *mat.Dense {
	a.t.Helper()
	x := signal.Collect(check(format.Read(format.SamplesByChannels, format.Limits{}, format.Input{Data: a.want(200).body})))
	return mat.NewDense(len(x.Data)/x.Channels, x.Channels, x.Data)
}

// Three uniform sources, their mixture, and the mixture as files.
var (
	sources, mixture = mix(2000)
	npy, csv         = encode("npy", mixture), encode("csv", mixture)
)

func mix(samples int) (s, x *mat.Dense) {
	random := rand.New(rand.NewPCG(1, 2))
	s, x = mat.NewDense(samples, 3, nil), &mat.Dense{}
	s.Apply(func(_, _ int, _ float64) float64 { return random.Float64() - 0.5 }, s)
	x.Mul(s, mat.NewDense(3, 3, []float64{.6, .3, .2, .2, .7, .3, .4, .1, .8}))
	return s, x
}

func encode(name string, x mat.Matrix) []byte {
	raw := mat.DenseCopyOf(x).RawMatrix()
	table := format.Table{Signal: signal.Dense[float64]{Channels: raw.Cols, Data: raw.Data}, SampleRate: 100}
	for i := range raw.Cols {
		table.Names = append(table.Names, fmt.Sprintf("mic%d", i))
	}
	var file bytes.Buffer
	check(0, format.Write(&file, name, table))
	return file.Bytes()
}

func wantSources(t *testing.T, found *mat.Dense) {
	t.Helper()
	for i := range 3 {
		var best float64
		for j := range found.RawMatrix().Cols {
			best = max(best, math.Abs(stat.Correlation(mat.Col(nil, i, sources), mat.Col(nil, j, found), nil)))
		}
		if best < 0.99 {
			t.Errorf("source %d was found with correlation %.4f", i, best)
		}
	}
}

func wantClose(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	if !mat.EqualApprox(got, want, 1e-5) {
		t.Errorf("%s: got\n%v\nwant\n%v", what, mat.Formatted(got, mat.Excerpt(2)), mat.Formatted(want, mat.Excerpt(2)))
	}
}

// form makes a multipart body from names and values, and the header that goes with it. A name with a dot is a file's.
func form(pairs ...string) (header string, body []byte) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for pair := range slices.Chunk(pairs, 2) {
		if strings.Contains(pair[0], ".") {
			check(io.WriteString(check(w.CreateFormFile("file", pair[0])), pair[1]))
		} else {
			check(0, w.WriteField(pair[0], pair[1]))
		}
	}
	w.Close()
	return "Content-Type: " + w.FormDataContentType(), buffer.Bytes()
}
