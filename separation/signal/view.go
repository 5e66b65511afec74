package signal

// Slice is a view of the rows of s from start up to, and without, stop.
func Slice(s Signal, start, stop int) Signal {
	return slice{s, start, stop}
}

type slice struct {
	whole       Signal
	start, stop int
}

func (s slice) Dims() (samples, channels int) {
	_, channels = s.whole.Dims()
	return s.stop - s.start, channels
}

func (s slice) ReadRows(dst []float64, start int) {
	s.whole.ReadRows(dst, s.start+start)
}

// Columns is a view of the given channels of s, in the given order.
func Columns(s Signal, picked []int) Signal {
	_, channels := s.Dims()
	all := len(picked) == channels
	for i, column := range picked {
		all = all && i == column
	}
	if all {
		return s
	}
	return columns{s, picked}
}

type columns struct {
	whole  Signal
	picked []int
}

func (c columns) Dims() (samples, channels int) {
	samples, _ = c.whole.Dims()
	return samples, len(c.picked)
}

func (c columns) ReadRows(dst []float64, start int) {
	const runValues = 2048 // read at a time, so that the scratch space stays in cache
	_, width := c.whole.Dims()
	kept := len(c.picked)
	run := max(1, runValues/width)
	scratch := make([]float64, min(run, len(dst)/kept)*width)
	for ; len(dst) > 0; start += run {
		rows := scratch[:min(run, len(dst)/kept)*width]
		c.whole.ReadRows(rows, start)
		for ; len(rows) > 0; rows, dst = rows[width:], dst[kept:] {
			for i, column := range c.picked {
				dst[i] = rows[column]
			}
		}
	}
}
