package jade

import (
	"math"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/jacobi"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestCumulantsMatchTheirDefinition(t *testing.T) {
	const n, samples = 5, 1100
	mixtures.Draw(1, n, samples, mixtures.Exponential, mixtures.Uniform).Whitened(func(p method.Problem) {
		z, s := kernel.New[float32](n, samples), start(p).(*jacobi.Solver)
		p.Data.Read(z, 0)
		for index := range n * n * n * n {
			i, j, k, l := index%n, index/n%n, index/n/n%n, index/n/n/n
			want := -delta(i, j)*delta(k, l) - delta(i, k)*delta(j, l) - delta(i, l)*delta(j, k)
			for t := range samples {
				want += float64(z.Row(i)[t]*z.Row(j)[t]*z.Row(k)[t]*z.Row(l)[t]) / samples
			}
			if got := s.At(i, j)[pairs(max(k, l))+min(k, l)] / math.Sqrt(2-delta(k, l)); math.Abs(got-want) > 1e-5 {
				t.Fatalf("Q(%d, %d, %d, %d) is %f, want %f", i, j, k, l, got, want)
			}
		}
	})
}
