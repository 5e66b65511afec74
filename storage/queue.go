package storage

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// River only delivers. A job's state is in our own table, each attempt has an entry of its own, and the
// transaction that ends an attempt deletes its entry. So River needs no retries, leader or cleaner.
// All that depends on River's table and announcements is in this file.

// A Queue is a line of jobs with workers of its own.
type Queue string

const insertTopic = "river_insert"

func (q Queue) announcement() string { return fmt.Sprintf(`{"queue": %q}`, q) }

// An Attempt is one turn of one worker at a job. Its writes are refused with ErrFenced once the job
// has ended or gone back to the queue.
type Attempt struct {
	Job    string `json:"job"`
	Number int    `json:"attempt"`
}

// Kind implements river.JobArgs.
func (Attempt) Kind() string { return "fit" }

func (s *Store) enqueue(t tx, a Attempt, queue Queue) (entry int64, err error) {
	inserted, err := s.queue.InsertTx(t.ctx, t.Tx, a, &river.InsertOpts{Queue: string(queue), MaxAttempts: 1})
	if err != nil {
		return 0, err
	}
	return inserted.Job.ID, nil
}

func (t tx) dequeue(entry int64) error {
	return t.exec(`DELETE FROM river_job WHERE id = $1`, entry)
}

// Work delivers attempts to work, so many at a time from each queue, until ctx ends. Those under way
// then have the grace period before their contexts are cancelled. stopped is closed when all have returned.
func (s *Store) Work(ctx context.Context, slots map[Queue]int, grace time.Duration, work func(context.Context, Attempt)) (stopped <-chan struct{}, err error) {
	config := &river.Config{
		FetchCooldown:          river.FetchCooldownMin,
		FetchPollInterval:      s.poll,
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
		Logger:                 s.riverLog(),
		Queues:                 map[string]river.QueueConfig{},
		SoftStopTimeout:        max(grace, time.Millisecond), // 0 would wait for ever
		Workers:                river.NewWorkers(),
	}
	for queue, n := range slots {
		config.Queues[string(queue)] = river.QueueConfig{MaxWorkers: n}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, entry *river.Job[Attempt]) error {
		work(ctx, entry.Args)
		return nil
	}))
	client, err := river.NewClient(s.driver, config)
	if err != nil {
		return nil, err
	}
	if err := client.Start(ctx); err != nil {
		return nil, err
	}
	return client.Stopped(), nil
}

// riverLog passes on only River's warnings and errors.
func (s *Store) riverLog() *slog.Logger {
	return slog.New(warnings{s.config.Log.WithGroup("river").Handler()})
}

type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

// A Pulse is the state of an attempt that has left the queue. It changes while the worker lives.
type Pulse struct {
	Attempt
	Beats int64
}

// Pulses returns one for each unfinished job that has been handed to a worker.
func (s *Store) Pulses(ctx context.Context) ([]Pulse, error) {
	scan := func(row scanner) (p Pulse, err error) {
		err = row.Scan(&p.Job, &p.Number, &p.Beats)
		return p, err
	}
	return read(ctx, s, "pulses", scan, `
		SELECT id, attempt, beats FROM jobs
		WHERE status IN ('queued', 'running')
			AND NOT EXISTS (SELECT 1 FROM river_job WHERE river_job.id = jobs.entry AND state = 'available')
		ORDER BY id`)
}

// A Backlog describes the jobs that wait.
type Backlog struct {
	Jobs   int
	Oldest time.Time // zero if there are none
}

// Backlog counts the queued jobs of all owners.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	scan := func(row scanner) (b Backlog, err error) {
		err = row.Scan(&b.Jobs, (*micros)(&b.Oldest))
		return b, err
	}
	return only(read(ctx, s, "backlog", scan, `
		SELECT n, (SELECT created_at FROM jobs WHERE id = oldest)
		FROM (SELECT count(*) AS n, min(id) AS oldest FROM jobs WHERE status = 'queued') AS queued`))
}
