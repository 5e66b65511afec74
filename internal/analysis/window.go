package analysis

import (
	"context"
	"math"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Window picks rows of a signal. The zero Window is all of them.
type Window struct {
	Start int
	Stop  int // the row after the last; 0, or a row past the end, is the end
	// Points, unless 0, is the most rows to give. More than that are cut into Points/2 even spans,
	// and each gives two rows: its least and greatest value, in the order that they occur.
	Points int
}

// Rows resolves the window for a signal of so many samples.
func (w Window) Rows(samples int) (start, stop int, err error) {
	switch {
	case w.Start < 0 || w.Stop < 0:
		return 0, 0, notice.Unusable.Errorf("start and stop count rows from 0, and cannot be negative")
	case w.Start >= samples:
		return 0, 0, notice.Unusable.Errorf("start is %d, past the last of %d rows; rows count from 0", w.Start, samples)
	case w.Stop == 0:
		return w.Start, samples, nil
	case w.Stop <= w.Start:
		return 0, 0, notice.Unusable.Errorf("stop (%d) must be greater than start (%d)", w.Stop, w.Start)
	}
	return w.Start, min(w.Stop, samples), nil
}

func (w Window) apply(ctx context.Context, t format.Table) (format.Table, error) {
	samples, _ := t.Dims()
	start, stop, err := w.Rows(samples)
	if err != nil {
		return format.Table{}, err
	}
	if w.Points < 0 || w.Points == 1 {
		return format.Table{}, notice.Unusable.Errorf("points must be at least 2, for a least and a greatest value")
	}
	if stop-start < samples {
		t.Signal, t.Start = signal.Slice(t.Signal, start, stop), start
	}
	if w.Points == 0 || stop-start <= w.Points {
		return t, nil
	}
	spans := w.Points / 2
	thinned := thin(ctx, t.Signal, spans)
	return t.Thinned(thinned), ctx.Err()
}

// runRows is how many rows to read at once from a signal that is computed as it is read:
// enough to spread the cost of starting, and few enough to stay in cache.
func runRows(channels int) int { return max(256, (1<<15)/channels) }

func thin(ctx context.Context, x signal.Signal, spans int) signal.Dense[float64] {
	samples, channels := x.Dims()
	run := runRows(channels)
	out := make([]float64, 2*spans*channels)
	tasks := min(spans, 1+samples/(4*run))
	buffers := make([][]float64, parallel.Threads())
	parallel.For(tasks, func(task, thread int) {
		if buffers[thread] == nil {
			buffers[thread] = make([]float64, min(run, samples)*channels)
		}
		first, last := task*spans/tasks, (task+1)*spans/tasks
		at, stop := first*samples/spans, last*samples/spans
		peaks := make([]extremes, channels)
		var unread []float64
		for span := first; span < last && ctx.Err() == nil; span++ {
			for c := range peaks {
				peaks[c] = extremes{low: math.Inf(1), high: math.Inf(-1)}
			}
			for end := (span + 1) * samples / spans; at < end; at++ {
				if len(unread) == 0 {
					unread = buffers[thread][:min(run, stop-at)*channels]
					x.ReadRows(unread, at)
				}
				for c, v := range unread[:channels] {
					peaks[c].add(v)
				}
				unread = unread[channels:]
			}
			for c, p := range peaks {
				out[2*span*channels+c], out[(2*span+1)*channels+c] = p.inOrder()
			}
		}
	})
	return signal.Dense[float64]{Channels: channels, Data: out}
}

// extremes are the least and greatest of some values, missing ones aside.
type extremes struct {
	low, high float64
	lowIsLast bool
}

func (e *extremes) add(v float64) {
	if v < e.low {
		e.low, e.lowIsLast = v, true
	}
	if v > e.high {
		e.high, e.lowIsLast = v, false
	}
}

func (e extremes) inOrder() (first, second float64) {
	switch {
	case e.low > e.high:
		return math.NaN(), math.NaN()
	case e.lowIsLast:
		return e.high, e.low
	}
	return e.low, e.high
}
