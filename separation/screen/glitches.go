package screen

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// glitches finds the rows at which some channel is grossly off.
func (s *survey) glitches() []int {
	_, channels := s.used.Dims()
	rows := make([][]int, channels)
	parallel.For(channels, func(c, _ int) { rows[c] = s.glitchesOf(c) })
	all := slices.Concat(append(rows, s.placeholders())...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *survey) glitchesOf(channel int) []int {
	few := min(s.blocks/4, s.samples/100) // a row in a thousand, or up to 16 in a short recording
	swings := make([]float64, s.blocks)
	for b, bounds := range s.boundsOf(channel) {
		swings[b] = bounds.swing()
	}
	ordinary := grossAbove(swings, few, func(int) float64 { return narrowGap })
	if math.IsInf(ordinary, 1) {
		return nil
	}

	// A blink stands out as a block too, but row by row it rises and falls with no gap in size.
	// So judge again, with the rows of each such block in its place.
	column := signal.Columns(s.used, []int{channel})
	var sizes, others []float64
	var rows []int
	for b, swing := range swings {
		if swing <= ordinary {
			others = append(others, swing)
			continue
		}
		// Rows that match a neighbouring block are a step to a new level.
		levels := []float64{s.median(column, b), s.median(column, max(b-1, 0)), s.median(column, min(b+1, s.blocks-1))}
		for at, row := range rowsOf(column, s.block(b)) {
			if v := row[0]; !math.IsNaN(v) {
				rows = append(rows, at)
				sizes = append(sizes, min(math.Abs(v-levels[0]), math.Abs(v-levels[1]), math.Abs(v-levels[2])))
			}
		}
	}
	ordinary = grossAbove(append(others, sizes...), few, func(above int) float64 {
		// One value far out can be chance, and many can be a train of spikes.
		if above > 1 && above <= s.samples/4000 {
			return narrowGap
		}
		return wideGap
	})
	var gross []int
	for i, size := range sizes {
		if size > ordinary {
			gross = append(gross, rows[i])
		}
	}
	return gross
}

// median is that of a block of one channel, or infinite if the block is empty.
func (s *survey) median(column signal.Signal, b int) float64 {
	block := s.block(b)
	values := slices.DeleteFunc(signal.Collect(signal.Slice(column, block.start, block.stop)).Data, math.IsNaN)
	if len(values) == 0 {
		return math.Inf(1)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// Ratios of one size to the next smaller. Student's t(3) has a gap g below its j largest values with
// probability g^−3j: under one in 500 for a wide gap below one value, or a narrow one below two.
const narrowGap, wideGap = 3, 8

// grossAbove returns the size above which at most a few of the sizes are out of all proportion to
// the rest, or infinity if none is. They are so if a gap parts them from the next smaller size, or
// if they lie far beyond a tail like that of t(3), whose largest value is about ∛k times its k-th.
func grossAbove(sizes []float64, few int, gap func(above int) float64) float64 {
	greatest, near := slices.Max(sizes), 0
	for _, size := range sizes {
		if size >= greatest/narrowGap {
			near++
		}
	}
	if near > few {
		return math.Inf(1)
	}
	sorted := slices.Sorted(slices.Values(sizes))
	top := sorted[len(sorted)-few-1:]
	if top[0] == 0 {
		return math.Inf(1) // the few are all the signal that there is
	}
	ceiling := wideGap * math.Cbrt(float64(few)) * top[0]
	for i, size := range top[1:] {
		if size > min(gap(few-i)*top[i], ceiling) {
			return top[i]
		}
	}
	return math.Inf(1)
}
