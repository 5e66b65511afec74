package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/method"
)

// A noiseTest looks for Gaussian noise of the same variance σ² on every channel. Such noise biases
// the minimum of SMI, but not A = Wᵀ·diag(κ) − W⁻¹, where κ are the components' Fisher informations:
// its columns point along those of the mixing matrix. Once the data less the noise is whitened, by
// S = (I − σ²/Λ)^(−1/2), they are orthogonal, and that gives σ².
type noiseTest struct {
	basis   *mat.Dense // columns: the principal axes of the channels, in whitened space
	share   []float64  // 1/Λ along each, as a fraction of the largest
	largest float64    // the σ that would leave no signal along the weakest axis
	samples float64
	scorer  *smi.Scorer
}

// newNoiseTest gives nil if there are too few pairs of components to judge by.
func newNoiseTest(p method.Problem, scorer *smi.Scorer) *noiseTest {
	n, scale := p.Data.Components, floats.Min(p.Whitening.Deviation)
	var forward mat.Dense
	forward.Scale(scale, p.Whitening.Forward) // so that no unit overflows
	var eigen mat.EigenSym
	if n < 4 || scale == 0 || !eigen.Factorize(mat.NewSymDense(n, linalg.Product(&forward, linalg.Transpose(&forward)).RawMatrix().Data), true) {
		return nil
	}
	t := &noiseTest{basis: new(mat.Dense), share: eigen.Values(nil), samples: float64(p.Data.Samples), scorer: scorer}
	eigen.VectorsTo(t.basis)
	t.largest = scale / math.Sqrt(t.share[n-1])
	floats.Scale(1/t.share[n-1], t.share)
	return t
}

// correct gives the Wiener filter and σ if w's components show such noise, and otherwise w and 0. The
// inverse of A would be nearer the true unmixing matrix, but its sources are much noisier.
func (t *noiseTest) correct(w *mat.Dense, κ []float64) (*mat.Dense, float64) {
	if t == nil {
		return w, 0
	}
	rotated := linalg.Product(w, t.basis)
	a := linalg.Inverse(rotated)
	if a == nil {
		return w, 0
	}
	a.Apply(func(k, i int, inverse float64) float64 { return rotated.At(i, k)*κ[i] - inverse }, a)

	// Noise bounds each component's information, which bounds the level. Sharp sources rule it out.
	limit := 0.999
	for i, row := range linalg.Rows(rotated) {
		gain := 0.0
		for k, weight := range row {
			gain += weight * weight * t.share[k]
		}
		limit = min(limit, 1.2/(κ[i]*gain))
	}
	misfit := func(level float64) float64 { return t.misfit(t.stretch(a, level), κ) }
	level, n := minimise(misfit, 0.999), len(κ)
	least := misfit(level)
	if level > limit || !(misfit(0)-least >= max(10, least-float64(n*(n-1)/2))) {
		return w, 0
	}
	filter := linalg.Transpose(t.stretch(linalg.Polar(t.stretch(a, level)), -level))
	// Where an axis is mostly noise, the descent can merge two sources that the filter tells apart.
	return escape(t.scorer, linalg.Product(filter, linalg.Transpose(t.basis))), t.largest * math.Sqrt(level)
}

// stretch is S·a for σ² = level·largest², or S⁻¹·a for −level.
func (t *noiseTest) stretch(a *mat.Dense, level float64) *mat.Dense {
	stretched := mat.DenseCopyOf(a)
	for k, row := range linalg.Rows(stretched) {
		floats.Scale(math.Pow(1-math.Abs(level)*t.share[k], -math.Copysign(0.5, level)), row)
	}
	return stretched
}

// misfit is χ² for the columns of a being orthogonal.
func (t *noiseTest) misfit(a *mat.Dense, κ []float64) (χ2 float64) {
	gram := kernel.Shape(make([]float64, len(κ)*len(κ)), len(κ))
	kernel.TransposedMul(gram, linalg.View(a), linalg.View(a))
	for i := range κ {
		for j, product := range gram.Row(i)[:i] {
			if κ[i] > 1 && κ[j] > 1 {
				precision := (κ[i] - 1) * (κ[j] - 1) / (κ[i]*κ[j] - 1)
				χ2 += t.samples * precision * product * product / (gram.Row(i)[i] * gram.Row(j)[j])
			}
		}
	}
	return χ2
}

// minimise finds the least of f from 0 to high, by golden sections.
func minimise(f func(float64) float64, high float64) float64 {
	low := 0.0
	a, b := high-high/math.Phi, high/math.Phi
	fa, fb := f(a), f(b)
	for range 16 {
		if fa < fb {
			high, b, fb = b, a, fa
			a = high - (high-low)/math.Phi
			fa = f(a)
		} else {
			low, a, fa = a, b, fb
			b = low + (high-low)/math.Phi
			fb = f(b)
		}
	}
	return (low + high) / 2
}
