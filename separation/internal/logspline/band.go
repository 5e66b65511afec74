package logspline

// A band is a symmetric matrix that is zero beyond three places from its diagonal. b[i][d] is element
// i, i+d. Three rows of zeros follow the last, so that loops need no care at the end.
type band [size + 3][4]float64

// factor replaces b by L·D·Lᵀ: 1/D on the diagonal, and Lᵀ above it.
func (b *band) factor() {
	for i := range size {
		inverse := 1 / b[i][0]
		for d := 1; d < 4; d++ {
			l := b[i][d] * inverse
			for e := d; e < 4; e++ {
				b[i+d][e-d] -= l * b[i][e]
			}
			b[i][d] = l
		}
		b[i][0] = inverse
	}
}

// solve divides x by the matrix that b holds the factors of.
func (b *band) solve(x coefficients) coefficients {
	var y [size + 3]float64
	copy(y[:], x[:])
	for i := range size {
		for d := 1; d < 4; d++ {
			y[i+d] -= b[i][d] * y[i]
		}
	}
	for i := size - 1; i >= 0; i-- {
		y[i] = y[i]*b[i][0] - b[i][1]*y[i+1] - b[i][2]*y[i+2] - b[i][3]*y[i+3]
	}
	return coefficients(y[:size])
}

// inverse gives the band of the inverse of the matrix that b holds the factors of (Takahashi's recursion).
func (b *band) inverse() *band {
	var z band
	for i := size - 1; i >= 0; i-- {
		z[i][0] = b[i][0]
		for d := 3; d >= 0; d-- {
			for e := 1; e < 4; e++ {
				z[i][d] -= b[i][e] * z.at(i+e, i+d)
			}
		}
	}
	return &z
}

func (b *band) at(i, j int) float64 { return b[min(i, j)][max(i, j)-min(i, j)] }
