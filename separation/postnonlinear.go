package separation

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// postNonlinear fits x = f(A·s). The maps show only in a square mixture, so it fits as many components
// as the channels hold, and keeps the strongest if fewer are wanted.
func (f *fit) postNonlinear() error {
	steps := whiten.Steps(f.raw, f.selection.Steps)
	recorded, err := whiten.Fit(f.team, f.screened.Signal, steps, len(steps))
	if err != nil {
		return err
	}
	f.warnOfRank(recorded.Rank)
	kind := bent{fit: f, recorded: recorded, fitted: independentChannels(recorded)}
	encoder, err := monotone.NewEncoder(f.team, signal.Columns(f.screened.Signal, kind.fitted))
	if err != nil {
		return err
	}
	kind.problem = method.PostNonlinearProblem{
		Problem: f.problem(encoder.At(encoder.Start).Data(), encoder.Whitening),
		Encoder: encoder,
		Scorer:  monotone.NewScorer(encoder),
	}
	drive(f, f.method.PostNonlinear(kind.problem), kind)
	return kind.tryStraight(steps)
}

// independentChannels picks as many channels as there are directions, none a mixture of the others.
func independentChannels(w *whiten.Whitening) (picked []int) {
	rest := linalg.Rows(linalg.UnitRows(w.Backward)) // of each channel, beyond those picked
	for range w.Rank {
		best, most := 0, 0.0
		for j, row := range rest {
			if length := floats.Norm(row, 2); length > most*1.001 { // the first of two duplicates
				best, most = j, length
			}
		}
		direction := floats.ScaleTo(make([]float64, w.Rank), 1/most, rest[best])
		for _, row := range rest {
			floats.AddScaled(row, -floats.Dot(row, direction), direction)
		}
		picked = append(picked, best)
	}
	slices.Sort(picked)
	return picked
}

// bent is the pipeline of a map for each channel, and then one square matrix.
type bent struct {
	fit      *fit
	recorded *whiten.Whitening // of the channels as they are
	fitted   []int             // the channels that the encoder has
	problem  method.PostNonlinearProblem
}

// tryStraight runs the same method with no maps, and takes that result unless the maps gain more than
// they would by chance. So they do no harm to a linear mixture.
func (b bent) tryStraight(steps []float64) error {
	f, encoder := b.fit, b.problem.Encoder
	x, fittedSteps := signal.Columns(f.screened.Signal, b.fitted), make([]float64, len(b.fitted))
	for i, j := range b.fitted {
		fittedSteps[i] = steps[j]
	}
	rival := &fit{method: f.method, params: maps.Clone(f.params), team: f.team, raw: x}
	rival.params["n_components"], rival.screened.Signal, rival.selection.Steps = float64(len(b.fitted)), x, fittedSteps
	if err := rival.instantaneous(); err != nil {
		return err
	}
	model, err := rival.model()
	if err != nil || model.Components() < len(b.fitted) {
		return nil //nolint:nilerr // the result with maps stands
	}
	straight := encoder.Linear(linalg.FromRows(model.Unmixing))
	chance := float64(len(encoder.Start)) / float64(encoder.Places.Samples)
	if smi := b.score(straight); smi < f.result.SMI+chance {
		f.model = func() (*Model, error) { return b.model(straight) }
		f.result.SMI, f.result.StopReason = smi, rival.result.StopReason
		f.warn("linear_mixture", "Bending the channels made the sources no more independent, so the maps are straight. mixing=instantaneous gives the same result sooner.")
	}
	return nil
}

func (b bent) score(e monotone.Estimate) float64 { return b.problem.Scorer.Score(e) }

func (b bent) unmixing(e monotone.Estimate) [][]float64 {
	var rows [][]float64
	for _, weights := range linalg.Rows(b.problem.Encoder.Unmixing(e.W)) {
		row := make([]float64, len(b.recorded.Mean))
		for i, j := range b.fitted {
			row[j] = weights[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func (b bent) review(e monotone.Estimate) []notice.Warning {
	data := b.problem.Encoder.At(e.Shape).Data()
	return identifiability(b.fit.problem(data, b.problem.Whitening), e.W)
}

// maps gives a table for every channel. One that was not fitted has that of the channel that it is a
// copy of, if there is any, and else a straight one.
func (b bent) maps(e monotone.Estimate) []Map {
	tables, directions := b.problem.Encoder.At(e.Shape).Tables(), linalg.UnitRows(b.recorded.Backward)
	mean, deviation := b.recorded.Mean, b.recorded.Deviation
	all := make([]Map, len(mean))
	for j := range all {
		all[j] = monotone.Straight(deviation[j])
		for i, from := range b.fitted {
			correlation := floats.Dot(directions.RawRowView(j), directions.RawRowView(from))
			scale := math.Copysign(deviation[j]/deviation[from], correlation)
			if from == j {
				all[j] = tables[i]
			} else if copied := tables[i].Rescaled(scale, mean[j]-scale*mean[from]); !slices.Contains(b.fitted, j) && math.Abs(correlation) > 0.9999 && copied.Valid() {
				all[j] = copied
			}
		}
	}
	return all
}

// model measures the mapped channels on the whole recording, since the encoder saw only a sample.
func (b bent) model(e monotone.Estimate) (*Model, error) {
	model := &Model{Kind: PostNonlinear, Maps: b.maps(e)}
	var mapped *whiten.Whitening
	var err error
	aside(func(team *parallel.Team) {
		mapped, err = whiten.Fit(team, monotone.Apply(b.fit.screened.Signal, model.Maps), make([]float64, len(model.Maps)), len(model.Maps))
	})
	if err != nil {
		return nil, diverged(b.fit.params)
	}
	unmixing := b.unmixing(e)
	w := linalg.Product(linalg.FromRows(unmixing), mapped.Backward) // on the whitened channels
	for i, row := range linalg.Rows(w) {
		floats.Scale(1/math.Sqrt(floats.Dot(row, row)), unmixing[i])
	}
	var inverse mat.Dense // by least squares, if some channels were not fitted
	if !linalg.Finite(w) || inverse.Solve(linalg.UnitRows(w), linalg.Identity(len(unmixing))) != nil {
		return nil, diverged(b.fit.params)
	}
	model.Mean = mapped.Mean
	model.arrange(unmixing, linalg.Product(mapped.Backward, &inverse), mapped.Deviation, b.fit.wanted())
	return model, nil
}
