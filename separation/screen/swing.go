package screen

import (
	"slices"

	"github.com/unmix-dev/unmix/separation/signal"
)

// swingMeter returns a function that sets swings to each channel's greatest less its least value
// over some rows. A channel that holds NaN or infinity there gets one of those.
func swingMeter(x signal.Signal) func(swings []float64, rows span) {
	switch dense := x.(type) {
	case signal.Dense[float32]:
		return denseMeter(dense)
	case signal.Dense[float64]:
		return denseMeter(dense)
	}
	_, channels := x.Dims()
	var values []float64
	bounds := make([]float64, 2*channels)
	return func(swings []float64, rows span) {
		values = slices.Grow(values[:0], rows.len()*channels)[:rows.len()*channels]
		x.ReadRows(values, rows.start)
		measureSwings(swings, values, bounds)
	}
}

func denseMeter[T float32 | float64](x signal.Dense[T]) func([]float64, span) {
	bounds := make([]T, 2*x.Channels)
	return func(swings []float64, rows span) {
		measureSwings(swings, x.Data[rows.start*x.Channels:rows.stop*x.Channels], bounds)
	}
}

func measureSwings[T float32 | float64](swings []float64, values, bounds []T) {
	n := len(swings)
	low, high := bounds[:n], bounds[n:][:n]
	copy(low, values)
	copy(high, values)
	for ; len(values) >= n; values = values[n:] {
		for c, v := range values[:n] {
			low[c], high[c] = min(low[c], v), max(high[c], v)
		}
	}
	for c := range swings {
		swings[c] = float64(high[c]) - float64(low[c])
	}
}
