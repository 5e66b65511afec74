package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/storage"
)

// A Job is one separation, as it stood when it was read.
type Job struct {
	ID, Name, Algorithm        string
	Status                     storage.Status
	Params                     separation.Params // as used
	Input                      analysis.Input
	Progress                   Progress
	Warnings                   []notice.Warning
	Created, Started, Finished time.Time       // zero until then
	Result                     *Result         // once it has succeeded
	Error                      *notice.Warning // once it has failed

	owner   string
	crashes int
	blobs   []storage.BlobRef // the files as sent, then the decoded matrix if they cannot stand for it
	request request
}

// A Result sums up a successful fit.
type Result struct {
	Components int     `json:"n_components"`
	Converged  bool    `json:"converged"`
	StopReason string  `json:"stop_reason"`
	Epochs     int     `json:"epochs"`
	BestEpoch  int     `json:"best_epoch"`
	SMI        float64 `json:"smi"`
}

// A request is what was settled at upload. It and outcome are stored as JSON, so they are part of
// the format that storage.Version numbers.
type request struct {
	Name        string             `json:"name,omitempty"`
	Fingerprint string             `json:"fingerprint"` // of the data and the parameters as sent
	Params      separation.Params  `json:"params"`
	Reading     format.Description `json:"reading"`
	Plan        *separation.Plan   `json:"plan"`
	Input       analysis.Input     `json:"input"`
	Warnings    []notice.Warning   `json:"warnings,omitempty"`
}

type outcome struct {
	Result   *Result          `json:"result,omitempty"`
	Error    *notice.Warning  `json:"error,omitempty"`
	Warnings []notice.Warning `json:"warnings,omitempty"`
}

// matrix is the blob that a job's samples are loaded from.
func matrix(blobs []storage.BlobRef) storage.BlobRef { return blobs[len(blobs)-1] }

// memory is what a fit needs. It counts the mapped samples, which would thrash if they were paged out.
func (r request) memory(blobs []storage.BlobRef) int64 { return matrix(blobs).Size + r.Plan.Memory }

// Small jobs have workers of their own, so that they never wait for long ones.
const (
	smallJobs storage.Queue = "small"
	largeJobs storage.Queue = "large"
)

// queue goes by the most that the job could cost.
func (r request) queue() storage.Queue {
	const smallValues, smallWork = 1 << 20, 1 << 29
	values := float64(r.Reading.Samples) * float64(len(r.Plan.Selection.Used))
	epochs := r.Plan.Params.Float("max_epochs")
	if values > smallValues || values*epochs > smallWork || r.Params["preset"] == "paper" {
		return largeJobs
	}
	return smallJobs
}

func decodeJob(row storage.Job, err error) (Job, error) {
	if err != nil {
		return Job{}, err
	}
	var (
		r request
		p Progress
		o outcome
	)
	if err := errors.Join(unmarshal(row.Request, &r), unmarshal(row.Progress, &p), unmarshal(row.Outcome, &o)); err != nil {
		return Job{}, fmt.Errorf("decoding job %s: %w", row.ID, err)
	}
	return newJob(row, r, p, o), nil
}

func newJob(row storage.Job, r request, p Progress, o outcome) Job {
	return Job{
		ID: row.ID, Name: r.Name, Algorithm: r.Plan.Algorithm(), Status: row.Status,
		Params: r.Params, Input: r.Input, Progress: p, Warnings: slices.Concat(r.Warnings, o.Warnings),
		Created: row.Created, Started: row.Started, Finished: row.Finished, Result: o.Result, Error: o.Error,
		owner: row.Owner, crashes: row.Crashes, blobs: row.Blobs, request: r,
	}
}

// unmarshal leaves v alone if nothing is stored.
func unmarshal(stored []byte, v any) error {
	if stored == nil {
		return nil
	}
	return json.Unmarshal(stored, v)
}

func (s *Service) job(ctx context.Context, id string) (Job, error) {
	return decodeJob(s.store.Job(ctx, id))
}

// Job returns one of the owner's jobs. Another owner's is storage.ErrNotFound.
func (s *Service) Job(ctx context.Context, owner, id string) (Job, error) {
	if uuid.Validate(id) != nil {
		return Job{}, storage.ErrNotFound
	}
	job, err := s.job(ctx, id)
	if err == nil && job.owner != owner {
		return Job{}, storage.ErrNotFound
	}
	return job, err
}

// List returns a page of the owner's jobs, newest first, and whether more follow.
func (s *Service) List(ctx context.Context, owner string, page storage.Page) (jobs []Job, more bool, err error) {
	if page.Before != "" && uuid.Validate(page.Before) != nil {
		return nil, false, notice.Malformed.Errorf("cursor is not valid: pass the next_cursor of the page before")
	}
	limit := page.Limit
	page.Limit++
	rows, err := s.store.List(ctx, owner, page)
	if err != nil {
		return nil, false, err
	}
	jobs = make([]Job, min(len(rows), limit))
	for i := range jobs {
		if jobs[i], err = decodeJob(rows[i], nil); err != nil {
			return nil, false, err
		}
	}
	return jobs, len(rows) > limit, nil
}

// Cancel ends a job, and returns it. One that has ended already stays as it is.
func (s *Service) Cancel(ctx context.Context, job Job) (Job, error) {
	defer s.changes.announce(job.ID)
	switch err := s.store.Cancel(ctx, job.ID); {
	case err == nil:
		s.metrics.finished.WithLabelValues(job.Algorithm, string(storage.Canceled)).Inc()
		s.log.InfoContext(ctx, "job canceled", "job_id", job.ID)
	case !errors.Is(err, storage.ErrFenced):
		return Job{}, err
	}
	return s.job(ctx, job.ID)
}

// Delete removes a job and its data, and stops it if it runs.
func (s *Service) Delete(ctx context.Context, job Job) error {
	defer s.changes.announce(job.ID)
	return s.store.Delete(ctx, job.ID)
}
