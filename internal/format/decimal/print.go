package decimal

import "strconv"

// AppendExact appends the shortest text that reads back as v, which is finite.
func AppendExact(dst []byte, v float64) []byte {
	if v > -1e15 && v < 1e15 && (v <= -1e-4 || v >= 1e-4) {
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// AppendRounded appends v, which is finite, to the nine significant digits that identify a float32.
func AppendRounded(dst []byte, v float64) []byte {
	return strconv.AppendFloat(dst, v, 'g', 9, 64)
}
