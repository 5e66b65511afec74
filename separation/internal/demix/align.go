package demix

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
)

// UpdateAlone is an update in which each bin is separated by itself, as if its sources were Laplacian.
// That leaves the bins in any order.
func (s *State) UpdateAlone() {
	s.EachFrame(func(weights, powers []float32) { lanes.InvertRoot(weights, powers, Floor) })
	s.Update(2)
}

// Settled reports whether a stage of so many updates has gone on for long enough to start the next.
func (s *State) Settled(updates int) bool { return s.Still() || updates >= 20 }

// Still reports whether the last update hardly changed the sources.
func (s *State) Still() bool { return s.Change < 5e-4 }

// SeparateAndAlign gives a method its start.
func (s *State) SeparateAndAlign() {
	s.UpdateAlone()
	for updates := 1; !s.Settled(updates); updates++ {
		s.UpdateAlone()
	}
	s.Align()
}

// Align puts the sources of every bin in one order, after the bins were separated each by itself. A
// source takes its share of the power at the same times in neighbouring bins. So from the top bin down,
// it takes the order whose shares best match a running mean of those above.
//
// It changes the current Filters in place.
func (s *State) Align() {
	const memory = 0.98
	n, frames := len(s.Powers), s.Powers[0].Rows
	shares := kernel.New[float32](len(s.groups)*lanes.Width*n, frames)
	s.eachGroup(func(g int, w *workspace) { s.shares(shares.Part(g*lanes.Width*n, 0, lanes.Width*n, frames), g, w) })

	orders := make([][]int, len(s.groups)*lanes.Width)
	centroid, matches := kernel.New[float32](n, frames), kernel.Shape(make([]float32, n*n), n)
	for bin := range slices.Backward(orders) {
		own := shares.Part(bin*n, 0, n, frames)
		clear(matches.Data)
		kernel.AddDots(matches, centroid, own)
		orders[bin] = assign(matches)
		for k, from := range orders[bin] {
			mean, share := centroid.Row(k), own.Row(from)
			for t := range mean {
				mean[t] = memory*mean[t] + share[t]
			}
		}
	}
	s.eachGroup(func(g int, w *workspace) { s.reorder(g, orders[g*lanes.Width:][:lanes.Width], w) })
}

// shares gives each source's share of a bin's power over time, centred and at unit length. dst has the
// sources of the group's first bin, then those of the next.
func (s *State) shares(dst kernel.Mat[float32], g int, w *workspace) {
	n, frames := len(s.Powers), dst.Cols
	gains := make([]lanes.Complex, n)
	for k := range gains {
		lanes.Dot(&gains[k], s.Patterns[g].Row(k), s.Patterns[g].Row(k), lanes.Even)
	}
	parts := make([]lanes.Real, n)
	for t := range frames {
		var total lanes.Real
		for k := range parts {
			kernel.Multiply(parts[k][:], gains[k].Re[:], s.Powers[k].Row(t)[g*lanes.Width:])
			for l, part := range parts[k] {
				total[l] += part
			}
		}
		lanes.Invert(total[:], total[:], 1e-20)
		for k := range parts {
			for l, part := range parts[k] {
				dst.Data[(l*n+k)*dst.Stride+t] = part * total[l]
			}
		}
	}
	for i := range dst.Rows {
		row := dst.Row(i)
		mean := kernel.Dot(row, w.ones.Data) / float64(frames)
		centre, scale := float32(mean), float32(1/math.Sqrt(max(kernel.Dot(row, row)-mean*mean*float64(frames), 1e-3)))
		for t := range row {
			row[t] = (row[t] - centre) * scale
		}
	}
}

// reorder makes source k of each lane what was source orders[lane][k].
func (s *State) reorder(g int, orders [][]int, w *workspace) {
	clear(w.step.Data)
	for l, order := range orders {
		for k, from := range order {
			w.step.At(k, from).Re[l] = 1
		}
	}
	for _, m := range []lanes.Matrix{s.Unmixing[g], s.Patterns[g]} {
		w.undo.Mul(w.step, m)
		copy(m.Data, w.undo.Data)
	}
	s.apply(g, w)
}

// assign gives each row a column of its own, so that the sum of their gains is greatest. It is the
// Hungarian method: rows join one at a time, along the shortest path that frees a column.
func assign(gains kernel.Mat[float32]) []int {
	const none = -1
	n := gains.Rows
	rowPrice, columnPrice, slack := make([]float64, n), make([]float64, n+1), make([]float64, n)
	owner, previous, seen := slices.Repeat([]int{none}, n+1), make([]int, n), make([]bool, n+1)
	for row := range n {
		clear(seen)
		at := n // a column in which the new row waits
		for owner[at] = row; owner[at] != none; {
			seen[at] = true
			next := none
			for j, gain := range gains.Row(owner[at]) {
				if seen[j] {
					continue
				}
				if cost := -float64(gain) - rowPrice[owner[at]] - columnPrice[j]; at == n || cost < slack[j] {
					slack[j], previous[j] = cost, at
				}
				if next == none || slack[j] < slack[next] {
					next = j
				}
			}
			least := slack[next]
			for j := range seen {
				if seen[j] {
					rowPrice[owner[j]] += least
					columnPrice[j] -= least
				} else {
					slack[j] -= least
				}
			}
			at = next
		}
		for ; at != n; at = previous[at] {
			owner[at] = owner[previous[at]]
		}
	}
	columns := make([]int, n)
	for j, row := range owner[:n] {
		columns[row] = j
	}
	return columns
}
