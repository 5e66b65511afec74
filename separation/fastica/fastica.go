// Package fastica is symmetric FastICA (Hyvärinen, 1999), with scikit-learn's contrasts and
// tolerance. With y = W·z, each epoch sets
//
//	W ← polar(E g(y)·zᵀ − diag(E g′(y))·W)
//
// at a cost of 4n² operations a sample. It cannot tell Gaussian sources apart.
//
// On a long recording the start is not random, but the result of the same iteration on a subsample.
// That leaves the fixed point as it is, and saves most passes over the data. And an epoch that barely
// meets the tolerance is confirmed by another, since scikit-learn's rule now and then stops on a saddle.
package fastica

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is FastICA's entry in the catalogue.
var Method = method.Method{
	Name:    "fastica",
	Summary: "The fastest: a fixed-point iteration with one fixed contrast, as in scikit-learn",
	Params: []method.Param{
		{Name: "contrast", Type: method.String, Default: "logcosh", Choices: []string{"logcosh", "exp", "cube"}, Help: "The measure of non-Gaussianity"},
		method.Tolerance(1e-4, "1 − cos of the largest turn of a component"),
	},
	Defaults:      method.Params{"max_epochs": 200},
	Instantaneous: start,
}

// A contrast replaces y by g(y), and returns Σ g′(y).
type contrast func(y []float32) float64

var contrasts = map[string]contrast{"logcosh": kernel.Tanh, "exp": kernel.Bell, "cube": cube}

func cube(y []float32) float64 {
	var buffer [512]float32 // as wide as a tile
	slopes, squares := 3*kernel.Dot(y, y), buffer[:len(y)]
	kernel.Multiply(squares, y, y)
	kernel.Multiply(y, y, squares)
	return slopes
}

type solver struct {
	data      *tiles.Data
	g         contrast
	tolerance float64
	w         *mat.Dense
	turn      float64 // in the last epoch
}

func start(p method.Problem) method.Solver[*mat.Dense] {
	g, w := contrasts[p.Params.Text("contrast")], linalg.RandomOrthogonal(p.Data.Components, p.Random)
	if sample := StartSample(p.Data, p.SMI); Pays(sample, p.Data) {
		w = iterate(sample, g, w, 30)
	}
	return &solver{p.Data, g, p.Params.Float("tolerance"), w, 1}
}

func (s *solver) Step() method.Epoch[*mat.Dense] {
	last := s.turn
	s.w, s.turn = update(s.data, s.g, s.w)
	// Turns are small near a saddle too, but there they grow again.
	converged := s.turn < s.tolerance/100 || last < s.tolerance && s.turn <= last
	return method.Epoch[*mat.Dense]{Estimate: s.w, Losses: map[string]float64{"change": s.turn}, Converged: converged}
}

// StartSample is as much of data as a start needs. SMI's subsample does, unless there are many components.
func StartSample(data *tiles.Data, scorer *smi.Scorer) *tiles.Data {
	if wanted := 256 * data.Components; wanted > smi.MaxSamples {
		return data.Subsample(wanted)
	}
	return scorer.Sample
}

// Pays reports whether a sample is so much smaller than its data that a method should take its first
// steps there, where they are as good and far cheaper.
func Pays(sample, data *tiles.Data) bool { return data.Samples >= 3*sample.Samples }

// Rough gives other methods their start: w after at most so many epochs with the default contrast.
func Rough(data *tiles.Data, w *mat.Dense, epochs int) *mat.Dense {
	return iterate(data, kernel.Tanh, w, epochs)
}

func iterate(data *tiles.Data, g contrast, w *mat.Dense, epochs int) *mat.Dense {
	s := solver{data, g, 1e-4, w, 1}
	for range epochs {
		if s.Step().Converged {
			break
		}
	}
	return s.w
}

// update makes one pass. It returns the next w, and 1 − cos of the largest angle that a row turned by.
func update(data *tiles.Data, g contrast, w *mat.Dense) (next *mat.Dense, turn float64) {
	n := data.Components
	means := data.Mean(w, n*n+n, func(t *tiles.Tile, sums []float64) {
		for i := range n {
			sums[n*n+i] += g(t.Y.Row(i))
		}
		t.AddDots(sums, t.Y, t.Z)
	})
	next = mat.NewDense(n, n, means[:n*n])
	for i, slope := range means[n*n:] {
		floats.AddScaled(next.RawRowView(i), -slope, w.RawRowView(i))
	}
	next = linalg.Polar(next)
	for i := range n {
		turn = max(turn, 1-math.Abs(floats.Dot(next.RawRowView(i), w.RawRowView(i))))
	}
	return next, turn
}
