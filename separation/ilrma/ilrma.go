// Package ilrma is independent low-rank matrix analysis (Kitamura, Ono, Sawada, Kameoka and Saruwatari,
// 2016), for convolutive mixtures. Each source's variance is a sum of a few spectra that come and go,
// as the notes of an instrument do:
//
//	v = activations·spectra   (frames × bases, and bases × bins)
//
// Each epoch improves both factors by a multiplicative step on the Itakura-Saito divergence from |y|²,
// and then makes one update of package demix. The result depends on the random start.
//
// Unlike the paper, it brings each bin to unit power in every epoch, and so takes the full step in the
// spectra, not its square root, which follows a change of scale at once. Unless align=false, it starts
// from bins that were separated alone and put in order.
package ilrma

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is ILRMA's entry in the catalogue.
var Method = method.Method{
	Name:    "ilrma",
	Summary: "For rooms: each source's spectrogram has low rank, which suits music",
	Params: []method.Param{
		{Name: "bases", Type: method.Integer, Default: 2, Min: new(1.0), Max: new(64.0), Help: "The spectra that each source is made of"},
		method.Align,
		method.Tolerance(1e-5, "the share of the sources' power that an epoch changes"),
	},
	Defaults:    method.Params{"max_epochs": 300},
	Convolutive: start,
}

const (
	panel = 256  // bins that are worked on at a time
	least = 1e-8 // of a factor, which could not grow again from zero
)

type matrix = kernel.Mat[float32]

type solver struct {
	state                *demix.State
	tolerance            float64
	activations, spectra []matrix // of each source
	scratch              []matrix // by thread
}

func start(p method.ConvolutiveProblem) method.Solver[demix.Filters] {
	s := &solver{state: p.Begin(), tolerance: p.Params.Float("tolerance"), scratch: make([]matrix, p.Team.Threads())}
	for _, powers := range s.state.Powers {
		s.activations = append(s.activations, draw(powers.Rows, p.Params.Int("bases"), p.Random))
		s.spectra = append(s.spectra, draw(p.Params.Int("bases"), powers.Cols, p.Random))
	}
	return s
}

func draw(rows, cols int, random *rand.Rand) matrix {
	m := kernel.New[float32](rows, cols)
	for i := range m.Data {
		m.Data[i] = 0.1 + 0.9*random.Float32()
	}
	return m
}

func (s *solver) Step() method.Epoch[demix.Filters] {
	for k := range s.spectra {
		s.factorise(k)
	}
	s.state.Update(1)
	return method.Epoch[demix.Filters]{Estimate: s.state.Filters, Losses: map[string]float64{"change": s.state.Change}, Converged: s.state.Change < s.tolerance}
}

// factorise improves source k's factors, and sets its weights. Each factor is multiplied by the ratio of
// the other's products with |y|²/v² and with 1/v.
func (s *solver) factorise(k int) {
	activations := s.activations[k]
	frames, bases, bins := activations.Rows, activations.Cols, s.spectra[k].Cols
	sums := make([][2]matrix, (bins+panel-1)/panel)
	eachPanel := func(body func(i int, spectra, powers, weights, ratios matrix)) {
		s.state.Team.For(len(sums), func(i, thread int) {
			if s.scratch[thread].Data == nil {
				s.scratch[thread] = kernel.New[float32](frames, panel)
			}
			part := func(m matrix) matrix { return m.Part(0, i*panel, m.Rows, min(panel, bins-i*panel)) }
			weights := part(s.state.Weights[k])
			body(i, part(s.spectra[k]), part(s.state.Powers[k]), weights, s.scratch[thread].Part(0, 0, frames, weights.Cols))
		})
	}

	eachPanel(func(i int, spectra, powers, weights, ratios matrix) {
		above, below := kernel.New[float32](bases, spectra.Cols), kernel.New[float32](bases, spectra.Cols)
		weigh(weights, activations, spectra)
		compare(ratios, powers, weights)
		kernel.TransposedMul(above, activations, ratios)
		kernel.TransposedMul(below, activations, weights)
		for b := range bases {
			spectrum, up, down := spectra.Row(b), above.Row(b), below.Row(b)
			for f := range spectrum {
				spectrum[f] = spectrum[f]*up[f]/down[f] + least
			}
		}
		weigh(weights, activations, spectra)
		compare(ratios, powers, weights)
		for side, m := range []matrix{ratios, weights} {
			sums[i][side] = kernel.Shape(make([]float32, frames*bases), bases)
			kernel.AddDots(sums[i][side], m, spectra)
		}
	})
	for i := range frames * bases {
		var above, below float32
		for _, sum := range sums {
			above, below = above+sum[0].Data[i], below+sum[1].Data[i]
		}
		activation := &activations.Row(i / bases)[i%bases]
		*activation = *activation*float32(math.Sqrt(float64(above/below))) + least
	}
	eachPanel(func(_ int, spectra, _, weights, _ matrix) { weigh(weights, activations, spectra) })
}

// weigh sets weights = 1/v.
func weigh(weights, activations, spectra matrix) {
	kernel.Mul(weights, activations, spectra)
	for t := range weights.Rows {
		lanes.Invert(weights.Row(t), weights.Row(t), demix.Floor)
	}
}

// compare sets ratios = |y|²/v².
func compare(ratios, powers, weights matrix) {
	for t := range ratios.Rows {
		kernel.Multiply(ratios.Row(t), powers.Row(t), weights.Row(t))
		kernel.Multiply(ratios.Row(t), ratios.Row(t), weights.Row(t))
	}
}
