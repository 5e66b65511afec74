package whiten_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
)

func TestWhitenedDataIsWhiteAndInOrder(t *testing.T) {
	for _, size := range [][2]int{{2, 9}, {7, 513}, {33, 1700}, {100, 700}} {
		n, samples := size[0], size[1]
		m := mixtures.Draw(1, n, samples, mixtures.Laplace)
		floats.AddConst(1e6, m.X.Data)
		m.Whitened(func(p method.Problem) {
			covariance := p.Data.Mean(nil, n*n, func(t *tiles.Tile, sums []float64) { t.AddDots(sums, t.Z, t.Z) })
			if !mat.EqualApprox(mat.NewDense(n, n, covariance), linalg.Identity(n), 1e-5) {
				t.Errorf("%v: the covariance is not the identity", size)
			}
			z := kernel.New[float32](n, samples-3)
			p.Data.Read(z, 3)
			for k := range z.Cols {
				back := p.Whitening.Mean[0]
				for i := range n {
					back += p.Whitening.Backward.At(0, i) * float64(z.Row(i)[k])
				}
				if want := m.X.Data[(k+3)*n]; math.Abs(back-want) > 1e-4 {
					t.Fatalf("%v: sample %d comes back as %f, not %f", size, k+3, back, want)
				}
			}
		})
	}
}

func TestRankFollowsThePrecisionOfTheValues(t *testing.T) {
	averageReference := func(row []float64) { floats.AddConst(-floats.Sum(row)/float64(len(row)), row) }
	faint := func(row []float64) { row[0] = row[1] + 1e-5*row[0] }
	for name, c := range map[string]struct {
		change func(row []float64)
		round  func(float64) float64
		step   float64
		rank   int
	}{
		"average reference":             {averageReference, nil, 0, 5},
		"average reference in float32":  {averageReference, func(v float64) float64 { return float64(float32(v + 100)) }, 0, 5},
		"average reference in tenths":   {averageReference, func(v float64) float64 { return math.Round(v*10) / 10 }, 0.1, 5},
		"a faint source":                {faint, nil, 0, 6},
		"a faint source under rounding": {faint, func(v float64) float64 { return math.Round(v*100) / 100 }, 0.01, 5},
	} {
		x := mixtures.Draw(2, 6, 3000, mixtures.Laplace).X
		for row := range slices.Chunk(x.Data, 6) {
			c.change(row)
			for j := 0; j < len(row) && c.round != nil; j++ {
				row[j] = c.round(row[j])
			}
		}
		err := parallel.NewCores(0).Run(t.Context(), func(team *parallel.Team) {
			if w, err := whiten.Fit(team, x, whiten.Steps(x, slices.Repeat([]float64{c.step}, 6)), 6); err != nil || w.Rank != c.rank {
				t.Errorf("%s: got %+v, %v; want rank %d", name, w, err, c.rank)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
