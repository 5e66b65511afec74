package nn

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/method"
)

// Descent is the stopping rule of the papers' recipes, which have one stage. They can sit flat for
// thousands of steps before SMI starts to fall, so that is not taken for a plateau.
type Descent struct {
	Patience int
	MinSteps int // of the encoder

	first float64 // SMI
	steps int
}

// Note records an epoch of so many steps, and hands its SMI on.
func (d *Descent) Note(smi float64, steps int) *float64 {
	if d.steps == 0 {
		d.first = smi
	}
	d.steps += steps
	return &smi
}

// Stage implements method.Staged.
func (d *Descent) Stage() method.Stage { return method.Stage{Patience: d.Patience, Fall: 0.002} }

// Advance implements method.Staged: it goes on waiting while there has been no descent.
func (d *Descent) Advance(_ *mat.Dense, smi float64) bool {
	return d.steps < d.MinSteps || smi > d.first-0.02
}
