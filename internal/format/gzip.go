package format

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b"

// gunzip believes the size that a file claims only if it is plausible. Else the size is measured
// first, so that a file that lies or exceeds the limit costs no memory.
func gunzip(data []byte, limits Limits) ([]byte, error) {
	const plausibleRatio = 12
	// The last four bytes state the size, but only of the last member and modulo 4 GiB, and in a
	// truncated file they are noise.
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
		out := &expansion{data: make([]byte, room), limits: limits}
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			_, err = io.Copy(out, reader)
		}
		if tooLarge := limits.checkSize(out.size); tooLarge != nil {
			return nil, tooLarge
		}
		if err != nil {
			return nil, damaged("gzip", err)
		}
		if out.size <= room {
			return out.data[:out.size], nil
		}
		room = out.size
	}
}

// An expansion keeps what fits in data, and counts the rest up to the limit.
type expansion struct {
	data   []byte
	size   int
	limits Limits
}

func (e *expansion) Write(p []byte) (int, error) {
	copy(e.data[min(e.size, len(e.data)):], p)
	e.size += len(p)
	return len(p), e.limits.checkSize(e.size)
}
