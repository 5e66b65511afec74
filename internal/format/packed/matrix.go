package packed

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/tphakala/simd/f32"

	"github.com/unmix-dev/unmix/separation/signal"
)

// A Matrix says where the samples of a file lie. Each stands for sample*Gain + Offset.
type Matrix struct {
	Sample
	Start       int     `json:"start"` // the first sample's byte
	Rows        int     `json:"rows"`
	Columns     int     `json:"columns"`
	ColumnMajor bool    `json:"column_major,omitempty"`
	Gain        float64 `json:"gain"`
	Offset      float64 `json:"offset,omitempty"`
}

// Fits reports whether a file of that many bytes holds all of m. It is safe with any shape.
func (m Matrix) Fits(size int) bool {
	return m.Valid() && m.Start >= 0 && m.Start <= size && m.Rows >= 0 && m.Columns > 0 &&
		m.Rows <= (size-m.Start)/m.Size/m.Columns
}

// End is the byte after the last sample.
func (m Matrix) End() int { return m.Start + m.Rows*m.Columns*m.Size }

// Transposed describes the same bytes with rows and columns exchanged.
func (m Matrix) Transposed() Matrix {
	m.Rows, m.Columns, m.ColumnMajor = m.Columns, m.Rows, !m.ColumnMajor
	return m
}

// View reads m from a file that it fits.
func (m Matrix) View(file []byte) signal.Signal {
	data := file[m.Start:m.End()]
	if m.Kind == Float && m.isNative(data) && !m.ColumnMajor && m.Gain == 1 && m.Offset == 0 {
		switch m.Size {
		case 4:
			return signal.Dense[float32]{Channels: m.Columns, Data: cast[float32](data)}
		case 8:
			return signal.Dense[float64]{Channels: m.Columns, Data: cast[float64](data)}
		}
	}
	return view{m, data}
}

// Native is how this processor holds a T.
func Native[T float32 | float64]() Sample {
	return Sample{Kind: Float, Size: int(unsafe.Sizeof(T(0))), BigEndian: bigEndianHost()}
}

// AppendNative appends the bytes of each value as a T. The bytes before them must be whole samples.
func AppendNative[T float32 | float64](dst []byte, values []float64) []byte {
	start, size := len(dst), len(values)*Native[T]().Size
	dst = slices.Grow(dst, size)[:start+size]
	samples := cast[T](dst[start:])[:len(values)]
	for i, v := range values {
		samples[i] = T(v)
	}
	return dst
}

// Of describes numbers in memory, row after row, and returns their bytes.
func Of[T float32 | float64](values []T, columns int) (Matrix, []byte) {
	return Matrix{Sample: Native[T](), Rows: len(values) / columns, Columns: columns, Gain: 1}, cast[byte](values)
}

func cast[To, From any](s []From) []To {
	size := len(s) * int(unsafe.Sizeof(*new(From)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/int(unsafe.Sizeof(*new(To))))
}

func bigEndianHost() bool { return binary.NativeEndian.Uint16([]byte{0, 1}) == 1 }

// TileRows is how many rows to fill at a time, channel by channel, so that they stay in cache.
func TileRows(channels int) int { return max(32, 16384/channels) }

type view struct {
	m    Matrix
	data []byte
}

func (v view) Dims() (samples, channels int) { return v.m.Rows, v.m.Columns }

func (v view) ReadRows(dst []float64, start int) {
	m := v.m
	if !m.ColumnMajor {
		src := v.data[start*m.Columns*m.Size:]
		if m.Kind == Signed && m.Size == 2 && m.isNative(src) && m.Gain == 0x1p-15 && m.Offset == 0 {
			widenAudio(dst, cast[int16](src))
		} else {
			m.Decode(dst, 1, src, len(dst), m.Gain, m.Offset)
		}
		return
	}
	runs := make([]Run, 0, 64) // on the stack for most files
	for tile := range slices.Chunk(dst, TileRows(m.Columns)*m.Columns) {
		runs = runs[:0]
		for column := range m.Columns {
			runs = append(runs, Run{v.data[(column*m.Rows+start)*m.Size:], m.Gain, m.Offset})
		}
		m.Interleave(tile, runs)
		start += len(tile) / m.Columns
	}
}

// widenAudio reads the commonest audio with vector instructions, by way of float32, which is exact.
func widenAudio(dst []float64, samples []int16) {
	singles := make([]float32, min(len(dst), 512))
	for len(dst) > 0 {
		n := min(len(dst), len(singles))
		f32.Int16ToFloat32Scale(singles, samples[:n], 0x1p-15)
		signal.Dense[float32]{Channels: 1, Data: singles}.ReadRows(dst[:n], 0)
		dst, samples = dst[n:], samples[n:]
	}
}
