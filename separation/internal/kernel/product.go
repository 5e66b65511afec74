package kernel

import (
	"unsafe"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// Mul sets c = a·b. It is fastest where b has long rows. No dimension may be zero.
func Mul[T Float](c, a, b Mat[T]) { mul(c, a, b, false, false) }

// AddMul adds a·b to c.
func AddMul[T Float](c, a, b Mat[T]) { mul(c, a, b, false, true) }

// TransposedMul sets c = aᵀ·b.
func TransposedMul[T Float](c, a, b Mat[T]) { mul(c, a, b, true, false) }

// AddTransposedMul adds aᵀ·b to c.
func AddTransposedMul[T Float](c, a, b Mat[T]) { mul(c, a, b, true, true) }

func mul[T Float](c, a, b Mat[T], transposed, add bool) {
	m, k, aRow, aCol := a.Rows, a.Cols, a.Stride, 1
	if transposed {
		m, k, aRow, aCol = k, m, aCol, aRow
	}
	if c.Rows != m || b.Rows != k || c.Cols != b.Cols {
		panic("kernel: shapes do not match")
	}
	if isa.Current == isa.Go {
		mulGo(c, a.Data, aRow, aCol, b, add)
		return
	}
	adding := 0
	if add {
		adding = 1
	}
	cs, as, bs := c.span(), a.span(), b.span()
	if unsafe.Sizeof(T(0)) == 4 {
		mul32Vector(same[float32](cs), same[float32](as), same[float32](bs), c.rowBytes(), 4*aRow, 4*aCol, b.rowBytes(), m, k, c.Cols, adding)
	} else {
		mul64Vector(same[float64](cs), same[float64](as), same[float64](bs), c.rowBytes(), 8*aRow, 8*aCol, b.rowBytes(), m, k, c.Cols, adding)
	}
}

// same names the type that T is known to be.
func same[U, T Float](x []T) []U { return any(x).([]U) }

// mulGo adds four rows of b at a time to two rows of c, which saves most loads and stores. A row or
// a term that is left over is paired with zeros.
func mulGo[T Float](c Mat[T], a []T, aRow, aCol int, b Mat[T], add bool) {
	for i := 0; i < c.Rows && !add; i++ {
		clear(c.Row(i))
	}
	for i := 0; i < c.Rows; i += 2 {
		for k := 0; k < b.Rows; k += 4 {
			var factors [2][4]T
			for r := range min(2, c.Rows-i) {
				for t := range min(4, b.Rows-k) {
					factors[r][t] = a[(i+r)*aRow+(k+t)*aCol]
				}
			}
			row := func(t int) []T { return b.Row(min(k+t, b.Rows-1)) }
			addFourRows(c.Row(i), c.Row(min(i+1, c.Rows-1)), &factors, row(0), row(1), row(2), row(3))
		}
	}
}

func addFourRows[T Float](x, y []T, factors *[2][4]T, b0, b1, b2, b3 []T) {
	p0, p1, p2, p3, q0, q1, q2, q3 := factors[0][0], factors[0][1], factors[0][2], factors[0][3], factors[1][0], factors[1][1], factors[1][2], factors[1][3]
	y, b0, b1, b2, b3 = y[:len(x)], b0[:len(x)], b1[:len(x)], b2[:len(x)], b3[:len(x)]
	for j := range x {
		v0, v1, v2, v3 := b0[j], b1[j], b2[j], b3[j]
		x[j] += p0*v0 + p1*v1 + p2*v2 + p3*v3
		y[j] += q0*v0 + q1*v1 + q2*v2 + q3*v3
	}
}

// AddDots adds a·bᵀ to c: the dot product of each row of a with each row of b.
func AddDots(c, a, b Mat[float32]) {
	if c.Rows != a.Rows || c.Cols != b.Rows || a.Cols != b.Cols {
		panic("kernel: shapes do not match")
	}
	n := isa.Whole(a.Cols)
	if n > 0 {
		addDotsVector(c.span(), a.span(), b.span(), c.rowBytes(), a.rowBytes(), b.rowBytes(), c.Rows, n, c.Cols)
	}
	if n < a.Cols {
		addDotsGo(c, a.Part(0, n, a.Rows, a.Cols-n), b.Part(0, n, b.Rows, b.Cols-n))
	}
}

// addDotsGo takes two rows of a and two of b at a time, and repeats the last if it is left over.
func addDotsGo(c, a, b Mat[float32]) {
	for i := 0; i < c.Rows; i += 2 {
		for j := 0; j < c.Cols; j += 2 {
			dots := fourDots(a.Row(i), a.Row(min(i+1, a.Rows-1)), b.Row(j), b.Row(min(j+1, b.Rows-1)))
			for r := range min(2, c.Rows-i) {
				for t := range min(2, c.Cols-j) {
					c.Row(i + r)[j+t] += dots[r][t]
				}
			}
		}
	}
}

func fourDots(a0, a1, b0, b1 []float32) [2][2]float32 {
	var s00, s01, s10, s11 float32
	a1, b0, b1 = a1[:len(a0)], b0[:len(a0)], b1[:len(a0)]
	for k := range a0 {
		s00, s01, s10, s11 = s00+a0[k]*b0[k], s01+a0[k]*b1[k], s10+a1[k]*b0[k], s11+a1[k]*b1[k]
	}
	return [2][2]float32{{s00, s01}, {s10, s11}}
}

// Dot is Σ x[i]·y[i].
func Dot(x, y []float32) float64 {
	var sum [1]float32
	n := isa.Whole(len(x))
	if n > 0 {
		addDotsVector(sum[:], x[:n], y[:n], 0, 0, 0, 1, n, 1)
	}
	total := float64(sum[0])
	for i := n; i < len(x); i++ {
		total += float64(x[i] * y[i])
	}
	return total
}
