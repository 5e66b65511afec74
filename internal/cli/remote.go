//nolint:bodyclose // decode and copyTo close every body
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/separation/notice"
)

// serverFlags say which server to call.
type serverFlags struct{ url, key string }

func (s *serverFlags) add(flags *pflag.FlagSet, help string) {
	flags.StringVar(&s.url, "server", "", help+" (UNMIX_SERVER)")
	flags.StringVar(&s.key, "api-key", "", "The `key` for that server. (UNMIX_API_KEY, which other users cannot see)")
}

// connect returns nil if no server is named and there is no fallback.
func (s *serverFlags) connect(fallback string) (*client.Client, error) {
	url := cmp.Or(s.url, os.Getenv("UNMIX_SERVER"), fallback)
	if url == "" {
		return nil, nil
	}
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return nil, usagef("the server's URL must start with http:// or https://")
	}
	key := cmp.Or(s.key, os.Getenv("UNMIX_API_KEY"))
	return client.NewClient(url, client.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		if key != "" {
			r.Header.Set("Authorization", "Bearer "+key)
		}
		return nil
	}))
}

// bodyOf returns the body of a good answer, and otherwise the error that the server describes.
func bodyOf(response *http.Response, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	var problem client.Problem
	if json.NewDecoder(response.Body).Decode(&problem) != nil || problem.Detail == "" {
		return nil, errors.New("the server answered " + response.Status)
	}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return nil, notice.Unusable.Errorf("%s", problem.Detail)
	}
	return nil, fmt.Errorf("the server answered %s: %s", response.Status, problem.Detail)
}

func decode[T any](response *http.Response, err error) (answer T, _ error) {
	body, err := bodyOf(response, err)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("reading the server's answer: %w", err)
	}
	return answer, nil
}

// copyTo returns a function that copies a good answer to w.
func copyTo(w io.Writer) func(*http.Response, error) error {
	return func(response *http.Response, err error) error {
		body, err := bodyOf(response, err)
		if err != nil {
			return err
		}
		defer body.Close()
		_, err = io.Copy(w, body)
		return err
	}
}

// upload streams the files and parameters as a form, and decodes the answer.
func upload[T any](ctx context.Context, env Env, paths []string, flags jobFlags, post func(contentType string, body io.Reader) (*http.Response, error)) (answer T, _ error) {
	files, closeAll, err := open(env, paths)
	if err != nil {
		return answer, err
	}
	defer closeAll()
	body, pipe := io.Pipe()
	defer body.Close()
	defer context.AfterFunc(ctx, func() { pipe.CloseWithError(ctx.Err()) })() // standard input may never end
	form := multipart.NewWriter(pipe)
	go func() { pipe.CloseWithError(writeForm(form, paths, files, flags)) }()
	return decode[T](post(form.FormDataContentType(), body))
}

func writeForm(form *multipart.Writer, paths []string, files []io.Reader, flags jobFlags) error {
	for name, value := range flags {
		if err := form.WriteField(name, value); err != nil {
			return err
		}
	}
	for i, file := range files {
		part, err := form.CreateFormFile("file", filepath.Base(paths[i]))
		if err != nil {
			return err
		}
		if _, err := io.Copy(part, file); err != nil {
			return err
		}
	}
	return form.Close()
}

// remote is a job on a server.
type remote struct {
	api *client.Client
	job client.Job
}

// fitRemotely runs a job on a server, and cancels it if the command gives up on it.
func fitRemotely(ctx context.Context, env Env, api *client.Client, paths []string, flags jobFlags, o *outputs, report *reporter) (fitted, error) {
	job, err := upload[client.Job](ctx, env, paths, flags, func(contentType string, body io.Reader) (*http.Response, error) {
		return api.CreateJobWithBody(ctx, nil, contentType, body)
	})
	if err != nil {
		return nil, err
	}
	r := &remote{api, job}
	if err := o.checkAgainst(job.Input.Samples, job.Input.SampleRate); err != nil {
		return nil, errors.Join(err, r.cancel(ctx))
	}
	report.say("Started job %s.", job.ID)
	if err := r.await(ctx, report); ctx.Err() != nil {
		if err := r.cancel(ctx); err != nil {
			report.warn("The job could not be canceled: " + err.Error())
		}
		return nil, ctx.Err()
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *remote) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer stop()
	return copyTo(io.Discard)(r.api.CancelJob(ctx, r.job.ID))
}

// await follows the job to its end, and fails unless that is success.
func (r *remote) await(ctx context.Context, report *reporter) error {
	wait := "wait=30"
	if report.live {
		wait = "wait=1"
	}
	warned := map[string]bool{}
	for {
		job := r.job
		for _, warning := range job.Warnings {
			if !warned[warning.Message] {
				report.warn(warning.Message)
			}
			warned[warning.Message] = true
		}
		switch {
		case job.Result != nil:
			report.finished(job.Algorithm, job.Result.NComponents, job.Result.Epochs, job.Result.StopReason, job.Result.Smi)
			return nil
		case job.Error != nil && job.Error.Code == refusedJob:
			return notice.Unusable.Errorf("%s", job.Error.Message)
		case job.Error != nil:
			return fmt.Errorf("job %s failed: %s", job.ID, job.Error.Message)
		case job.FinishedAt != nil:
			return fmt.Errorf("job %s was %s", job.ID, job.Status)
		}
		report.progress(job.Algorithm, job.Progress.Epoch, job.Progress.MaxEpochs, job.Progress.Smi)
		next, err := decode[client.Job](r.api.GetJob(ctx, job.ID, &client.GetJobParams{Prefer: &wait}))
		if err != nil {
			return fmt.Errorf("%w; 'unmix jobs fetch %s' picks the job up again", err, job.ID)
		}
		r.job = next
	}
}

// refusedJob is the error code of a job whose data turned out to be unusable during the fit.
const refusedJob = "unusable"

func (r *remote) components() int { return r.job.Result.NComponents }

// given is nil for a flag that was left at zero.
func given(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

func (r *remote) writeSignals(ctx context.Context, w io.Writer, format string, p picks) error {
	start, stop := given(p.window.Start), given(p.window.Stop)
	if p.reconstructs() {
		return copyTo(w)(r.api.GetReconstruction(ctx, r.job.ID, &client.GetReconstructionParams{Format: &format, Exclude: p.exclude, Keep: p.keep, Start: start, Stop: stop}))
	}
	return copyTo(w)(r.api.GetSources(ctx, r.job.ID, &client.GetSourcesParams{Format: &format, Components: p.components, Start: start, Stop: stop}))
}

func (r *remote) writePlot(ctx context.Context, w io.Writer, kind, format string, p picks) error {
	return copyTo(w)(r.api.GetPlot(ctx, r.job.ID, &client.GetPlotParams{
		Kind: &kind, Format: &format, Components: p.components, Start: given(p.window.Start), Stop: given(p.window.Stop),
	}))
}

func (r *remote) writeModel(ctx context.Context, w io.Writer) error {
	return copyTo(w)(r.api.GetModel(ctx, r.job.ID))
}

func (r *remote) writeSummary(ctx context.Context, w io.Writer) error {
	return copyTo(w)(r.api.GetComponents(ctx, r.job.ID))
}
