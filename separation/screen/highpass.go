package screen

import (
	"context"
	"math"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// highpass returns a copy of x without the frequencies below cutoff, in cycles a sample. It runs a
// fourth-order Butterworth filter forwards and then backwards, so no wave is delayed or skewed.
func highpass[T float32 | float64](ctx context.Context, x signal.Signal, cutoff float64) signal.Signal {
	const copyRows, lineChannels = 4096, 16 // threads that share no cache line do not slow each other
	samples, channels := x.Dims()
	data := make([]T, samples*channels)
	copies := 1 + samples/copyRows
	parallel.For(copies, func(task, _ int) {
		for at, row := range rowsOf(x, part(samples, task, copies)) {
			dst := data[at*channels:][:len(row)]
			for c, v := range row {
				dst[c] = T(v)
			}
		}
	})

	filter := newButterworth(cutoff)
	// The filter's memory of its start falls below a thousandth in three periods of the cutoff.
	lead := int(min(3/cutoff, float64(samples-1)))
	groups := (channels + lineChannels - 1) / lineChannels
	parallel.For(groups, func(task, _ int) {
		group := span{task * lineChannels, min((task+1)*lineChannels, channels)}
		row := func(at int) []T { return data[at*channels:][group.start:group.stop] }
		sweep(ctx, filter, row, samples, lead)
		sweep(ctx, filter, func(at int) []T { return row(samples - 1 - at) }, samples, lead)
	})
	return signal.Dense[T]{Channels: channels, Data: data}
}

// sweep filters rows in place, after settling on a mirror image of the first few.
func sweep[T float32 | float64](ctx context.Context, filter butterworth, row func(int) []T, samples, lead int) {
	const rowsBetweenChecks = 1 << 16
	states := make([]filterState, len(row(0)))
	for c, v := range row(lead) {
		states[c].input = float64(v)
	}
	mirrored := make([]T, len(states))
	for at := lead; at > 0; at-- {
		copy(mirrored, row(at))
		advance(filter, states, mirrored)
	}
	for at := range samples {
		if at%rowsBetweenChecks == 0 && ctx.Err() != nil {
			return
		}
		advance(filter, states, row(at))
	}
}

// A butterworth is two sections in series, each gain·(1 − z⁻¹)² / (1 + a1·z⁻¹ + a2·z⁻²).
type butterworth [2]struct{ gain, a1, a2 float64 }

func newButterworth(cutoff float64) (filter butterworth) {
	k := math.Tan(math.Pi * cutoff)
	for i := range filter {
		damping := 2 * math.Cos(float64(2*i+1)*math.Pi/8)
		gain := 1 / (1 + damping*k + k*k)
		filter[i].gain, filter[i].a1, filter[i].a2 = gain, 2*(k*k-1)*gain, (1-damping*k+k*k)*gain
	}
	return filter
}

// A filterState is one channel's last input and change of input, and each section's last two outputs.
type filterState struct{ input, change, u1, u2, y1, y2 float64 }

// advance filters one row. It takes differences first, so that a large offset costs no precision.
func advance[T float32 | float64](f butterworth, states []filterState, row []T) {
	for c := range states {
		s := &states[c]
		input := float64(row[c])
		change := input - s.input
		u := f[0].gain*(change-s.change) - f[0].a2*s.u2 - f[0].a1*s.u1
		y := f[1].gain*(u-2*s.u1+s.u2) - f[1].a2*s.y2 - f[1].a1*s.y1
		*s = filterState{input, change, u, s.u1, y, s.y1}
		row[c] = T(y)
	}
}
