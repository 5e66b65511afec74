// Package signal holds multichannel data. Samples are rows and channels are columns.
package signal

import "github.com/unmix-dev/unmix/separation/internal/kernel"

// A Signal is a matrix that is read a run of rows at a time, so that it can be a view of another
// one, or be computed as it is read. NaN marks a missing value.
type Signal interface {
	Dims() (samples, channels int)
	// ReadRows fills dst with len(dst)/channels whole rows, from row start on.
	// It is safe for concurrent use.
	ReadRows(dst []float64, start int)
}

// Dense is a Signal in memory, row after row, in the precision that it was decoded in.
type Dense[T float32 | float64] struct {
	Channels int
	Data     []T
}

// Dims implements Signal.
func (d Dense[T]) Dims() (samples, channels int) {
	if d.Channels == 0 {
		return 0, 0
	}
	return len(d.Data) / d.Channels, d.Channels
}

// ReadRows implements Signal.
func (d Dense[T]) ReadRows(dst []float64, start int) {
	switch rows := any(d.Data[start*d.Channels:][:len(dst)]).(type) {
	case []float32:
		kernel.Widen(dst, rows)
	case []float64:
		copy(dst, rows)
	}
}

// Collect reads the whole of s into memory.
func Collect(s Signal) Dense[float64] {
	samples, channels := s.Dims()
	data := make([]float64, samples*channels)
	s.ReadRows(data, 0)
	return Dense[float64]{channels, data}
}

// Bounds finds the least and greatest value of each channel in one or more rows. A channel that holds
// NaN or infinity there gets NaN as its greatest.
func Bounds(low, high, rows []float64) { kernel.Bounds(low, high, rows) }
