package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/storage"
)

// A Submission is an Upload that is to become a job.
type Submission struct {
	*Upload
	owner, key string
}

// NewSubmission refuses at once, before a body is sent, if no job could be taken. The idempotency key may be empty.
func (s *Service) NewSubmission(ctx context.Context, owner, key string) (Submission, error) {
	if s.draining.Load() {
		return Submission{}, ErrDraining
	}
	if key == "" { // a repeated request is answered even when the queue is full
		backlog, err := s.store.Backlog(ctx)
		if err != nil {
			return Submission{}, err
		}
		if backlog.Jobs >= s.config.MaxQueue {
			return Submission{}, storage.ErrQueueFull
		}
	}
	u := s.NewUpload()
	u.lasting = true
	return Submission{u, owner, key}, nil
}

// Submit checks all that can be known now, and stores the job. Once it returns, the job survives a crash.
func (u Submission) Submit(ctx context.Context) (Job, error) {
	r := request{Fingerprint: u.fingerprint()}
	if job, err := u.earlier(ctx, r); !errors.Is(err, storage.ErrNotFound) {
		return job, err
	}

	j := storage.NewJob{Owner: u.owner, IdempotencyKey: u.key, MaxQueued: u.service.config.MaxQueue}
	var err error
	parent := u.take("from_job")
	if j.Shared = parent != ""; j.Shared {
		j.Blobs, err = u.planAgain(ctx, &r, parent)
	} else {
		j.Blobs, err = u.planAndSave(ctx, &r)
	}
	if err != nil {
		return Job{}, err
	}
	job, err := u.insert(ctx, j, r)
	switch {
	case errors.Is(err, storage.ErrDuplicate): // a request with the same key got there first
		return u.earlier(ctx, r)
	case errors.Is(err, storage.ErrNotFound):
		return Job{}, noParent(parent)
	}
	return job, err
}

// earlier returns the job that the idempotency key has made already, or storage.ErrNotFound.
func (u Submission) earlier(ctx context.Context, r request) (Job, error) {
	if u.key == "" {
		return Job{}, storage.ErrNotFound
	}
	job, err := decodeJob(u.service.store.JobWithKey(ctx, u.owner, u.key))
	if err == nil && job.request.Fingerprint != r.Fingerprint {
		return Job{}, notice.Unusable.Errorf("this Idempotency-Key made job %s from other data or parameters: use a new key", job.ID)
	}
	return job, err
}

// planAndSave looks at the data while the disk, or S3, takes it.
func (u Submission) planAndSave(ctx context.Context, r *request) (refs []storage.BlobRef, _ error) {
	file, err := u.decode(ctx)
	if err != nil {
		return nil, err
	}
	if u.take("from_job") != "" {
		return nil, errBodyAndParent()
	}
	r.Name = fmt.Sprintf("%.255s", strings.Trim(strings.Join(u.names, ", "), ", "))

	saving, savingCtx := errgroup.WithContext(ctx)
	defer saving.Wait() //nolint:errcheck // so that a panic below cannot unmap a blob in use
	saving.Go(func() error {
		if !file.Description.AsSent {
			if err := u.addBlob(file.WriteDecoded); err != nil {
				return err
			}
		}
		for _, blob := range u.blobs {
			if err := blob.Save(savingCtx); err != nil {
				return err
			}
			refs = append(refs, blob.BlobRef)
		}
		return nil
	})
	planErr := u.plan(r, file)
	saveErr := saving.Wait()
	return refs, cmp.Or(planErr, saveErr)
}

// planAgain shares the blobs of an earlier job.
func (u Submission) planAgain(ctx context.Context, r *request, id string) ([]storage.BlobRef, error) {
	if len(u.blobs) > 0 {
		return nil, errBodyAndParent()
	}
	parent, err := u.service.Job(ctx, u.owner, id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, noParent(id)
	} else if err != nil {
		return nil, err
	}
	input, err := u.service.Input(ctx, parent)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	file := input.File
	if layout := u.take("layout"); layout != "" {
		if file, err = file.WithLayout(layout, u.limits(ctx)); err != nil {
			return nil, err
		}
	}
	// Like the layout, a rate is a fact about the data. A JSON document states it only as a parameter.
	if rate := parent.Params["sample_rate"]; rate != nil && u.params["sample_rate"] == nil {
		u.params["sample_rate"] = rate
	}
	if err := u.plan(r, file); err != nil {
		return nil, err
	}
	r.Name, r.Params["from_job"] = parent.Name, id
	return parent.blobs, nil
}

func errBodyAndParent() error {
	return notice.Unusable.Errorf("from_job fits an earlier upload again: send it with no data, or leave it out")
}

func noParent(id string) error {
	return notice.Unusable.Errorf("from_job: there is no job %.40q; it may have been deleted, so upload the data again", id)
}

func (u Submission) plan(r *request, file *format.File) (err error) {
	if r.Plan, err = separation.Prepare(file.Recording, u.params); err != nil {
		return err
	}
	data := analysis.Data{File: file, Selection: r.Plan.Selection}
	r.Reading, r.Input, r.Warnings = file.Description, data.Input(), data.Warnings()
	r.Params = maps.Clone(r.Plan.Params)
	if r.Reading.Transposed {
		r.Params["layout"] = format.ChannelsBySamples
	}
	return nil
}

func (u Submission) insert(ctx context.Context, j storage.NewJob, r request) (Job, error) {
	s := u.service
	if s.config.Workers > 0 { // otherwise the memory that counts is other machines'
		if err := s.memory.admits(r.memory(j.Blobs)); err != nil {
			return Job{}, err
		}
	}
	id, err := uuid.NewV7()
	if err != nil {
		return Job{}, err
	}
	j.ID, j.Created, j.Queue = id.String(), time.Now().UTC().Truncate(time.Microsecond), r.queue()
	if j.Request, err = json.Marshal(r); err != nil {
		return Job{}, err
	}
	err = s.store.Insert(ctx, j)
	// A commit can fail and yet have happened. Then the blobs must stay, and otherwise the sweep takes them.
	u.taken = err == nil || errors.Is(err, storage.ErrFailed)
	if err != nil {
		return Job{}, err
	}

	s.metrics.submitted.WithLabelValues(r.Plan.Algorithm()).Inc()
	if !j.Shared {
		var size int64
		for _, blob := range j.Blobs[:len(u.names)] {
			size += blob.Size
		}
		s.metrics.uploadBytes.Observe(float64(size))
	}
	return newJob(storage.Job{ID: j.ID, Owner: j.Owner, Status: storage.Queued, Created: j.Created, Blobs: j.Blobs}, r, Progress{}, outcome{}), nil
}
