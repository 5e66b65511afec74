package screen

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// faults are the rows that a fit must not see, in ascending order.
type faults struct {
	gaps, glitches []int // no row is in both
	infinity       *cell // the first
}

// A cell is a place among the used channels.
type cell struct{ row, channel int }

func (f faults) rows() []int {
	rows := slices.Concat(f.gaps, f.glitches)
	slices.Sort(rows)
	return rows
}

// A survey cuts a recording into short blocks and holds how far each channel swings in each. One
// pass makes it, and only blocks that stand out are read again. Drift hardly shows within a block.
type survey struct {
	used            signal.Signal
	samples, blocks int
	swings          []float64 // channels × blocks: greatest less least value
}

func (s *survey) block(b int) span { return part(s.samples, b, s.blocks) }

func findFaults(whole signal.Signal, used []int) faults {
	const shortestBlock, longestBlock, wantedBlocks, blocksPerTask = 8, 256, 64, 32
	samples, width := whole.Dims()
	if samples == 0 || len(used) == 0 {
		return faults{}
	}
	s := survey{used: signal.Columns(whole, used), samples: samples}
	s.blocks = max(1, samples/longestBlock, min(wantedBlocks, samples/shortestBlock))
	s.swings = make([]float64, len(used)*s.blocks)

	found := make([]faults, 1+s.blocks/blocksPerTask)
	parallel.For(len(found), func(task, _ int) {
		swings, measure := make([]float64, width), swingMeter(whole)
		blocks := part(s.blocks, task, len(found))
		for b := blocks.start; b < blocks.stop; b++ {
			measure(swings, s.block(b))
			finite := true
			for i, column := range used {
				s.swings[i*s.blocks+b] = swings[column]
				finite = finite && swings[column] <= math.MaxFloat64
			}
			if !finite {
				s.measureAroundGaps(b, &found[task])
			}
		}
	})

	var all faults
	for _, f := range found {
		all.gaps = append(all.gaps, f.gaps...)
		if all.infinity == nil {
			all.infinity = f.infinity
		}
	}
	if all.infinity == nil {
		all.glitches = slices.DeleteFunc(s.glitches(), func(row int) bool { return contains(all.gaps, row) })
	}
	return all
}

func contains(ascending []int, row int) bool {
	_, found := slices.BinarySearch(ascending, row)
	return found
}

// measureAroundGaps measures a block that holds a missing or infinite value, and notes where.
func (s *survey) measureAroundGaps(b int, found *faults) {
	_, channels := s.used.Dims()
	low, high := slices.Repeat([]float64{math.Inf(1)}, channels), slices.Repeat([]float64{math.Inf(-1)}, channels)
	for at, row := range rowsOf(s.used, s.block(b)) {
		complete := true
		for c, v := range row {
			switch {
			case math.IsNaN(v):
				complete = false
			case !math.IsInf(v, 0):
				low[c], high[c] = min(low[c], v), max(high[c], v)
			case found.infinity == nil:
				found.infinity = &cell{at, c}
			}
		}
		if !complete {
			found.gaps = append(found.gaps, at)
		}
	}
	for c := range channels {
		s.swings[c*s.blocks+b] = max(0, high[c]-low[c])
	}
}

// glitches finds the rows at which some channel is grossly off.
func (s *survey) glitches() []int {
	_, channels := s.used.Dims()
	rows := make([][]int, channels)
	parallel.For(channels, func(c, _ int) { rows[c] = s.glitchesOf(c) })
	all := slices.Concat(rows...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *survey) glitchesOf(channel int) []int {
	few := min(s.blocks/4, s.samples/100) // a row in a thousand, or up to 16 in a short recording
	swings := s.swings[channel*s.blocks:][:s.blocks]
	ordinary := grossAbove(swings, few)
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
	ordinary = grossAbove(append(others, sizes...), few)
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

// grossAbove returns the size above which at most a few of the sizes are out of all proportion to
// the rest, or infinity if none is. They are so if a wide gap parts them from the next smaller size,
// or if they lie beyond even a tail like Student's t(3), whose k-th largest value is about the
// largest over ∛k. That distribution itself fails each test about once in 500 recordings.
func grossAbove(sizes []float64, few int) float64 {
	const gap = 8
	greatest, near := slices.Max(sizes), 0
	for _, size := range sizes {
		if size >= greatest/gap {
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
	ceiling := gap * math.Cbrt(float64(few)) * top[0]
	for i, size := range top[1:] {
		if size > min(gap*top[i], ceiling) {
			return top[i]
		}
	}
	return math.Inf(1)
}
