package demix

import (
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
)

// A workspace is what one thread needs to update a group.
type workspace struct {
	y          lanes.Matrix   // the new outputs
	inverses   []lanes.Matrix // V⁻¹ for each source
	noise      lanes.Matrix   // the covariance that sensor noise of unit power has in the outputs
	step, undo lanes.Matrix   // the change to W, and the conjugate transpose of its inverse
	ones       kernel.Mat[float32]
	sum, other lanes.Complex
}

func newWorkspace(n, frames int) *workspace {
	w := &workspace{y: lanes.NewMatrix(n, frames), noise: lanes.NewMatrix(n, n), step: lanes.NewMatrix(n, n), undo: lanes.NewMatrix(n, n)}
	for range n {
		w.inverses = append(w.inverses, lanes.NewMatrix(n, n))
	}
	w.ones = kernel.Shape(slices.Repeat([]float32{1}, frames), frames)
	return w
}

// covariance sets v to the weighted sums of products of x's rows.
func covariance(v, x lanes.Matrix, weights kernel.Mat[float32]) {
	for i := range v.Cols {
		for j := range i + 1 {
			lanes.Dot(v.At(i, j), x.Row(i), x.Row(j), weights)
			lanes.Conjugate(v.Row(j)[i:i+1], v.Row(i)[j:])
		}
		v.At(i, i).Im = lanes.Real{}
	}
}

// measure sets the inverses for the group whose first bin is this. V is a sum over the frames, not a mean.
func (w *workspace) measure(b *group, unmixing lanes.Matrix, weights []kernel.Mat[float32], bin int) {
	covariance(w.noise, unmixing, lanes.Even)
	frames := b.y.Cols
	for k, v := range w.inverses {
		part := lanes.Even
		if weights != nil {
			part = weights[k].Part(0, bin, frames, lanes.Width)
		}
		covariance(v, b.y, part)
		w.sum, part.Rows = lanes.Complex{}, frames
		kernel.Mul(kernel.Shape(w.sum.Re[:], lanes.Width), w.ones, part)
		kernel.Multiply(w.sum.Re[:], w.sum.Re[:], b.noise[:])
		lanes.AddScaled(v.Data, &w.sum, w.noise.Data)
		for i := range v.Cols {
			kernel.Multiply(v.At(i, i).Re[:], v.At(i, i).Re[:], margin[:])
		}
		v.InvertPositive()
	}
}

// margin keeps V positive in spite of the rounding of its sums.
var margin, minusOne = lanes.Splat(1 + 1e-5), lanes.Splat(-1)

// project finds the step. A new row changes the inverse by rank one, so that is kept up beside it.
func (w *workspace) project(b *group, sweeps int) {
	w.step.SetIdentity()
	w.undo.SetIdentity()
	n := w.step.Cols
	var scale lanes.Real
	var factor [1]lanes.Complex
	for turn := range sweeps * n {
		k := turn % n
		row, pattern := w.step.Row(k), w.undo.Row(k)
		lanes.Combine(row, pattern, w.inverses[k].Data)
		lanes.Dot(&w.sum, row, pattern, lanes.Even)
		lanes.InvertRoot(scale[:], w.sum.Re[:], 0)
		lanes.Scale(row, &scale)
		lanes.Scale(pattern, &scale)
		for j := range n {
			if j != k {
				lanes.Dot(&factor[0], w.undo.Row(j), row, lanes.Even)
				lanes.Scale(factor[:], &minusOne)
				lanes.AddScaled(w.undo.Row(j), &factor[0], pattern)
			}
		}
		for l, s := range scale {
			b.determinant[l] /= float64(s)
		}
	}
}
