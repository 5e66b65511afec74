// Package linalg holds the work on small matrices that methods share. Results are new matrices.
package linalg

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// View is a as the kernels take it, with the same memory.
func View(a *mat.Dense) kernel.Mat[float64] {
	raw := a.RawMatrix()
	return kernel.Mat[float64]{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}
}

// Narrow is a in float32.
func Narrow(a *mat.Dense) kernel.Mat[float32] {
	rows, cols := a.Dims()
	narrow := kernel.Shape(make([]float32, rows*cols), cols)
	for i := range rows {
		for j, v := range a.RawRowView(i) {
			narrow.Data[i*cols+j] = float32(v)
		}
	}
	return narrow
}

// Rows is a as a list of rows, with the same memory.
func Rows(a *mat.Dense) [][]float64 {
	rows := make([][]float64, a.RawMatrix().Rows)
	for i := range rows {
		rows[i] = a.RawRowView(i)
	}
	return rows
}

// FromRows is the matrix with these rows.
func FromRows(rows [][]float64) *mat.Dense {
	a := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		a.SetRow(i, row)
	}
	return a
}

// Identity is the n × n identity.
func Identity(n int) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, i, 1)
	}
	return a
}

// Transpose is aᵀ.
func Transpose(a *mat.Dense) *mat.Dense { return mat.DenseCopyOf(a.T()) }

// Product is a·b, many times faster than gonum's.
func Product(a, b *mat.Dense) *mat.Dense {
	c := mat.NewDense(a.RawMatrix().Rows, b.RawMatrix().Cols, nil)
	kernel.Mul(View(c), View(a), View(b))
	return c
}

// Inverse is a⁻¹, or nil if a is singular or not finite.
func Inverse(a *mat.Dense) *mat.Dense {
	var inverse mat.Dense
	if !Finite(a) || inverse.Inverse(a) != nil {
		return nil
	}
	return &inverse
}

// Finite reports whether a holds neither NaN nor infinity.
func Finite(a *mat.Dense) bool { return !math.IsNaN(mat.Sum(a) * 0) }

// LogDet is log|det a|.
func LogDet(a *mat.Dense) float64 {
	if !Finite(a) {
		return math.NaN()
	}
	logDet, _ := mat.LogDet(a)
	return logDet
}

// UnitRows is a with each row scaled to length 1.
func UnitRows(a *mat.Dense) *mat.Dense {
	unit := mat.DenseCopyOf(a)
	for _, row := range Rows(unit) {
		floats.Scale(1/math.Sqrt(floats.Dot(row, row)), row)
	}
	return unit
}

// Polar is the orthogonal matrix nearest to a, a·(aᵀa)^(−1/2), by the Newton-Schulz iteration
// x ← x·(3 − xᵀx) / 2, which needs only products.
func Polar(a *mat.Dense) *mat.Dense {
	rows, n := a.Dims()
	x, next, factor := mat.DenseCopyOf(a), mat.NewDense(rows, n, nil), mat.NewDense(n, n, nil)
	gram := factor.RawMatrix().Data
	kernel.TransposedMul(View(factor), View(x), View(x))
	largest := 0.0 // bounds the eigenvalues of xᵀx, which must be under 3
	for _, row := range Rows(factor) {
		largest = max(largest, floats.Norm(row, 1))
	}
	floats.Scale(math.Sqrt(2/largest), x.RawMatrix().Data)
	for range 100 {
		kernel.TransposedMul(View(factor), View(x), View(x))
		floats.Scale(-0.5, gram)
		for i := range n {
			gram[i*n+i] += 0.5
		}
		remaining := floats.Dot(gram, gram)
		next.Copy(x)
		kernel.AddMul(View(next), View(x), View(factor))
		if x, next = next, x; !(remaining > 1e-14) { // the error was squared once more
			break
		}
	}
	return x
}

// RandomOrthogonal draws an n × n orthogonal matrix uniformly.
func RandomOrthogonal(n int, random *rand.Rand) *mat.Dense {
	values := make([]float64, n*n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return Polar(mat.NewDense(n, n, values))
}

// Rotate turns rows i and j of a in place: aᵢ ← c·aᵢ + s·aⱼ and aⱼ ← c·aⱼ − s·aᵢ.
func Rotate(a *mat.Dense, i, j int, angle float64) {
	sin, cos := math.Sincos(angle)
	kernel.Rotate(a.RawRowView(i), a.RawRowView(j), cos, sin)
}
