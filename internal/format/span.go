package format

import (
	"math"
	"slices"
	"sync"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A span bounds the finite values of a channel. Without any, least is above greatest.
type span struct {
	least, greatest float64
	missing         int // values that are not finite
}

var emptySpan = span{least: math.Inf(1), greatest: math.Inf(-1)}

func (s span) join(t span) span {
	return span{min(s.least, t.least), max(s.greatest, t.greatest), s.missing + t.missing}
}

// measure finds each channel's span, which formats of integers must know before they begin.
func measure(s signal.Signal) []span {
	_, channels := s.Dims()
	r, total := newRuns(s, runRows(s)), slices.Repeat([]span{emptySpan}, channels)
	var adding sync.Mutex
	parallel.For(r.count, func(run, thread int) {
		spans := spansOf(r.read(run, thread), channels)
		adding.Lock()
		defer adding.Unlock()
		for channel, s := range spans {
			total[channel] = total[channel].join(s)
		}
	})
	return total
}

func spansOf(rows []float64, channels int) []span {
	spans, low, high := make([]span, channels), make([]float64, channels), make([]float64, channels)
	signal.Bounds(low, high, rows)
	for channel := range spans {
		s := span{least: low[channel], greatest: high[channel]}
		if math.IsNaN(s.greatest) {
			s = emptySpan
			for i := channel; i < len(rows); i += channels {
				if v := rows[i]; isFinite(v) {
					s = s.join(span{least: v, greatest: v})
				} else {
					s.missing++
				}
			}
		}
		spans[channel] = s
	}
	return spans
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
