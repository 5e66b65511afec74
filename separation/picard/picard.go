// Package picard is Picard (Ablin, Cardoso and Gramfort, "Faster independent component analysis by
// preconditioning with Hessian approximations", 2018). With y = W·z it minimises
//
//	Σᵢ E[yᵢ²/2 + sᵢ log cosh yᵢ] − log|det W|
//
// by preconditioned L-BFGS on the relative gradient E ψ(y)·yᵀ − I. Each sign sᵢ follows whether its
// component is peaked or flat, so the solution is that of extended Infomax. With ortho, W stays
// orthogonal and the solution is FastICA's. An epoch costs 6n² operations a sample (4n² with ortho).
// It cannot tell Gaussian sources apart.
//
// Unlike the paper, it starts from a few epochs of FastICA and then, on a long recording, from its own
// result on a subsample.
package picard

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/relative"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is Picard's entry in the catalogue.
var Method = method.Method{
	Name:    "picard",
	Summary: "Extended Infomax's solution, which EEG tools expect, by a quasi-Newton descent",
	Params: []method.Param{
		{Name: "ortho", Type: method.Boolean, Default: false, Help: "Keep the sources uncorrelated, which gives FastICA's solution"},
		method.Tolerance(1e-6, "every element of the relative gradient"),
	},
	Defaults:      method.Params{"max_epochs": 1000},
	Instantaneous: start,
}

type solver struct {
	data      *tiles.Data
	tolerance float64
	descent   relative.Descent
	at        point
	signs     []float64
}

func start(p method.Problem) method.Solver[*mat.Dense] {
	sample, ortho := fastica.StartSample(p.Data, p.SMI), p.Params.Bool("ortho")
	w := fastica.Rough(sample, linalg.RandomOrthogonal(p.Data.Components, p.Random), 10)
	if fastica.Pays(sample, p.Data) {
		rough := newSolver(sample, w, ortho, 1e-3)
		for steps := 0; steps < 50 && !rough.Step().Converged; steps++ {
		}
		w = rough.at.w
	}
	return newSolver(p.Data, w, ortho, p.Params.Float("tolerance"))
}

func newSolver(data *tiles.Data, w *mat.Dense, ortho bool, tolerance float64) *solver {
	at := measure(data, w, ortho)
	return &solver{data, tolerance, relative.Descent{Orthogonal: ortho, Floor: 0.01, Cap: 1}, at, at.signs()}
}

func (s *solver) Step() method.Epoch[*mat.Dense] {
	const noise = 1e-6 // in the loss, from sums in float32
	loss, gradient := s.at.loss(s.signs), s.at.gradient(s.signs)
	s.descent.Step(s.at.w, gradient, s.at.hessian(s.signs), func(w *mat.Dense, step []float64) bool {
		next := measure(s.data, w, s.descent.Orthogonal)
		change := next.loss(s.signs) - loss
		if math.Abs(change) < noise { // the slopes at both ends of the step still tell
			change = floats.Dot(step, gradient) + floats.Dot(step, next.gradient(s.signs))
		}
		if change < 0 {
			s.at = next
		}
		return change < 0
	})
	if signs := s.at.signs(); !slices.Equal(signs, s.signs) {
		s.signs = signs
		s.descent.Forget()
	}
	largest := floats.Norm(s.at.gradient(s.signs), math.Inf(1))
	return method.Epoch[*mat.Dense]{
		Estimate:  s.at.w,
		Losses:    map[string]float64{"loss": s.at.loss(s.signs), "gradient": largest},
		Converged: largest < s.tolerance,
	}
}

// A point holds the means over the data that the loss and its derivatives need, whatever the signs.
type point struct {
	w, covariance *mat.Dense
	ortho         bool
	n             int
	logCosh       []float64 // E log cosh yᵢ
	slope         []float64 // E tanh′ yᵢ
	tanhY         []float64 // E tanh(yᵢ)·yⱼ
	slopeYY       []float64 // E tanh′(yᵢ)·yⱼ², unless ortho
}

func measure(data *tiles.Data, w *mat.Dense, ortho bool) point {
	n := data.Components
	means := data.Mean(w, 2*n+2*n*n, func(t *tiles.Tile, sums []float64) {
		tanh, slope := t.Spare(0), t.Spare(1)
		for i := range n {
			logCosh, slopes := kernel.LogCosh(tanh.Row(i), slope.Row(i), t.Y.Row(i))
			sums[i] += logCosh
			sums[n+i] += slopes
		}
		if t.AddDots(sums[2*n:], tanh, t.Y); !ortho {
			kernel.Square(t.Y, t.Y)
			t.AddDots(sums[2*n+n*n:], slope, t.Y)
		}
	})
	return point{w, linalg.Product(w, linalg.Transpose(w)), ortho, n, means[:n], means[n : 2*n], means[2*n:][:n*n], means[2*n+n*n:]}
}

// peakedness is positive for a component that is more peaked than a Gaussian.
func (p point) peakedness(i int) float64 { return p.slope[i]*p.covariance.At(i, i) - p.tanhY[i*p.n+i] }

func (p point) signs() []float64 {
	signs := make([]float64, p.n)
	for i := range signs {
		signs[i] = math.Copysign(1, p.peakedness(i))
	}
	return signs
}

func (p point) loss(signs []float64) float64 {
	return mat.Trace(p.covariance)/2 + floats.Dot(signs, p.logCosh) - linalg.LogDet(p.w)
}

func (p point) gradient(signs []float64) []float64 {
	n, gradient := p.n, make([]float64, p.n*p.n)
	for i := range n {
		for j := range n {
			if p.ortho {
				gradient[i*n+j] = (signs[i]*p.tanhY[i*n+j] - signs[j]*p.tanhY[j*n+i]) / 2
			} else {
				gradient[i*n+j] = signs[i]*p.tanhY[i*n+j] + p.covariance.At(i, j)
			}
		}
		if !p.ortho {
			gradient[i*n+i]--
		}
	}
	return gradient
}

func (p point) hessian(signs []float64) []float64 {
	n, h := p.n, make([]float64, p.n*p.n)
	for i := range n {
		for j := range n {
			if p.ortho {
				h[i*n+j] = (signs[i]*p.peakedness(i) + signs[j]*p.peakedness(j)) / 2
			} else {
				h[i*n+j] = signs[i]*p.slopeYY[i*n+j] + p.covariance.At(j, j)
			}
		}
	}
	return h
}
