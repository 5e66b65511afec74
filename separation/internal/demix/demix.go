// Package demix separates each frequency bin of a recording with a complex matrix of its own.
//
// A method supplies only a model of each source's variance v, for every bin and frame. The update is
// iterative projection (Ono, 2011), which never raises Σ |y|²/v − 2 log|det W|: for each source k,
//
//	V = mean(y·yᴴ / vₖ),  wₖ = (W·V)⁻¹·eₖ,  scaled so that wₖᴴ·V·wₖ = 1.
//
// V is taken on the outputs y so far, not on the channels, so it is nearly diagonal and float32 is
// enough. An update costs about 5n³ operations for each bin and frame.
package demix

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A State is the outputs of every bin, and the matrices that gave them. Each output has unit power.
type State struct {
	Filters
	Team *parallel.Team
	// Powers holds |y|² and Weights 1/v, for each source, as frames × bins.
	Powers, Weights []kernel.Mat[float32]
	// Change is how far the last update moved the sources: the mean share of their power that is new.
	Change float64

	groups      []group
	scratch     []*workspace  // by thread
	own, others stft.Analyser // of the outputs, and of sources to follow or to judge
}

// A group is 16 neighbouring bins.
type group struct {
	y           lanes.Matrix // outputs × frames
	noise       lanes.Real   // the power of the sensor noise that is assumed, to keep every V invertible
	determinant [lanes.Width]float64
}

// Floor is what a method adds to each variance, which has a mean of about 1, so that silence does not
// outweigh everything else.
const Floor = 1e-4

// The noise that is assumed, as a share of each bin's power and of the mean bin's.
const binNoise, meanNoise = 1e-6, 1e-9

// Frames is how many frames a State takes of so many samples. They overlap by three quarters, or less
// in a long recording, and are spread thinly over a very long one.
func Frames(samples, window int) int {
	return min(max(8, stft.Overlap*samples/window-1), max(256, 1<<22/window))
}

// MostGrowth is how many times longer than the usual window a method may choose its own.
const MostGrowth = 4

// LongestWindow is the longest that leaves a bin enough frames for so many channels, and the model no
// more than a million weights. It is under stft.MinWindow if none does.
func LongestWindow(channels, samples int) int {
	longest := min(stft.MaxWindow, samples/max(6, 2*channels), 1<<21/(channels*channels))
	return 1 << bits.Len(uint(longest)) / 2
}

// Bytes is the memory of a State with its guide, of the Filters of a few epochs, and of filtering.
func Bytes(channels, samples, window int) int64 {
	bins := int64(stft.Groups(window)) * lanes.Width
	return bins * int64(channels) * int64(24*Frames(samples, window)+96*channels+8*stft.Kept()+32*parallel.Threads())
}

// New analyses z, whose channels have unit variance, and whitens each bin.
func New(team *parallel.Team, z stft.Source, window int) *State {
	s := &State{Team: team, Powers: make([]kernel.Mat[float32], z.Channels), Weights: make([]kernel.Mat[float32], z.Channels)}
	s.Restart(z, window)
	return s
}

// Restart is like New, in the memory that s has.
func (s *State) Restart(z stft.Source, window int) {
	n, frames, bins := z.Channels, Frames(z.Audible(), window), stft.Groups(window)*lanes.Width
	s.Filters, s.groups, s.scratch = newFilters(window, n), make([]group, stft.Groups(window)), make([]*workspace, s.Team.Threads())
	for _, planes := range [][]kernel.Mat[float32]{s.Powers, s.Weights} {
		for k, old := range planes {
			if len(old.Data) < frames*bins {
				old = kernel.New[float32](frames, bins)
			}
			planes[k] = kernel.Mat[float32]{Data: old.Data, Rows: frames, Cols: bins, Stride: bins}
		}
	}
	spectra := s.own.Analyse(s.Team, z, window, frames)
	gain := math.Pow(float64(window), float64(n)/2) // the transform's own, which SMI should not show
	s.eachGroup(func(g int, w *workspace) {
		b := &s.groups[g]
		b.y, b.noise = spectra[g], lanes.Splat(meanNoise*float32(window))
		for i := range n {
			lanes.Dot(&w.sum, b.y.Row(i), b.y.Row(i), lanes.Even)
			for l, power := range w.sum.Re {
				b.noise[l] += binNoise * power / float32(n*frames)
				b.determinant[l] = gain
			}
		}
		s.Unmixing[g].SetIdentity()
		s.Patterns[g].SetIdentity()
	})
	s.update(nil, 1)
}

func (s *State) eachGroup(body func(g int, w *workspace)) {
	const together = 8
	s.Team.For((len(s.groups)+together-1)/together, func(task, thread int) {
		if s.scratch[thread] == nil {
			s.scratch[thread] = newWorkspace(len(s.Powers), s.Powers[0].Rows)
		}
		for g := task * together; g < min(len(s.groups), (task+1)*together); g++ {
			body(g, s.scratch[thread])
		}
	})
}

// EachFrame calls body for every source and frame, with its row of Powers and of Weights.
func (s *State) EachFrame(body func(weights, powers []float32)) {
	frames := s.Powers[0].Rows
	s.Team.For(len(s.Powers)*frames, func(task, _ int) {
		body(s.Weights[task/frames].Row(task%frames), s.Powers[task/frames].Row(task%frames))
	})
}

// Update projects each source so many times under the same Weights. Earlier Filters stay as they were.
func (s *State) Update(sweeps int) { s.update(s.Weights, sweeps) }

// update takes the weights as even if they are nil.
func (s *State) update(weights []kernel.Mat[float32], sweeps int) {
	before := s.Filters
	s.Filters = newFilters(s.Window, len(s.Powers))
	scores, changes := make([]float64, len(s.groups)), make([]float64, len(s.groups))
	s.eachGroup(func(g int, w *workspace) {
		b := &s.groups[g]
		w.measure(b, before.Unmixing[g], weights, g*lanes.Width)
		w.project(b, sweeps)
		s.Unmixing[g].Mul(w.step, before.Unmixing[g])
		s.Patterns[g].Mul(w.undo, before.Patterns[g])
		scores[g], changes[g] = s.apply(g, w)
	})
	bins := float64(len(s.groups) * lanes.Width)
	s.SMI, s.Change = floats.Sum(scores)/bins, floats.Sum(changes)/bins/float64(len(s.Powers))
}

// apply moves a group's outputs by the step, and brings them back to unit power.
func (s *State) apply(g int, w *workspace) (smi, change float64) {
	b, unmixing, patterns := &s.groups[g], s.Unmixing[g], s.Patterns[g]
	w.y.Mul(w.step, b.y)
	frames, sizes := float32(b.y.Cols), lanes.Splat(1)
	for i := range w.y.Rows() {
		var scale, spread lanes.Real
		lanes.Dot(&w.sum, w.y.Row(i), w.y.Row(i), lanes.Even)
		lanes.Dot(&w.other, unmixing.Row(i), unmixing.Row(i), lanes.Even)
		for l := range spread {
			spread[l] = w.sum.Re[l]/frames + b.noise[l]*w.other.Re[l]
		}
		lanes.InvertRoot(scale[:], spread[:], 0)
		size := lanes.Powers(s.Powers[i].Part(0, g*lanes.Width, b.y.Cols, lanes.Width), w.y.Row(i), &scale)
		lanes.Dot(&w.other, w.y.Row(i), b.y.Row(i), lanes.Even)
		for l := range spread {
			power := w.sum.Re[l] / frames / spread[l]
			change += float64(power*power - (w.other.Re[l]*w.other.Re[l]+w.other.Im[l]*w.other.Im[l])/(frames*frames))
			spread[l] *= scale[l]
			sizes[l] *= size[l]/frames + 1e-2
			b.determinant[l] *= float64(scale[l])
		}
		lanes.Scale(unmixing.Row(i), &scale)
		lanes.Scale(patterns.Row(i), &spread)
	}
	b.y, w.y = w.y, b.y
	for l, size := range sizes {
		smi += math.Log(float64(size) / b.determinant[l])
	}
	return smi, change
}
