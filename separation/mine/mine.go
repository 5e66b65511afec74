// Package mine is ICA by neural estimation of mutual information (Hlynsson and Wiskott, 2019).
//
// A linear encoder gives y. A critic M bounds the information between each component and the rest,
//
//	Lᵢ = E M(yᵢ, y₋ᵢ) − log E exp M(yᵢ set apart, y₋ᵢ)
//
// and raises Σ Lᵢ while the encoder lowers it.
//
// preset=paper is the published recipe, in paper.go and critic.go. As in the authors' notebook, its
// critic is kept from one epoch to the next and has an L2 penalty. An epoch costs two million
// operations for each sample of each component. The default plays the small critic of game.go under
// package tuned, on batches of fixed size. Neither can tell Gaussian sources apart.
package mine

import (
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
	"github.com/unmix-dev/unmix/separation/method"
)

//go:generate go run -C ../internal/_gen . ../mine

// Method is MINE's entry in the catalogue.
var Method = method.Method{
	Name:    "mine",
	Summary: "Neural: an encoder learns to lower a critic's estimate of the mutual information",
	Params: []method.Param{{
		Name: "restart_critic", Type: method.Boolean, Default: false,
		Help: "With preset=paper, start a new critic after each step of the encoder",
	}},
	Defaults:      method.Params{"max_epochs": 10000, "patience": tuned.Patience},
	Paper:         method.Params{"max_epochs": 286, "patience": 100},
	Memory:        memory,
	MaxComponents: tuned.MaxComponents,
	Instantaneous: nn.Instantaneous(start),
	PostNonlinear: nn.PostNonlinear(start),
}

func start(input *nn.Input) nn.Solver {
	if input.Params.Text("preset") == "paper" {
		return newPaper(input)
	}
	return tuned.New(input, rules)
}

func memory(n, samples int, p method.Params) int64 {
	if p.Text("preset") == "paper" { // y, its gradient, the order of the samples, and the blocks of a round
		return nn.Memory(n, samples) + int64(8*n+4)*int64(samples) + 16<<20
	}
	return tuned.Memory(n, samples)
}

func losses(bound float64) map[string]float64 { return map[string]float64{"information_bound": bound} }
