package monotone

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/signal"
)

// A Table is a rising function: straight between the points (X[i], Y[i]), and beyond the outer ones.
type Table struct {
	X []float64 `json:"x"`
	Y []float64 `json:"y"`
}

// Straight is the Table that changes nothing, for values of about this size.
func Straight(size float64) Table {
	size = max(size, 1e-300)
	return Table{[]float64{0, size}, []float64{0, size}}
}

// Valid reports whether t has two or more finite points, which rise in both X and Y.
func (t Table) Valid() bool {
	for i := 1; i < min(len(t.X), len(t.Y)); i++ {
		if dx, dy := t.X[i]-t.X[i-1], t.Y[i]-t.Y[i-1]; !(dx > 0 && dy > 0) || math.IsInf(dx+dy, 0) {
			return false
		}
	}
	return len(t.X) >= 2 && len(t.X) == len(t.Y)
}

// Rescaled is the same map for a channel that reads scale·x + offset where t's reads x.
func (t Table) Rescaled(scale, offset float64) Table {
	t = Table{slices.Clone(t.X), slices.Clone(t.Y)}
	for _, values := range [][]float64{t.X, t.Y} {
		floats.Scale(scale, values)
		floats.AddConst(offset, values)
		slices.Sort(values)
	}
	return t
}

// At is t's value at x.
func (t Table) At(x float64) float64 {
	i, along := locate(t.X, x)
	return t.Y[i] + along*(t.Y[i+1]-t.Y[i])
}

// locate finds the interval between knots that is nearest to x, and how far along it x lies.
func locate(knots []float64, x float64) (i int, along float64) {
	for left := len(knots) - 1; left > 1; left -= left / 2 {
		above := 0 // a flag and a mask, since a branch would be mispredicted half of the time
		if knots[i+left/2] <= x {
			above = 1
		}
		i += left / 2 & -above
	}
	return i, (x - knots[i]) / (knots[i+1] - knots[i])
}

// Apply is a view of x with each channel passed through its table.
func Apply(x signal.Signal, tables []Table) signal.Signal { return mapped{x, tables} }

type mapped struct {
	signal.Signal
	tables []Table
}

func (m mapped) ReadRows(dst []float64, start int) {
	m.Signal.ReadRows(dst, start)
	for ; len(dst) > 0; dst = dst[len(m.tables):] {
		for j := range m.tables {
			dst[j] = m.tables[j].At(dst[j])
		}
	}
}

// Undo is a view of y with each channel passed back through its table. A row with a gap is taken from
// original instead, which the way there and back would change by its rounding.
func Undo(y signal.Signal, tables []Table, original signal.Signal) signal.Signal {
	inverses := make([]Table, len(tables))
	for j, t := range tables {
		inverses[j] = Table{t.Y, t.X}
	}
	return restored{mapped{y, inverses}, original}
}

type restored struct {
	mapped
	original signal.Signal
}

func (r restored) ReadRows(dst []float64, start int) {
	r.mapped.ReadRows(dst, start)
	for n := len(r.tables); len(dst) > 0; dst, start = dst[n:], start+1 {
		if floats.HasNaN(dst[:n]) {
			r.original.ReadRows(dst[:n], start)
		}
	}
}
