package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestPolarMatchesTheSVD(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 5, 17, 40} {
		a := mat.NewDense(n, n, nil)
		a.Apply(func(i, _ int, _ float64) float64 { return random.NormFloat64() / float64(1+i*i*i) }, a)
		var svd mat.SVD
		var u, v, want mat.Dense
		svd.Factorize(a, mat.SVDFull)
		svd.UTo(&u)
		svd.VTo(&v)
		if want.Mul(&u, v.T()); !mat.EqualApprox(Polar(a), &want, 1e-8) {
			t.Errorf("n = %d: not U·Vᵀ", n)
		}
	}
}
