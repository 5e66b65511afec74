package format

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/unmix-dev/unmix/separation/notice"
)

const gzipMagic = "\x1f\x8b"

func gunzip(data []byte, limits Limits) ([]byte, error) {
	// The last four bytes state the size, but only of the last member and modulo 4 GiB, and in a
	// truncated file they are noise. A plausible size is tried; else the size is measured first.
	const plausibleRatio = 20
	room := 0
	if len(data) > 4 {
		room = int(binary.LittleEndian.Uint32(data[len(data)-4:]))
	}
	if room > plausibleRatio*len(data) || limits.checkSize(room) != nil {
		room = 0
	}
	for {
		if err := limits.allocate(room); err != nil {
			return nil, err
		}
		out := &inflated{data: make([]byte, room), limits: limits}
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			_, err = io.Copy(out, reader)
		}
		if tooLarge := limits.checkSize(out.size); tooLarge != nil {
			return nil, tooLarge
		}
		if err != nil {
			return nil, notice.Malformed.Errorf("the gzip file is damaged or cut short (%v); compress and send it again", err)
		}
		if out.size <= room {
			return out.data[:out.size], nil
		}
		room = out.size
	}
}

// inflated keeps what fits in data, and counts the rest up to the limit.
type inflated struct {
	data   []byte
	size   int
	limits Limits
}

func (w *inflated) Write(p []byte) (int, error) {
	copy(w.data[min(w.size, len(w.data)):], p)
	w.size += len(p)
	return len(p), w.limits.checkSize(w.size)
}
