package analysis

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Histogram counts the values within histogramReach standard deviations of the mean.
type Histogram struct {
	Edges  []float64 `json:"edges"` // one more than counts
	Counts []int     `json:"counts"`
}

const histogramBins, histogramReach = 48, 6

// A shape describes the distribution of one channel's values.
type shape struct {
	variance, skewness, kurtosis float64
	histogram                    Histogram
}

// shapesOf describes each channel of x, which has no missing values, in two passes.
func shapesOf(ctx context.Context, x signal.Signal) []shape {
	samples, channels := x.Dims()
	origin := make([]float64, channels) // powers about a real value do not cancel as those about 0 can
	x.ReadRows(origin, samples/2)
	type sums struct{ first, second, third, fourth, low, high float64 }
	parts := fold(ctx, x, func(all []sums, row []float64) {
		for c, v := range row {
			s, d := &all[c], v-origin[c]
			s.first, s.second, s.third, s.fourth = s.first+d, s.second+d*d, s.third+d*d*d, s.fourth+d*d*d*d
			if d < s.low {
				s.low = d
			} else if d > s.high {
				s.high = d
			}
		}
	})

	shapes := make([]shape, channels)
	lows, scales := make([]float64, channels), make([]float64, channels)
	for c := range shapes {
		var mean, m2, m3, m4, low, high float64
		for _, part := range parts {
			s, n := part[c], float64(samples)
			mean, m2, m3, m4 = mean+s.first/n, m2+s.second/n, m3+s.third/n, m4+s.fourth/n
			low, high = min(low, s.low), max(high, s.high)
		}
		s := &shapes[c]
		if s.variance = max(0, m2-mean*mean); s.variance > 0 {
			s.skewness = (m3 - 3*mean*m2 + 2*mean*mean*mean) / math.Pow(s.variance, 1.5)
			s.kurtosis = (m4-4*mean*m3+6*mean*mean*m2-3*mean*mean*mean*mean)/(s.variance*s.variance) - 3
		}
		reach := histogramReach * math.Sqrt(s.variance)
		low, high = max(low, mean-reach), min(high, mean+reach)
		s.histogram = Histogram{floats.Span(make([]float64, histogramBins+1), origin[c]+low, origin[c]+high), make([]int, histogramBins)}
		// A hair short, so that the greatest value falls in the last bin.
		lows[c], scales[c] = low, (histogramBins-1e-9)/(high-low)
	}

	for _, part := range fold(ctx, x, func(counts [][histogramBins]int, row []float64) {
		for c, v := range row {
			if bin := (v - origin[c] - lows[c]) * scales[c]; bin >= 0 && bin < histogramBins {
				counts[c][int(bin)]++
			}
		}
	}) {
		for c := range part {
			for bin, n := range part[c] {
				shapes[c].histogram.Counts[bin] += n
			}
		}
	}
	return shapes
}

// fold passes each row of x to add, with one accumulator a channel for each of some fixed parts.
func fold[T any](ctx context.Context, x signal.Signal, add func(accumulators []T, row []float64)) [][]T {
	const mostParts = 32
	samples, channels := x.Dims()
	run := runRows(channels)
	parts := make([][]T, min(mostParts, 1+samples/(4*run)))
	parallel.For(len(parts), func(task, _ int) {
		parts[task] = make([]T, channels)
		start, stop := task*samples/len(parts), (task+1)*samples/len(parts)
		buffer := make([]float64, min(run, stop-start)*channels)
		for ; start < stop && ctx.Err() == nil; start += run {
			rows := buffer[:min(run, stop-start)*channels]
			x.ReadRows(rows, start)
			for ; len(rows) > 0; rows = rows[channels:] {
				add(parts[task], rows[:channels])
			}
		}
	})
	return parts
}
