package demix

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A Survey is what the covariances of the bins say about a recording before it is separated.
type Survey struct {
	// Delayed says that the channels hear their sources with delays, so that one matrix cannot undo them.
	Delayed bool
	// Alone marks each channel that shares no more with the others than it would by chance.
	Alone []bool
}

// NewSurvey looks at frames spread over x, whose channels have about unit variance.
//
// One real mixing matrix leaves each bin's covariance C real. Delays do not, and log(det Re C / det C)
// measures by how much.
func NewSurvey(team *parallel.Team, x stft.Source, window int) Survey {
	const mostFrames = 512
	n, frames := x.Channels, max(1, min(x.Samples/(window/2), mostFrames))
	// Chance gives about half of the second term. No bin may count for much more than the limit, since
	// two tones that share one look delayed there.
	limit := 0.0008 + 0.45*float64(n*(n-1))/float64(frames)
	var phase, total float64
	shared, own := make([]float64, n), make([]float64, n)
	c, re := lanes.NewMatrix(n, n), lanes.NewMatrix(n, n)
	for _, spectra := range new(stft.Analyser).Analyse(team, x, window, frames) {
		weights, power := evenOut(spectra)
		covariance(c, spectra, weights)
		diagonal := make([]lanes.Real, n)
		for j := range diagonal {
			for l := range diagonal[j] {
				c.At(j, j).Re[l] = 1.01*c.At(j, j).Re[l] + 1e-9 // so that a faint leak decides nothing
			}
			diagonal[j] = c.At(j, j).Re
		}
		for i := range c.Data {
			re.Data[i] = lanes.Complex{Re: c.Data[i].Re}
		}
		pivots, realPivots := pivots(c), pivots(re)
		c.InvertPositive()
		for l := range lanes.Width {
			weight := math.Pow(float64(power[l]), 0.25)
			ratio := 1.0
			for j := range n {
				ratio *= float64(realPivots[j][l] / pivots[j][l])
				size := math.Sqrt(float64(diagonal[j][l] * power[l]))
				own[j], shared[j] = own[j]+size, shared[j]+size*(1-1/float64(diagonal[j][l]*c.At(j, j).Re[l]))
			}
			phase, total = phase+weight*min(math.Log(ratio), 3*limit), total+weight
		}
	}
	survey := Survey{Delayed: phase/total > limit && frames > 2*n}
	for j := range n {
		survey.Alone = append(survey.Alone, shared[j]/own[j] < 0.01+4*float64(n-1)/float64(frames))
	}
	return survey
}

// evenOut gives weights under which loud frames count no more than middling ones, so that chance is the
// same for sparse sources as for steady ones. It also gives each bin's mean power.
func evenOut(spectra lanes.Matrix) (weights kernel.Mat[float32], mean lanes.Real) {
	frames, one := spectra.Cols, lanes.Splat(1)
	weights, powers := kernel.New[float32](frames, lanes.Width), kernel.New[float32](frames, lanes.Width)
	for j := range spectra.Rows() {
		lanes.Powers(powers, spectra.Row(j), &one)
		for i, power := range powers.Data {
			weights.Data[i] += power
			mean[i%lanes.Width] += power / float32(frames)
		}
	}
	for i := range weights.Data {
		weights.Data[i] += mean[i%lanes.Width]
	}
	lanes.Invert(weights.Data, weights.Data, 1e-20)
	return weights, mean
}

// pivots gives those of the elimination of a positive definite m, whose product is its determinant.
func pivots(m lanes.Matrix) []lanes.Real {
	rest, pivots := lanes.NewMatrix(m.Cols, m.Cols), make([]lanes.Real, m.Cols)
	copy(rest.Data, m.Data)
	for k := range pivots {
		var inverse lanes.Real
		pivots[k] = rest.At(k, k).Re
		lanes.Invert(inverse[:], pivots[k][:], 0)
		lanes.Scale(rest.Row(k), &inverse)
		lanes.Scale(rest.Row(k), &minusOne)
		for i := k + 1; i < m.Cols; i++ {
			factor := *rest.At(i, k)
			lanes.AddScaled(rest.Row(i), &factor, rest.Row(k))
		}
	}
	return pivots
}
