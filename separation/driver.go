package separation

import (
	"math"

	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

// Why a fit stopped. It has converged in the first two cases.
const (
	StopPlateau   = "smi_plateau"
	StopTolerance = "tolerance"
	StopMaxEpochs = "max_epochs"
	StopTimeLimit = "time_limit"
)

// Progress describes an epoch that has just ended. Epochs count from 1.
type Progress struct {
	Epoch, MaxEpochs, BestEpoch int
	SMI                         float64
	Losses                      map[string]float64
	// Unmixing computes the epoch's unmixing matrix, components × channels, before components are
	// ordered and scaled. It gives nil for convolutive mixing.
	Unmixing func() [][]float64
}

// A pipeline is what the driver needs to know about one kind of mixing, whose estimates are of type E.
type pipeline[E any] interface {
	score(E) float64
	unmixing(E) [][]float64
	// model makes the result. It also runs past the deadline, so it must not use the team.
	model(E) (*Model, error)
	// review gives the reasons to doubt a result.
	review(E) []notice.Warning
}

// A scored is an estimate with its epoch and its SMI.
type scored[E any] struct {
	estimate E
	epoch    int
	smi      float64
}

// drive runs the epochs of every method, and keeps f.result and f.model current, since the team may
// unwind it at any time.
func drive[E any](f *fit, solver method.Solver[E], kind pipeline[E]) {
	staged, ledBySMI := solver.(method.Staged[E])
	maxEpochs, result := f.params.Int("max_epochs"), &f.result
	var best scored[E]
	var stage plateau[E]
	for result.StopReason == "" {
		f.team.Check()
		epoch := solver.Step()
		now := scored[E]{estimate: epoch.Estimate, epoch: result.Epochs + 1}
		if epoch.SMI != nil {
			now.smi = *epoch.SMI
		} else {
			now.smi = kind.score(epoch.Estimate)
		}
		if math.IsNaN(now.smi) || math.IsInf(now.smi, 0) {
			f.model = func() (*Model, error) { return nil, diverged(f.params) }
			return
		}
		if now.epoch == 1 {
			result.FirstSMI = now.smi
		}
		if now.epoch == 1 || now.smi < best.smi || !ledBySMI {
			best = now
			f.model = func() (*Model, error) { return kind.model(now.estimate) }
		}
		result.Epochs, result.BestEpoch, result.SMI = now.epoch, best.epoch, best.smi
		if f.progress != nil {
			f.progress(Progress{now.epoch, maxEpochs, best.epoch, now.smi, epoch.Losses, func() [][]float64 { return kind.unmixing(now.estimate) }})
		}

		levelled := false
		if ledBySMI && stage.reached(now, staged.Stage()) {
			levelled = !staged.Advance(stage.best.estimate, stage.best.smi)
			stage = plateau[E]{}
		}
		switch {
		case levelled && f.params.Int("patience") > 0:
			result.StopReason = StopPlateau
		case epoch.Converged:
			result.StopReason = StopTolerance
		case now.epoch >= maxEpochs:
			result.StopReason = StopMaxEpochs
		}
	}
	result.Warnings = append(result.Warnings, kind.review(best.estimate)...)
}

// A plateau watches one stage's SMI.
type plateau[E any] struct {
	first, best scored[E]
	mark        scored[E] // the last epoch that fell far enough below the mark before it
}

// reached takes the stage's next epoch and reports whether SMI has levelled off.
func (p *plateau[E]) reached(now scored[E], stage method.Stage) bool {
	if p.first.epoch == 0 {
		p.first, p.best, p.mark = now, now, now
	}
	if now.smi < p.best.smi {
		p.best = now
	}
	if now.smi < p.mark.smi-stage.Fall {
		p.mark = now
	}
	flat := p.best.smi > p.first.smi-10*stage.Fall
	return now.epoch-p.mark.epoch >= stage.Patience && (!flat || now.epoch-p.first.epoch >= stage.Wait)
}

func diverged(p Params) error {
	return notice.Unusable.Errorf("%s broke down on this recording: its result is not finite or not invertible. "+
		"Try another algorithm or seed, or a lower n_components", p.Text("algorithm"))
}
