// Package relative descends on a loss of an unmixing matrix by steps W ← (I + E)·W. In terms of E, the
// Hessian of an ICA loss nearly falls apart into a block [hᵢⱼ 1; 1 hⱼᵢ] for each pair of components,
// and that is the first guess of an L-BFGS (Ablin, Cardoso and Gramfort, 2018).
package relative

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/lbfgs"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
)

// A Descent takes such steps. Gradients, Hessians and steps are n × n, row after row.
type Descent struct {
	// Orthogonal keeps W so. The gradient must then be antisymmetric, and hᵢⱼ = hⱼᵢ is the whole
	// curvature of a pair.
	Orthogonal bool
	Floor      float64 // of each block's eigenvalues
	Cap        float64 // on the size of each element of a step

	memory         lbfgs.Memory
	step, gradient []float64 // the last
}

// Forget is for when the loss has changed.
func (d *Descent) Forget() {
	d.memory.Reset()
	d.step = nil
}

// Step offers shorter and shorter steps from w until one is accepted, and reports whether any was.
func (d *Descent) Step(w *mat.Dense, gradient, h []float64, accept func(next *mat.Dense, step []float64) bool) bool {
	const tries = 6
	if d.step != nil {
		d.memory.Add(d.step, d.gradient, gradient)
	}
	d.step, d.gradient = nil, gradient
	n, _ := w.Dims()
	for again := true; again; again = d.memory.Reset() {
		step := d.memory.Direction(gradient, func(e []float64) { d.solve(n, h, e) })
		floats.Scale(min(1, d.Cap/floats.Norm(step, math.Inf(1))), step)
		for range tries {
			next := linalg.Product(mat.NewDense(n, n, step), w)
			if next.Add(next, w); d.Orthogonal {
				next = linalg.Polar(next)
			}
			if accept(next, step) {
				d.step = step
				return true
			}
			floats.Scale(0.4, step)
		}
	}
	return false
}

// solve divides e by the blocks.
func (d *Descent) solve(n int, h, e []float64) {
	for i := range n {
		e[i*n+i] /= max(h[i*n+i]+1, 1)
		for j := range i {
			ij, ji := i*n+j, j*n+i
			a, b := h[ij], h[ji]
			if d.Orthogonal {
				e[ij], e[ji] = e[ij]/max(a, d.Floor), e[ji]/max(a, d.Floor)
				continue
			}
			lift := max(0, d.Floor-(a+b-math.Sqrt((a-b)*(a-b)+4))/2)
			a, b = a+lift, b+lift
			e[ij], e[ji] = (b*e[ij]-e[ji])/(a*b-1), (a*e[ji]-e[ij])/(a*b-1)
		}
	}
}
