package sobi

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestLaggedCovariancesMatchTheirDefinition(t *testing.T) {
	const n, samples, lags = 2, 2100, 600 // lags reach across whole tiles
	mixtures.Draw(1, n, samples, mixtures.Uniform).Whitened(func(p method.Problem) {
		z := kernel.New[float32](n, samples)
		p.Data.Read(z, 0)
		for index, got := range laggedCovariances(p.Data, lags) {
			lag, i, j, want := 1+index/(n*n), index/n%n, index%n, 0.0
			for t := range samples - lag {
				want += float64(z.Row(i)[t]*z.Row(j)[t+lag]) / samples
			}
			if math.Abs(got-want) > 1e-6 {
				t.Fatalf("lag %d, element %d, %d is %f, want %f", lag, i, j, got, want)
			}
		}
	})
}

func TestGaussianSourcesSeparateByTheirSpectra(t *testing.T) {
	random, last := rand.New(rand.NewPCG(2, 2)), 0.0
	m := mixtures.Of(2, 4, 20000, func(i, _ int) float64 {
		last = random.NormFloat64() + []float64{0.9, 0.5, -0.3, -0.8}[i]*last
		return last
	})
	m.Whitened(func(p method.Problem) {
		p.Params = method.Params{"lags": 20.0, "tolerance": 1e-4}
		s := start(p).(solver)
		epoch := s.Step()
		for range 10 {
			epoch = s.Step()
		}
		if amari := m.Amari(linalg.Rows(linalg.Product(epoch.Estimate, p.Whitening.Forward))); !epoch.Converged || amari > 0.03 || s.Review() != nil {
			t.Errorf("converged %v, error %.4f, warnings %v", epoch.Converged, amari, s.Review())
		}
	})
}
