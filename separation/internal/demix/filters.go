package demix

import (
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
)

// Filters are a square matrix for each bin, by group.
type Filters struct {
	Window   int
	Unmixing []lanes.Matrix
	// Patterns is the conjugate transpose of each inverse: row k is the conjugate of how output k shows
	// in the channels.
	Patterns []lanes.Matrix
	// SMI is the mean over the bins of Σ log mean|y| − log|det W|, as if the sources were Laplacian.
	SMI float64
}

func newFilters(window, n int) Filters {
	return Filters{Window: window, Unmixing: lanes.NewMatrices(stft.Groups(window), n, n), Patterns: lanes.NewMatrices(stft.Groups(window), n, n)}
}

// Heard gives the matrices whose outputs are the sources as a microphone hears them, which settles the
// scale of each bin. The microphone is this mixture of the channels.
func (f Filters) Heard(microphone []float64) []lanes.Matrix {
	mixture := make([]lanes.Complex, len(microphone))
	for j, weight := range microphone {
		mixture[j].Re = lanes.Splat(float32(weight))
	}
	heard := lanes.NewMatrices(len(f.Unmixing), len(microphone), len(microphone))
	var gain lanes.Complex
	for g, m := range heard {
		for k := range microphone {
			lanes.Dot(&gain, mixture, f.Patterns[g].Row(k), lanes.Even)
			lanes.AddScaled(m.Row(k), &gain, f.Unmixing[g].Row(k))
		}
	}
	return heard
}

// Preview gives the sources of z as a microphone hears them. Its frames overlap only by half, which
// halves the work and is good enough to judge or guide by.
func (f Filters) Preview(z stft.Source, microphone []float64) stft.Source {
	return stft.Filter(z, f.Window, f.Window/2, f.Heard(microphone))
}
