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

// mulGo adds four rows of b at a time to each row of c, which saves most loads and stores of c.
func mulGo[T Float](c Mat[T], a []T, aRow, aCol int, b Mat[T], add bool) {
	for i := range c.Rows {
		out, factors := c.Row(i), a[i*aRow:]
		if !add {
			clear(out)
		}
		k := 0
		for ; k+4 <= b.Rows; k += 4 {
			a0, a1, a2, a3 := factors[k*aCol], factors[(k+1)*aCol], factors[(k+2)*aCol], factors[(k+3)*aCol]
			b0, b1, b2, b3 := b.Row(k)[:len(out)], b.Row(k + 1)[:len(out)], b.Row(k + 2)[:len(out)], b.Row(k + 3)[:len(out)]
			for j := range out {
				out[j] += a0*b0[j] + a1*b1[j] + (a2*b2[j] + a3*b3[j])
			}
		}
		for ; k < b.Rows; k++ {
			for j, v := range b.Row(k) {
				out[j] += factors[k*aCol] * v
			}
		}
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
	for i := 0; i < c.Rows && n < a.Cols; i++ {
		for j := range c.Cols {
			c.Row(i)[j] += dotGo(a.Row(i)[n:], b.Row(j)[n:])
		}
	}
}

// Dot is Σ x[i]·y[i].
func Dot(x, y []float32) float64 {
	var sum [1]float32
	AddDots(Shape(sum[:], 1), Shape(x, len(x)), Shape(y, len(y)))
	return float64(sum[0])
}

func dotGo(x, y []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return s0 + s1 + (s2 + s3)
}
