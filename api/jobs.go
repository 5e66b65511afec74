package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
)

const (
	maxWaitSeconds = 60
	maxKeyBytes    = 255
	defaultLimit   = 50
	keepAlive      = 15 * time.Second // between events, so that proxies keep the stream open
)

func (s *server) CreateJob(w http.ResponseWriter, r *http.Request, p client.CreateJobParams) {
	job, err := s.submit(r, value(p.IdempotencyKey))
	if failed(w, r, err) {
		return
	}
	exchangeOf(r).job = job.ID
	// The job is stored, so its id must reach the client even if waiting fails.
	if later, err := s.await(r, job, value(p.Prefer)); err == nil {
		job = later
	}
	w.Header().Set("Location", "/jobs/"+job.ID)
	reply(w, r, http.StatusAccepted, describe(job), nil)
}

func (s *server) submit(r *http.Request, key string) (service.Job, error) {
	if len(key) > maxKeyBytes || !utf8.ValidString(key) {
		return service.Job{}, notice.Malformed.Errorf("Idempotency-Key must be text of at most %d bytes, such as a UUID", maxKeyBytes)
	}
	submission, err := s.jobs.NewSubmission(r.Context(), exchangeOf(r).owner, key)
	if err != nil {
		return service.Job{}, err
	}
	defer submission.Close(r.Context())
	if err := readUpload(r, submission.Upload); err != nil {
		return service.Job{}, err
	}
	return submission.Submit(r.Context())
}

var waitPreference = regexp.MustCompile(`(?i)(?:^|,)\s*wait\s*=\s*"?(\d+)`)

// await follows a job for as long as the Prefer header asks.
func (s *server) await(r *http.Request, job service.Job, prefer string) (service.Job, error) {
	match := waitPreference.FindStringSubmatch(prefer)
	if match == nil || job.Status.Ended() {
		return job, nil
	}
	seconds, _ := strconv.Atoi(match[1]) // too many digits give the largest int
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(min(seconds, maxWaitSeconds))*time.Second)
	defer cancel()
	x := exchangeOf(r)
	defer x.holdFrom(time.Now())
	for later, err := range s.jobs.Follow(ctx, x.owner, job.ID) {
		if job = later; err != nil {
			return job, err
		}
	}
	return job, nil
}

// find returns the caller's job, or answers for its absence.
func (s *server) find(w http.ResponseWriter, r *http.Request, id string) (job service.Job, ok bool) {
	x := exchangeOf(r)
	job, err := s.jobs.Job(r.Context(), x.owner, id)
	x.job = job.ID
	return job, !failed(w, r, err)
}

func (s *server) GetJob(w http.ResponseWriter, r *http.Request, id string, p client.GetJobParams) {
	if job, ok := s.find(w, r, id); ok {
		job, err := s.await(r, job, value(p.Prefer))
		reply(w, r, http.StatusOK, describe(job), err)
	}
}

func (s *server) ListJobs(w http.ResponseWriter, r *http.Request, p client.ListJobsParams) {
	page := storage.Page{Status: storage.Status(value(p.Status)), Before: value(p.Cursor), Limit: cmp.Or(value(p.Limit), defaultLimit)}
	jobs, more, err := s.jobs.List(r.Context(), exchangeOf(r).owner, page)
	list := client.JobPage{Jobs: make([]client.Job, len(jobs))}
	for i, job := range jobs {
		list.Jobs[i] = describe(job)
	}
	if more {
		list.NextCursor = jobs[len(jobs)-1].ID
	}
	reply(w, r, http.StatusOK, list, err)
}

func (s *server) CancelJob(w http.ResponseWriter, r *http.Request, id string) {
	if job, ok := s.find(w, r, id); ok {
		job, err := s.jobs.Cancel(r.Context(), job)
		reply(w, r, http.StatusOK, describe(job), err)
	}
}

func (s *server) DeleteJob(w http.ResponseWriter, r *http.Request, id string) {
	if job, ok := s.find(w, r, id); ok && !failed(w, r, s.jobs.Delete(r.Context(), job)) {
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *server) GetEvents(w http.ResponseWriter, r *http.Request, id string) {
	if _, ok := s.find(w, r, id); !ok {
		return
	}
	x := exchangeOf(r)
	defer x.holdFrom(time.Now())
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	var last string
	var sent time.Time
	for job, err := range s.jobs.Follow(r.Context(), x.owner, id) {
		data, jsonErr := json.Marshal(describe(job))
		if x.err = cmp.Or(err, jsonErr); x.err != nil {
			return // the client opens the stream again, and is told then
		}
		switch {
		case job.Status.Ended():
			fmt.Fprintf(w, "event: done\ndata: %s\n\n", data)
		case string(data) != last:
			fmt.Fprintf(w, "event: progress\ndata: %s\n\n", data)
		case time.Since(sent) >= keepAlive:
			fmt.Fprint(w, ":\n\n")
		default:
			continue
		}
		last, sent = string(data), time.Now()
		if http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}

// describe gives a job its public form.
func describe(job service.Job) client.Job {
	p := job.Progress
	out := client.Job{
		ID: job.ID, Name: job.Name, Status: client.Status(job.Status), Algorithm: job.Algorithm,
		Params: job.Params, Input: describeInput(job.Input),
		Progress:  client.Progress{Epoch: p.Epoch, MaxEpochs: p.MaxEpochs, BestEpoch: p.BestEpoch, Smi: p.SMI},
		Warnings:  make([]client.Notice, len(job.Warnings)),
		CreatedAt: job.Created, StartedAt: optional(job.Started), FinishedAt: optional(job.Finished),
		Error: (*client.Notice)(job.Error),
	}
	for i, warning := range job.Warnings {
		out.Warnings[i] = client.Notice(warning)
	}
	if r := job.Result; r != nil {
		out.Result = &client.Result{NComponents: r.Components, Converged: r.Converged, StopReason: r.StopReason, Epochs: r.Epochs, BestEpoch: r.BestEpoch, Smi: r.SMI}
	}
	return out
}

func describeInput(in analysis.Input) client.Input {
	out := client.Input{
		Format: in.Format, Samples: in.Samples, Channels: in.Channels, ChannelNames: in.ChannelNames,
		SampleRate: in.SampleRate, SetAside: make([]client.SetAside, len(in.SetAside)),
	}
	for i, aside := range in.SetAside {
		out.SetAside[i] = client.SetAside(aside)
	}
	return out
}

// value reads an optional parameter, whose zero value stands for its absence.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
