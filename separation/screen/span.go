package screen

import (
	"iter"

	"github.com/unmix-dev/unmix/separation/signal"
)

// A span is the rows from start up to, and without, stop.
type span struct{ start, stop int }

func (s span) len() int { return s.stop - s.start }

// part is the i-th of n nearly equal parts of so many samples.
func part(samples, i, n int) span {
	return span{i * samples / n, (i + 1) * samples / n}
}

// runsOf joins neighbours among ascending rows.
func runsOf(rows []int) []span {
	var runs []span
	for _, row := range rows {
		if last := len(runs) - 1; last >= 0 && runs[last].stop == row {
			runs[last].stop++
		} else {
			runs = append(runs, span{row, row + 1})
		}
	}
	return runs
}

// rowsOf yields each row of a span with its number. A row is valid until the next one.
func rowsOf(x signal.Signal, s span) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		const runValues = 4096
		_, channels := x.Dims()
		run := min(s.len(), max(1, runValues/channels))
		scratch := make([]float64, run*channels)
		for start := s.start; start < s.stop; start += run {
			n := min(run, s.stop-start)
			x.ReadRows(scratch[:n*channels], start)
			for i := range n {
				if !yield(start+i, scratch[i*channels:][:channels]) {
					return
				}
			}
		}
	}
}
