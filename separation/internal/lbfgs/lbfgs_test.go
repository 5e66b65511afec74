package lbfgs

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestDirectionUndoesTheLastChangeOfGradient(t *testing.T) {
	var m Memory
	for k := range 10 {
		step := []float64{1, float64(k), float64(k * k % 7)}
		change := []float64{3*step[0] + step[1], step[0] + 2*step[1], 9 * step[2]}
		m.Add(step, make([]float64, 3), change)
		m.Add(step, change, make([]float64, 3)) // curves downwards, so it is ignored
		got := m.Direction(change, nil)
		if floats.Scale(-1, got); !floats.EqualApprox(got, step, 1e-9) {
			t.Errorf("step %d: got %v, want %v", k, got, step)
		}
	}
}
