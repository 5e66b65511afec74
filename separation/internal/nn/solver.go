package nn

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

type (
	// An Estimate is an encoder y = W·z. Under post-nonlinear mixing, it has the Shape of the maps that make z.
	Estimate = monotone.Estimate
	// A Solver is a neural recipe, which serves both kinds of mixing.
	Solver = method.Staged[Estimate]
)

// Instantaneous is a recipe's entry for that kind of mixing.
func Instantaneous(start func(*Input) Solver) func(method.Problem) method.Solver[*mat.Dense] {
	return func(p method.Problem) method.Solver[*mat.Dense] { return linear{start(&Input{Problem: p}), scorers(p)} }
}

// PostNonlinear is likewise.
func PostNonlinear(start func(*Input) Solver) func(method.PostNonlinearProblem) method.Solver[Estimate] {
	return func(p method.PostNonlinearProblem) method.Solver[Estimate] {
		return start(&Input{Problem: p.Problem, Shape: p.Encoder.Start, encoder: p.Encoder})
	}
}

// Memory is the bytes that every recipe needs for a Deck and for scoring.
func Memory(n, samples int) int64 {
	return 4*int64(samples) + int64(subsamples(samples))*tiles.Bytes(n+16, smi.MaxSamples)
}

func subsamples(samples int) int { return min(samples/smi.MaxSamples, 8) }

// scorers gives several subsamples of a long recording. SMI chooses among many noisy epochs, so on one
// subsample it would choose the epoch that fits just that one.
func scorers(p method.Problem) (all []*smi.Scorer) {
	count := subsamples(p.Data.Samples)
	if count < 2 {
		return []*smi.Scorer{p.SMI}
	}
	for _, sample := range p.Data.Subsamples(count, smi.MaxSamples) {
		all = append(all, smi.NewScorer(sample))
	}
	return all
}

// linear is a Solver whose estimates are matrices alone.
type linear struct {
	Solver
	scorers []*smi.Scorer
}

func (l linear) Step() method.Epoch[*mat.Dense] {
	epoch, mean := l.Solver.Step(), 0.0
	for _, s := range l.scorers {
		mean += s.Score(epoch.Estimate.W) / float64(len(l.scorers))
	}
	return method.Epoch[*mat.Dense]{Estimate: epoch.Estimate.W, SMI: &mean, Losses: epoch.Losses}
}

func (l linear) Advance(best *mat.Dense, smi float64) bool {
	return l.Solver.Advance(Estimate{W: best}, smi)
}
