package screen

import (
	"math"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A profile counts how one channel moves from each value to the next, skipping missing ones.
type profile struct {
	rows, present int
	rises, falls  int
	moves         int // values that differ from the two before, as those of a sampled waveform do
	repeats       int // changes of exactly the size of the one before, as a counter's are
	fractions     int // values that are not whole numbers
	low, high     float64
	leastJump     float64
	travel        float64 // the sum of the sizes of all changes
}

func emptyProfile() profile {
	return profile{low: math.Inf(1), high: math.Inf(-1), leastJump: math.Inf(1)}
}

func (p profile) changes() int { return p.rises + p.falls }

// share is n as a share of the values present.
func (p profile) share(n int) float64 { return float64(n) / float64(max(1, p.present)) }

// plainlySignal reports whether the channel behaves like nothing but a waveform.
func (p profile) plainlySignal() bool {
	return 10*p.present >= 9*p.rows && p.share(min(p.rises, p.falls)) > 0.2 && p.share(p.moves) > 0.4
}

func (p *profile) merge(q profile) {
	p.rows += q.rows
	p.present += q.present
	p.rises += q.rises
	p.falls += q.falls
	p.moves += q.moves
	p.repeats += q.repeats
	p.fractions += q.fractions
	p.travel += q.travel
	p.low, p.high, p.leastJump = min(p.low, q.low), max(p.high, q.high), min(p.leastJump, q.leastJump)
}

// A tracer builds a profile from consecutive values.
type tracer struct {
	profile
	last, beforeLast float64
}

func (t *tracer) add(v float64) {
	t.rows++
	if math.IsNaN(v) {
		return
	}
	if t.present == 0 {
		t.last, t.beforeLast = v, v
	}
	t.present++
	t.low, t.high = min(t.low, v), max(t.high, v)
	if v != math.Trunc(v) {
		t.fractions++
	}
	if v != t.last {
		change, before := v-t.last, t.last-t.beforeLast
		if change > 0 {
			t.rises++
		} else {
			t.falls++
		}
		if before != 0 && v != t.beforeLast {
			t.moves++
		}
		if change == before {
			t.repeats++
		}
		t.leastJump = min(t.leastJump, math.Abs(change))
		t.travel += math.Abs(change)
	}
	t.last, t.beforeLast = v, t.last
}

// trace profiles each channel of x over the spans.
func trace(x signal.Signal, spans []span) []profile {
	_, channels := x.Dims()
	parts := make([][]tracer, len(spans))
	parallel.For(len(spans), func(task, _ int) {
		tracers := make([]tracer, channels)
		for c := range tracers {
			tracers[c].profile = emptyProfile()
		}
		for _, row := range rowsOf(x, spans[task]) {
			for c, v := range row {
				tracers[c].add(v)
			}
		}
		parts[task] = tracers
	})
	profiles := make([]profile, channels)
	for c := range profiles {
		profiles[c] = emptyProfile()
		for _, tracers := range parts {
			profiles[c].merge(tracers[c].profile)
		}
	}
	return profiles
}

// profiles describes every channel of x. A few short probes clear the ordinary ones, so that
// only the others cost a pass over the recording.
func profiles(x signal.Signal) []profile {
	const probes, probeRows, passRows = 16, 32, 1 << 15
	samples, _ := x.Dims()
	pass := make([]span, 1+samples/passRows)
	for i := range pass {
		pass[i] = part(samples, i, len(pass))
	}
	if samples <= probes*probeRows {
		return trace(x, pass)
	}

	probe := make([]span, probes)
	for i := range probe {
		start := part(samples, i, probes).start
		probe[i] = span{start, start + probeRows}
	}
	all := trace(x, probe)
	var doubtful []int
	for c, p := range all {
		if !p.plainlySignal() {
			doubtful = append(doubtful, c)
		}
	}
	if len(doubtful) > 0 {
		for i, p := range trace(signal.Columns(x, doubtful), pass) {
			all[doubtful[i]] = p
		}
	}
	return all
}
