package separation

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// instantaneous fits x = A·s.
func (f *fit) instantaneous() error {
	x := f.screened.Signal
	if f.method.Temporal {
		x = f.screened.Continuous
	}
	problem, err := f.whiten(x, whiten.Steps(f.raw, f.selection.Steps))
	if err != nil {
		return err
	}
	solver := f.method.Instantaneous(problem)
	drive(f, solver, linear{f, problem, solver, f.mean(problem.Whitening)})
	return nil
}

// mean is the model's, which applies to the data as recorded, offset and all.
func (f *fit) mean(fitted *whiten.Whitening) []float64 {
	if f.selection.Highpass > 0 {
		return meanOf(f.raw)
	}
	return fitted.Mean
}

// whiten makes a Problem of x, whose channels were rounded to these steps.
func (f *fit) whiten(x signal.Signal, steps []float64) (method.Problem, error) {
	whitening, err := whiten.Fit(f.team, x, steps, f.wanted())
	if err != nil {
		return method.Problem{}, err
	}
	f.warnOfRank(whitening.Rank)
	return f.problem(whitening.Apply(f.team, x), whitening), nil
}

func (f *fit) problem(data *tiles.Data, whitening *whiten.Whitening) method.Problem {
	return method.Problem{Data: data, Whitening: whitening, SMI: smi.NewScorer(data), Params: f.params, Random: f.random()}
}

// wanted is the number of components to find, if the channels hold so many.
func (f *fit) wanted() int { return cmp.Or(f.params.Int("n_components"), len(f.selection.Used)) }

func (f *fit) warnOfRank(rank int) {
	if rank < f.wanted() {
		f.warn("rank_deficient", "There are %d components, not %d: in the other directions the channels differ by no more than their rounding. "+
			"A duplicate channel, an average reference or earlier cleaning does this.", rank, f.wanted())
	}
}

// meanOf gives each channel's mean over the rows that have no gap.
func meanOf(x signal.Signal) []float64 {
	samples, channels := x.Dims()
	mean, buffer, count := make([]float64, channels), make([]float64, 256*channels), 0.0
	for start := 0; start < samples; start += 256 {
		rows := buffer[:min(256, samples-start)*channels]
		x.ReadRows(rows, start)
		for row := range slices.Chunk(rows, channels) {
			if !math.IsNaN(floats.Sum(row)) {
				floats.Add(mean, row)
				count++
			}
		}
	}
	floats.Scale(1/count, mean)
	return mean
}

// linear is the pipeline of one square matrix on whitened data.
type linear struct {
	fit     *fit
	problem method.Problem
	solver  method.Solver[*mat.Dense]
	mean    []float64
}

func (l linear) score(w *mat.Dense) float64 { return l.problem.SMI.Score(w) }

func (l linear) unmixing(w *mat.Dense) [][]float64 {
	return linalg.Rows(linalg.Product(w, l.problem.Whitening.Forward))
}

func (l linear) review(w *mat.Dense) []notice.Warning {
	if own, ok := l.solver.(method.Reviewer); ok {
		return own.Review()
	}
	return identifiability(l.problem, w)
}

func (l linear) model(w *mat.Dense) (*Model, error) {
	w = linalg.UnitRows(w)
	inverse := linalg.Inverse(w)
	if inverse == nil {
		return nil, diverged(l.fit.params)
	}
	model := &Model{Kind: Instantaneous, Mean: l.mean}
	whitening := l.problem.Whitening
	model.arrange(l.unmixing(w), linalg.Product(whitening.Backward, inverse), whitening.Deviation, l.fit.wanted())
	return model, nil
}

// arrange sets m's matrices to at most limit of these components, which have unit variance. It orders
// them by the variance that they explain, and gives each the sign that it has in the channel that it is
// most correlated with.
func (m *Model) arrange(unmixing [][]float64, mixing *mat.Dense, deviation []float64, limit int) {
	type component struct{ unmixing, mixing []float64 }
	var components []component
	for i, pattern := range linalg.Rows(linalg.Transpose(mixing)) {
		strongest := 0.0
		for j, weight := range pattern {
			if loading := weight / deviation[j]; math.Abs(loading) > math.Abs(strongest) {
				strongest = loading
			}
		}
		floats.Scale(math.Copysign(1, strongest), unmixing[i])
		floats.Scale(math.Copysign(1, strongest), pattern)
		components = append(components, component{unmixing[i], pattern})
	}
	slices.SortStableFunc(components, func(a, b component) int {
		return cmp.Compare(floats.Norm(b.mixing, 2), floats.Norm(a.mixing, 2))
	})
	var patterns [][]float64
	for _, c := range components[:min(limit, len(components))] {
		m.Unmixing, patterns = append(m.Unmixing, c.unmixing), append(patterns, c.mixing)
	}
	m.Mixing = linalg.Rows(linalg.Transpose(linalg.FromRows(patterns)))
}
