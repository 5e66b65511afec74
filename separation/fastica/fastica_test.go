package fastica

import (
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestEachContrastEndsAtAFixedPointOfAllTheData(t *testing.T) {
	m := mixtures.Draw(1, 4, 70001, mixtures.Laplace, mixtures.Uniform) // long enough for a start on a subsample
	m.Whitened(func(p method.Problem) {
		for name, g := range contrasts {
			p.Params = method.Params{"contrast": name, "tolerance": 1e-8}
			s := start(p)
			epoch := s.Step()
			for range 10 {
				if !epoch.Converged {
					epoch = s.Step()
				}
			}
			_, turn := update(p.Data, g, epoch.Estimate)
			if amari := m.Amari(linalg.Rows(linalg.Product(epoch.Estimate, p.Whitening.Forward))); !epoch.Converged || turn > 1e-8 || amari > 0.01 {
				t.Errorf("%s: converged %v, next turn %g, error %.4f", name, epoch.Converged, turn, amari)
			}
		}
	})
}
