package service

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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

// SetParam records a parameter, which must not have come already with another value. Only a list
// grows, since clients send one by repeating its name.
func (u *Upload) SetParam(name string, value any) error {
	earlier, repeated := u.params[name]
	list, wasText := earlier.(string)
	if item, isText := value.(string); name == "channels" && wasText && isText {
		value = list + "," + item
	} else if repeated && fmt.Sprint(earlier) != fmt.Sprint(value) {
		return notice.Unusable.Errorf("%s is given twice, as %v and as %v: give it once", name, earlier, value)
	}
	u.params[name] = value
	return nil
}

// SetParams is SetParam for each.
func (u *Upload) SetParams(params map[string]any) error {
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
		gathered := bufio.NewWriterSize(w, copyBytes) // a form yields 4 KiB at a time
		if _, err := gathered.ReadFrom(r); err != nil {
			return err
		}
		return gathered.Flush()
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
	if refusal, ok := errors.AsType[*notice.Refusal](err); ok && inputs[0].Name == "" && isOneLine(inputs[0].Data) {
		return nil, refusal.Kind.Errorf("%s. What arrived is one line of text, starting %.40q: with curl, send a file as --data-binary @FILE or -F file=@FILE",
			refusal.Message, inputs[0].Data)
	} else if err != nil {
		return nil, err
	}
	return file, u.SetParams(file.Params)
}

// isOneLine recognises a file's name sent in its place, and a table whose line breaks curl -d has dropped.
func isOneLine(data []byte) bool {
	return len(data) > 0 && !bytes.ContainsAny(data, "\n\r\x00[") && utf8.Valid(data)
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
