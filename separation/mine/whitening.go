package mine

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
)

// A whitening is the encoder's last layer: C^(−1/2) for the covariance C of its input.
type whitening struct {
	matrix  *mat.Dense
	vectors *mat.Dense // of C, as columns
	roots   []float64  // of its eigenvalues
}

// newWhitening gives a matrix of NaN if c is not positive definite, which the driver then reports.
func newWhitening(c *mat.Dense) whitening {
	n, _ := c.Dims()
	w := whitening{vectors: mat.NewDense(n, n, nil), roots: make([]float64, n)}
	var eigen mat.EigenSym
	if linalg.Finite(c) && eigen.Factorize(mat.NewSymDense(n, c.RawMatrix().Data), true) {
		eigen.VectorsTo(w.vectors)
		for i, value := range eigen.RawValues() {
			w.roots[i] = math.Sqrt(value)
		}
	}
	scaled := linalg.Transpose(w.vectors)
	scaled.Apply(func(i, _ int, v float64) float64 { return v / w.roots[i] }, scaled)
	w.matrix = linalg.Product(w.vectors, scaled)
	return w
}

// backward turns a gradient with respect to the matrix into one with respect to C. It is exact where
// eigenvalues are equal too, as all are at the start.
func (w whitening) backward(dMatrix *mat.Dense) *mat.Dense {
	back := linalg.Transpose(w.vectors)
	d := linalg.Product(back, linalg.Product(dMatrix, w.vectors))
	d.Apply(func(i, j int, v float64) float64 { return -v / (w.roots[i] * w.roots[j] * (w.roots[i] + w.roots[j])) }, d)
	return linalg.Product(w.vectors, linalg.Product(d, back))
}
