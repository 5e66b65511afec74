package separation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

// convolutive fits x = A∗s, with a matrix for each frequency. Whitening in time comes first, which takes
// out the channels' units and any that are copies of others. It finds as many sources as there are
// channels left, and keeps the strongest if fewer are wanted: the others then hold the late echoes.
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
		Microphone: floats.ScaleTo(make([]float64, z.Components), 1/kind.unit(), whitening.Backward.RawRowView(kind.reference)),
		Params:     f.params,
		Random:     f.random(),
	}
	kind.problem.Z.Spread = kind.listen()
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

// unit is the reference microphone's level. It cancels out of the model, and keeps float32 in range on the way.
func (r room) unit() float64 { return r.whitening.Deviation[r.reference] }

// listen finds the stretches in which every microphone hears something, and warns of what is missing.
func (r room) listen() *stft.Spread {
	z, rate := r.problem.Z, r.fit.selection.SampleRate
	blocks := max(1, z.Samples/(4*r.problem.Window))
	weakest, strongest := make([]float64, blocks), make([]float64, blocks)
	microphones := linalg.Rows(linalg.UnitRows(r.whitening.Backward))
	r.fit.team.For(blocks, func(b, _ int) {
		const run = 512
		start, stop := b*z.Samples/blocks, (b+1)*z.Samples/blocks
		samples, heard := kernel.New[float32](z.Channels, run), kernel.New[float32](len(microphones), run)
		powers, mixing := make([]float64, len(microphones)), linalg.Narrow(linalg.FromRows(microphones))
		for ; start+run <= stop; start += run {
			z.Read(samples, start)
			kernel.Mul(heard, mixing, samples)
			for j := range powers {
				powers[j] += kernel.Dot(heard.Row(j), heard.Row(j))
			}
		}
		weakest[b], strongest[b] = slices.Min(powers), slices.Max(powers)
	})
	dropouts, mean, powers := 0, floats.Sum(strongest)/float64(blocks), slices.Clone(weakest)
	for b := range blocks {
		if weakest[b] < 1e-4*strongest[b] && strongest[b] > mean/10 {
			dropouts++
			clear(powers[max(0, b-1):min(blocks, b+2)]) // it began and ended in the blocks beside
		}
	}
	if dropouts > 0 {
		r.fit.warn("microphone_dropout", "A microphone falls silent for %.0f%% of the recording while another does not. The fit leaves that part out, "+
			"and the sources are not separated there.", math.Ceil(100*float64(dropouts)/float64(blocks)))
	}
	if rate >= audioRate && float64(z.Samples) < rate {
		r.fit.warn("not_identifiable", "Under a second of audio is too little to identify the echoes of a room. Send a longer recording.")
	}
	return stft.NewSpread(powers)
}

func (r room) score(f demix.Filters) float64 { return f.SMI }

func (r room) unmixing(demix.Filters) [][]float64 { return nil }

// shows gives the conjugate of how each source, at unit power, shows in each channel. powers are the
// sums of its squares over the bins, and kept lists the sources of the model, the strongest first.
func (r room) shows(f demix.Filters) (shows []lanes.Matrix, powers *mat.Dense, kept []int) {
	channels, n := r.whitening.Backward.Dims()
	backward := lanes.Constant(r.whitening.Backward.T(), 1/r.unit())
	shows, powers = lanes.NewMatrices(len(f.Patterns), n, channels), mat.NewDense(n, channels, nil)
	for g, m := range shows {
		m.Mul(f.Patterns[g], backward)
		for i := range m.Data {
			for l := range lanes.Width {
				re, im := float64(m.Data[i].Re[l]), float64(m.Data[i].Im[l])
				powers.RawMatrix().Data[i] += re*re + im*im
			}
		}
	}
	weakness, order := make([]float64, n), make([]int, n)
	for k := range weakness {
		weakness[k] = -floats.Sum(powers.RawRowView(k))
	}
	floats.ArgsortStable(weakness, order)
	return shows, powers, order[:min(n, r.fit.wanted())]
}

// model scales the sources as the reference microphone hears them.
func (r room) model(f demix.Filters) (*Model, error) {
	shows, powers, kept := r.shows(f)
	channels, n := len(r.mean), len(kept)
	heard, forward := f.Heard(r.problem.Microphone), lanes.Constant(r.whitening.Forward, r.unit())
	unmixing, gains := lanes.NewMatrices(len(heard), n, channels), mat.NewDense(channels, n, nil)
	for to, k := range kept {
		for g := range heard {
			lanes.Combine(unmixing[g].Row(to), heard[g].Row(k), forward.Data)
		}
		for j := range channels {
			gains.Set(j, to, math.Sqrt(powers.At(k, j)/(powers.At(k, r.reference)+1e-30)))
		}
	}
	model := &Model{
		Kind: Convolutive, Mean: r.mean, SampleRate: r.fit.selection.SampleRate, Window: f.Window, Hop: f.Window / stft.Overlap,
		Reference: &r.reference, Bins: binsOf(unmixing, f.Window), Gains: linalg.Rows(gains),
	}
	if n < channels {
		model.Patterns = binsOf(r.patterns(shows, kept), f.Window)
	}
	return model, nil
}

// patterns divides how the kept sources show in each channel by how they do in the reference.
func (r room) patterns(shows []lanes.Matrix, kept []int) []lanes.Matrix {
	patterns := lanes.NewMatrices(len(shows), len(r.mean), len(kept))
	var power lanes.Complex
	for g, m := range patterns {
		for to, k := range kept {
			row := shows[g].Row(k)
			atReference := row[r.reference:][:1]
			lanes.Dot(&power, atReference, atReference, lanes.Even)
			lanes.Invert(power.Re[:], power.Re[:], 1e-30)
			for j := range row {
				pattern := m.Row(j)[to:][:1]
				lanes.MulConj(pattern, atReference, row[j:])
				lanes.Scale(pattern, &power.Re)
			}
		}
	}
	return patterns
}

// review listens to the sources, since an update settles whether or not the recording can be separated.
func (r room) review(f demix.Filters) (warnings []notice.Warning) {
	const faint, related, steady = 0.02, 0.085, 0.75
	if r.fit.params["window"] == nil {
		warnings = append(warnings, notice.Warn("window_chosen", "A window of %d samples separated this recording best. Set window to choose another.", f.Window))
	}
	_, powers, kept := r.shows(f)
	audible := slices.DeleteFunc(slices.Clone(kept), func(k int) bool {
		return floats.Sum(powers.RawRowView(k)) < faint*floats.Sum(powers.RawRowView(kept[0]))
	})
	if len(audible) < len(kept) {
		warnings = append(warnings, notice.Warn("faint_components", "The components from %d on have under %g%% of the power of the first. "+
			"With more microphones than sources they hold only echoes and noise, and can be left out.", len(audible), 100*faint))
	}

	sources := f.Preview(r.problem.Z, r.problem.Microphone)
	verdict, coherence, noises := demix.Judge(r.problem.Team, sources, r.problem.Window), 0.0, 0
	for i, k := range audible {
		for _, other := range audible[:i] {
			coherence = max(coherence, verdict.Coherence.At(k, other))
		}
		if verdict.Steadiness[k] > steady {
			noises++
		}
	}
	switch {
	case noises > 1:
		warnings = append(warnings, notice.Warn("not_identifiable",
			"%d of the components are steady noise or tones, so they are not identifiable: a room is separated by how its sources come and go.", noises))
	case coherence > related:
		warnings = append(warnings, notice.Warn("still_mixed", "The components still have sounds in common, so they are only partly separated. "+
			"That happens with more sources than microphones, sources that move, long echoes or clipping."))
	}
	return warnings
}
