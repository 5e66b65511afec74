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
	// Together is the correlation of each pair's magnitudes over time: near 0 for independent sources.
	Together *mat.SymDense
	// Steadiness is each source's squared mean magnitude over its mean power: π/4 for steady Gaussian
	// noise, which no method can tell from more of the same, and less for speech or music.
	Steadiness []float64
}

// Judge looks at frames spread over y.
func Judge(team *parallel.Team, y stft.Source, window int) Verdict {
	n, frames := y.Channels, min(Frames(y.Audible(), window)/2, 256)
	together, weights := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	v, levels := Verdict{together, make([]float64, n)}, make([]float64, n)
	one, powers := lanes.Splat(1), kernel.New[float32](frames, lanes.Width)
	sizes, products := make([]lanes.Real, n), lanes.NewMatrix(n, n)
	for _, spectra := range stft.Analyse(team, y, window, frames) {
		for k := range n {
			row := spectra.Row(k)
			sizes[k] = lanes.Powers(powers, row, &one)
			for t := range row { // becomes its magnitude
				row[t] = lanes.Complex{}
				lanes.InvertRoot(row[t].Re[:], powers.Row(t), 1e-20)
				kernel.Multiply(row[t].Re[:], row[t].Re[:], powers.Row(t))
			}
		}
		covariance(products, spectra, lanes.Even)
		for l := range lanes.Width {
			ofMeans := func(i, j int) float64 { return float64(sizes[i][l]) * float64(sizes[j][l]) / float64(frames) }
			moment := func(i, j int) float64 { return float64(products.At(i, j).Re[l]) - ofMeans(i, j) }
			for i := range n {
				level := math.Sqrt(float64(products.At(i, i).Re[l])) + 1e-20
				levels[i], v.Steadiness[i] = levels[i]+level, v.Steadiness[i]+ofMeans(i, i)/level
				for j := range i {
					spread := math.Sqrt(max(moment(i, i)*moment(j, j), 1e-40))
					together.SetSym(i, j, together.At(i, j)+moment(i, j)/math.Sqrt(spread))
					weights.SetSym(i, j, weights.At(i, j)+math.Sqrt(spread))
				}
			}
		}
	}
	for i := range n {
		v.Steadiness[i] /= levels[i]
		for j := range i {
			together.SetSym(i, j, together.At(i, j)/weights.At(i, j))
		}
	}
	return v
}
