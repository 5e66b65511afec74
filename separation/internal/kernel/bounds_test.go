package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

func TestBounds(t *testing.T) {
	for set := range isa.Each {
		random := rand.New(rand.NewPCG(5, 6))
		for range 500 {
			rows, cols := 1+random.IntN(12), 1+random.IntN(20)
			m, _ := fenced[float64](random, 1, rows*cols)
			x, odd := m.Row(0), random.IntN(rows*cols)
			x[odd] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 7}[random.IntN(4)]
			low, high := make([]float64, cols), make([]float64, cols)
			Bounds(low, high, x)
			for j := range cols {
				var column []float64
				for row := range slices.Chunk(x, cols) {
					column = append(column, row[j])
				}
				right := low[j] == slices.Min(column) && high[j] == slices.Max(column)
				if j == odd%cols && x[odd] != 7 {
					right = math.IsNaN(high[j])
				}
				if !right {
					t.Fatalf("%v: got %g to %g for %v", set, low[j], high[j], column)
				}
			}
		}
	}
}
