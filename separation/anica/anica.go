// Package anica is adversarial independent component analysis (Brakel and Bengio, 2017).
//
// A linear encoder gives h = W·z. A discriminator d learns to tell h from hᵣ, in which each component
// is shuffled on its own, by lowering
//
//	J_D = −½ (E log d(hᵣ) + E log(1 − d(h)))
//
// and the encoder learns to deceive it. Once the components are independent, J_D is log 2.
//
// preset=paper is the published recipe, in paper.go; it shuffles a batch by cyclic shifts. The default
// plays the minimax game of game.go under package tuned. A step costs some n·(n + 64) multiply-adds a
// sample, on a batch of fixed size. Neither can tell Gaussian sources apart.
package anica

import (
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is Anica's entry in the catalogue.
var Method = method.Method{
	Name:          "anica",
	Summary:       "Neural: an encoder learns to make its outputs independent in the eyes of a discriminator",
	Defaults:      method.Params{"max_epochs": 10000, "patience": tuned.Patience},
	Paper:         method.Params{"max_epochs": 4000, "patience": 1000},
	Memory:        func(n, samples int, _ method.Params) int64 { return tuned.Memory(n, samples) }, // the paper's needs less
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

func losses(discriminator, adversarial, reconstruction float64) map[string]float64 {
	return map[string]float64{"discriminator_loss": discriminator, "adversarial_loss": adversarial, "reconstruction_loss": reconstruction}
}
