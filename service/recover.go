package service

import (
	"context"
	"errors"
	"time"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/storage"
)

const (
	maxCrashes = 5
	// suspectCrashes is the count from which jobs run one at a time, so that one which kills its
	// process does not use up the attempts of those beside it.
	suspectCrashes = 3
)

// recoverAll takes back every job that was handed out, when no other process can be working on it.
// What fails here, watchPulses finds later.
func (s *Service) recoverAll(ctx context.Context) {
	pulses, err := s.store.Pulses(ctx)
	s.warn(ctx, err, "could not look for interrupted jobs")
	for _, pulse := range pulses {
		s.warn(ctx, s.takeOver(ctx, pulse.Attempt), "could not recover a job", "job_id", pulse.Job)
	}
}

// watchPulses takes over each attempt whose heartbeat count stands still for the silence. It goes by this
// process's clock alone, and only by time in which the database answered it.
func (s *Service) watchPulses(ctx context.Context) {
	const looks = 10 // in one silence
	unchanged := map[storage.Pulse]int{}
	for pause(ctx, s.config.Silence/looks) {
		pulses, err := s.store.Pulses(ctx)
		s.warn(ctx, err, "could not look for lost workers")
		before := unchanged
		unchanged = map[storage.Pulse]int{}
		for _, pulse := range pulses {
			if unchanged[pulse] = before[pulse] + 1; unchanged[pulse] > looks {
				s.warn(ctx, s.takeOver(ctx, pulse.Attempt), "could not recover a job", "job_id", pulse.Job)
				delete(unchanged, pulse)
			}
		}
	}
}

// takeOver fences a lost attempt, and queues its job again or gives up on it. If several processes try, one wins.
func (s *Service) takeOver(ctx context.Context, a storage.Attempt) error {
	job, err := s.job(ctx, a.Job)
	if err != nil {
		return err
	}
	defer s.changes.announce(a.Job)
	crashed := job.Status == storage.Running
	if crashed && job.crashes+1 >= maxCrashes {
		return s.finish(ctx, a, job, storage.Report{}, nil, failure(notice.Warn("worker_lost",
			"the worker was lost each of the %d times that it ran this job: see the server's log, and whether it ran out of memory", maxCrashes)))
	}
	if err := s.store.Requeue(ctx, a, crashed); err != nil {
		return err
	}
	s.metrics.recovered.Inc()
	s.log.WarnContext(ctx, "job recovered", "job_id", a.Job, "attempt", a.Number)
	return nil
}

// warn logs an error of background work, unless it only shows that the work is no longer wanted.
func (s *Service) warn(ctx context.Context, err error, message string, attrs ...any) {
	if err != nil && !superseded(err) && !errors.Is(err, context.Canceled) {
		s.log.WarnContext(ctx, message, append(attrs, "error", err)...)
	}
}

// superseded reports whether a job has ended, gone or moved on without the caller.
func superseded(err error) bool {
	return errors.Is(err, storage.ErrFenced) || errors.Is(err, storage.ErrNotFound)
}

func transient(err error) bool {
	return errors.Is(err, storage.ErrFailed) || errors.Is(err, storage.ErrFull)
}

// persist repeats a storage operation through an outage, for up to twenty silences.
func (s *Service) persist(ctx context.Context, id string, operation func() error) error {
	deadline := time.Now().Add(20 * s.config.Silence)
	for delay := 10 * time.Millisecond; ; delay = min(2*delay, s.config.Silence/8) {
		err := operation()
		if !transient(err) || time.Now().After(deadline) {
			return err
		}
		s.warn(ctx, err, "waiting for storage", "job_id", id)
		if !pause(ctx, delay) {
			return err
		}
	}
}
