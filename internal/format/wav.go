package format

import (
	"encoding/binary"
	"math"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// The encodings of a WAV file's fmt chunk.
const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xfffe
)

func isWAV(data []byte) bool {
	return len(data) >= 12 && string(data[8:12]) == "WAVE" &&
		(hasPrefix(data, "RIFF") || hasPrefix(data, "RIFX") || hasPrefix(data, "RF64") || hasPrefix(data, "BW64"))
}

func readWAV(data []byte, limits Limits) (*File, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if hasPrefix(data, "RIFX") {
		order = binary.BigEndian
	}
	fmtChunk, start, size, err := wavChunks(data, order)
	if err != nil {
		return nil, err
	}
	m, rate, step, err := wavEncoding(fmtChunk, order)
	if err != nil {
		return nil, err
	}
	m.Start, m.Rows = start, size/(m.Columns*m.Size)
	f := audioFile("wav", m, data, rate, step)
	f.Description.AsSent = true
	if m.Kind == packed.Float && limits.checkChannels(m.Columns) == nil {
		f.attach()
		judgeSteps(f.Recording)
	}
	return f, limits.checkSize(size)
}

func audioFile(format string, m packed.Matrix, data []byte, rate, step float64) *File {
	f := matrixFile(format, m, data)
	f.Description.SampleRate = rate
	for range m.Columns {
		f.Description.Channels = append(f.Description.Channels, signal.Channel{Step: step})
	}
	return f
}

// wavChunks finds the fmt chunk, and the start and size of the samples.
func wavChunks(data []byte, order binary.ByteOrder) (fmtChunk []byte, start, size int, err error) {
	var longSize uint64 // from RF64's ds64 chunk
	for at := 12; at+8 <= len(data); {
		id, claimed, rest := string(data[at:at+4]), uint64(order.Uint32(data[at+4:])), data[at+8:]
		if id == "data" && fmtChunk != nil {
			if claimed == math.MaxUint32 {
				claimed = longSize
			}
			// A size of 0 is a header that was never completed, unless tags follow rather than samples.
			if claimed == 0 && !hasPrefix(rest, "LIST") || claimed > uint64(len(rest)) && marksUnknown(claimed) {
				claimed = uint64(len(rest))
			}
			if claimed > uint64(len(rest)) {
				return nil, 0, 0, notice.Malformed.Errorf("the WAV header promises %d bytes of samples, but only %d follow it; the file is cut short, so send it again", claimed, len(rest))
			}
			return fmtChunk, at + 8, int(claimed), nil
		}
		if claimed > uint64(len(rest)) {
			break
		}
		switch {
		case id == "fmt " && claimed >= 16:
			fmtChunk = rest[:claimed]
		case id == "ds64" && claimed >= 16:
			longSize = order.Uint64(rest[8:])
		}
		at += 8 + int(claimed+claimed&1)
	}
	return nil, 0, 0, notice.Malformed.Errorf("the WAV file lacks a fmt chunk followed by a data chunk; it is damaged or cut short, so export it again")
}

// marksUnknown reports whether a size is what programs write to a pipe: 2 GiB or 4 GiB, or a little less.
func marksUnknown(size uint64) bool {
	const slack = 1 << 17
	return 1<<31-size <= slack || 1<<32-size <= slack || size >= math.MaxInt64
}

// wavEncoding reads the fmt chunk. Integers are scaled to ±1.
func wavEncoding(chunk []byte, order binary.ByteOrder) (m packed.Matrix, rate, step float64, err error) {
	encoding, frame, bits := order.Uint16(chunk), int(order.Uint16(chunk[12:])), int(order.Uint16(chunk[14:]))
	if encoding == wavExtensible && len(chunk) >= 40 {
		encoding = uint16(order.Uint32(chunk[24:]))
		if valid := int(order.Uint16(chunk[18:])); valid > 0 {
			bits = valid
		}
	}
	if encoding != wavPCM && encoding != wavFloat {
		return m, 0, 0, notice.Unsupported.Errorf("the WAV file is compressed (encoding %#04x); export it as PCM or floating point", encoding)
	}
	m.Columns, m.Gain, m.BigEndian = int(order.Uint16(chunk[2:])), 1, order == binary.BigEndian
	m.Size = frame / max(1, m.Columns)
	m.Kind = packed.Signed
	if encoding == wavFloat {
		m.Kind = packed.Float
	}
	if !m.Valid() || m.Size*m.Columns != frame || bits == 0 || bits > 8*m.Size {
		return m, 0, 0, notice.Malformed.Errorf("the WAV header is inconsistent: %d channels of %d bits in frames of %d bytes; export the file again", m.Columns, bits, frame)
	}
	if encoding == wavPCM {
		m.Gain, step = 1/packed.Top(m.Size), math.Ldexp(1, 1-bits)
		if m.Size == 1 {
			m.Kind, m.Offset = packed.Unsigned, -1
		}
	}
	return m, float64(order.Uint32(chunk[4:])), step, nil
}
