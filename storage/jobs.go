package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Status is the state of a job.
type Status string

// The states. A job goes from Running back to Queued if its worker stops; the last three are final.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Canceled  Status = "canceled"
)

// Ended reports whether the state is final.
func (s Status) Ended() bool { return s != Queued && s != Running }

// A Job is a row of the jobs table.
type Job struct {
	ID                         string
	Owner                      string
	Status                     Status
	Attempt                    int
	Crashes                    int       // workers lost while it ran
	Created, Started, Finished time.Time // zero until then
	Blobs                      []BlobRef
	Request, Progress, Outcome []byte // JSON; the last two are nil until there is one
}

const jobColumns = `version, id, owner, status, attempt, crashes, created_at, started_at, finished_at, blobs, request, progress, outcome`

func scanJob(row scanner) (j Job, err error) {
	var version int
	var blobs []byte
	err = row.Scan(&version, &j.ID, &j.Owner, &j.Status, &j.Attempt, &j.Crashes,
		(*micros)(&j.Created), (*micros)(&j.Started), (*micros)(&j.Finished), &blobs, &j.Request, &j.Progress, &j.Outcome)
	if err != nil {
		return Job{}, err
	}
	if version > Version { // during a rolling upgrade
		return Job{}, ErrNewer
	}
	err = json.Unmarshal(blobs, &j.Blobs)
	return j, err
}

// micros scans a time, or NULL as the zero time.
type micros time.Time

func (m *micros) Scan(value any) error {
	var n sql.NullInt64
	err := n.Scan(value)
	if n.Valid {
		*m = micros(time.UnixMicro(n.Int64).UTC())
	}
	return err
}

// text binds a string or JSON, and NULL for an empty one.
func text[T string | []byte](value T) sql.NullString {
	return sql.NullString{String: string(value), Valid: len(value) > 0}
}

// A NewJob is a job to insert.
type NewJob struct {
	ID, Owner      string
	IdempotencyKey string // optional
	Created        time.Time
	Request        []byte
	Blobs          []BlobRef // saved
	Shared         bool      // the blobs are another job's
	Queue          Queue
	MaxQueued      int // the length at which the queue is full
}

// Insert stores a job and its queue entry together. It returns ErrNotFound if the last job that shared
// its blobs has just been deleted.
func (s *Store) Insert(ctx context.Context, j NewJob) error {
	blobs, err := json.Marshal(j.Blobs)
	if err != nil {
		return err
	}
	err = s.write(ctx, "insert", func(t tx) error {
		entry, err := s.enqueue(t, Attempt{j.ID, 1}, j.Queue)
		if err != nil {
			return err
		}
		var queued int // without this one, which PostgreSQL's RETURNING would not see and SQLite's would
		err = t.scan(ErrDuplicate, []any{&queued}, `
			INSERT INTO jobs (id, version, owner, idempotency_key, status, queue, entry, created_at, blobs, request)
			VALUES ($1, $2, $3, $4, 'queued', $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING
			RETURNING (SELECT count(*) FROM jobs WHERE status = 'queued' AND id <> $1)`,
			j.ID, Version, j.Owner, text(j.IdempotencyKey), j.Queue, entry, j.Created.UnixMicro(), text(blobs), text(j.Request))
		if err != nil {
			return err
		}
		if queued >= j.MaxQueued {
			return ErrQueueFull
		}
		return t.use(j.Blobs, j.Shared)
	})
	if err == nil || errors.Is(err, ErrFailed) { // it may have been committed
		s.wake(ctx, j.Queue)
	}
	return err
}

// Job returns the job with this id, whoever owns it.
func (s *Store) Job(ctx context.Context, id string) (Job, error) {
	return only(read(ctx, s, "job", scanJob, `SELECT `+jobColumns+` FROM jobs WHERE id = $1`, id))
}

// JobWithKey returns the owner's job that has this idempotency key.
func (s *Store) JobWithKey(ctx context.Context, owner, key string) (Job, error) {
	return only(read(ctx, s, "job with key", scanJob, `SELECT `+jobColumns+` FROM jobs WHERE owner = $1 AND idempotency_key = $2`, owner, key))
}

// A Page picks some of an owner's jobs.
type Page struct {
	Status Status // empty for any
	Before string // an id; empty to start from the newest
	Limit  int
}

// List returns the owner's jobs, newest first.
func (s *Store) List(ctx context.Context, owner string, p Page) ([]Job, error) {
	query, args := `SELECT `+jobColumns+` FROM jobs WHERE owner = $1 AND version <= $2`, []any{owner, Version}
	and := func(condition, value string) {
		if value != "" {
			args = append(args, value)
			query += fmt.Sprintf(" AND %s $%d", condition, len(args))
		}
	}
	and("status =", string(p.Status))
	and("id <", p.Before)
	return read(ctx, s, "list", scanJob, fmt.Sprintf("%s ORDER BY id DESC LIMIT %d", query, p.Limit), args...)
}

// EndedBefore returns the ids of up to limit jobs that ended before then.
func (s *Store) EndedBefore(ctx context.Context, then time.Time, limit int) ([]string, error) {
	return read(ctx, s, "ended before", column[string], `SELECT id FROM jobs WHERE finished_at < $1 LIMIT $2`, then.UnixMicro(), limit)
}

// Model returns the JSON of a job's model.
func (s *Store) Model(ctx context.Context, id string) ([]byte, error) {
	return only(read(ctx, s, "model", column[[]byte], `SELECT model FROM models WHERE job_id = $1`, id))
}

// History returns the next few runs of a job's epochs that end after the given one.
func (s *Store) History(ctx context.Context, id string, after int) ([]Epochs, error) {
	scan := func(row scanner) (e Epochs, err error) {
		err = row.Scan(&e.First, &e.Last, &e.Lines)
		return e, err
	}
	return read(ctx, s, "history", scan, `
		SELECT first_epoch, last_epoch, lines FROM history WHERE job_id = $1 AND last_epoch > $2
		ORDER BY last_epoch LIMIT 64`, id, after)
}

// Cancel ends a job, or returns ErrFenced if it has ended already. Its worker finds out at its next write.
func (s *Store) Cancel(ctx context.Context, id string) error {
	return s.write(ctx, "cancel", func(t tx) error {
		var entry int64
		err := t.scan(ErrFenced, []any{&entry}, `
			UPDATE jobs SET status = 'canceled', finished_at = $2
			WHERE id = $1 AND status IN ('queued', 'running') RETURNING entry`, id, time.Now().UnixMicro())
		if err != nil {
			return err
		}
		return t.dequeue(entry)
	})
}

// Delete removes a job, and the blobs that no other job uses.
func (s *Store) Delete(ctx context.Context, id string) error {
	var unused []string
	err := s.write(ctx, "delete", func(t tx) error {
		var entry int64
		var blobs []byte
		if err := t.scan(ErrNotFound, []any{&entry, &blobs}, `DELETE FROM jobs WHERE id = $1 RETURNING entry, blobs`, id); err != nil {
			return err
		}
		var refs []BlobRef
		err := json.Unmarshal(blobs, &refs)
		if err != nil {
			return err
		}
		if unused, err = t.release(refs); err != nil {
			return err
		}
		return t.dequeue(entry)
	})
	if err != nil {
		return err
	}
	for _, name := range unused {
		s.discard(ctx, name)
	}
	return nil
}
