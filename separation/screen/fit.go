package screen

import (
	"context"
	"sort"

	"github.com/unmix-dev/unmix/separation/signal"
)

// Fitted is what a fit sees of a recording: the used channels, filtered if the selection says so.
type Fitted struct {
	Signal signal.Signal // without gaps and glitches
	// Continuous has every row, for methods that look along time. A straight line bridges
	// each gap and glitch.
	Continuous signal.Signal
	leftOut    []span
}

// WithoutFaults is a view of x, which has the rows of Continuous, without those that Signal lacks.
func (f Fitted) WithoutFaults(x signal.Signal) signal.Signal { return without(x, f.leftOut) }

// ForFit returns what a fit should see of rec, which must be the usable recording that s was made for.
// Only a filter makes it copy the data.
func (s Selection) ForFit(ctx context.Context, rec *signal.Recording) (Fitted, error) {
	x := signal.Columns(rec.Signal, s.Used)
	leftOut := s.leftOut(rec)
	if len(leftOut) > 0 {
		x = bridged{x, leftOut}
	}
	switch {
	case s.Highpass > 0 && singlePrecision(rec):
		x = highpass[float32](ctx, x, s.Highpass/s.SampleRate)
	case s.Highpass > 0:
		x = highpass[float64](ctx, x, s.Highpass/s.SampleRate)
	}
	return Fitted{Signal: without(x, leftOut), Continuous: x, leftOut: leftOut}, ctx.Err()
}

// Mended is the used channels of rec as they are, but with a straight line across each glitch.
func (s Selection) Mended(rec *signal.Recording) signal.Signal {
	x := signal.Columns(rec.Signal, s.Used)
	if !s.HasGlitches() {
		return x
	}
	return bridged{x, runsOf(findFaults(rec.Signal, s.Used).glitches)}
}

// leftOut finds the faults again, because a list of them would make a Selection too large to store.
func (s Selection) leftOut(rec *signal.Recording) []span {
	if samples, _ := rec.Dims(); samples == s.Samples {
		return nil
	}
	return runsOf(findFaults(rec.Signal, s.Used).rows())
}

// Memory is about the number of bytes that ForFit allocates.
func (s Selection) Memory(rec *signal.Recording) int64 {
	if s.Highpass == 0 {
		return 0
	}
	samples, _ := rec.Dims()
	values := int64(samples) * int64(len(s.Used))
	if singlePrecision(rec) {
		return 4 * values
	}
	return 8 * values
}

func singlePrecision(rec *signal.Recording) bool {
	_, single := rec.Signal.(signal.Dense[float32])
	return single
}

// bridged is a view in which each hole is a straight line between the rows on either side.
type bridged struct {
	signal.Signal
	holes []span
}

func (b bridged) ReadRows(dst []float64, start int) {
	b.Signal.ReadRows(dst, start)
	samples, channels := b.Dims()
	stop := start + len(dst)/channels
	first := sort.Search(len(b.holes), func(i int) bool { return b.holes[i].stop > start })
	var ends []float64
	for _, hole := range b.holes[first:] {
		if hole.start >= stop {
			break
		}
		before, after := hole.start-1, hole.stop
		if before < 0 {
			before = after
		} else if after == samples {
			after = before
		}
		if ends == nil {
			ends = make([]float64, 2*channels)
		}
		left, right := ends[:channels], ends[channels:]
		b.Signal.ReadRows(left, before)
		b.Signal.ReadRows(right, after)
		for at := max(hole.start, start); at < min(hole.stop, stop); at++ {
			along := float64(at-hole.start+1) / float64(hole.len()+1)
			for c := range channels {
				dst[(at-start)*channels+c] = left[c] + along*(right[c]-left[c])
			}
		}
	}
}

// without is a view of x with the holes closed.
func without(x signal.Signal, holes []span) signal.Signal {
	if len(holes) == 0 {
		return x
	}
	samples, _ := x.Dims()
	j := joined{whole: x}
	start, kept := 0, 0
	for _, hole := range append(holes[:len(holes):len(holes)], span{samples, samples}) {
		kept += hole.start - start
		j.runs, j.ends = append(j.runs, span{start, hole.start}), append(j.ends, kept)
		start = hole.stop
	}
	return j
}

// joined is a view of some runs of rows, one after another.
type joined struct {
	whole signal.Signal
	runs  []span
	ends  []int // the row of the view after each run
}

func (j joined) Dims() (samples, channels int) {
	_, channels = j.whole.Dims()
	return j.ends[len(j.ends)-1], channels
}

func (j joined) ReadRows(dst []float64, start int) {
	_, channels := j.whole.Dims()
	for i := sort.SearchInts(j.ends, start+1); len(dst) > 0; i++ {
		left := j.ends[i] - start
		n := min(left*channels, len(dst))
		j.whole.ReadRows(dst[:n], j.runs[i].stop-left)
		dst, start = dst[n:], j.ends[i]
	}
}
