package logspline

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func learn(density mixtures.Density) (d Density, y []float32, entropy float64) {
	y = linalg.Narrow(mixtures.Draw(1, 1, 30000, density).Sources).Data
	d, h := New(len(y)), make(kernel.Histogram, Nodes)
	for range 2 {
		d.Grid.Count(h, y)
		d.Observe(h)
		d.Regrid()
	}
	d.Grid.Count(h, y)
	d.Observe(h)
	entropy = d.Fit(12)
	return d, y, entropy
}

func TestEntropyAndInformationMatchTheory(t *testing.T) {
	for name, c := range map[string]struct {
		density              mixtures.Density
		entropy, least, most float64
	}{
		"Gaussian": {mixtures.Gaussian, 1.4189, 0.98, 1.03},
		"Laplace":  {mixtures.Laplace, 1.3466, 1.8, 2.1},
		"uniform":  {mixtures.Uniform, 1.2425, 30, 1e4},
	} {
		d, y, entropy := learn(c.density)
		if information := d.Score()(y) / float64(len(y)); math.Abs(entropy-c.entropy) > 0.015 || information < c.least || information > c.most {
			t.Errorf("%s: entropy %.4f, Fisher information %.3f", name, entropy, information)
		}
	}
}

func TestTiesStayFinite(t *testing.T) {
	for name, density := range map[string]mixtures.Density{
		"two values":    func(r *rand.Rand) float64 { return float64(r.IntN(2)) },
		"mostly silent": func(r *rand.Rand) float64 { return float64(r.IntN(10)/9) * r.NormFloat64() },
	} {
		d, y, entropy := learn(density)
		if information := d.Score()(y); !(entropy < 0 && entropy > -15 && information < math.Inf(1)) {
			t.Errorf("%s: entropy %g, Σ ψ² %g", name, entropy, information)
		}
	}
}

func TestNewtonsDerivativesMatchFiniteDifferences(t *testing.T) {
	const h = 1e-5
	d, _, _ := learn(mixtures.Bimodal)
	r := d.regression
	r.guess()
	hessian := mat.NewDense(size, size, nil)
	var slopes coefficients
	for k := range size {
		for _, sign := range []float64{-1, 1} {
			moved := r
			moved.β[k] += sign * h
			slopes[k] += sign * moved.evaluate(&moved.β) / (2 * h)
			for j, g := range moved.derivatives() {
				hessian.Set(k, j, hessian.At(k, j)+sign*g/(2*h))
			}
		}
	}
	r.evaluate(&r.β)
	gradient, inverse := r.derivatives(), linalg.Inverse(hessian)
	step, covariance := r.hessian.solve(gradient), r.hessian.inverse()
	near := func(what string, k int, got, want float64) {
		if math.Abs(got-want) > 1e-3*(1+math.Abs(want)) {
			t.Errorf("%s %d is %g, want %g", what, k, got, want)
		}
	}
	for k := range size {
		near("gradient", k, gradient[k], slopes[k])
		near("step", k, step[k], mat.Dot(inverse.RowView(k), mat.NewVecDense(size, gradient[:])))
		for j := k; j < min(size, k+4); j++ {
			near("covariance", k, covariance.at(k, j), inverse.At(k, j))
		}
	}
}
