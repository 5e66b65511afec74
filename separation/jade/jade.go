// Package jade is JADE (Cardoso and Souloumiac, 1993). The fourth cumulants
//
//	Q(i, j, k, l) = E zᵢzⱼzₖzₗ − δᵢⱼδₖₗ − δᵢₖδⱼₗ − δᵢₗδⱼₖ
//
// give a matrix for each pair k, l, and the sources are the rotation that makes all of them most nearly
// diagonal. The one pass over the data costs n⁴/12 operations a sample, an epoch 1.5n⁵, and the
// matrices take 2n⁴ bytes. It needs no start, and cannot tell apart sources of zero kurtosis.
package jade

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/jacobi"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
)

// Method is JADE's entry in the catalogue.
var Method = method.Method{
	Name:          "jade",
	Summary:       "Diagonalises the fourth cumulants; needs no random start, and suits few channels",
	Params:        []method.Param{jacobi.Tolerance},
	Defaults:      method.Params{"max_epochs": 500},
	MaxComponents: 64,
	Memory: func(n, samples int, _ method.Params) int64 {
		return jacobi.Bytes(n, pairs(n)) + tiles.SumBytes(samples, quadruples(n)) + tiles.ScratchBytes(pairs(n)+n)
	},
	Instantaneous: start,
}

// pairs counts k ≤ l, and quadruples i ≤ j ≤ k ≤ l, below n.
func pairs(n int) int      { return n * (n + 1) / 2 }
func quadruples(n int) int { return n * (n + 1) * (n + 2) * (n + 3) / 24 }

func start(p method.Problem) method.Solver[*mat.Dense] {
	n := p.Data.Components
	solver := jacobi.New(p, pairs(n))
	set := func(i, j, k, l int, cumulant float64) { // for k ≤ l
		if k != l {
			cumulant *= math.Sqrt2 // the matrix stands for l, k too
		}
		solver.At(i, j)[pairs(l)+k] = cumulant
	}
	moments := fourthMoments(p.Data)
	for j := range n {
		for k := j; k < n; k++ {
			for l := k; l < n; l++ {
				for i := range j + 1 {
					q := moments[i] - delta(i, j)*delta(k, l) - delta(i, k)*delta(j, l) - delta(i, l)*delta(j, k)
					for _, o := range [][4]int{{i, j, k, l}, {i, k, j, l}, {i, l, j, k}} {
						set(o[0], o[1], o[2], o[3], q)
						set(o[2], o[3], o[0], o[1], q)
					}
				}
				moments = moments[j+1:]
			}
		}
	}
	return solver
}

func delta(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

// fourthMoments gives E zᵢzⱼzₖzₗ for i ≤ j ≤ k ≤ l, ordered by j, then k, then l, then i.
func fourthMoments(data *tiles.Data) []float64 {
	n := data.Components
	return data.Mean(nil, quadruples(n), func(t *tiles.Tile, sums []float64) {
		kl, ij := t.Scratch(0, pairs(n)), t.Scratch(1, n)
		for k := range n {
			for l := k; l < n; l++ {
				kernel.Multiply(kl.Row(pairs(n)-pairs(n-k)+l-k), t.Z.Row(k), t.Z.Row(l))
			}
		}
		for j := range n {
			for i := range j + 1 {
				kernel.Multiply(ij.Row(i), t.Z.Row(i), t.Z.Row(j))
			}
			later := pairs(n - j)
			t.AddDots(sums, kl.Part(pairs(n)-later, 0, later, kl.Cols), ij.Part(0, 0, j+1, ij.Cols))
			sums = sums[later*(j+1):]
		}
	})
}
