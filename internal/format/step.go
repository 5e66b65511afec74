package format

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// judgeSteps sets each channel's Step from a sample of its values. The values tell more than their
// spelling or type: 0.1 may be printed with 18 digits, and a float may hold 16-bit audio.
func judgeSteps(rec *signal.Recording) {
	const (
		sampleRows = 384
		golden     = math.Phi - 1 // spreads rows evenly without following any period of the signal
	)
	samples, channels := rec.Dims()
	count := min(samples, sampleRows)
	rows := make([]float64, count*channels)
	for i := range count {
		row := i
		if count < samples {
			_, place := math.Modf(float64(i) * golden)
			row = int(place * float64(samples))
		}
		rec.ReadRows(rows[i*channels:][:channels], row)
	}
	parallel.For(channels, func(channel, _ int) {
		values := make([]float64, 0, count)
		for i := range count {
			if v := math.Abs(rows[i*channels+channel]); v > 0 && v <= math.MaxFloat64 {
				values = append(values, v)
			}
		}
		rec.Channels[channel].Step = stepOf(values)
	})
}

// stepOf returns the root mean square spacing of the coarsest grid, decimal or binary, that holds
// all of these positive values.
func stepOf(values []float64) float64 {
	const (
		fewestLevels = 8   // fewer are as likely to be exact levels, such as 0 and 1000, as rounded
		gross        = 100 // times the ninth decile: a glitch, whose own rounding the fit never sees
	)
	slices.Sort(values)
	if len(slices.Compact(slices.Clone(values))) < fewestLevels {
		return 0
	}
	end, _ := slices.BinarySearch(values, gross*values[len(values)*9/10])
	values = values[:end]
	single := !slices.ContainsFunc(values, func(v float64) bool { return float64(float32(v)) != v })
	decimals, binaries := make([]places, len(values)), make([]places, len(values))
	printedSingle := !single
	for i, v := range values {
		decimals[i], binaries[i] = decimalPlaces(v, single), binaryPlaces(v)
		printedSingle = printedSingle && math.Abs(float64(float32(v))-v) <= 0.501*math.Pow10(decimals[i].last)
	}
	if printedSingle { // float32 printed with more digits than it has
		for i, v := range values {
			binaries[i] = binaryPlaces(float64(float32(v)))
		}
	}
	return max(spacing(decimals, math.Pow10), spacing(binaries, func(n int) float64 { return math.Ldexp(1, n) }))
}

// places are the exponents of a number's first and last digit that is not zero: 1 and -2 for 12.75.
type places struct{ first, last int }

func decimalPlaces(v float64, single bool) places {
	size := 64
	if single {
		size = 32
	}
	text := strconv.AppendFloat(make([]byte, 0, 32), v, 'e', -1, size) // d.ddde±dd
	e := bytes.IndexByte(text, 'e')
	first, _ := strconv.Atoi(string(text[e+1:]))
	return places{first, first - max(0, e-2)}
}

func binaryPlaces(v float64) places {
	fraction, exponent := math.Frexp(v)
	return places{exponent - 1, exponent - 53 + bits.TrailingZeros64(uint64(fraction*(1<<53)))}
}

// spacing covers both ways of rounding, to a fixed place and to so many significant digits: each
// value's step is the larger of the two that all values agree with.
func spacing(numbers []places, power func(int) float64) float64 {
	finest, longest, largest := math.MaxInt, 0, math.MinInt
	for _, n := range numbers {
		finest, longest, largest = min(finest, n.last), max(longest, n.first-n.last), max(largest, n.first)
	}
	coarsest := max(finest, largest-longest)
	var squares float64 // in units of the coarsest step, so that no unit overflows
	for _, n := range numbers {
		squares += power(2 * (max(finest, n.first-longest) - coarsest))
	}
	return power(coarsest) * math.Sqrt(squares/float64(len(numbers)))
}
