package screen

import (
	"context"
	"math"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// highpass returns a copy of x without the frequencies below cutoff, in cycles a sample. It runs a
// fourth-order Butterworth filter forwards and then backwards, so no wave is delayed or skewed.
//
// Parts of the recording are filtered at once. Before its own rows, each filter settles on those
// that lead up to them, or on their mirror image at an end of the recording.
func highpass[T float32 | float64](ctx context.Context, x signal.Signal, cutoff float64) signal.Signal {
	samples, channels := x.Dims()
	out := signal.Dense[T]{Channels: channels, Data: make([]T, samples*channels)}
	row := func(at int) []T { return out.Data[at*channels:][:channels] }
	// A filter's memory of its start falls below a millionth in six periods of the cutoff.
	lead := int(min(6/cutoff, float64(samples-1)))
	parts := max(1, samples/max(16*lead, 1<<14))
	eachPart := func(do func(i int, rows span)) {
		parallel.For(parts, func(i, _ int) {
			if ctx.Err() == nil {
				do(i, part(samples, i, parts))
			}
		})
	}
	// settle starts a filter for the rows from first on, in a direction of 1 or −1.
	settle := func(first, direction int) *butterworth {
		scratch := make([]T, channels)
		var f *butterworth
		for at := first - direction*lead; at != first; at += direction {
			copy(scratch, row(min(max(at, -at), 2*(samples-1)-at)))
			if f == nil {
				f = newButterworth(cutoff, scratch)
			}
			advance(f, scratch)
		}
		return f
	}

	eachPart(func(_ int, rows span) {
		for at, values := range rowsOf(x, rows) {
			dst := row(at)[:len(values)]
			for c, v := range values {
				dst[c] = T(v)
			}
		}
	})
	filters := make([]*butterworth, parts)
	eachPart(func(i int, rows span) { filters[i] = settle(rows.start, 1) })
	eachPart(func(i int, rows span) {
		for at := rows.start; at < rows.stop && ctx.Err() == nil; at++ {
			advance(filters[i], row(at))
		}
	})
	eachPart(func(i int, rows span) { filters[i] = settle(rows.stop-1, -1) })
	eachPart(func(i int, rows span) {
		for at := rows.stop - 1; at >= rows.start && ctx.Err() == nil; at-- {
			advance(filters[i], row(at))
		}
	})
	return out
}

// A butterworth is two sections in series, each gain·(1 − z⁻¹)² / (1 + a1·z⁻¹ + a2·z⁻²).
type butterworth struct {
	sections [2]section
	channels []memory
}

type section struct{ gain, a1, a2 float64 }

// A memory is one channel's last input and change of input, and each section's last two outputs.
type memory struct{ input, change, u1, u2, y1, y2 float64 }

// newButterworth makes a filter that has only ever seen this row.
func newButterworth[T float32 | float64](cutoff float64, row []T) *butterworth {
	const spare = 2 // so that two threads' filters share no cache line
	f := &butterworth{channels: make([]memory, 0, len(row)+spare)}
	for _, v := range row {
		f.channels = append(f.channels, memory{input: float64(v)})
	}
	k := math.Tan(math.Pi * cutoff)
	for i := range f.sections {
		damping := 2 * math.Cos(float64(2*i+1)*math.Pi/8)
		gain := 1 / (1 + damping*k + k*k)
		f.sections[i] = section{gain, 2 * (k*k - 1) * gain, (1 - damping*k + k*k) * gain}
	}
	return f
}

// advance filters one row in place. It takes differences first, so that a large offset costs no precision.
func advance[T float32 | float64](f *butterworth, row []T) {
	first, second, channels := f.sections[0], f.sections[1], f.channels[:len(row)]
	for c := range channels {
		m := &channels[c]
		input, u1, u2, y1 := float64(row[c]), m.u1, m.u2, m.y1
		change := input - m.input
		u := first.gain*(change-m.change) - first.a2*u2 - first.a1*u1
		y := second.gain*(u-2*u1+u2) - second.a2*m.y2 - second.a1*y1
		m.input, m.change, m.u1, m.u2, m.y1, m.y2 = input, change, u, u1, y, y1
		row[c] = T(y)
	}
}
