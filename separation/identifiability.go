package separation

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

// identifiability warns if the data cannot tell w from other unmixing matrices.
func identifiability(p method.Problem, w *mat.Dense) []notice.Warning {
	n, samples := p.Data.Components, p.Data.Samples
	if needed := max(100, 2*n*n); samples < needed {
		return []notice.Warning{notice.Warn("not_identifiable",
			"%d samples are too few to identify %d components, which takes at least %d. Send a longer recording, or lower n_components.",
			samples, n, needed)}
	}
	// The search itself makes Gaussian components look less so, the more the more directions it has.
	chance, gaussian := 14+float64(n), 0
	for _, departure := range jarqueBera(p.SMI.Sample, w) {
		if departure < chance {
			gaussian++
		}
	}
	if gaussian < 2 || 3*gaussian < 2*n {
		return nil
	}
	return []notice.Warning{notice.Warn("not_identifiable",
		"%d of the %d components are nearly Gaussian, so they are not identifiable: any rotation of them fits as well. "+
			"If the sources differ in their spectra, algorithm=sobi can separate them.", gaussian, n)}
}

// jarqueBera measures each component's departure from a Gaussian by its skewness and kurtosis.
func jarqueBera(data *tiles.Data, w *mat.Dense) []float64 {
	departures := make([]float64, data.Components)
	moments := data.Mean(linalg.UnitRows(w), 3*len(departures), func(t *tiles.Tile, sums []float64) {
		squares := t.Spare(0).Row(0)
		for i := range departures {
			y := t.Y.Row(i)
			kernel.Multiply(squares, y, y)
			sums[3*i] += kernel.Dot(y, y)
			sums[3*i+1] += kernel.Dot(squares, y)
			sums[3*i+2] += kernel.Dot(squares, squares)
		}
	})
	for i := range departures {
		variance, third, fourth := moments[3*i], moments[3*i+1], moments[3*i+2]
		kurtosis := 3 * math.Log(fourth/(variance*variance)/3) // the excess, made nearly normal
		departures[i] = float64(data.Samples) * (third*third/(variance*variance*variance)/6 + kurtosis*kurtosis/24)
	}
	return departures
}
