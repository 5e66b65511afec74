package nn

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// Widen is m in float64.
func Widen(m Mat) *mat.Dense {
	wide := mat.NewDense(m.Rows, m.Cols, nil)
	for i := range m.Rows {
		kernel.Widen(wide.RawRowView(i), m.Row(i))
	}
	return wide
}

// Total adds the other rows of m to the first, in order, and gives that.
func Total(m Mat) []float32 {
	for i := 1; i < m.Rows; i++ {
		Add(m.Row(0), m.Row(i))
	}
	return m.Row(0)
}
