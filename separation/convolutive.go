package separation

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

// convolutive fits x = A∗s, with a matrix for each frequency. Whitening in time comes first, which
// takes out the channels' units and any that are copies of others.
func (f *fit) convolutive() error {
	x, steps := f.screened.Continuous, whiten.Steps(f.raw, f.selection.Steps)
	whitening, err := whiten.Fit(f.team, x, steps, len(steps))
	if err != nil {
		return err
	}
	f.warnOfRank(whitening.Rank)
	z := whitening.Apply(f.team, x)
	kind := room{fit: f, whitening: whitening, mean: f.mean(whitening), reference: slices.Index(f.selection.Used, f.params.Int("reference"))}
	kind.problem = method.ConvolutiveProblem{
		Team:       f.team,
		Z:          stft.Source{Channels: z.Components, Samples: z.Samples, Read: z.Read},
		Window:     usualWindow(f.selection),
		Microphone: linalg.UnitRows(whitening.Backward).RawRowView(kind.reference),
		Params:     f.params,
		Random:     f.random(),
	}
	drive(f, f.method.Convolutive(kind.problem), kind)
	return nil
}

// room is the pipeline of a matrix for each frequency.
type room struct {
	fit       *fit
	problem   method.ConvolutiveProblem
	whitening *whiten.Whitening
	mean      []float64
	reference int // among the used channels
}

func (r room) score(f demix.Filters) float64 { return f.SMI }

func (r room) unmixing(demix.Filters) [][]float64 { return nil }

func (r room) review(f demix.Filters) (warnings []notice.Warning) {
	if r.fit.params["window"] == nil {
		warnings = append(warnings, notice.Warn("window_chosen", "A window of %d samples separated this recording best. Set window to choose another.", f.Window))
	}
	return warnings
}

// model scales the sources as the reference microphone hears them, and puts the strongest first.
func (r room) model(f demix.Filters) (*Model, error) {
	channels, n, groups := len(r.mean), f.Unmixing[0].Cols, len(f.Unmixing)
	unit := r.whitening.Deviation[r.reference] // cancels out, and keeps any other in float32's range
	forward, backward := lanes.Constant(r.whitening.Forward, unit), lanes.Constant(r.whitening.Backward.T(), 1/unit)

	// Row k of shows is the conjugate of how source k, at unit power, shows in each channel.
	shows, powers := lanes.NewMatrices(groups, n, channels), mat.NewDense(n, channels, nil)
	for g, m := range shows {
		m.Mul(f.Patterns[g], backward)
		for i := range m.Data {
			for l := range lanes.Width {
				re, im := float64(m.Data[i].Re[l]), float64(m.Data[i].Im[l])
				powers.RawMatrix().Data[i] += re*re + im*im
			}
		}
	}
	order := make([]int, n)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(floats.Sum(powers.RawRowView(b)), floats.Sum(powers.RawRowView(a)))
	})

	n = min(n, r.fit.wanted())
	unmixing, patterns, heard := lanes.NewMatrices(groups, n, channels), lanes.NewMatrices(groups, channels, n), f.Heard(r.problem.Microphone)
	gains := mat.NewDense(channels, n, nil)
	for to, k := range order[:n] {
		for g := range groups {
			lanes.Combine(unmixing[g].Row(to), heard[g].Row(k), forward.Data)
			row := shows[g].Row(k)
			var inverse lanes.Real
			lanes.MulConj(patterns[g].Row(0)[to:to+1], row[r.reference:], row[r.reference:])
			lanes.Invert(inverse[:], patterns[g].At(0, to).Re[:], 1e-30)
			for j := range channels {
				pattern := patterns[g].Row(j)[to : to+1]
				lanes.MulConj(pattern, row[r.reference:], row[j:])
				lanes.Scale(pattern, &inverse)
			}
		}
		for j := range channels {
			gains.Set(j, to, math.Sqrt(powers.At(k, j)/powers.At(k, r.reference)))
		}
	}
	return &Model{Kind: Convolutive, Mean: r.mean, Window: f.Window, Hop: f.Window / stft.Overlap, Reference: &r.reference,
		Bins: binsOf(unmixing, f.Window), Patterns: binsOf(patterns, f.Window), Gains: linalg.Rows(gains)}, nil
}
