package demix

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
)

// Guide replaces the sources' Powers by those of y, which were found some other way. The next Update
// then steers each source towards its guide.
func (s *State) Guide(y stft.Source) {
	frames := s.Powers[0].Rows
	spectra := s.others.Analyse(s.Team, y, s.Window, frames)
	s.eachGroup(func(g int, w *workspace) {
		for k := range y.Channels {
			lanes.Dot(&w.sum, spectra[g].Row(k), spectra[g].Row(k), lanes.Even)
			for l := range w.sum.Re {
				w.sum.Re[l] /= float32(frames)
			}
			lanes.InvertRoot(w.sum.Re[:], w.sum.Re[:], 1e-20)
			lanes.Powers(s.Powers[k].Part(0, g*lanes.Width, frames, lanes.Width), spectra[g].Row(k), &w.sum.Re)
		}
	})
}

// Clutter is Σ √|Y| over the spectrograms of y. Among sets of sources that add up to the same
// recording, the better separated have less, whatever window they were found with.
func (s *State) Clutter(y stft.Source, window int) float64 {
	frames := Frames(y.Audible(), window) / 2
	spectra, one := s.others.Analyse(s.Team, y, window, frames), lanes.Splat(1)
	sums, ones := make([]float64, len(spectra)), slices.Repeat([]float32{1}, frames*lanes.Width)
	scratch := kernel.New[float32](s.Team.Threads(), len(ones))
	s.Team.For(len(spectra), func(g, thread int) {
		powers := scratch.Row(thread)
		for k := range y.Channels {
			lanes.Powers(kernel.Shape(powers, lanes.Width), spectra[g].Row(k), &one)
			lanes.InvertRoot(powers, powers, 1e-20)
			lanes.InvertRoot(powers, powers, 0)
			sums[g] += kernel.Dot(powers, ones)
		}
	})
	return floats.Sum(sums)
}
