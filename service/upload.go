package service

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/storage"
)

const (
	// memoryWait is how long a request waits for memory before its client is told to come back.
	memoryWait = time.Minute
	copyBytes  = 256 << 10 // stays in cache from the socket through the checksum to the file
)

// An Upload gathers the files and parameters of one request. Files go straight to the disk, so a slow
// or huge one holds no memory. It must be closed.
type Upload struct {
	service *Service
	lasting bool
	params  separation.Params
	names   []string
	blobs   []*storage.Blob
	memory  reservation
	taken   bool // a job has, or may have, the blobs
}

// NewUpload starts an upload that will not become a job.
func (s *Service) NewUpload() *Upload {
	return &Upload{service: s, params: separation.Params{}, memory: reservation{budget: s.memory}}
}

// SetParam records a parameter, which must not have come already with another value.
func (u *Upload) SetParam(name string, value any) error {
	if earlier, ok := u.params[name]; ok && fmt.Sprint(earlier) != fmt.Sprint(value) {
		return notice.Unusable.Errorf("%s is given twice, as %v and as %v: give it once", name, earlier, value)
	}
	u.params[name] = value
	return nil
}

func (u *Upload) setParams(params map[string]any) error {
	for name, value := range params {
		if err := u.SetParam(name, value); err != nil {
			return err
		}
	}
	return nil
}

// take removes a parameter that is the service's own.
func (u *Upload) take(name string) string {
	value := u.params[name]
	delete(u.params, name)
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// AddFile stores one file. Its name may be empty.
func (u *Upload) AddFile(name string, r io.Reader) error {
	if limit := u.service.config.MaxChannels; len(u.names) == limit {
		return notice.TooLarge.Errorf("there are more than %d files: send fewer, or raise --max-channels", limit)
	}
	u.names = append(u.names, fmt.Sprintf("%.255s", name))
	return u.addBlob(func(w io.Writer) error {
		_, err := io.CopyBuffer(w, r, make([]byte, copyBytes))
		return err
	})
}

func (u *Upload) addBlob(write func(io.Writer) error) error {
	blob, err := u.service.store.NewBlob(u.lasting)
	if err != nil {
		return err
	}
	u.blobs = append(u.blobs, blob)
	if err := write(blob); err != nil {
		return err
	}
	return blob.Seal()
}

// takeBareParams reads a body that is a JSON object with from_job and no data.
func (u *Upload) takeBareParams() error {
	var params map[string]any
	if len(u.blobs) != 1 || u.blobs[0].Size > 64<<10 || !json.Valid(u.blobs[0].Bytes()) {
		return nil
	}
	if bare := unmarshal(u.blobs[0].Bytes(), &params) == nil && params["from_job"] != nil && params["data"] == nil; !bare {
		return nil
	}
	u.blobs[0].Close()
	u.blobs, u.names = nil, nil
	return u.setParams(params)
}

// fingerprint is the same for the same files and parameters.
func (u *Upload) fingerprint() string {
	var all strings.Builder
	for _, blob := range u.blobs {
		all.WriteString(blob.Sum)
	}
	for _, name := range slices.Sorted(maps.Keys(u.params)) {
		fmt.Fprintf(&all, "%q%q", name, fmt.Sprint(u.params[name]))
	}
	return fmt.Sprintf("%x", xxh3.HashString128(all.String()).Bytes())
}

func (u *Upload) limits(ctx context.Context) format.Limits {
	c := u.service.config
	return format.Limits{DecodedBytes: c.MaxDecoded, Channels: c.MaxChannels, Reserve: func(bytes int64) error {
		return u.memory.growForRequest(ctx, bytes)
	}}
}

func (r *reservation) growForRequest(ctx context.Context, bytes int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, memoryWait, ErrBusy)
	defer cancel()
	return r.grow(ctx, bytes)
}

// decode reads the files. The File is valid until Close.
func (u *Upload) decode(ctx context.Context) (*format.File, error) {
	if len(u.blobs) == 0 {
		return nil, notice.Malformed.Errorf("the request has no data: send a recording as the body, or as the form field \"file\"")
	}
	inputs := make([]format.Input, len(u.blobs))
	for i, blob := range u.blobs {
		inputs[i] = format.Input{Name: u.names[i], Data: blob.Bytes()}
	}
	file, err := format.Read(u.take("layout"), u.limits(ctx), inputs...)
	if err != nil {
		return nil, err
	}
	return file, u.setParams(file.Params)
}

// Inspect says how the upload would be read.
func (u *Upload) Inspect(ctx context.Context) (analysis.Inspection, error) {
	file, err := u.decode(ctx)
	if err != nil {
		return analysis.Inspection{}, err
	}
	return analysis.Inspect(file, u.params)
}

// Close frees the upload's memory and, unless it became a job, leaves nothing behind.
func (u *Upload) Close(ctx context.Context) {
	for _, blob := range u.blobs {
		if u.taken {
			blob.Close()
		} else {
			blob.Discard(ctx)
		}
	}
	u.blobs = nil
	u.memory.release()
}
