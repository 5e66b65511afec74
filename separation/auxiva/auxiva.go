// Package auxiva is independent vector analysis by auxiliary functions (Ono, 2011), for convolutive
// mixtures. A source is loud or quiet at all frequencies together, which keeps the bins in one order:
//
//	v(t) = mean over the bins of |y|²   (density=gauss), or its square root (density=laplace)
//
// Each epoch is one update of package demix under that variance. It needs sources whose loudness
// varies, and can leave whole bands in the wrong order.
//
// Unlike the paper, it brings each bin to unit power in every epoch, so that all bins count alike.
// Unless align=false, it starts from bins that were separated alone and put in order.
package auxiva

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is AuxIVA's entry in the catalogue.
var Method = method.Method{
	Name:    "auxiva",
	Summary: "For rooms: independent vector analysis, in which a source's loudness is the same at every frequency",
	Params: []method.Param{
		{Name: "density", Type: method.String, Default: "gauss", Choices: []string{"gauss", "laplace"}, Help: "The model of a source's spectrum in each frame"},
		method.Align,
		method.Tolerance(1e-5, "the share of the sources' power that an epoch changes"),
	},
	Defaults:    method.Params{"max_epochs": 300},
	Convolutive: start,
}

type solver struct {
	state               *demix.State
	exponent, tolerance float64
	ones                []float32
}

func start(p method.ConvolutiveProblem) method.Solver[demix.Filters] {
	state, exponents := p.Begin(), map[string]float64{"gauss": 1, "laplace": 0.5}
	return &solver{state, exponents[p.Params.Text("density")], p.Params.Float("tolerance"), slices.Repeat([]float32{1}, state.Powers[0].Cols)}
}

func (s *solver) Step() method.Epoch[demix.Filters] {
	s.state.EachFrame(func(weights, powers []float32) {
		loudness := kernel.Dot(powers, s.ones)/float64(len(powers)) + demix.Floor
		weight := []float32{float32(math.Pow(loudness, -s.exponent))}
		kernel.Mul(kernel.Shape(weights, len(weights)), kernel.Shape(weight, 1), kernel.Shape(s.ones, len(s.ones)))
	})
	s.state.Update(1)
	return method.Epoch[demix.Filters]{Estimate: s.state.Filters, Losses: map[string]float64{"change": s.state.Change}, Converged: s.state.Change < s.tolerance}
}
