//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/unmix-dev/unmix/api/client"
)

// A cluster has a PostgreSQL and an S3 server of its own, so a test may restart them.
type cluster struct {
	t            *testing.T
	postgres, s3 *process
	flags        []string
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	need(t, "weed")
	bin, err := exec.Command(need(t, "pg_config"), "--bindir").Output()
	must(t, err)
	need(t, filepath.Join(strings.TrimSpace(string(bin)), "postgres"))

	// PostgreSQL may run as another user, who could not enter t.TempDir.
	data, err := os.MkdirTemp("", "unmix-postgres-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(data) })

	postgresPort, s3Port := freePorts(1), freePorts(8)
	database := fmt.Sprintf("postgres://unmix@%s/postgres?sslmode=disable", loopback(postgresPort))
	endpoint := "http://" + loopback(s3Port)
	postgresReady := func() bool { return exec.Command("pg_isready", "--dbname", database).Run() == nil }
	s3Ready := func() bool { return answers(endpoint + "/healthz") }
	return &cluster{
		t: t,
		// SIGQUIT stops PostgreSQL as a crash would, but with all its child processes.
		postgres: launch(t, syscall.SIGQUIT, postgresReady, root+"/.ci/postgres", data, strconv.Itoa(postgresPort)),
		s3:       launch(t, syscall.SIGKILL, s3Ready, root+"/.ci/s3", t.TempDir(), strconv.Itoa(s3Port)),
		flags:    []string{"--database", database, "--blobs", "s3://unmix?endpoint=" + endpoint},
	}
}

func (c *cluster) api() *server {
	c.t.Helper()
	return unmix(c.t, append([]string{"serve", "--workers", "0"}, c.flags...)...)
}

func (c *cluster) worker(flags ...string) *server {
	c.t.Helper()
	return unmix(c.t, slices.Concat([]string{"worker", "--workers", "1"}, c.flags, flags)...)
}

func (s *server) awaitIdle() {
	s.t.Helper()
	await(s.t, "the worker to go idle", func() bool { return s.metric("unmix_workers_busy") == 0 })
}

// follow returns a function that gives a job's next event.
func (s *server) follow(path string) func() (name string, job client.Job) {
	s.t.Helper()
	response, err := web.Get(s.url(path + "/events"))
	must(s.t, err)
	s.t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() (name string, job client.Job) {
		s.t.Helper()
		for lines.Scan() {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				name = value
			case "data":
				return name, decode[client.Job](s.t, []byte(value))
			}
		}
		s.t.Fatalf("the events ended early: %v", lines.Err())
		return
	}
}

func TestJobsAreFollowedAndCanceledAcrossProcesses(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, second := c.api(), c.api()

	path := first.submit(endless)
	next := second.follow(path)
	if _, job := next(); job.Status != client.Queued || second.metric("unmix_queue_depth") != 1 {
		t.Fatalf("with no worker the job is %s, in a queue of %v", job.Status, second.metric("unmix_queue_depth"))
	}

	worker := c.worker()
	for epoch, advances := 0, 0; advances < 2; {
		if _, job := next(); job.Progress.Epoch > epoch {
			epoch, advances = job.Progress.Epoch, advances+1
		}
	}
	if history := decode[client.History](t, []byte(second.get(path+"/history"))); len(history.Epochs) < 2 {
		t.Errorf("the running job's history has %d epochs", len(history.Epochs))
	}

	first.call(http.MethodPost, path+"/cancel", nil)
	name, job := next()
	for name != "done" {
		name, job = next()
	}
	if job.Status != client.Canceled {
		t.Errorf("the last event says %s", job.Status)
	}
	worker.awaitIdle()

	path = first.submit(lasting(200))
	if job := second.job(path, "Prefer", "wait=60"); job.Status != client.Succeeded {
		t.Fatalf("waiting returned a job that is %s", job.Status)
	}
	alone := single(t)
	if second.findings(path) != alone.findings(alone.submit(lasting(200))) {
		t.Error("the cluster and a single server found different things")
	}
}

func TestLostWorkersJobsAreTakenOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	api := c.api()

	// The three losses share one test, since each has to wait for the silence to be noticed.
	lose := func(worker *server, signal syscall.Signal, path string) time.Time {
		worker.signal(signal)
		if job := api.job(path); job.Status != client.Running {
			t.Fatalf("the job was already %s when its worker was lost", job.Status)
		}
		return time.Now()
	}
	frozen := c.worker()
	frozenJob, frozenQuery := api.catch()
	lose(frozen, syscall.SIGSTOP, frozenJob)
	killed := c.worker()
	killedJob, killedQuery := api.catch()
	lost := lose(killed, syscall.SIGKILL, killedJob)
	napping := c.worker()
	endlessJob := api.submit(endless)
	api.underWay(endlessJob)
	napped := lose(napping, syscall.SIGSTOP, endlessJob)
	c.worker("--workers", "3")

	// A worker that wakes while another runs its job gives way.
	await(t, "the takeover", func() bool {
		job := api.job(endlessJob)
		return job.Status == client.Running && job.StartedAt.After(napped)
	})
	napping.signal(syscall.SIGCONT)
	napping.awaitIdle()
	if job := api.job(endlessJob); job.Status != client.Running {
		t.Errorf("the woken worker left the job %s", job.Status)
	}
	api.call(http.MethodPost, endlessJob+"/cancel", nil)

	if delay := api.succeeded(killedJob).StartedAt.Sub(lost); delay < 0 || delay > 30*time.Second {
		t.Errorf("the killed worker's job started again after %v", delay)
	}
	if api.findings(killedJob) != api.findings(api.submit(killedQuery)) {
		t.Error("the killed worker's job differs from an undisturbed one")
	}

	// One that wakes after its job has ended changes nothing.
	want, before := api.findings(api.submit(frozenQuery)), api.succeeded(frozenJob)
	frozen.signal(syscall.SIGCONT)
	frozen.awaitIdle()
	if after := api.job(frozenJob); !reflect.DeepEqual(before, after) {
		t.Errorf("the thawed worker changed the job from %+v to %+v", before, after)
	}
	if api.findings(frozenJob) != want {
		t.Error("the frozen worker's job differs from an undisturbed one")
	}
}

func TestJobsSurviveRestartsOfStorage(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	api, worker := c.api(), c.worker()

	for _, storage := range []*process{c.postgres, c.s3} {
		running, query := api.catch()
		// The first job's heartbeat meets the database's outage, and this one's download meets S3's.
		queued := api.submit(query)
		faults := worker.metric("unmix_storage_errors_total")
		storage.stop()

		await(t, "/readyz to fail", func() bool { return !answers(api.url("/readyz")) })
		status, answer, err := send(http.MethodPost, api.url("/jobs"), mixture)
		if status != http.StatusServiceUnavailable {
			t.Errorf("an upload without %s got %d %s %v", storage.command[0], status, answer, err)
		}
		api.get("/healthz")
		worker.get("/healthz")
		await(t, "the worker to meet the outage", func() bool { return worker.metric("unmix_storage_errors_total") > faults })

		storage.start()
		await(t, "/readyz to recover", func() bool { return answers(api.url("/readyz")) })
		want := api.findings(api.submit(query))
		if api.findings(running) != want || api.findings(queued) != want {
			t.Errorf("a job that outlived %s differs from an undisturbed one", storage.command[0])
		}
	}
}
