package picard

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	const h = 1e-2
	mixtures.Draw(1, 3, 3000, mixtures.Laplace, mixtures.Uniform).Whitened(func(p method.Problem) {
		w, signs := linalg.RandomOrthogonal(3, p.Random), []float64{1, -1, 1}
		for _, ortho := range []bool{true, false} {
			want := mixtures.RelativeSlopes(w, h, func(w *mat.Dense) float64 {
				if ortho {
					w = linalg.Polar(w)
				}
				return measure(p.Data, w, ortho).loss(signs)
			})
			if got := measure(p.Data, w, ortho).gradient(signs); !floats.EqualApprox(got, want, 1e-4) {
				t.Errorf("ortho %v: gradient %.5f, want %.5f", ortho, got, want)
			}
		}
		for k, got := range measure(p.Data, w, false).hessian(signs) {
			want := mixtures.RelativeSlopes(w, h, func(w *mat.Dense) float64 { return measure(p.Data, w, false).gradient(signs)[k] })[k]
			if k/3 != k%3 && math.Abs(got-want) > 1e-3 {
				t.Errorf("curvature %d is %.5f, want %.5f", k, got, want)
			}
		}
	})
}

func TestOrthoGivesFastICAsSolution(t *testing.T) {
	mixtures.Draw(2, 5, 5000, mixtures.Laplace, mixtures.Uniform).Whitened(func(p method.Problem) {
		p.Params = method.Params{"ortho": true, "tolerance": 1e-6}
		s := start(p)
		epoch := s.Step()
		for range 30 {
			if !epoch.Converged {
				epoch = s.Step()
			}
		}
		next := fastica.Rough(p.Data, epoch.Estimate, 1)
		for i := range 5 {
			if cos := floats.Dot(next.RawRowView(i), epoch.Estimate.RawRowView(i)); !epoch.Converged || math.Abs(math.Abs(cos)-1) > 1e-4 {
				t.Errorf("converged %v; FastICA turns component %d, with cosine %f", epoch.Converged, i, cos)
			}
		}
	})
}
