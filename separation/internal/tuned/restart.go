package tuned

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// tangled gives the components whose energy is plainly correlated with another's. At a local minimum,
// which discrete and sparse sources have, these are the ones that are still mixtures.
func tangled(data *tiles.Data, w *mat.Dense) (rows []int) {
	n := data.Components
	means := data.Mean(w, n*n+n, func(t *tiles.Tile, sums []float64) {
		e := t.Spare(0)
		for i := range n {
			energy(e.Row(i), t.Spare(1).Row(i), t.Y.Row(i))
			sum, _ := nn.Moments(e.Row(i), e.Row(i))
			sums[n*n+i] += float64(sum)
		}
		t.AddDots(sums, e, e)
	})
	covariance := func(i, j int) float64 { return means[i*n+j] - means[n*n+i]*means[n*n+j] }
	for i := range n {
		for j := range n {
			if j != i && math.Abs(covariance(i, j)) > 0.2*math.Sqrt(covariance(i, i)*covariance(j, j)) {
				rows = append(rows, i)
				break
			}
		}
	}
	return rows
}

// turned is w with these rows rotated among themselves at random.
func turned(w *mat.Dense, rows []int, random *rand.Rand) *mat.Dense {
	whole, rotation := linalg.Identity(w.RawMatrix().Rows), linalg.RandomOrthogonal(len(rows), random)
	for a, i := range rows {
		for b, j := range rows {
			whole.Set(i, j, rotation.At(a, b))
		}
	}
	return linalg.Product(whole, w)
}
