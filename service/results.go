package service

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/storage"
)

// Data is a job's input, with its model if that was asked for. Nothing made from it may be used after Close.
type Data struct {
	analysis.Separated
	blob   *storage.Blob
	memory reservation
}

// Close frees the data.
func (d *Data) Close() {
	d.blob.Close()
	d.memory.release()
}

// load maps a job's input, as it was read at upload.
func (s *Service) load(ctx context.Context, job Job) (*Data, error) {
	blob, err := s.store.OpenBlob(ctx, matrix(job.blobs))
	if err != nil {
		return nil, err
	}
	d := &Data{blob: blob, memory: reservation{budget: s.memory}}
	d.Selection = job.request.Plan.Selection
	if d.File, err = format.Load(job.request.Reading, blob.Bytes()); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// streamBytes covers the buffers of one answer. The mapped file needs no reservation, since it is read
// once through and the system can page it out: results can be fetched while fits hold nearly all the memory.
const streamBytes = 4 << 20

// Input opens the input of a job in any state.
func (s *Service) Input(ctx context.Context, job Job) (*Data, error) {
	return s.open(ctx, job, nil, false)
}

// Separated opens the input of a job that has succeeded, with its model.
func (s *Service) Separated(ctx context.Context, job Job) (*Data, error) {
	return s.openWithModel(ctx, job, false)
}

// Fitted is Separated, with memory for the filtered copy that the fit saw.
func (s *Service) Fitted(ctx context.Context, job Job) (*Data, error) {
	return s.openWithModel(ctx, job, true)
}

func (s *Service) openWithModel(ctx context.Context, job Job, filtered bool) (*Data, error) {
	model, err := s.Model(ctx, job)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, job, model, filtered)
}

// open reserves all that a request needs at once, so that it waits in line with nothing held.
func (s *Service) open(ctx context.Context, job Job, model *separation.Model, filtered bool) (*Data, error) {
	d, err := s.load(ctx, job)
	if err != nil {
		return nil, err
	}
	d.Model = model
	bytes := min(streamBytes, s.memory.small())
	if filtered {
		bytes += d.Selection.Memory(d.File.Recording)
	}
	if err := d.memory.growForRequest(ctx, bytes); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// ModelJSON returns the model as it is stored, or ErrNoResult.
func (s *Service) ModelJSON(ctx context.Context, job Job) ([]byte, error) {
	switch job.Status {
	case storage.Succeeded:
		return s.store.Model(ctx, job.ID)
	case storage.Failed:
		return nil, fmt.Errorf("%w, since it failed: %s", ErrNoResult, job.Error.Message)
	case storage.Canceled:
		return nil, fmt.Errorf("%w, since it was canceled: run it again with POST /jobs?from_job=%s", ErrNoResult, job.ID)
	}
	return nil, fmt.Errorf("%w yet, since it is %s: wait for it with GET /jobs/%s and the header Prefer: wait=60", ErrNoResult, job.Status, job.ID)
}

// A fitted is the model of the job that last succeeded in this process. Its sources are usually fetched
// next, and the model of a room is megabytes of JSON to read back.
type fitted struct {
	job   string
	model *separation.Model
}

// Model returns a job's model, or ErrNoResult.
func (s *Service) Model(ctx context.Context, job Job) (*separation.Model, error) {
	if last := s.lastFitted.Load(); last != nil && last.job == job.ID && job.Status == storage.Succeeded {
		return last.model, nil
	}
	stored, err := s.ModelJSON(ctx, job)
	if err != nil {
		return nil, err
	}
	var model separation.Model
	if err = json.Unmarshal(stored, &model); err == nil {
		err = model.Validate()
	}
	if err != nil { // not wrapped: a refusal would blame the client
		return nil, fmt.Errorf("the stored model of job %s is damaged: %s", job.ID, err.Error())
	}
	return &model, nil
}

// Match lines the upload up with a job's model. The result is valid until Close.
func (u *Upload) Match(ctx context.Context, job Job, model *separation.Model) (analysis.Separated, error) {
	file, err := u.decode(ctx)
	if err != nil {
		return analysis.Separated{}, err
	}
	return analysis.Match(model, file, &job.request.Plan.Selection, u.params)
}
