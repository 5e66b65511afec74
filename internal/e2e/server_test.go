//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/unmix-dev/unmix/api/client"
)

// Each request has a connection of its own, because the last one's server may have been killed.
var web = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

// A server is an `unmix serve` or `unmix worker` process.
type server struct {
	*process
	address string
}

func unmix(t *testing.T, args ...string) *server {
	t.Helper()
	must(t, build())
	s := &server{address: loopback(freePorts(1))}
	command := append([]string{binary}, args...)
	s.process = launch(t, syscall.SIGKILL, func() bool { return answers(s.url("/readyz")) }, append(command, "--addr", s.address)...)
	return s
}

// single starts a server that needs nothing else.
func single(t *testing.T, flags ...string) *server {
	t.Helper()
	return unmix(t, append([]string{"serve", "--data-dir", t.TempDir()}, flags...)...)
}

func (s *server) url(path string) string { return "http://" + s.address + path }

// send returns an answer's status and body. Each header is a name followed by its value.
func send(method, url string, body []byte, header ...string) (int, []byte, error) {
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := web.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

func answers(url string) bool {
	status, _, err := send(http.MethodGet, url, nil)
	return err == nil && status == http.StatusOK
}

// call returns the body of an answer, which must be a success.
func (s *server) call(method, path string, body []byte, header ...string) []byte {
	s.t.Helper()
	status, answer, err := send(method, s.url(path), body, header...)
	if err != nil || status >= 300 {
		s.t.Fatalf("%s %s: %d %s %v", method, path, status, answer, err)
	}
	return answer
}

func (s *server) get(path string) string {
	s.t.Helper()
	return string(s.call(http.MethodGet, path, nil))
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

// submit starts a job on the mixture and returns its path.
func (s *server) submit(query string) string {
	s.t.Helper()
	return pathOf(decode[client.Job](s.t, s.call(http.MethodPost, "/jobs?"+query, mixture)))
}

func pathOf(job client.Job) string { return "/jobs/" + job.ID }

func (s *server) job(path string, header ...string) client.Job {
	s.t.Helper()
	return decode[client.Job](s.t, s.call(http.MethodGet, path, nil, header...))
}

func ended(job client.Job) bool { return job.Status != client.Queued && job.Status != client.Running }

// underWay waits until a job has reported an epoch or ended.
func (s *server) underWay(path string) (job client.Job) {
	s.t.Helper()
	await(s.t, "the job's first epoch", func() bool {
		job = s.job(path)
		return job.Progress.Epoch > 0 || ended(job)
	})
	return job
}

// succeeded waits for a job, which must succeed.
func (s *server) succeeded(path string) (job client.Job) {
	s.t.Helper()
	await(s.t, "the job to end", func() bool {
		job = s.job(path, "Prefer", "wait=5")
		return ended(job)
	})
	if job.Status != client.Succeeded {
		s.t.Fatalf("the job is %s: %+v", job.Status, job.Error)
	}
	return job
}

// findings waits for a job, and returns all that must not depend on how its run was disturbed.
func (s *server) findings(path string) string {
	s.t.Helper()
	result := s.succeeded(path).Result
	return fmt.Sprint(*result, s.get(path+"/model"), s.get(path+"/history"), s.get(path+"/sources"))
}

// metric sums the samples whose name and labels start with prefix.
func (s *server) metric(prefix string) (sum float64) {
	s.t.Helper()
	for line := range strings.Lines(s.get("/metrics")) {
		if strings.HasPrefix(line, prefix) {
			fields := strings.Fields(line)
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			must(s.t, err)
			sum += value
		}
	}
	return sum
}

// lasting gives the parameters of a job that runs for exactly so many epochs.
func lasting(epochs int) string {
	return fmt.Sprintf("algorithm=anica&preset=paper&patience=0&max_epochs=%d", epochs)
}

// endless is a job that no test waits out.
var endless = lasting(1_000_000)

// catch submits ever longer jobs until one is seen at work with most of its epochs still to come,
// so that a test can disturb it however fast the machine is.
func (s *server) catch() (path, query string) {
	s.t.Helper()
	for epochs := 500; ; epochs *= 2 {
		query = lasting(epochs)
		path = s.submit(query)
		if job := s.underWay(path); !ended(job) && job.Progress.Epoch < epochs/4 {
			return path, query
		}
		s.call(http.MethodDelete, path, nil)
	}
}

// mixture is a table of three channels that mix three uniform sources.
var mixture = func() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	table := []byte("left,middle,right\n")
	for range 4096 {
		a, b, c := random.Float64(), random.Float64(), random.Float64()
		table = fmt.Appendf(table, "%.5f,%.5f,%.5f\n", a+0.6*b+0.2*c, 0.5*a+b+0.4*c, 0.3*a+0.7*b+c)
	}
	return table
}()
