package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// measure reports the billions of units that run does in a second, on each instruction set.
func measure(b *testing.B, name, unit string, units int, run func()) {
	for set := range isa.Each {
		b.Run(fmt.Sprintf("%s/%v", name, set), func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(units)*float64(b.N)/b.Elapsed().Seconds()/1e9, unit)
		})
	}
}

func filled[T Float](rows, cols int) Mat[T] {
	m, random := New[T](rows, cols), rand.New(rand.NewPCG(1, 1))
	for i := range m.Data {
		m.Data[i] = T(random.NormFloat64())
	}
	return m
}

func BenchmarkProducts(b *testing.B) {
	const samples = 512
	for _, n := range []int{3, 9, 32, 64} {
		w, z, y := filled[float32](n, n), filled[float32](n, samples), filled[float32](n, samples)
		x, covariance := filled[float64](64, n), filled[float64](n, n)
		measure(b, fmt.Sprint("Mul/", n), "GFLOP/s", 2*n*n*samples, func() { Mul(y, w, z) })
		measure(b, fmt.Sprint("AddDots/", n), "GFLOP/s", 2*n*n*samples, func() { AddDots(w, z, z) })
		measure(b, fmt.Sprint("AddTransposedMul64/", n), "GFLOP/s", 2*n*n*64, func() { AddTransposedMul(covariance, x, x) })
	}
}

// Operations are counted as the vector kernels do them, with a fused multiply-add as two.
func BenchmarkPointwise(b *testing.B) {
	const n = 512
	m, h, pieces := filled[float32](3, n), make(Histogram, 1024), new(Pieces)
	source, x, y := m.Row(0), m.Row(1), m.Row(2)
	measure(b, "Exp", "GFLOP/s", 19*n, func() { copy(x, source); Exp(x) })
	measure(b, "Tanh", "GFLOP/s", 26*n, func() { copy(x, source); Tanh(x) })
	measure(b, "Bell", "GFLOP/s", 25*n, func() { copy(x, source); Bell(x) })
	measure(b, "LogCosh", "GFLOP/s", 42*n, func() { LogCosh(x, y, source) })
	measure(b, "Entropy", "GFLOP/s", 18*n, func() { Multiply(x, source, source); Entropy(x) })
	measure(b, "Count", "GFLOP/s", 24*n, func() { testGrid.Count(h, source) })
	measure(b, "Score", "GFLOP/s", 35*n, func() { copy(x, source); testGrid.Score(x, pieces, 61) })
}
