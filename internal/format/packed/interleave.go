package packed

import "unsafe"

// A Run is consecutive samples of one channel. Each stands for sample*Gain + Offset.
type Run struct {
	Data         []byte
	Gain, Offset float64
}

// group is how many channels are interleaved at once. Memory serves several streams faster than one.
const group = 4

// Interleave fills the rows of dst from one run for each channel. It skips runs without data.
func (s Sample) Interleave(dst []float64, runs []Run) {
	channels := len(runs)
	rows := len(dst) / channels
	for i := 0; i < channels; {
		if i+group <= channels && s.interleaveGroup(dst[i:], channels, (*[group]Run)(runs[i:]), rows) {
			i += group
			continue
		}
		if r := runs[i]; r.Data != nil {
			s.Decode(dst[i:], channels, r.Data, rows, r.Gain, r.Offset)
		}
		i++
	}
}

// interleaveGroup does the work if the processor can load the samples as they lie.
func (s Sample) interleaveGroup(dst []float64, stride int, runs *[group]Run, rows int) bool {
	for _, r := range runs {
		if r.Data == nil || !s.isNative(r.Data) {
			return false
		}
	}
	switch {
	case s.Kind == Signed && s.Size == 2:
		interleave[int16](dst, stride, runs, rows)
	case s.Kind == Float && s.Size == 4:
		interleave[float32](dst, stride, runs, rows)
	case s.Kind == Float && s.Size == 8:
		interleave[float64](dst, stride, runs, rows)
	default:
		return false
	}
	return true
}

func interleave[T int16 | float32 | float64](dst []float64, stride int, runs *[group]Run, rows int) {
	r := *runs
	a, b, c, d := cast[T](r[0].Data)[:rows], cast[T](r[1].Data)[:rows], cast[T](r[2].Data)[:rows], cast[T](r[3].Data)[:rows]
	for i := range a {
		row := (*[group]float64)(dst[i*stride:])
		row[0] = float64(float64(a[i])*r[0].Gain) + r[0].Offset
		row[1] = float64(float64(b[i])*r[1].Gain) + r[1].Offset
		row[2] = float64(float64(c[i])*r[2].Gain) + r[2].Offset
		row[3] = float64(float64(d[i])*r[3].Gain) + r[3].Offset
	}
}

// isNative reports whether samples that start there have this processor's byte order and alignment.
func (s Sample) isNative(data []byte) bool {
	return s.BigEndian == bigEndianHost() && uintptr(unsafe.Pointer(unsafe.SliceData(data)))&uintptr(s.Size-1) == 0
}
