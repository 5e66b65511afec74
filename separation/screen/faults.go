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

// A survey cuts a recording into short blocks and holds the bounds of each channel in each. One
// pass makes it, and only blocks that stand out are read again. Drift hardly shows within a block.
type survey struct {
	used            signal.Signal
	samples, blocks int
	bounds          []bounds // channels × blocks
}

// bounds are the least and greatest of some values.
type bounds struct{ low, high float64 }

func noBounds() bounds { return bounds{math.Inf(1), math.Inf(-1)} }

func (b bounds) swing() float64 { return max(0, b.high-b.low) }

func (b *bounds) include(v float64) { b.low, b.high = min(b.low, v), max(b.high, v) }

func (s *survey) boundsOf(channel int) []bounds { return s.bounds[channel*s.blocks:][:s.blocks] }

func (s *survey) block(b int) span { return part(s.samples, b, s.blocks) }

func findFaults(whole signal.Signal, used []int) faults {
	const shortestBlock, longestBlock, wantedBlocks, blocksPerTask, worthAThread = 8, 256, 64, 32, 1 << 16
	samples, width := whole.Dims()
	if samples == 0 || len(used) == 0 {
		return faults{}
	}
	s := survey{used: signal.Columns(whole, used), samples: samples}
	s.blocks = max(1, samples/longestBlock, min(wantedBlocks, samples/shortestBlock))
	s.bounds = make([]bounds, len(used)*s.blocks)

	found := make([]faults, 1+min(s.blocks/blocksPerTask, samples*width/worthAThread))
	parallel.For(len(found), func(task, _ int) {
		low, high := make([]float64, width), make([]float64, width)
		values := make([]float64, (samples/s.blocks+1)*width)
		blocks := part(s.blocks, task, len(found))
		for b := blocks.start; b < blocks.stop; b++ {
			block := s.block(b)
			rows := values[:block.len()*width]
			whole.ReadRows(rows, block.start)
			signal.Bounds(low, high, rows)
			finite := true
			for i, column := range used {
				s.boundsOf(i)[b] = bounds{low[column], high[column]}
				finite = finite && high[column]-low[column] <= math.MaxFloat64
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
	for c := range channels {
		s.boundsOf(c)[b] = noBounds()
	}
	for at, row := range rowsOf(s.used, s.block(b)) {
		complete := true
		for c, v := range row {
			switch {
			case math.IsNaN(v):
				complete = false
			case !math.IsInf(v, 0):
				s.boundsOf(c)[b].include(v)
			case found.infinity == nil:
				found.infinity = &cell{at, c}
			}
		}
		if !complete {
			found.gaps = append(found.gaps, at)
		}
	}
}
