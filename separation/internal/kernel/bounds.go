package kernel

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// Bounds finds the least and greatest value in each column of x, whose rows are as long as low and
// high. A column that is not all finite gets NaN as its greatest.
func Bounds(low, high, x []float64) {
	const lanes = 8
	cols := len(low)
	// The last vector of a row reaches into the next rows, so the last rows are left to plain Go.
	reach := (lanes - cols%lanes) % lanes
	rows := (len(x) - reach) / cols
	if isa.Current == isa.Go || rows < 1 {
		rows = 0
		copy(low, x)
		copy(high, x)
	}
	for j := 0; j < cols && rows > 0; j += lanes {
		var least, greatest [lanes]float64
		boundsVector(&least, &greatest, x[j:][:(rows-1)*cols+lanes], rows, 8*cols)
		copy(low[j:], least[:])
		copy(high[j:], greatest[:])
	}
	for x = x[rows*cols:]; len(x) >= cols; x = x[cols:] {
		for j, v := range x[:cols] {
			switch {
			case !(math.Abs(v) <= math.MaxFloat64):
				high[j] = math.NaN()
			case v < low[j]:
				low[j] = v
			case v > high[j]:
				high[j] = v
			}
		}
	}
}
