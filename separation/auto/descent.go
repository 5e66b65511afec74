package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/relative"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

// A descent lowers the objective. After five steps, or one that gains nothing, it refreshes the
// densities, whose edges and peaks sharpen as the sources come apart.
type descent struct {
	objective *objective
	search    relative.Descent
	plateau   method.Stage
	at        point
	steps     int  // since the last refresh
	stalled   bool // in the last step
}

func newDescent(data *tiles.Data, w *mat.Dense, patience int) *descent {
	n, o := data.Components, newObjective(data)
	return &descent{
		objective: o,
		search:    relative.Descent{Floor: 0.02, Cap: 0.3},
		// Fitting n(n − 1) numbers to noise alone would gain ten times this fall.
		plateau: method.Stage{Patience: patience, Fall: 0.05 * float64(n*(n-1)) / float64(data.Samples)},
		at:      o.refresh(o.first(w), 12),
	}
}

// step returns each component's Fisher information where it started.
func (d *descent) step() []float64 {
	if d.steps == 5 || d.stalled {
		d.at, d.steps = d.objective.refresh(d.at, 4), 0
		d.search.Forget()
	}
	from := d.at
	gradient, h, information := d.objective.derivatives(from)
	moved := 0.0
	d.search.Step(from.w, gradient, h, func(w *mat.Dense, step []float64) bool {
		if next := d.objective.move(from, w); next.smi < from.smi {
			d.at, moved = next, floats.Norm(step, math.Inf(1))
		}
		return d.at.smi < from.smi
	})
	// Sources that are often exactly zero reward ever smaller steps, long after any leak could matter.
	d.steps, d.stalled = d.steps+1, from.smi-d.at.smi < d.plateau.Fall/10 || moved < 1e-5
	return information
}

// settled reports whether not even fresh densities showed a way down.
func (d *descent) settled() bool { return d.stalled && d.steps == 1 }
