// Package tuned is the default recipe of both Anica and MINE, which differ only in their Game.
//
// The encoder starts as a random rotation of the whitened data. A critic learns to tell its outputs
// from the same outputs set apart, and the encoder's relative gradient works against it, both in one
// step. SMI only ends the stages and chooses among restarts. docs/neural.md gives the reasons for each
// departure from the papers.
package tuned

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/method"
)

const (
	// Patience is the default of that parameter. Every stage's own patience is scaled with it.
	Patience = 10
	// MaxComponents is the most that the recipe takes. Its time grows as about n³.
	MaxComponents = 64
)

// Memory bounds the bytes that the recipe allocates.
func Memory(n, samples int) int64 {
	return nn.Memory(n, samples) + int64(n*(n+15))*maxKnots*4*(maxParts+4) + int64(n+16)<<17
}

// solver leads the trainer through the stages, each from the best epoch of those before.
type solver struct {
	*trainer
	first    stage
	later    []stage
	recent   []nn.Estimate // the last epochs of this stage
	best     nn.Estimate
	bestSMI  float64
	restarts int // of the first stage, that may still be tried
}

// New starts the recipe.
func New(input *nn.Input, rules Rules) nn.Solver {
	n := input.Data.Components
	s := &solver{trainer: newTrainer(input, rules), later: schedule(n, input.Data.Samples, input.Shape != nil)}
	s.best, s.bestSMI = nn.Estimate{Shape: input.Shape, W: linalg.RandomOrthogonal(n, input.Random)}, math.Inf(1)
	s.next()
	s.first, s.restarts = s.stage, min(3, 24/n) // real recordings stay tangled, and large ones are slow
	return s
}

func (s *solver) Step() method.Epoch[nn.Estimate] {
	w, losses := s.epoch()
	s.recent = append(s.recent[max(0, len(s.recent)+1-s.stage.averaged):], nn.Estimate{Shape: s.input.Shape, W: w})
	return method.Epoch[nn.Estimate]{Estimate: mean(s.recent), Losses: losses}
}

func mean(estimates []nn.Estimate) nn.Estimate {
	sum := nn.Estimate{Shape: slices.Clone(estimates[0].Shape), W: mat.DenseCopyOf(estimates[0].W)}
	for _, e := range estimates[1:] {
		floats.Add(sum.Shape, e.Shape)
		sum.W.Add(sum.W, e.W)
	}
	floats.Scale(1/float64(len(estimates)), sum.Shape)
	return nn.Estimate{Shape: sum.Shape, W: linalg.UnitRows(sum.W)}
}

func (s *solver) Stage() method.Stage {
	stage := s.stage.Stage
	stage.Patience = (stage.Patience*cmp.Or(s.input.Params.Int("patience"), Patience) + Patience - 1) / Patience
	return stage
}

func (s *solver) Advance(best nn.Estimate, smi float64) bool {
	if len(s.later) == 0 {
		return false
	}
	if smi < s.bestSMI {
		s.best, s.bestSMI = best, smi
	}
	if s.stage.intervals == smoothIntervals { // a restart is judged once it is as exact as the first start
		s.begin(s.first, best)
	} else if !s.restart() {
		s.next()
	}
	return true
}

// smoothIntervals, with which a restart begins, are too few to see what makes most local minima.
const smoothIntervals = 3

// restart runs the first stage again, with a new critic and the tangled components turned at
// random, if there are any.
func (s *solver) restart() bool {
	if s.restarts == 0 {
		return false
	}
	rows := tangled(s.input.SMI.Sample, s.best.W)
	if len(rows) < 2 {
		s.restarts = 0
		return false
	}
	s.restarts--
	copy(s.game.Weights(), s.rules.NewGame(s.w.Rows, s.input.Random).Weights())
	smoother := s.first
	smoother.intervals = smoothIntervals
	s.begin(smoother, nn.Estimate{Shape: s.best.Shape, W: turned(s.best.W, rows, s.input.Random)})
	return true
}

func (s *solver) next() {
	s.begin(s.later[0], s.best)
	s.later, s.recent = s.later[1:], nil
}
