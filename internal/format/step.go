package format

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"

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
	values := make([]float64, 0, count)
	for channel := range channels {
		values = values[:0]
		for i := range count {
			if v := math.Abs(rows[i*channels+channel]); v > 0 && isFinite(v) {
				values = append(values, v)
			}
		}
		rec.Channels[channel].Step = stepOf(values)
	}
}

// stepOf returns the root mean square spacing of the coarsest grid, decimal or binary, that holds
// all of these positive values.
func stepOf(values []float64) float64 {
	if hasFewLevels(values) {
		return 0
	}
	values = withoutGlitches(values)
	single := !slices.ContainsFunc(values, func(v float64) bool { return float64(float32(v)) != v })
	decimals := decimalGrid(values, single)
	printedSingle := !single && decimals.spellsSingles(values)
	binaries := newGrid()
	for _, v := range values {
		if printedSingle {
			v = float64(float32(v))
		}
		binaries.add(binaryPlaces(v))
	}
	return max(decimals.spacing(values, decimalExponent, math.Pow10), binaries.spacing(values, binaryExponent, pow2))
}

// hasFewLevels reports whether values are as likely to be exact levels, such as 0 and 1000, as rounded.
func hasFewLevels(values []float64) bool {
	const fewest = 8
	levels := make([]float64, 0, fewest)
	for _, v := range values {
		if !slices.Contains(levels, v) {
			if levels = append(levels, v); len(levels) == fewest {
				return false
			}
		}
	}
	return true
}

// withoutGlitches drops values far above the ninth decile, whose own rounding the fit never sees.
func withoutGlitches(values []float64) []float64 {
	const gross = 100
	least, near := largest(values)/gross, 0
	for _, v := range values {
		if v > least {
			near++
		}
	}
	if near > len(values)/10+1 { // as is usual, which spares the sort
		return values
	}
	slices.Sort(values)
	end, _ := slices.BinarySearch(values, gross*values[len(values)*9/10])
	return values[:end]
}

// largest compares positive values by their bits, which is several times faster than slices.Max.
func largest(values []float64) float64 {
	var most uint64
	for _, v := range values {
		most = max(most, math.Float64bits(v))
	}
	return math.Float64frombits(most)
}

// A grid covers both ways of rounding, to a fixed place and to so many significant digits. Places
// are exponents: the first and last of 12.75 are 1 and -2.
type grid struct {
	finest  int // the least last place
	longest int // the most places from a first to its last
}

func newGrid() grid { return grid{finest: math.MaxInt16} }

func (g *grid) add(first, last int) {
	g.finest, g.longest = min(g.finest, last), max(g.longest, first-last)
}

// last is the place that a number is rounded to: the larger of the two that all numbers agree with.
func (g grid) last(first int) int { return max(g.finest, first-g.longest) }

func (g grid) spacing(values []float64, exponent func(float64) int, power func(int) float64) float64 {
	coarsest := g.last(exponent(largest(values)))
	var counts [32]int // by how many places a value's step is finer; beyond these it adds nothing
	for _, v := range values {
		counts[min(coarsest-g.last(exponent(v)), len(counts)-1)]++
	}
	var squares float64 // in units of the coarsest step, so that no unit overflows
	for finer, count := range counts {
		squares += float64(count) * power(-2*finer)
	}
	return power(coarsest) * math.Sqrt(squares/float64(len(values)))
}

// decimalGrid prints only those values that the grid so far does not hold, since printing is slow.
func decimalGrid(values []float64, single bool) grid {
	const exactPower, allDigits = 22, 16 // of float64
	g := newGrid()
	for _, v := range values {
		if last := g.last(decimalExponent(v)); last <= 0 && last >= -exactPower {
			scale := math.Pow10(-last)
			if rounded := math.RoundToEven(v*scale) / scale; rounded == v || single && float32(rounded) == float32(v) {
				continue
			}
		}
		if g.add(decimalPlaces(v, single)); g.longest >= allDigits {
			break // no rounding shows
		}
	}
	return g
}

// spellsSingles reports whether values on this decimal grid are float32, printed with more digits than it has.
func (g grid) spellsSingles(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool {
		off := math.Abs(float64(float32(v))-v) / 0.501
		if off <= math.Pow10(g.last(decimalExponent(v))) {
			return false
		}
		_, last := decimalPlaces(v, false)
		return off > math.Pow10(last)
	})
}

func decimalPlaces(v float64, single bool) (first, last int) {
	size := 64
	if single {
		size = 32
	}
	text := strconv.AppendFloat(make([]byte, 0, 32), v, 'e', -1, size) // d.ddde±dd
	e := bytes.IndexByte(text, 'e')
	first, _ = strconv.Atoi(string(text[e+1:]))
	return first, first - max(0, e-2)
}

func decimalExponent(v float64) int {
	const log2 = 78913 // log₁₀ 2 × 2¹⁸
	exponent := binaryExponent(v) * log2 >> 18
	if v >= math.Pow10(exponent+1) {
		exponent++
	}
	return exponent
}

func binaryPlaces(v float64) (first, last int) {
	first = binaryExponent(v)
	return first, first - 52 + bits.TrailingZeros64(math.Float64bits(v)|1<<52)
}

func binaryExponent(v float64) int { return int(math.Float64bits(v)>>52) - 1023 }

func pow2(n int) float64 { return math.Float64frombits(uint64(max(0, n+1023)) << 52) }
