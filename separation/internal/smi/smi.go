// Package smi scores a separation without knowing the sources.
//
// Shifted mutual information (Espinoza, Attux and Boccato, "Analysis of an Adversarial Approach to
// Blind Source Separation") is Σ H(yᵢ) − log|det W| for y = W z: the mutual information of the
// components plus a constant of the data. Both terms are taken with W's rows at unit length, so that
// scaling a row changes nothing. Entropies come from smoothed histograms, which ties cannot send to
// −∞, on a grid that an outlier cannot stretch.
package smi

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// MaxSamples is the most samples that a Scorer looks at.
const MaxSamples = 16384

// A Scorer computes SMI on a fixed subsample of whitened data.
type Scorer struct {
	Sample     *tiles.Data
	estimators []*Estimator // by thread
	rows       []kernel.Mat[float32]
}

// NewScorer makes a Scorer for data.
func NewScorer(data *tiles.Data) *Scorer {
	s := &Scorer{Sample: data.Subsample(MaxSamples)}
	s.estimators = make([]*Estimator, data.Team.Threads())
	s.rows = make([]kernel.Mat[float32], data.Team.Threads())
	return s
}

// Score is the SMI of w, in nats. It is NaN or +∞ if w is not finite or not invertible.
func (s *Scorer) Score(w *mat.Dense) float64 {
	return floats.Sum(s.Entropies(w)) - linalg.LogDet(linalg.UnitRows(w))
}

// Entropies gives the entropy of each component of w·z at unit variance.
func (s *Scorer) Entropies(w *mat.Dense) []float64 {
	unit := linalg.Narrow(linalg.UnitRows(w))
	// Four components at a time suit the product's kernel, but few components share out better singly.
	group := min(4, (s.Sample.Components+7)/8)
	entropies := make([]float64, unit.Rows)
	s.Sample.Team.For((unit.Rows+group-1)/group, func(task, thread int) {
		if s.estimators[thread] == nil {
			s.estimators[thread] = NewEstimator(s.Sample.Samples, 1024)
			s.rows[thread] = kernel.New[float32](group, s.Sample.Samples)
		}
		first, y := task*group, s.rows[thread]
		rows := unit.Part(first, 0, min(group, unit.Rows-first), unit.Cols)
		s.Sample.Project(y, rows)
		for i := range rows.Rows {
			entropies[first+i] = s.estimators[thread].Entropy(y.Row(i))
		}
	})
	return entropies
}

// An Estimator gives the entropy of a number of samples of about zero mean and unit variance. It is
// not safe for concurrent use.
type Estimator struct {
	histogram kernel.Histogram
	window    []float32 // a Gaussian that sums to 1 / samples
	weights   []float32 // of the nodes, with room for the window on either side
	smooth    []float32
	jacobian  []float32 // logWidths / samples
}

const reach = 5 // of the grid, in asinh y

// NewEstimator makes an Estimator for so many samples, on a grid of 512 or 1024 nodes.
func NewEstimator(samples, nodes int) *Estimator {
	step := 2.0 * reach / float64(nodes-1)
	sigma := 0.6 / math.Cbrt(float64(samples)) / step
	half := int(math.Ceil(4 * sigma))
	window := make([]float64, 2*half+1)
	for i := range window {
		window[i] = math.Exp(-0.5 * math.Pow(float64(i-half)/sigma, 2))
	}
	floats.Scale(1/floats.Sum(window)/float64(samples), window)

	smoothed := (nodes + 2*half + 15) &^ 15
	e := &Estimator{
		histogram: make(kernel.Histogram, nodes),
		window:    linalg.Narrow(mat.NewDense(1, len(window), window)).Data,
		weights:   make([]float32, smoothed+2*half),
		smooth:    make([]float32, smoothed),
		jacobian:  make([]float32, nodes),
	}
	for i, width := range logWidths[nodes]() {
		e.jacobian[i] = float32(width / float64(samples))
	}
	return e
}

// logWidths gives the log of the width in y that each node stands for, by the number of nodes.
var logWidths = map[int]func() []float64{512: tabulate(512), 1024: tabulate(1024)}

func tabulate(nodes int) func() []float64 {
	return sync.OnceValue(func() []float64 {
		widths, step := make([]float64, nodes), 2.0*reach/float64(nodes-1)
		for i := range widths {
			widths[i] = math.Log(step * math.Cosh(float64(i)*step-reach))
		}
		return widths
	})
}

// Entropy estimates the entropy of y, in nats.
func (e *Estimator) Entropy(y []float32) float64 {
	kernel.Grid{Scale: 1, Low: -reach, High: reach}.Count(e.histogram, y)
	clear(e.weights)
	nodes := e.weights[len(e.window)-1:][:len(e.histogram)]
	kernel.Drain(nodes, e.histogram)
	shifts := kernel.Mat[float32]{Data: e.weights, Rows: len(e.window), Cols: len(e.smooth), Stride: 1}
	kernel.Mul(kernel.Shape(e.smooth, len(e.smooth)), kernel.Shape(e.window, len(e.window)), shifts)
	return kernel.Entropy(e.smooth) + kernel.Dot(nodes, e.jacobian)
}
