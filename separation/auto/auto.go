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
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is auto's entry in the catalogue.
var Method = method.Method{
	Name:     "auto",
	Summary:  "The most accurate: descends on SMI and learns each source's density, with nothing to tune",
	Defaults: method.Params{"max_epochs": 200, "patience": 5},
	Memory: func(n, samples int, _ method.Params) int64 { // a copy without silence, and the densities
		return tiles.Bytes(n+1, samples) + int64(n)<<16
	},
	Instantaneous: start,
	Convolutive:   startConvolutive,
	ChoosesWindow: true,
	PostNonlinear: startPostNonlinear,
}

type solver struct {
	*descent
	noise *noiseTest
}

func start(p method.Problem) method.Solver[*mat.Dense] {
	sample, scorer, patience := fastica.StartSample(p.Data, p.SMI), p.SMI, p.Params.Int("patience")
	w := fastica.Rough(sample, linalg.RandomOrthogonal(sample.Components, p.Random), 30) // needs white data, silence and all
	data := withoutSilence(p.Data.Subsample(kernel.MaxCount), p.Whitening.Forward)
	if data != p.Data {
		scorer = smi.NewScorer(data)
		sample = fastica.StartSample(data, scorer)
	}
	w = escape(scorer, w)
	if fastica.Pays(sample, data) {
		rough := newDescent(sample, w, patience)
		for steps := 0; steps < 12 && !rough.settled(); steps++ {
			rough.step()
		}
		w = rough.at.w
	}
	return solver{newDescent(data, w, patience), newNoiseTest(p, scorer)}
}

func (s solver) Step() method.Epoch[*mat.Dense] {
	information := s.step()
	w, noise := s.noise.correct(s.at.w, information)
	return method.Epoch[*mat.Dense]{Estimate: w, SMI: new(s.at.smi), Losses: map[string]float64{"noise": noise}}
}

func (s solver) Stage() method.Stage {
	if s.settled() {
		return method.Stage{} // there is nothing to wait for
	}
	return s.plateau
}

func (s solver) Advance(*mat.Dense, float64) bool { return false }
