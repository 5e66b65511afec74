package demix

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A Verdict is what the spectrograms of some sources say about their separation. Bins count by their level.
type Verdict struct {
	// Coherence is, for each pair, how far their difference in phase in one bin is that of the next bin
	// but one, from 0 to 1. It is high if they hold the same sound, and 0 if they are only loud together.
	Coherence *mat.SymDense
	// Steadiness is each source's squared mean magnitude over its mean power: π/4 for steady Gaussian
	// noise, which no method can tell from more of the same, and less for speech or music.
	Steadiness []float64
}

// Judge looks at frames spread over y.
func Judge(team *parallel.Team, y stft.Source, window int) Verdict {
	const apart = 2 // the nearest bins that the sine window leaves uncorrelated
	n, frames := y.Channels, min(Frames(y.Audible(), window)/2, 256)
	agreed, possible := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	v, levels := Verdict{agreed, make([]float64, n)}, make([]float64, n)
	one, powers := lanes.Splat(1), kernel.New[float32](frames, lanes.Width)
	turns, shifted := lanes.NewMatrix(n, frames), make([]lanes.Complex, frames)
	var sum lanes.Complex
	for _, spectra := range new(stft.Analyser).Analyse(team, y, window, frames) {
		for i := range n {
			row := spectra.Row(i)
			sizes := lanes.Powers(powers, row, &one)
			lanes.Dot(&sum, row, row, lanes.Even)
			for l, size := range sizes {
				level := math.Sqrt(float64(sum.Re[l])) + 1e-20
				levels[i], v.Steadiness[i] = levels[i]+level, v.Steadiness[i]+float64(size)*float64(size)/float64(frames)/level
			}

			soften(row, powers)
			for t := range row {
				copy(shifted[t].Re[:], row[t].Re[apart:])
				copy(shifted[t].Im[:], row[t].Im[apart:])
			}
			lanes.MulConj(turns.Row(i), row, shifted) // its phase is the turn from one bin to the other
			for j := range i {
				lanes.Dot(&sum, turns.Row(i), turns.Row(j), lanes.Even)
				lanes.MulConj(row, turns.Row(i), turns.Row(j))
				most := lanes.Powers(powers, row, &one)
				agreed.SetSym(i, j, agreed.At(i, j)+kernel.Dot(sum.Re[:], one[:]))
				possible.SetSym(i, j, possible.At(i, j)+kernel.Dot(most[:], one[:]))
			}
		}
	}
	for i := range n {
		v.Steadiness[i] /= levels[i]
		for j := range i {
			agreed.SetSym(i, j, agreed.At(i, j)/possible.At(i, j))
		}
	}
	return v
}

// soften takes the fourth root of each magnitude, so that a product of four is a magnitude again. It
// overwrites their powers.
func soften(row []lanes.Complex, powers kernel.Mat[float32]) {
	for range 3 { // leaves |y|^(−1/4)
		lanes.InvertRoot(powers.Data, powers.Data, 1e-20)
	}
	for t := range row {
		for range 3 {
			lanes.Scale(row[t:t+1], (*lanes.Real)(powers.Row(t)))
		}
	}
}
