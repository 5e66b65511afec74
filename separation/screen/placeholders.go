package screen

import (
	"math"
	"slices"
)

// A placeholder is one value that a recorder writes where it has no reading: -9999, the end of its
// range, or zero under a large offset. Unlike a peak it comes again exactly, so there may be many.
type placeholder struct {
	channel int
	value   float64
	others  bounds // of the channel's other values
	rows    int
}

func (p *placeholder) see(v float64) {
	if v == p.value {
		p.rows++
	} else if !math.IsNaN(v) && !math.IsInf(v, 0) {
		p.others.include(v)
	}
}

func (p placeholder) farOff() bool {
	return max(p.value-p.others.high, p.others.low-p.value) > wideGap*p.others.swing()
}

// placeholders finds the rows that hold one. The bounds of the blocks clear most channels unread.
func (s *survey) placeholders() (rows []int) {
	suspects := s.suspects()
	if len(suspects) == 0 || s.samples < 100 {
		return nil
	}
	for _, row := range rowsOf(s.used, span{0, s.samples}) {
		for i := range suspects {
			suspects[i].see(row[suspects[i].channel])
		}
	}
	suspects = slices.DeleteFunc(suspects, func(p placeholder) bool {
		return !p.farOff() || p.others.swing() == 0 || p.rows < 2 || p.rows >= s.samples/2
	})
	if len(suspects) == 0 {
		return nil
	}
	for at, row := range rowsOf(s.used, span{0, s.samples}) {
		if slices.ContainsFunc(suspects, func(p placeholder) bool { return row[p.channel] == p.value }) {
			rows = append(rows, at)
		}
	}
	return rows
}

// suspects are each channel's least and greatest value, if it lies far from all other bounds of its blocks.
func (s *survey) suspects() (suspects []placeholder) {
	_, channels := s.used.Dims()
	for c := range channels {
		whole := noBounds()
		for _, b := range s.boundsOf(c) {
			whole = bounds{min(whole.low, b.low), max(whole.high, b.high)}
		}
		for _, value := range []float64{whole.low, whole.high} {
			p := placeholder{channel: c, value: value, others: noBounds()}
			for _, b := range s.boundsOf(c) {
				p.see(b.low)
				p.see(b.high)
			}
			if p.rows = 0; p.farOff() {
				suspects = append(suspects, p)
			}
		}
	}
	return suspects
}
