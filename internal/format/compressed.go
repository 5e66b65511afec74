package format

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
	"github.com/tphakala/go-flac/pcm"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

const gzipMagic = "\x1f\x8b"

func gunzip(data []byte, limits Limits) ([]byte, error) {
	// The last four bytes state the size, but only of the last member and modulo 4 GiB, and in a
	// truncated file they are noise.
	claimed := 0
	if len(data) > 4 {
		claimed = int(binary.LittleEndian.Uint32(data[len(data)-4:]))
	}
	return expand("gzip", data, claimed, limits, gzip.NewReader)
}

func isFLAC(data []byte) bool { return hasPrefix(withoutID3(data), "fLaC") }

// withoutID3 skips the tag that some programs put before a FLAC stream.
func withoutID3(data []byte) []byte {
	if len(data) < 10 || !hasPrefix(data, "ID3") {
		return data
	}
	size := 0
	for _, b := range data[6:10] {
		size = size<<7 | int(b&0x7f)
	}
	return data[min(10+size, len(data)):]
}

func readFLAC(data []byte, limits Limits) (*File, error) {
	data = withoutID3(data)
	decoder, err := pcm.NewDecoder(bytes.NewReader(data))
	if err != nil {
		return nil, damaged("FLAC", err)
	}
	info := decoder.Info()
	step := math.Ldexp(1, 1-info.BitDepth)
	m := packed.Matrix{Sample: packed.Sample{Kind: packed.Signed, Size: (info.BitDepth + 7) / 8}, Columns: info.Channels, Gain: step}
	rowSize := m.Columns * m.Size
	claimed := int(info.TotalSamples) * rowSize
	if err := limits.checkSize(claimed); err != nil {
		return nil, err
	}
	if claimed == 0 { // unknown, so a generous guess
		claimed = 4 * len(data)
	}
	samples, err := expand("FLAC", data, claimed, limits, pcm.NewDecoder)
	if err != nil {
		return nil, err
	}
	m.Rows = len(samples) / rowSize
	return audioFile("flac", m, samples, float64(info.SampleRate), step), nil
}

// expand decompresses data into memory. A claimed size is only believed if it is plausible. Else the
// size is measured first, so that a file that lies or exceeds the limit costs no memory.
func expand[R io.Reader](format string, data []byte, claimed int, limits Limits, open func(io.Reader) (R, error)) ([]byte, error) {
	const plausibleRatio = 12
	room := claimed
	if claimed > plausibleRatio*len(data) || limits.checkSize(claimed) != nil {
		room = 0
	}
	for {
		if err := limits.allocate(room); err != nil {
			return nil, err
		}
		out := &expansion{data: make([]byte, room), limits: limits}
		reader, err := open(bytes.NewReader(data))
		if err == nil {
			_, err = io.Copy(out, reader)
		}
		if tooLarge := limits.checkSize(out.size); tooLarge != nil {
			return nil, tooLarge
		}
		if err != nil {
			return nil, damaged(format, err)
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

func damaged(format string, err error) error {
	return notice.Malformed.Errorf("the %s file is damaged or cut short (%v); make it and send it again", format, err)
}
