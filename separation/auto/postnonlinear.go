package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/internal/lbfgs"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/method"
)

// bandwidths blur the densities in each stage: widely at first, which smooths local minima away.
var bandwidths = [...]float64{0.2, 0.08, 0.04}

const (
	stepsPerEpoch = 8
	// shapeGain is the unit of a step in the shape, along which the loss curves far less than along W.
	shapeGain = 8
)

// bentSolver descends on the SMI of maps and matrix together, by L-BFGS. Its vectors hold a change to
// the shape and then E, in W ← (I + E)·W.
type bentSolver struct {
	problem method.PostNonlinearProblem
	stage   int
	memory  lbfgs.Memory
	at      bentPoint
}

type bentPoint struct {
	monotone.Estimate
	loss     float64
	gradient []float64
}

func startPostNonlinear(p method.PostNonlinearProblem) method.Solver[monotone.Estimate] {
	w := escape(p.SMI, fastica.Rough(p.SMI.Sample, linalg.RandomOrthogonal(p.Data.Components, p.Random), 30))
	s := &bentSolver{problem: p}
	s.at = s.evaluate(monotone.Estimate{Shape: p.Encoder.Start, W: w})
	return s
}

func (s *bentSolver) evaluate(e monotone.Estimate) bentPoint {
	loss, gradient := s.problem.Scorer.Smooth(e, bandwidths[s.stage])
	if math.IsInf(loss, 1) {
		return bentPoint{Estimate: e, loss: loss}
	}
	roughness := 2 / float64(s.problem.Data.Samples) // a prior, which more data outweighs
	loss += roughness * monotone.Roughness(gradient.Shape, e.Shape, roughness)
	relative := linalg.Product(gradient.W, linalg.Transpose(e.W))
	floats.Scale(shapeGain, gradient.Shape)
	return bentPoint{e, loss, append(gradient.Shape, relative.RawMatrix().Data...)}
}

func (s *bentSolver) Step() method.Epoch[monotone.Estimate] {
	for range stepsPerEpoch {
		if !s.descend() && !s.memory.Reset() {
			break
		}
	}
	return method.Epoch[monotone.Estimate]{Estimate: s.at.Estimate, Losses: map[string]float64{"blurred_smi": s.at.loss}}
}

// descend takes one step, if it finds one that lowers the loss.
func (s *bentSolver) descend() bool {
	const longest, tries = 0.1, 8
	step := s.memory.Direction(s.at.gradient, nil)
	floats.Scale(min(1, longest/floats.Norm(step, math.Inf(1))), step)
	n, _ := s.at.W.Dims()
	for range tries {
		shape := slices.Clone(s.at.Shape)
		floats.AddScaled(shape, shapeGain, step[:len(shape)])
		w := linalg.Product(mat.NewDense(n, n, step[len(shape):]), s.at.W)
		w.Add(w, s.at.W)
		if next := s.evaluate(monotone.Estimate{Shape: shape, W: w}); next.loss < s.at.loss {
			s.memory.Add(step, s.at.gradient, next.gradient)
			s.at = next
			return true
		}
		floats.Scale(0.3, step)
	}
	return false
}

func (s *bentSolver) Stage() method.Stage {
	return method.Stage{Patience: s.problem.Params.Int("patience"), Fall: 0.002}
}

func (s *bentSolver) Advance(monotone.Estimate, float64) bool {
	if s.stage+1 == len(bandwidths) {
		return false
	}
	s.stage++
	s.memory.Reset()
	s.at = s.evaluate(s.at.Estimate)
	return true
}
