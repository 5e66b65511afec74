// Package lbfgs turns gradients into quasi-Newton directions. The caller owns the loop and the line
// search, and may supply the first guess at the Hessian, which gonum's optimiser does not allow.
package lbfgs

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// size is the number of steps remembered.
const size = 7

// A Memory holds the last few steps, and how the gradient changed over each. The zero value is empty.
type Memory struct{ pairs []pair }

type pair struct {
	step, change []float64
	curvature    float64 // step·change
}

// Add remembers a step and the gradients before and after it, unless the loss curved downwards there.
func (m *Memory) Add(step, before, after []float64) {
	change := floats.SubTo(make([]float64, len(step)), after, before)
	if curvature := floats.Dot(step, change); curvature > 0 {
		m.pairs = append(m.pairs[max(0, len(m.pairs)+1-size):], pair{slices.Clone(step), change, curvature})
	}
}

// Reset forgets every step, and reports whether there was any.
func (m *Memory) Reset() bool {
	had := len(m.pairs) > 0
	m.pairs = nil
	return had
}

// Direction is −H⁻¹·gradient. solve divides a vector by the first guess at H, in place. If it is nil,
// that guess is a multiple of the identity, judged from the last step.
func (m *Memory) Direction(gradient []float64, solve func([]float64)) []float64 {
	direction := floats.ScaleTo(make([]float64, len(gradient)), -1, gradient)
	weights := make([]float64, len(m.pairs))
	for i, p := range slices.Backward(m.pairs) {
		weights[i] = floats.Dot(p.step, direction) / p.curvature
		floats.AddScaled(direction, -weights[i], p.change)
	}
	if solve != nil {
		solve(direction)
	} else if len(m.pairs) > 0 {
		last := m.pairs[len(m.pairs)-1]
		floats.Scale(last.curvature/floats.Dot(last.change, last.change), direction)
	}
	for i, p := range m.pairs {
		floats.AddScaled(direction, weights[i]-floats.Dot(p.change, direction)/p.curvature, p.step)
	}
	return direction
}
