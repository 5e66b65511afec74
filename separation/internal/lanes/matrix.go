package lanes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

// A Matrix is a complex matrix in each lane.
type Matrix struct {
	Data []Complex // row after row
	Cols int
}

// NewMatrix makes a Matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{make([]Complex, rows*cols), cols} }

// NewMatrices makes count of them, one after another in memory.
func NewMatrices(count, rows, cols int) []Matrix {
	return Cut(make([]Complex, count*rows*cols), count, rows, cols)
}

// Cut views the start of store as count matrices.
func Cut(store []Complex, count, rows, cols int) []Matrix {
	list := make([]Matrix, count)
	for i := range list {
		list[i] = Matrix{store[i*rows*cols:][:rows*cols], cols}
	}
	return list
}

// Constant has scale·a in every lane.
func Constant(a mat.Matrix, scale float64) Matrix {
	m := NewMatrix(a.Dims())
	for i := range m.Data {
		m.Data[i].Re = Splat(float32(scale * a.At(i/m.Cols, i%m.Cols)))
	}
	return m
}

// Rows is the number of rows.
func (m Matrix) Rows() int { return len(m.Data) / m.Cols }

// Row is row i.
func (m Matrix) Row(i int) []Complex { return m.Data[i*m.Cols:][:m.Cols] }

// At is the element in row i and column j.
func (m Matrix) At(i, j int) *Complex { return &m.Data[i*m.Cols+j] }

// SetIdentity makes the square m the identity.
func (m Matrix) SetIdentity() {
	clear(m.Data)
	for i := range m.Cols {
		m.At(i, i).Re = ones
	}
}

// Mul sets m = a·b. m must not overlap the others.
func (m Matrix) Mul(a, b Matrix) {
	for i := range m.Rows() {
		Combine(m.Row(i), a.Row(i), b.Data)
	}
}

var one = []Complex{{Re: ones}}

// Conjugate sets dst[t] = conj(x[t]).
func Conjugate(dst, x []Complex) {
	for t := range dst {
		MulConj(dst[t:t+1], one, x[t:])
	}
}

var minusOnes = Splat(-1)

// InvertPositive replaces m, which is Hermitian and positive definite, by its inverse. Such a matrix
// needs no pivoting, so every lane takes the same steps.
func (m Matrix) InvertPositive() {
	var pivot Real
	var factor [1]Complex
	for k := range m.Cols {
		Invert(pivot[:], m.At(k, k).Re[:], 0)
		*m.At(k, k) = Complex{Re: ones}
		Scale(m.Row(k), &pivot)
		for i := range m.Cols {
			if i != k {
				factor[0], *m.At(i, k) = *m.At(i, k), Complex{}
				Scale(factor[:], &minusOnes)
				AddScaled(m.Row(i), &factor[0], m.Row(k))
			}
		}
	}
}

// Inverses gives the inverse of each square matrix, in every lane by itself and in double precision. An
// unknown that has no pivot is taken as zero.
func Inverses(matrices []Matrix) []Matrix {
	n := matrices[0].Cols
	inverses, rows := NewMatrices(len(matrices), n, n), slices.Collect(slices.Chunk(make([]complex128, 2*n*n), 2*n))
	for i := range len(matrices) * Width {
		m, inverse, lane := matrices[i/Width], inverses[i/Width], i%Width
		for r, row := range rows {
			for c := range n {
				row[c], row[n+c] = complex128(m.At(r, c).At(lane)), 0
			}
			row[n+r] = 1
		}
		eliminate(rows)
		for r, row := range rows {
			for c := range n {
				inverse.At(r, c).Set(lane, complex64(row[n+c]))
			}
		}
	}
	return inverses
}

// eliminate is Gauss-Jordan elimination with partial pivoting.
func eliminate(rows [][]complex128) {
	size := func(v complex128) float64 { return math.Abs(real(v)) + math.Abs(imag(v)) }
	for k := range rows {
		for r := k + 1; r < len(rows); r++ {
			if size(rows[r][k]) > size(rows[k][k]) {
				rows[k], rows[r] = rows[r], rows[k]
			}
		}
		if rows[k][k] == 0 {
			clear(rows[k])
			continue
		}
		cmplxs.Scale(1/rows[k][k], rows[k])
		for r, row := range rows {
			if r != k {
				cmplxs.AddScaled(row, -row[k], rows[k])
			}
		}
	}
}
