package nn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/internal/nn/nntest"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestGradientOfTheMaps(t *testing.T) {
	m := mixtures.Draw(1, 3, 500, mixtures.Laplace)
	m.Whitened(func(p method.Problem) {
		encoder, err := monotone.NewEncoder(p.Data.Team, m.X)
		if err != nil {
			t.Fatal(err)
		}
		random, samples := rand.New(rand.NewPCG(1, 1)), make([]uint32, 300)
		NewDeck(500, random).Deal(samples)
		in, w := &Input{Problem: p, Shape: slices.Clone(encoder.Start), encoder: encoder}, nntest.Gaussian(random, 3, 3, 1)
		shape := narrow(encoder.Start)
		loss := func() (sum float64) {
			kernel.Widen(in.Shape, shape)
			in.Learn(nil, 2)
			for k, part := range [][]uint32{samples[:MaxPart], samples[MaxPart:]} {
				z, y := kernel.New[float32](3, len(part)), kernel.New[float32](3, len(part))
				in.Select(z, k, part)
				kernel.Mul(y, w, z)
				for i := range y.Rows {
					sum += float64(Softplus(y.Row(i), 1, 1))
				}
				in.Backward(k, w, y)
			}
			return sum
		}
		loss()
		nntest.CheckGradient(t, "shape", shape, narrow(in.gradient()), 1e-2, loss)
	})
}
