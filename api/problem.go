package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
)

// statusClientGone is logged, as other servers do, when a client hangs up before its answer.
const statusClientGone = 499

// A problem is an error as a client is told it.
type problem struct {
	status int
	detail string
}

func (p problem) Error() string { return p.detail }

var refusalStatus = map[notice.Kind]int{
	notice.Malformed:   http.StatusBadRequest,
	notice.Unsupported: http.StatusUnsupportedMediaType,
	notice.Unusable:    http.StatusUnprocessableEntity,
	notice.TooLarge:    http.StatusRequestEntityTooLarge,
}

// problemOf is the one place where errors become HTTP. The server's own paths and addresses stay in its log.
func problemOf(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*notice.Refusal](err); ok {
		return problem{refusalStatus[refusal.Kind], refusal.Message}
	}
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return problem{http.StatusNotFound, "there is no such job: it may have been deleted, or be another key's; GET /jobs lists yours"}
	case errors.Is(err, service.ErrNoResult):
		return problem{http.StatusConflict, err.Error()}
	case errors.Is(err, storage.ErrQueueFull):
		return problem{http.StatusTooManyRequests, "the queue is full: try again when some jobs have ended, or raise --max-queue"}
	case errors.Is(err, service.ErrBusy), errors.Is(err, service.ErrDraining):
		return problem{http.StatusServiceUnavailable, err.Error() + ": try again shortly"}
	case errors.Is(err, storage.ErrNewer):
		return problem{http.StatusServiceUnavailable, err.Error()}
	case errors.Is(err, storage.ErrFailed):
		return problem{http.StatusServiceUnavailable, "the server cannot reach its storage: try again shortly"}
	case errors.Is(err, storage.ErrFull):
		return problem{http.StatusInsufficientStorage, "the server's disk is full: delete jobs or make room, then try again"}
	case errors.Is(err, storage.ErrDamaged):
		return problem{http.StatusInternalServerError, "the job's stored upload is damaged or missing: upload it again, to a new job or to this one's transform"}
	case errors.Is(err, context.Canceled):
		return problem{statusClientGone, "the request was abandoned"}
	}
	return problem{http.StatusInternalServerError, "unmix has a fault: the server's log has the details under this request_id"}
}

// fail answers with a problem document. If another answer has begun it breaks the connection, so that
// half a file is not taken for a whole one.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	x := exchangeOf(r)
	x.err = err
	if x.response.Status() != 0 {
		panic(http.ErrAbortHandler)
	}
	p := problemOf(err)
	header := w.Header()
	header.Del("Content-Disposition")
	header.Set("Content-Type", "application/problem+json")
	if (p.status == http.StatusTooManyRequests || p.status == http.StatusServiceUnavailable) && header.Get("Retry-After") == "" {
		header.Set("Retry-After", "5")
	}
	w.WriteHeader(p.status)
	_ = json.NewEncoder(w).Encode(client.Problem{Title: http.StatusText(p.status), Status: p.status, Detail: p.detail, RequestID: x.id})
}

// failed answers for err, if there is one.
func failed(w http.ResponseWriter, r *http.Request, err error) bool {
	if err != nil {
		fail(w, r, err)
	}
	return err != nil
}

// reply answers with JSON, or for err.
func reply(w http.ResponseWriter, r *http.Request, status int, value any, err error) {
	if failed(w, r, err) {
		return
	}
	body, err := json.Marshal(value)
	if failed(w, r, err) {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
}

// badParameter rewords an error of the generated routes.
func badParameter(err error) problem {
	if invalid, ok := errors.AsType[*InvalidParamFormatError](err); ok {
		return problem{http.StatusBadRequest, invalid.ParamName + " cannot be read: /docs gives its type"}
	}
	return problem{http.StatusBadRequest, err.Error()}
}
