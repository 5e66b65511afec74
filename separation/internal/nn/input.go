package nn

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/method"
)

// An Input gives a recipe the z that its matrix multiplies. That is the whitened data until Learn is
// called under post-nonlinear mixing. From then on z comes through the maps, which learn too.
type Input struct {
	method.Problem
	Shape []float64 // nil under instantaneous mixing; replaced, never changed in place

	encoder   *monotone.Encoder
	maps      *monotone.Maps
	optimiser *Optimiser
	parts     []mappedPart
}

// MaxPart is the most samples in one part of a batch.
const MaxPart = 256

// A mappedPart is what the maps keep of one part of a batch.
type mappedPart struct {
	places, spare, dz Mat
	sums              []float64
}

// Learn has the maps learn from here on, if there are any, from batches of at most so many parts.
func (in *Input) Learn(optimiser *Optimiser, parts int) {
	if in.encoder == nil {
		return
	}
	in.maps, in.optimiser, in.parts = in.encoder.At(in.Shape), optimiser, make([]mappedPart, parts)
	block := func() Mat { return kernel.New[float32](in.Data.Components, MaxPart) }
	for k := range in.parts {
		in.parts[k] = mappedPart{block(), block(), block(), make([]float64, in.encoder.Sums())}
	}
}

// Learning reports whether there are maps that learn.
func (in *Input) Learning() bool { return in.maps != nil }

// Select sets z to the numbered samples, as part k of a batch. Parts can be worked on at once.
func (in *Input) Select(z Mat, k int, samples []uint32) {
	if in.maps == nil {
		in.Data.Select(z, samples)
		return
	}
	p := &in.parts[k]
	p.places.Cols, p.spare.Cols, p.dz.Cols = z.Cols, z.Cols, z.Cols
	in.encoder.Places.Select(p.places, samples)
	in.maps.Encode(z, p.spare, p.places)
}

// Backward takes a loss's gradient with respect to y = w·z, for the samples last selected as part k.
func (in *Input) Backward(k int, w, dy Mat) {
	if in.maps != nil {
		p := &in.parts[k]
		kernel.TransposedMul(p.dz, w, dy)
		in.maps.Backward(p.sums, p.dz, p.spare, p.places)
	}
}

// gradient gives that with respect to the shape that Backward has gathered, and forgets it.
func (in *Input) gradient() []float64 {
	total := make([]float64, in.encoder.Sums())
	for _, p := range in.parts {
		floats.Add(total, p.sums)
		clear(p.sums)
	}
	return in.maps.Gradient(total)
}

// Update moves the maps a step down scale times that loss, plus a prior that keeps them smooth.
func (in *Input) Update(scale float64) {
	if in.maps == nil {
		return
	}
	gradient := in.gradient()
	floats.Scale(scale, gradient)
	monotone.Roughness(gradient, in.Shape, 1/float64(in.Data.Samples))
	step := make([]float32, len(gradient))
	in.optimiser.Step(step, narrow(gradient))
	in.Shape = slices.Clone(in.Shape)
	kernel.AddWidened(in.Shape, step)
	in.maps = in.encoder.At(in.Shape)
}

func narrow(x []float64) []float32 { return linalg.Narrow(mat.NewDense(1, len(x), x)).Data }
