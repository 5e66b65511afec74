package storage_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

func open(t testing.TB, c storage.Config) *storage.Store {
	t.Helper()
	s, err := storage.Open(t.Context(), c)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func newJob(blobs ...storage.BlobRef) storage.NewJob {
	return storage.NewJob{ID: uuid.Must(uuid.NewV7()).String(), Created: time.Now(), Request: []byte(`{}`), Blobs: blobs, Queue: "q", MaxQueued: 100}
}

func insert(t *testing.T, s *storage.Store, j storage.NewJob) storage.Attempt {
	t.Helper()
	must(t, s.Insert(t.Context(), j))
	return storage.Attempt{Job: j.ID, Number: 1}
}

func save(t *testing.T, s *storage.Store, content []byte) storage.BlobRef {
	t.Helper()
	blob, err := s.NewBlob(true)
	must(t, err)
	defer blob.Close()
	for part := range slices.Chunk(content, 1<<20) {
		_, err = blob.Write(part)
		must(t, err)
	}
	must(t, blob.Seal())
	must(t, blob.Save(t.Context()))
	return blob.BlobRef
}

func TestOnlyTheCurrentAttemptWrites(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s, ctx := open(t, c), t.Context()
		end := func(model string) storage.End {
			return storage.End{Status: storage.Succeeded, Outcome: []byte(`{}`), Model: []byte(model)}
		}
		stale := insert(t, s, newJob())
		must(t, s.Start(ctx, stale, time.Now()))
		must(t, s.Beat(ctx, stale, storage.Report{Progress: []byte(`1`), Epochs: storage.Epochs{First: 1, Last: 1, Lines: []byte("stale\n")}}))
		must(t, s.Requeue(ctx, stale, true))

		wantErr(t, "start", s.Start(ctx, stale, time.Now()), storage.ErrFenced)
		wantErr(t, "beat", s.Beat(ctx, stale, storage.Report{}), storage.ErrFenced)
		wantErr(t, "finish", s.Finish(ctx, stale, end(`"stale"`)), storage.ErrFenced)
		wantErr(t, "requeue", s.Requeue(ctx, stale, true), storage.ErrFenced)

		next := storage.Attempt{Job: stale.Job, Number: 2}
		must(t, s.Finish(ctx, next, end(`"next"`)))
		wantErr(t, "second finish", s.Finish(ctx, next, end(`"again"`)), storage.ErrFenced)
		wantErr(t, "cancel", s.Cancel(ctx, next.Job), storage.ErrFenced)

		job, err := s.Job(ctx, next.Job)
		must(t, err)
		model, err := s.Model(ctx, next.Job)
		must(t, err)
		history, err := s.History(ctx, next.Job, 0)
		must(t, err)
		if job.Status != storage.Succeeded || job.Crashes != 1 || job.Progress != nil || string(model) != `"next"` || len(history) != 0 {
			t.Errorf("job %+v, model %s, history %v", job, model, history)
		}
	})
}

func TestARepeatedReportIsStoredOnce(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		a := insert(t, s, newJob())
		for _, e := range []storage.Epochs{
			{First: 1, Last: 1, Lines: []byte("1\n")},
			{First: 2, Last: 2, Lines: []byte("2\n")},
			{First: 2, Last: 3, Lines: []byte("2\n3\n")},
		} {
			must(t, s.Beat(t.Context(), a, storage.Report{Epochs: e}))
		}
		runs, err := s.History(t.Context(), a.Job, 0)
		must(t, err)
		if len(runs) != 2 || string(runs[0].Lines)+string(runs[1].Lines) != "1\n2\n3\n" {
			t.Errorf("history %+v", runs)
		}
	})
}

func TestInsertKeepsKeysAndTheQueueLimit(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		try := func(owner, key string) error {
			j := newJob()
			j.Owner, j.IdempotencyKey, j.MaxQueued = owner, key, 3
			return s.Insert(t.Context(), j)
		}
		must(t, try("a", "key"))
		wantErr(t, "same key", try("a", "key"), storage.ErrDuplicate)
		must(t, try("b", "key"))
		must(t, try("a", ""))
		wantErr(t, "fourth", try("a", ""), storage.ErrQueueFull)

		backlog, err := s.Backlog(t.Context())
		must(t, err)
		var entries int
		must(t, storagetest.DB(t, c).QueryRow(`SELECT count(*) FROM river_job`).Scan(&entries))
		if backlog.Jobs != 3 || backlog.Oldest.IsZero() || entries != 3 {
			t.Errorf("backlog %+v with %d entries, want 3", backlog, entries)
		}
	})
}

// The poll is switched off, so this hangs if a new entry is not announced.
func TestWorkersAreWokenAndLeaveNoEntries(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		s.NeverPoll()
		ctx, stop := context.WithCancel(t.Context())
		done := make(chan error)
		stopped, err := s.Work(ctx, map[storage.Queue]int{"q": 2}, 0, func(ctx context.Context, a storage.Attempt) {
			if a.Number == 1 {
				done <- s.Requeue(ctx, a, false)
			} else {
				done <- s.Finish(ctx, a, storage.End{Status: storage.Failed})
			}
		})
		must(t, err)
		for range 10 {
			insert(t, s, newJob())
			must(t, errors.Join(<-done, <-done))
		}
		stop()
		<-stopped
		var entries int
		must(t, storagetest.DB(t, c).QueryRow(`SELECT count(*) FROM river_job`).Scan(&entries))
		if entries != 0 {
			t.Errorf("%d entries are left", entries)
		}
	})
}

func TestABlobLivesAsLongAsItsLastJob(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s, ctx := open(t, c), t.Context()
		content := bytes.Repeat([]byte("0123456789"), 1<<21) // several flushes, and two parts in S3
		ref := save(t, s, content)
		sharer := func() storage.NewJob {
			j := newJob(ref)
			j.Shared = true
			return j
		}
		first, second := insert(t, s, newJob(ref)), insert(t, s, sharer())
		must(t, s.Delete(ctx, first.Job))
		blob, err := s.OpenBlob(ctx, ref)
		must(t, err)
		if !bytes.Equal(blob.Bytes(), content) {
			t.Error("the blob came back changed")
		}
		blob.Close()

		must(t, s.Delete(ctx, second.Job))
		if left := storagetest.Blobs(t, c); len(left) != 0 {
			t.Errorf("blobs left: %v", left)
		}
		wantErr(t, "sharing a deleted blob", s.Insert(ctx, sharer()), storage.ErrNotFound)
		wantErr(t, "second delete", s.Delete(ctx, second.Job), storage.ErrNotFound)
	})
}

func TestDamageToABlobIsFound(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		ref := save(t, s, []byte("content"))
		a := insert(t, s, newJob(ref))
		for _, content := range [][]byte{[]byte("context"), []byte("cont"), {}, nil} {
			storagetest.SetBlob(t, c, ref.Name, content)
			_, err := s.OpenBlob(t.Context(), ref)
			wantErr(t, string(content), err, storage.ErrDamaged)
		}
		must(t, s.Delete(t.Context(), a.Job))
		_, err := s.OpenBlob(t.Context(), ref)
		wantErr(t, "a deleted job's blob", err, storage.ErrNotFound)
	})
}

func TestADownloadIsSharedAndOutlivesItsJobWhileInUse(t *testing.T) {
	c := storagetest.Cluster(t)
	s := open(t, c)
	ref := save(t, s, []byte("content"))
	a := insert(t, s, newJob(ref))
	first, err := s.OpenBlob(t.Context(), ref)
	must(t, err)
	first.Close()

	storagetest.SetBlob(t, c, ref.Name, nil)
	second, err := s.OpenBlob(t.Context(), ref)
	must(t, err)
	must(t, s.Delete(t.Context(), a.Job))
	_, err = s.OpenBlob(t.Context(), ref)
	wantErr(t, "after the delete", err, storage.ErrNotFound)
	if string(second.Bytes()) != "content" {
		t.Errorf("the blob in use holds %q", second.Bytes())
	}
	if second.Close(); second.Bytes() != nil {
		t.Error("the last holder did not unmap the blob")
	}
}

func TestSweepTakesOnlyItsOwnOldOrphans(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		used := save(t, s, []byte("used"))
		insert(t, s, newJob(used))
		save(t, s, []byte("orphan"))
		arriving, err := s.NewBlob(true)
		must(t, errors.Join(err, arriving.Seal(), arriving.Save(t.Context())))
		defer arriving.Close()
		foreign := "otherdb0-" + uuid.NewString()
		storagetest.SetBlob(t, c, foreign, []byte("another database's"))

		for want, then := range []time.Duration{-time.Hour, time.Hour} {
			if removed, err := s.Sweep(t.Context(), time.Now().Add(then)); err != nil || removed != want {
				t.Errorf("sweep up to %v from now removed %d: %v", then, removed, err)
			}
		}
		if left := storagetest.Blobs(t, c); !slices.Equal(left, slices.Sorted(slices.Values([]string{used.Name, arriving.Name, foreign}))) {
			t.Errorf("blobs left: %v", left)
		}
	})
}

func TestASecondServerIsRefusedTheFolder(t *testing.T) {
	c := storagetest.Embedded(t)
	c.Dir = filepath.Join(c.Dir, "odd name?#%41")
	first := open(t, c)
	if _, err := storage.Open(t.Context(), c); err == nil || !strings.Contains(err.Error(), "another unmix") {
		t.Fatalf("second open: %v", err)
	}
	a := insert(t, first, newJob())
	first.Close()
	_, err := open(t, c).Job(t.Context(), a.Job)
	must(t, err)
	_, err = os.Stat(filepath.Join(c.Dir, "unmix.db"))
	must(t, err)
}

func TestProcessesStartTogether(t *testing.T) {
	c := storagetest.Cluster(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			s, err := storage.Open(t.Context(), c)
			if err != nil {
				t.Error(err)
				return
			}
			s.Close()
		})
	}
	all.Wait()
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, c storage.Config) {
		s := open(t, c)
		a := insert(t, s, newJob())
		storagetest.Exec(t, c, `UPDATE jobs SET version = version + 1`)
		_, err := s.Job(t.Context(), a.Job)
		wantErr(t, "a job from a newer process", err, storage.ErrNewer)
		s.Close()

		storagetest.Exec(t, c, `INSERT INTO unmix_versions (version_id, is_applied) VALUES ($1, true)`, storage.Version+1)
		storagetest.Exec(t, c, `DELETE FROM installation`) // which an open would put back
		before, _ := os.ReadFile(filepath.Join(c.Dir, "unmix.db"))
		_, err = storage.Open(t.Context(), c)
		wantErr(t, "open", err, storage.ErrNewer)
		after, _ := os.ReadFile(filepath.Join(c.Dir, "unmix.db"))
		var installations int
		must(t, storagetest.DB(t, c).QueryRow(`SELECT count(*) FROM installation`).Scan(&installations))
		if !bytes.Equal(before, after) || installations != 0 {
			t.Error("the database was changed")
		}
	})
}

func TestAFullDatabaseDropsItsBallastAndRecovers(t *testing.T) {
	c := storagetest.Embedded(t)
	s := open(t, c)
	large := newJob(save(t, s, []byte("content")))
	large.Request = bytes.Repeat([]byte("1"), 1<<20)
	must(t, s.LimitPages(1))
	wantErr(t, "insert", s.Insert(t.Context(), large), storage.ErrFull)
	_, err := os.Stat(filepath.Join(c.Dir, "ballast"))
	wantErr(t, "the ballast", err, os.ErrNotExist)

	must(t, s.LimitPages(1<<30))
	insert(t, s, large)
	save(t, s, []byte("more"))
	_, err = os.Stat(filepath.Join(c.Dir, "ballast"))
	must(t, err)
}

// BenchmarkList pages among 100,000 jobs, of which a hundred failed.
func BenchmarkList(b *testing.B) {
	for name, configure := range map[string]func(testing.TB) storage.Config{"embedded": storagetest.Embedded, "cluster": storagetest.Cluster} {
		b.Run(name, func(b *testing.B) {
			c := configure(b)
			s := open(b, c)
			storagetest.Exec(b, c, `
				WITH RECURSIVE n(i) AS (SELECT 100000 UNION ALL SELECT i + 1 FROM n WHERE i < 199999)
				INSERT INTO jobs (id, version, owner, status, queue, entry, created_at, finished_at, blobs, request)
				SELECT CAST(i AS TEXT), 1, '', CASE WHEN i % 1000 = 0 THEN 'failed' ELSE 'succeeded' END, 'q', i, i, i, '[]', $1 FROM n`,
				strings.Repeat("1", 1000))
			if !s.Exclusive() {
				storagetest.Exec(b, c, "ANALYZE jobs") // as autovacuum would have by now
			}
			for name, page := range map[string]storage.Page{"newest": {}, "deep": {Before: "100100"}, "rare": {Status: storage.Failed}, "common": {Status: storage.Succeeded}} {
				page.Limit = 50
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if jobs, err := s.List(b.Context(), "", page); len(jobs) != page.Limit {
							b.Fatal(len(jobs), err)
						}
					}
				})
			}
			b.Run("idle", func(b *testing.B) {
				for b.Loop() {
					_, pulseErr := s.Pulses(b.Context())
					_, backlogErr := s.Backlog(b.Context())
					must(b, errors.Join(pulseErr, backlogErr))
				}
			})
		})
	}
}
