package smi_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

const samples = 16384

func draw(density mixtures.Density) []float64 {
	return mat.Col(nil, 0, mixtures.Draw(1, 1, samples, density).Sources)
}

func entropy(y []float64) float64 {
	return smi.NewEstimator(len(y), 1024).Entropy(linalg.Narrow(mat.NewDense(1, len(y), y)).Data)
}

// spacings is the m-spacing estimate of entropy.
func spacings(y []float64) (sum float64) {
	y, m := slices.Sorted(slices.Values(y)), int(math.Sqrt(float64(len(y))))/2
	for i := range y {
		low, high := max(0, i-m), min(len(y)-1, i+m)
		sum += math.Log((y[high] - y[low]) * float64(len(y)) / float64(high-low))
	}
	return sum / float64(len(y))
}

func TestEntropyMatchesTheoryAndSpacings(t *testing.T) {
	for want, density := range map[float64]mixtures.Density{1.4189: mixtures.Gaussian, 1.3466: mixtures.Laplace, 1.2425: mixtures.Uniform} {
		y := draw(density)
		if got := entropy(y); math.Abs(got-want) > 0.03 || math.Abs(got-spacings(y)) > 0.03 {
			t.Errorf("entropy %.4f, want %.4f; spacings give %.4f", got, want, spacings(y))
		}
	}
}

func TestTiesAndOutliers(t *testing.T) {
	if square := entropy(draw(func(r *rand.Rand) float64 { return float64(r.IntN(2)) })); !(square > -3 && square < 0) {
		t.Errorf("two values have entropy %g", square)
	}
	y := draw(mixtures.Uniform)
	clean := entropy(y)
	y[7] = 1e9
	if got := entropy(y); math.Abs(got-clean) > 0.002 {
		t.Errorf("one outlier moved the entropy from %.4f to %.4f", clean, got)
	}
}

func TestSMIIgnoresScaleAndFollowsTheError(t *testing.T) {
	m := mixtures.Draw(2, 3, 40000, mixtures.Uniform, mixtures.Laplace)
	m.Whitened(func(p method.Problem) {
		w := linalg.Inverse(linalg.Product(p.Whitening.Forward, m.Mixing))
		last := p.SMI.Score(w)
		floats.Scale(-1e4, w.RawRowView(2))
		if got := p.SMI.Score(w); math.Abs(got-last) > 1e-4 {
			t.Errorf("scaling a row moved SMI from %g to %g", last, got)
		}
		for step := range 5 {
			floats.AddScaled(w.RawRowView(0), 0.1, w.RawRowView(1))
			now := p.SMI.Score(w)
			if now <= last {
				t.Errorf("leak %d lowered SMI from %g to %g", step, last, now)
			}
			last = now
		}
	})
}
