package method

// A Solver improves an estimate of type E, an epoch at a time.
type Solver[E any] interface {
	Step() Epoch[E]
}

// An Epoch is the outcome of one Step.
type Epoch[E any] struct {
	Estimate E                  // which the solver does not change afterwards
	Losses   map[string]float64 // for the history; the same names in every epoch
	// SMI is set by a solver that has measured it already. Otherwise the driver does.
	SMI *float64
	// Converged is set by a method that stops on its tolerance, once it has.
	Converged bool
}

// A Staged solver is led by SMI: it goes on to its next stage each time SMI levels off, and the fit
// ends with the last one. The result is the epoch of lowest SMI.
type Staged[E any] interface {
	Solver[E]
	// Stage describes the stage that the next Step belongs to.
	Stage() Stage
	// Advance is called with the best epoch of a stage that has levelled off. It starts the next
	// stage, or returns false if there is none. Step and Advance may still be called after that, when
	// early stopping is off.
	Advance(best E, smi float64) bool
}

// A Stage has levelled off when Patience epochs have passed in which SMI did not fall by Fall.
type Stage struct {
	Patience int
	Fall     float64
	// A flat start is not a plateau: until SMI is ten times Fall below the stage's first epoch, the
	// stage lasts at least Wait epochs.
	Wait int
}
