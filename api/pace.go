package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/dustin/go-humanize"
)

// paceBytes is the least that a client must send or take in each span of the server's patience.
// One deadline for a whole request would either cut off a large honest one or let a trickle last for hours.
const paceBytes = 32 << 10

// pace limits the size of a request, and the slowness of its body and its answer.
func (s *server) pace(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection := http.NewResponseController(w)
		if r.ContentLength != 0 {
			body := &pacedBody{ReadCloser: http.MaxBytesReader(w, r.Body, s.MaxUpload), server: s, connection: connection}
			body.extend() // also for net/http, which reads the rest of a body that the handler left
			r.Body = body
		}
		if r.ContentLength > s.MaxUpload {
			fail(w, r, s.tooLarge())
			return
		}
		// For the last flush, which comes after the handler.
		defer func() { _ = connection.SetWriteDeadline(time.Now().Add(s.Patience)) }()
		next.ServeHTTP(pacedWriter{w, connection, s.Patience}, r)
	})
}

func (s *server) tooLarge() problem {
	return problem{http.StatusRequestEntityTooLarge, fmt.Sprintf(
		"the upload is larger than %s: send less, compress it with gzip, or raise --max-upload", humanize.IBytes(uint64(s.MaxUpload)))}
}

// A pacedBody also turns each way that reading can fail into a problem.
type pacedBody struct {
	io.ReadCloser
	server     *server
	connection *http.ResponseController
	owed       int // bytes, before the deadline moves again
}

func (b *pacedBody) extend() {
	b.owed = paceBytes
	_ = b.connection.SetReadDeadline(time.Now().Add(b.server.Patience))
}

func (b *pacedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.owed -= n
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
		if b.owed <= 0 {
			b.extend()
		}
	case errors.Is(err, io.EOF):
		// Left in place, the deadline would cancel a request that waits for its job.
		_ = b.connection.SetReadDeadline(time.Time{})
	case tooLarge:
		err = b.server.tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = problem{http.StatusRequestTimeout, "the upload stalled: send it again over a steadier connection"}
	default:
		err = problem{http.StatusBadRequest, "the upload broke off before its end: send it again"}
	}
	return n, err
}

type pacedWriter struct {
	http.ResponseWriter
	connection *http.ResponseController
	patience   time.Duration
}

func (w pacedWriter) Write(p []byte) (written int, err error) {
	const most = 32 * paceBytes // fewer system calls; the system's buffers blur any finer measure
	for len(p) > 0 && err == nil {
		_ = w.connection.SetWriteDeadline(time.Now().Add(w.patience))
		var n int
		n, err = w.ResponseWriter.Write(p[:min(len(p), most)])
		written, p = written+n, p[n:]
	}
	return written, err
}

// Unwrap serves http.ResponseController.
func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
