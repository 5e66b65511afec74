package storage

import (
	"context"
	"time"
)

// current is the fence: it holds while attempt $2 of job $1 may write. Whichever of a worker's write, a
// cancel, a delete and a takeover reaches the row first wins.
const current = `id = $1 AND attempt = $2 AND status IN ('queued', 'running')`

// Epochs is a run of a job's history.
type Epochs struct {
	First, Last int
	Lines       []byte // one of JSON for each epoch; empty for no epochs
}

// A Report is what an attempt has done since its last one. Sending it twice does no harm.
type Report struct {
	Progress []byte // nil leaves it as it is
	Epochs   Epochs
}

// Start marks the job as running.
func (s *Store) Start(ctx context.Context, a Attempt, at time.Time) error {
	return s.write(ctx, "start", func(t tx) error {
		return t.scan(ErrFenced, []any{new(int)}, `
			UPDATE jobs SET status = 'running', started_at = $3 WHERE `+current+` RETURNING 1`, a.Job, a.Number, at.UnixMicro())
	})
}

// Beat stores a report, and shows that the worker lives.
func (s *Store) Beat(ctx context.Context, a Attempt, r Report) error {
	return s.write(ctx, "beat", func(t tx) error {
		err := t.scan(ErrFenced, []any{new(int)}, `
			UPDATE jobs SET beats = beats + 1, progress = coalesce($3, progress) WHERE `+current+` RETURNING 1`,
			a.Job, a.Number, text(r.Progress))
		if err != nil {
			return err
		}
		return t.appendHistory(a.Job, r.Epochs)
	})
}

// An End is the last report of an attempt.
type End struct {
	Report
	Status  Status // Succeeded or Failed
	Outcome []byte
	Model   []byte // on success
}

// Finish commits a job's model and its final state together.
func (s *Store) Finish(ctx context.Context, a Attempt, e End) error {
	return s.write(ctx, "finish", func(t tx) error {
		var entry int64
		err := t.scan(ErrFenced, []any{&entry}, `
			UPDATE jobs SET status = $3, finished_at = $4, outcome = $5, progress = coalesce($6, progress)
			WHERE `+current+` RETURNING entry`,
			a.Job, a.Number, e.Status, time.Now().UnixMicro(), text(e.Outcome), text(e.Progress))
		if err != nil {
			return err
		}
		if err := t.appendHistory(a.Job, e.Epochs); err != nil {
			return err
		}
		if e.Model != nil {
			if err := t.exec(`INSERT INTO models VALUES ($1, $2)`, a.Job, text(e.Model)); err != nil {
				return err
			}
		}
		return t.dequeue(entry)
	})
}

// appendHistory replaces a run that was committed though its writer was told of a failure.
func (t tx) appendHistory(id string, e Epochs) error {
	if len(e.Lines) == 0 {
		return nil
	}
	if err := t.exec(`DELETE FROM history WHERE job_id = $1 AND last_epoch >= $2`, id, e.First); err != nil {
		return err
	}
	return t.exec(`INSERT INTO history VALUES ($1, $2, $3, $4)`, id, e.First, e.Last, text(e.Lines))
}

// Requeue fences an attempt and queues the next, which starts afresh. crashed counts against the job.
func (s *Store) Requeue(ctx context.Context, a Attempt, crashed bool) error {
	var queue Queue
	err := s.write(ctx, "requeue", func(t tx) error {
		var entry int64
		err := t.scan(ErrFenced, []any{&entry, &queue}, `
			UPDATE jobs SET status = 'queued', attempt = attempt + 1, started_at = NULL, progress = NULL,
				crashes = crashes + CASE WHEN $3 THEN 1 ELSE 0 END
			WHERE `+current+` RETURNING entry, queue`, a.Job, a.Number, crashed)
		if err != nil {
			return err
		}
		if err := t.dequeue(entry); err != nil {
			return err
		}
		if entry, err = s.enqueue(t, Attempt{a.Job, a.Number + 1}, queue); err != nil {
			return err
		}
		if err := t.exec(`UPDATE jobs SET entry = $2 WHERE id = $1`, a.Job, entry); err != nil {
			return err
		}
		return t.exec(`DELETE FROM history WHERE job_id = $1`, a.Job)
	})
	if err == nil {
		s.wake(ctx, queue)
	}
	return err
}
