package api_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

// A fault names the nth call of a storage operation.
type fault struct {
	operation string
	nth       int
	afterward bool // it takes effect and then reports failure, as a commit can
}

// A fuse counts the calls of each operation, and fails one.
type fuse struct {
	sync.Mutex
	calls map[string]int
	fault fault
}

// arm starts a new count, and returns the last.
func (f *fuse) arm(next fault) (calls map[string]int) {
	f.Lock()
	defer f.Unlock()
	calls, f.calls, f.fault = f.calls, map[string]int{}, next
	return calls
}

func (f *fuse) around(operation string, run func() error) error {
	f.Lock()
	f.calls[operation]++
	blown, afterward := operation == f.fault.operation && f.calls[operation] == f.fault.nth, f.fault.afterward
	f.Unlock()
	if !blown {
		return run()
	}
	if afterward {
		_ = run()
	}
	return fmt.Errorf("%w: injected in %s", storage.ErrFailed, operation)
}

// insist repeats a call that the server could not serve, as a client would.
func (n *node) insist(method, path string, body []byte) answer {
	n.t.Helper()
	a := n.call(method, path, body)
	if a.StatusCode == http.StatusServiceUnavailable && a.Header.Get("Retry-After") != "" {
		a = n.call(method, path, body)
	}
	return a
}

func TestEachStorageOperationFailsInTurn(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		f := fuse{calls: map[string]int{}}
		n := start(t, store, around(f.around))
		short := encode("csv", mixture.Slice(0, 300, 0, 3))
		life := func() (results string) {
			keyed := n.with("Idempotency-Key: k").with("Prefer: wait=60")
			path := keyed.insist("POST", quick, short).want(202).Header.Get("Location")
			keyed.insist("GET", path, nil).want(200, `"succeeded"`)
			n.insist("GET", "/jobs", nil).want(200)
			n.insist("POST", path+"/cancel", nil).want(200, `"succeeded"`)
			for _, part := range []string{"/model", "/history", "/sources"} {
				results += string(n.insist("GET", path+part, nil).want(200).body)
			}
			n.insist("DELETE", path, nil)
			n.insist("GET", path, nil).want(404)
			return results
		}
		want := life()
		calm := f.arm(fault{})
		for operation, calls := range calm {
			for i := range 2 * calls {
				next := fault{operation, i/2 + 1, i%2 == 1}
				if f.arm(next); life() != want {
					t.Fatalf("the results changed with %+v", next)
				}
			}
		}
		if failures := n.metric("unmix_storage_errors_total"); len(calm) < 16 || failures < 40 {
			t.Errorf("%v failures among the operations %v", failures, calm)
		}
		n.stop()

		swept := check(storage.Open(t.Context(), store))
		defer swept.Close()
		check(swept.Sweep(t.Context(), time.Now().Add(time.Minute)))
		wantEmpty(t, store)
	})
}

// An outage fails the named operations while it lasts.
type outage struct {
	operations atomic.Pointer[[]string]
	err        error
	hits       atomic.Int64
}

func (o *outage) set(operations ...string) { o.operations.Store(&operations) }

func (o *outage) around(operation string, run func() error) error {
	if failing := o.operations.Load(); failing != nil && slices.Contains(*failing, operation) {
		o.hits.Add(1)
		return o.err
	}
	return run()
}

func TestAFullDiskRefusesUploadsAndLosesNoJob(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		disk := outage{err: storage.ErrFull}
		n := start(t, store, around(disk.around))
		for _, operation := range []string{"create blob", "write blob", "save blob", "insert"} {
			disk.set(operation)
			n.post(quick, csv).want(507, "disk is full")
			wantEmpty(t, store)
		}

		disk.set("beat", "finish")
		path := n.submit(quick, csv)
		eventually(t, "the result to be refused", func() bool { return strings.Contains(n.log.String(), "waiting for storage") })
		n.get(path).want(200, `"running"`)
		disk.set()
		n.end(path, client.Succeeded)
		wantSources(t, n.get(path+"/sources").matrix())
	})
}

func TestHistorySurvivesFailedHeartbeats(t *testing.T) {
	database := outage{err: storage.ErrFailed}
	database.set("beat", "ping")
	n, _ := embedded(t, around(database.around))
	path := n.submit(endless, npy)
	eventually(t, "two failed heartbeats", func() bool { return database.hits.Load() >= 2 })
	n.get("/readyz").want(503)
	database.set()
	n.running(path)
	n.get(path+"/history").want(200, `{"epochs":[{"epoch":1,`)
}

func TestADamagedBlobFailsItsJobAlone(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store)
		ended := n.fit(quick, npy)
		n.stop()
		n = start(t, store, noWorkers)
		queued := n.submit(quick+"&from_job="+n.job(ended).ID, nil)
		n.stop()
		damaged := slices.Clone(npy)
		damaged[1000] ^= 1
		storagetest.SetBlob(t, store, storagetest.Blobs(t, store)[0], damaged)

		n = start(t, store)
		if job := n.end(queued, client.Failed); job.Error.Code != "damaged_upload" {
			t.Errorf("error %+v", job.Error)
		}
		n.get(ended+"/sources").want(500, "damaged")
		wantSources(t, n.post(ended+"/transform", npy).matrix())
		n.fit(quick, npy)
	})
}

func TestAPanicFailsOneJobOrRequest(t *testing.T) {
	var victim atomic.Value
	n, store := embedded(t, around(func(operation string, run func() error) error {
		if victim.CompareAndSwap(operation, "") {
			panic("/secret/path")
		}
		return run()
	}))
	victim.Store("write blob")
	n.post(quick, npy).want(500, "request_id")
	wantEmpty(t, store)

	victim.Store("open blob")
	if job := n.end(n.submit(quick, npy), client.Failed); job.Error.Code != "internal" || strings.Contains(job.Error.Message, "secret") {
		t.Errorf("error %+v", job.Error)
	}
	n.fit(quick, npy)
}

func TestAJobThatAlwaysKillsItsWorkerFailsAlone(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		// To the store, a dead worker is one that started a job and never wrote again.
		var starts atomic.Int64
		n := start(t, store, hasty, around(func(operation string, run func() error) error {
			switch {
			case operation == "start":
				err := run()
				if err == nil {
					starts.Add(1)
				}
				return err
			case (operation == "beat" || operation == "open blob") && starts.Load() <= 5:
				return storage.ErrFenced
			}
			return run()
		}))
		if job := n.end(n.submit(quick, npy), client.Failed); job.Error.Code != "worker_lost" || starts.Load() != 5 {
			t.Errorf("error %+v after %d starts", job.Error, starts.Load())
		}
		n.fit(quick, npy)
	})
}

func TestAFrozenWorkerCannotOverwriteTheResult(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		var frozen atomic.Bool
		thaw, late := make(chan struct{}), make(chan error, 1)
		n := start(t, store, hasty, around(func(operation string, run func() error) error {
			if operation != "finish" || frozen.Swap(true) {
				return run()
			}
			<-thaw
			err := run()
			late <- err
			return err
		}))
		path := n.fit(quick, npy)
		before := n.get(path).body
		close(thaw)
		if err := <-late; !errors.Is(err, storage.ErrFenced) {
			t.Errorf("the late write got %v", err)
		}
		n.get(path).want(200, string(before))
		if n.metric("unmix_jobs_recovered_total") == 0 {
			t.Error("no takeover was counted")
		}
	})
}

func TestARestartResumesJobsThatWereCutOff(t *testing.T) {
	// With no hand-back, stopping leaves the store as a kill would.
	killed := outage{err: storage.ErrFailed}
	killed.set("requeue")
	n, store := embedded(t, around(killed.around))
	path := n.submit(endless, npy)
	n.running(path)
	n.stop()

	n = start(t, store, func(s *service.Config, _ *api.Config) { s.Silence = time.Hour })
	n.running(path)
	if n.metric("unmix_jobs_recovered_total") != 1 {
		t.Error("the job was not recovered at start")
	}
}

func TestDrainFinishesShortJobsAndHandsBackLongOnes(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		reached, proceed := make(chan struct{}), make(chan struct{})
		n := start(t, store, func(s *service.Config, _ *api.Config) { s.DrainTime = time.Second }, around(func(operation string, run func() error) error {
			if operation == "finish" {
				close(reached)
				<-proceed
			}
			return run()
		}))
		long, short := n.submit(endless, npy), n.submit(quick, npy)
		n.running(long)
		<-reached
		n.drain()
		eventually(t, "readiness to end", func() bool { return n.get("/readyz").StatusCode == http.StatusServiceUnavailable })
		n.post(quick, npy).want(503, "shutting down")
		close(proceed)
		n.end(short, client.Succeeded)
		n.end(long, client.Queued)
		n.stop()

		var crashes int
		if check(0, storagetest.DB(t, store).QueryRow("SELECT sum(crashes) FROM jobs").Scan(&crashes)); crashes != 0 {
			t.Error("the drain counted as a crash")
		}
		start(t, store).running(long)
	})
}
