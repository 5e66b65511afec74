// Package auto is the default method. It descends on SMI itself,
//
//	Σᵢ H(yᵢ) − log|det W|,  y = W·z,
//
// and learns each source's density on the way, where other methods assume one.
//
//  1. FastICA on a subsample gives a start, and turning pairs of components frees it from local minima.
//  2. Each epoch fits a log-spline to each component's histogram, and takes a step of preconditioned
//     L-BFGS on the relative gradient E ψ(y)·yᵀ − I, where ψ are the splines' scores.
//  3. If the result shows the mark of sensor noise, it is replaced by the Wiener filter.
//
// An epoch costs 6n² operations a sample. It cannot tell Gaussian sources apart.
package auto

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/relative"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is auto's entry in the catalogue.
var Method = method.Method{
	Name:          "auto",
	Summary:       "The most accurate: descends on SMI and learns each source's density, with nothing to tune",
	Defaults:      method.Params{"max_epochs": 200, "patience": 5},
	Instantaneous: start,
	PostNonlinear: startPostNonlinear,
}

const refreshEvery = 5 // epochs between changes to the densities' grids and smoothness

type solver struct {
	objective *objective
	descent   relative.Descent
	noise     *noiseTest
	stage     method.Stage
	at        point
	epochs    int
}

func start(p method.Problem) method.Solver[*mat.Dense] {
	data, n := p.Data.Subsample(kernel.MaxCount), p.Data.Components
	w := fastica.Rough(p.SMI.Sample, linalg.RandomOrthogonal(n, p.Random), 30)
	w = escape(p.SMI, w)
	s := &solver{objective: newObjective(data), descent: relative.Descent{Floor: 0.02, Cap: 0.3}, noise: newNoiseTest(p)}
	// Fitting n(n − 1) numbers to noise alone would gain ten times this.
	s.stage = method.Stage{Patience: p.Params.Int("patience"), Fall: 0.05 * float64(n*(n-1)) / float64(data.Samples)}
	s.at = s.objective.refresh(s.objective.first(w), 12)
	return s
}

func (s *solver) Step() method.Epoch[*mat.Dense] {
	if s.epochs > 0 && s.epochs%refreshEvery == 0 {
		s.at = s.objective.refresh(s.at, 4)
		s.descent.Forget()
	}
	s.epochs++
	gradient, information := s.objective.gradient(s.at)
	n := len(information)
	h := make([]float64, n*n)
	for i := range h {
		h[i] = information[i/n]
	}
	s.descent.Step(s.at.w, gradient, h, func(w *mat.Dense, _ []float64) bool {
		next := s.objective.move(s.at, w)
		lower := next.smi < s.at.smi
		if lower {
			s.at = next
		}
		return lower
	})
	w, noise := s.noise.correct(s.at.w, information)
	return method.Epoch[*mat.Dense]{Estimate: w, SMI: new(s.at.smi), Losses: map[string]float64{"noise": noise}}
}

func (s *solver) Stage() method.Stage { return s.stage }

func (s *solver) Advance(*mat.Dense, float64) bool { return false }
