// Package tuned is the default recipe of both Anica and MINE, which differ only in their Game.
//
// The encoder starts as a random rotation of the whitened data. A critic learns to tell its outputs
// from the same outputs set apart, and the encoder's relative gradient works against it, both in one
// step. SMI only ends stages and chooses among restarts. docs/neural.md gives the reasons for each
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
	// MaxComponents is the most that the recipe takes.
	MaxComponents = 64
)

// Memory bounds the bytes that the recipe allocates.
func Memory(n, samples int) int64 {
	return 4*int64(samples) + int64(n*(n+15))*maxKnots*4*(maxParts+4) + int64(n+16)<<17
}

// solver leads trainers through the stages: a rough one, restarts of the most Gaussian components, and
// then the fine ones. A restart that finds a new source starts the first two again.
type solver struct {
	input *nn.Input
	deck  *nn.Deck
	rules Rules

	best    nn.Estimate // of the stages that have ended
	bestSMI float64

	whole   *trainer      // of all components
	trainer *trainer      // of this stage
	rows    []int         // of the encoder that it has
	recent  []nn.Estimate // its last epochs

	restarts []int   // the sizes of those still to come
	rounds   int     // of restarts that may still begin
	fine     []stage // still to come
}

// New starts the recipe.
func New(input *nn.Input, rules Rules) nn.Solver {
	n := input.Data.Components
	s := &solver{
		input: input, deck: nn.NewDeck(input.Data.Samples, input.Random), rules: rules,
		best: nn.Estimate{Shape: input.Shape, W: linalg.RandomOrthogonal(n, input.Random)}, bestSMI: math.Inf(1),
		restarts: restartSizes(n), rounds: n, fine: fine(n, input.Data.Samples, input.Shape != nil),
	}
	s.whole = newTrainer(input, s.deck, rules, n)
	s.trainAll(rough(n))
	return s
}

func (s *solver) Step() method.Epoch[nn.Estimate] {
	trained, losses := s.trainer.epoch()
	w := mat.DenseCopyOf(s.best.W)
	for k, i := range s.rows {
		w.SetRow(i, trained.RawRowView(k))
	}
	s.recent = append(s.recent[max(0, len(s.recent)+1-s.trainer.stage.averaged):], nn.Estimate{Shape: s.input.Shape, W: w})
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
	stage := s.trainer.stage.Stage
	stage.Patience = (stage.Patience*cmp.Or(s.input.Params.Int("patience"), Patience) + Patience - 1) / Patience
	return stage
}

func (s *solver) Advance(best nn.Estimate, smi float64) bool {
	found := s.trainer != s.whole && smi < s.bestSMI-0.01 && differs(best.W, s.best.W)
	if smi < s.bestSMI {
		s.best, s.bestSMI = best, smi
	}
	switch n := s.input.Data.Components; {
	case found && s.rounds > 0:
		s.rounds, s.restarts = s.rounds-1, restartSizes(n)
		again := rough(n)
		again.Wait = 0
		s.trainAll(again)
	case len(s.restarts) > 0:
		s.restart(s.restarts[0])
		s.restarts = s.restarts[1:]
	case len(s.fine) > 0:
		s.trainAll(s.fine[0])
		s.fine = s.fine[1:]
	default:
		return false
	}
	return true
}

// trainAll begins a stage on every component, from the best encoder so far.
func (s *solver) trainAll(next stage) {
	s.trainer, s.rows, s.recent = s.whole, nil, nil
	for i := range s.input.Data.Components {
		s.rows = append(s.rows, i)
	}
	s.trainer.begin(next, s.best.W)
	if next.mapRate > 0 {
		s.input.Shape = s.best.Shape
		s.input.Learn(adam(next.mapRate, 0), next.parts)
	}
}

// restart turns the most Gaussian components at random, and trains them against a new critic. They are
// the likeliest to be mixtures still, and a critic learns much sooner in fewer dimensions.
func (s *solver) restart(size int) {
	entropies := s.input.SMI.Entropies(s.best.W)
	order := make([]int, len(entropies))
	floats.ArgsortStable(entropies, order)
	s.trainer, s.rows, s.recent = newTrainer(s.input, s.deck, s.rules, size), order[len(order)-size:], nil
	var rows [][]float64
	for _, i := range s.rows {
		rows = append(rows, s.best.W.RawRowView(i))
	}
	s.trainer.begin(retry(size), linalg.Product(linalg.RandomOrthogonal(size, s.input.Random), linalg.FromRows(rows)))
}

// restartSizes gives how many of n components each restart in a round takes.
func restartSizes(n int) (sizes []int) {
	for size := (2*n + 2) / 3; size >= 2; size /= 2 {
		sizes = append(sizes, size)
	}
	return sizes
}

// differs reports whether a has a component that b has not, beyond the error of a rough stage.
func differs(a, b *mat.Dense) bool {
	return slices.ContainsFunc(linalg.Rows(linalg.Product(a, linalg.Transpose(b))), func(cosines []float64) bool {
		return floats.Norm(cosines, math.Inf(1)) < 0.9
	})
}
