// Package anica is adversarial independent component analysis (Brakel and Bengio, 2017).
package anica

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/method"
)

// Method is Anica's entry in the catalogue.
var Method = method.Method{
	Name:          "anica",
	Summary:       "Neural: an encoder learns to make its outputs independent in the eyes of a discriminator",
	Defaults:      method.Params{"max_epochs": 4000, "patience": 500},
	Paper:         method.Params{"max_epochs": 4000, "patience": 500},
	MaxComponents: 128,
	Instantaneous: func(p method.Problem) method.Solver[*mat.Dense] { return newPaper(p) },
}
