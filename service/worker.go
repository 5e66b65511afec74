package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/storage"
)

const beatInterval = 250 * time.Millisecond

// A failure is the reason why a job failed, as its owner is told.
type failure notice.Warning

func (f failure) Error() string { return f.Message }

// work carries out one attempt, and is the one place that decides what its end means. If it leaves
// without having written that, the job falls silent and is taken over.
func (s *Service) work(ctx context.Context, a storage.Attempt) {
	var job Job
	err := s.persist(ctx, a.Job, func() (err error) {
		job, err = s.job(ctx, a.Job)
		return err
	})
	if err != nil {
		s.warn(ctx, err, "could not read a job", "job_id", a.Job)
		return
	}
	busy := s.metrics.busy.WithLabelValues(string(job.request.queue()))
	busy.Inc()
	defer busy.Dec()
	memory := reservation{budget: s.memory}
	defer memory.release()
	defer s.changes.announce(a.Job) // even after an error, since the write may have happened

	var epochs recorder
	var heart sync.WaitGroup
	fitting, stop := context.WithCancelCause(ctx)
	heart.Go(func() { stop(s.beat(fitting, a, &epochs)) })
	result, err := s.fit(fitting, a, &job, &memory, &epochs)
	stop(nil)
	heart.Wait()

	switch {
	case superseded(err) || superseded(context.Cause(fitting)):
		s.log.InfoContext(ctx, "job let go: it was cancelled, deleted or taken over", "job_id", a.Job)
	case err != nil && ctx.Err() != nil:
		s.log.InfoContext(ctx, "job handed back at shutdown", "job_id", a.Job)
		s.warn(ctx, s.store.Requeue(ctx, a, false), "could not hand a job back", "job_id", a.Job)
	default:
		err := s.persist(ctx, a.Job, func() error { return s.finish(ctx, a, job, epochs.report(), result, err) })
		s.warn(ctx, err, "could not store a job's end", "job_id", a.Job)
	}
}

// beat stores progress until ctx ends, or until it learns that the attempt has been fenced.
func (s *Service) beat(ctx context.Context, a storage.Attempt, epochs *recorder) error {
	for failing := false; pause(ctx, min(beatInterval, s.config.Silence/10)); {
		report := epochs.report()
		err := s.store.Beat(ctx, a, report)
		switch {
		case err == nil:
			epochs.stored(report)
			s.changes.announce(a.Job)
		case superseded(err):
			return err
		case !failing:
			s.warn(ctx, err, "could not store progress", "job_id", a.Job)
		}
		failing = err != nil
	}
	return nil
}

// fit waits for memory, starts the job and runs it.
func (s *Service) fit(ctx context.Context, a storage.Attempt, job *Job, memory *reservation, epochs *recorder) (_ *separation.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if job.crashes >= suspectCrashes {
		if err := s.suspects.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.suspects.Release(1)
	}
	if err := memory.grow(ctx, job.request.memory(job.blobs)); err != nil {
		return nil, err
	}

	job.Started = time.Now()
	if err := s.persist(ctx, a.Job, func() error { return s.store.Start(ctx, a, job.Started) }); err != nil {
		return nil, err
	}
	s.changes.announce(a.Job)
	s.metrics.queueWait.Observe(job.Started.Sub(job.Created).Seconds())
	s.log.InfoContext(ctx, "job started", "job_id", a.Job, "algorithm", job.Algorithm, "attempt", a.Number)

	ctx, cancel := context.WithTimeout(ctx, s.config.MaxJobTime)
	defer cancel()
	var input *Data
	err = s.persist(ctx, a.Job, func() (err error) {
		input, err = s.load(ctx, *job)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return job.request.Plan.Fit(ctx, input.File.Recording, separation.Run{Cores: s.cores, Progress: epochs.record})
}

// finish stores a job's result, or the cause of its failure.
func (s *Service) finish(ctx context.Context, a storage.Attempt, job Job, last storage.Report, r *separation.Result, cause error) (err error) {
	end := storage.End{Report: last, Status: storage.Succeeded}
	var o outcome
	if cause == nil {
		o.Result = &Result{r.Model.Components(), r.Converged, r.StopReason, r.Epochs, r.BestEpoch, finite(r.SMI)}
		o.Warnings = r.Warnings
		end.Model, cause = json.Marshal(r.Model)
	}
	if cause != nil {
		end.Status, o = storage.Failed, outcome{Error: new(s.explain(cause))}
	}
	if end.Outcome, err = json.Marshal(o); err != nil {
		return err
	}
	if err := s.store.Finish(ctx, a, end); err != nil {
		return err
	}

	s.metrics.finished.WithLabelValues(job.Algorithm, string(end.Status)).Inc()
	if cause != nil {
		s.log.ErrorContext(ctx, "job failed", "job_id", a.Job, "code", o.Error.Code, "error", cause)
	} else {
		s.lastFitted.Store(&fitted{job.ID, r.Model})
		took := time.Since(job.Started)
		s.metrics.observeFit(job.Algorithm, r, took)
		s.log.InfoContext(ctx, "job succeeded", "job_id", a.Job, "seconds", took.Seconds(), "epochs", r.Epochs, "stop_reason", r.StopReason)
	}
	return nil
}

// explain says why a job failed, without the server's own paths and addresses.
func (s *Service) explain(cause error) notice.Warning {
	if f, ok := errors.AsType[failure](cause); ok {
		return notice.Warning(f)
	}
	if refusal, ok := errors.AsType[*notice.Refusal](cause); ok {
		return notice.Warning{Code: "unusable", Message: refusal.Message}
	}
	switch {
	case errors.Is(cause, storage.ErrDamaged):
		return notice.Warn("damaged_upload", "the stored upload is damaged or missing: upload it again")
	case transient(cause):
		return notice.Warn("storage_failed", "the server could not reach its storage: submit the job again")
	case errors.Is(cause, context.DeadlineExceeded):
		return notice.Warn("time_limit", "the limit of %s passed before the first epoch ended: send less data, or raise --max-job-time", s.config.MaxJobTime)
	}
	return notice.Warn("internal", "the fit failed through a fault in unmix: the server's log has the details under this job's id")
}
