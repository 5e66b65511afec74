//go:build unix

package e2e

import (
	"math/rand/v2"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/unmix-dev/unmix/api/client"
)

func TestAcknowledgedJobsSurviveKill(t *testing.T) {
	t.Parallel()
	s := single(t, "--workers", "2")
	const quick = "algorithm=fastica"
	wantQuick := s.findings(s.submit(quick))
	long, query := s.catch()

	// Uploads and short jobs keep every stage busy, so the kills land anywhere between socket and
	// final write. There are four, because a fifth would fail the long job as one that crashes its worker.
	var acknowledged [][]byte
	for range 4 {
		uploads := make(chan [][]byte)
		go func() { uploads <- uploadUntilRefused(s.url("/jobs?" + quick)) }()
		pause := rand.N(250 * time.Millisecond)
		t.Logf("killing after %v", pause)
		time.Sleep(pause)
		s.stop()
		acknowledged = append(acknowledged, <-uploads...)
		s.start()
	}

	for _, answer := range acknowledged {
		if job := decode[client.Job](t, answer); s.findings(pathOf(job)) != wantQuick {
			t.Errorf("job %s differs from an undisturbed one", job.ID)
		}
	}
	if s.findings(long) != s.findings(s.submit(query)) {
		t.Error("the long job differs from an undisturbed one")
	}
	// A job whose 202 was lost with the server may exist, but then it is whole too.
	for _, job := range decode[client.JobPage](t, []byte(s.get("/jobs?limit=1000"))).Jobs {
		s.succeeded(pathOf(job))
	}
}

func uploadUntilRefused(url string) (jobs [][]byte) {
	for {
		status, job, err := send(http.MethodPost, url, mixture)
		if err != nil || status != http.StatusAccepted {
			return jobs
		}
		jobs = append(jobs, job)
	}
}

func TestTerminateLetsRunningJobsFinish(t *testing.T) {
	t.Parallel()
	s := single(t, "--drain-time", patience.String())
	path, _ := s.catch()

	terminated := time.Now()
	s.signal(syscall.SIGTERM)
	if code := s.wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	exited := time.Now()

	s.start()
	if finished := *s.succeeded(path).FinishedAt; finished.Before(terminated) || finished.After(exited) {
		t.Errorf("the job finished at %v, not between the signal (%v) and the exit (%v)", finished, terminated, exited)
	}
}

func TestTerminateRequeuesJobsThatOutlastTheDrain(t *testing.T) {
	t.Parallel()
	s := single(t, "--drain-time", "50ms")
	path := s.submit(endless)

	// Six, because five crashes would fail the job, and a drain must not count as one.
	for range 6 {
		s.underWay(path)
		s.signal(syscall.SIGTERM)
		if code := s.wait(); code != 0 {
			t.Fatalf("exit code %d", code)
		}
		s.start()
	}
	if job := s.underWay(path); job.Status != client.Running {
		t.Errorf("the job is %s: %+v", job.Status, job.Error)
	}
}

func TestDrainingServerIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	s := single(t, "--drain-time", "1h")
	s.underWay(s.submit(endless))

	s.signal(syscall.SIGTERM)
	await(t, "/readyz to say 503", func() bool {
		status, _, err := send(http.MethodGet, s.url("/readyz"), nil)
		must(t, err)
		return status == http.StatusServiceUnavailable
	})
	s.get("/healthz")

	s.signal(syscall.SIGTERM) // a second signal does not wait
	s.wait()
}
