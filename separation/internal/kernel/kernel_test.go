package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// fenced makes a random matrix with NaN before, between and after its rows, and gives its whole memory too.
func fenced[T Float](random *rand.Rand, rows, cols int) (Mat[T], []T) {
	stride := cols + random.IntN(20)
	memory := slices.Repeat([]T{T(math.NaN())}, rows*stride+140)
	m := Mat[T]{memory[70:], rows, cols, stride}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = T(random.NormFloat64())
		}
	}
	return m, memory
}

// compare checks that got is near want, and NaN just where that is.
func compare[T Float](t *testing.T, name string, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if math.IsNaN(g) != math.IsNaN(w) || math.Abs(g-w) > tolerance*(1+math.Abs(w)) {
			t.Fatalf("%s on %v: value %d is %g, want %g", name, isa.Current, i, g, w)
		}
	}
}

// testProduct checks run against c[i][j] (+)= Σ term(i, j, k).
func testProduct[T Float](t *testing.T, name string, aTransposed, bTransposed, add bool, tolerance float64, run func(c, a, b Mat[T])) {
	operand := func(random *rand.Rand, rows, cols int, transposed bool) (Mat[T], func(i, j int) float64) {
		if transposed {
			m, _ := fenced[T](random, cols, rows)
			return m, func(i, j int) float64 { return float64(m.Row(j)[i]) }
		}
		m, _ := fenced[T](random, rows, cols)
		return m, func(i, j int) float64 { return float64(m.Row(i)[j]) }
	}
	for range isa.Each {
		random := rand.New(rand.NewPCG(1, 2))
		for range 60 {
			m, k, n := 1+random.IntN(13), 1+random.IntN(70), 1+random.IntN(130)
			a, aAt := operand(random, m, k, aTransposed)
			b, bAt := operand(random, k, n, bTransposed)
			c, memory := fenced[T](random, m, n)
			want := slices.Clone(memory)
			for i := range m {
				for j := range n {
					sum := 0.0
					if add {
						sum = float64(c.Row(i)[j])
					}
					for l := range k {
						sum += aAt(i, l) * bAt(l, j)
					}
					want[70+i*c.Stride+j] = T(sum)
				}
			}
			run(c, a, b)
			compare(t, name, memory, want, tolerance)
		}
	}
}

func TestProducts(t *testing.T) {
	testProduct(t, "Mul", false, false, false, 1e-5, Mul[float32])
	testProduct(t, "Mul", false, false, false, 1e-13, Mul[float64])
	testProduct(t, "AddMul", false, false, true, 1e-5, AddMul[float32])
	testProduct(t, "TransposedMul", true, false, false, 1e-5, TransposedMul[float32])
	testProduct(t, "AddTransposedMul", true, false, true, 1e-13, AddTransposedMul[float64])
	testProduct(t, "AddDots", false, true, true, 1e-5, AddDots)
}

var testGrid = Grid{Centre: 0.2, Scale: 0.7, Low: -2, High: 2.5}

// pointwise holds each kernel as a function that changes x and y, and gives sums.
var pointwise = map[string]func(x, y []float32) []float64{
	"Exp":      func(x, _ []float32) []float64 { Exp(x); return nil },
	"Multiply": func(x, y []float32) []float64 { Multiply(x, x, y); return nil },
	"Dot":      func(x, y []float32) []float64 { return []float64{Dot(x, y) / 100} },
	"Tanh":     func(x, _ []float32) []float64 { return []float64{Tanh(x)} },
	"Bell":     func(x, _ []float32) []float64 { return []float64{Bell(x)} },
	"Entropy": func(x, _ []float32) []float64 {
		Multiply(x, x, x)
		return []float64{Entropy(x)}
	},
	"LogCosh": func(x, y []float32) []float64 {
		sum, slopes := LogCosh(x, y, x)
		return []float64{sum, slopes}
	},
	"float64": func(x, y []float32) []float64 {
		a, b := make([]float64, len(x)), make([]float64, len(x))
		Widen(a, x)
		Widen(b, y)
		AddWidened(b, x)
		Rotate(a, b, 0.6, 0.8)
		Standardize(a, b, b)
		return append(a, b...)
	},
	"Count": func(x, _ []float32) []float64 {
		h, weights := make(Histogram, 40), make([]float64, 40)
		testGrid.Count(h, x)
		Drain(weights, h)
		for i := range weights {
			weights[i] /= 100 // places are rounded to a 4096th
		}
		return weights
	},
	"Score": func(x, _ []float32) []float64 {
		var p Pieces
		for k := range 61 { // continuous, so that rounding into the next piece changes nothing
			p[0][k], p[2][k] = float32(math.Sin(float64(k)/9)), 0.01*float32(k%3)
			p[1][k] = float32(math.Sin(float64(k+1)/9)) - p[0][k] - p[2][k]
		}
		return []float64{testGrid.Score(x, &p, 61)}
	},
}

func TestPointwiseKernelsMatchPlainGo(t *testing.T) {
	for name, run := range pointwise {
		for _, n := range []int{1, 15, 16, 17, 64, 100, 531} {
			var wantX, wantY []float32
			var wantSums []float64
			for set := range isa.Each {
				random := rand.New(rand.NewPCG(3, uint64(n)))
				x, xMemory := fenced[float32](random, 1, n)
				y, yMemory := fenced[float32](random, 1, n)
				for i := range n {
					x.Data[i] *= []float32{1, 3, 0, 1e-3, 30}[i%5]
				}
				sums := run(x.Row(0), y.Row(0))
				if set == isa.Go {
					wantX, wantY, wantSums = xMemory, yMemory, sums
				}
				compare(t, name, xMemory, wantX, 3e-6)
				compare(t, name, yMemory, wantY, 3e-6)
				compare(t, name+"'s sums", sums, wantSums, 1e-5)
			}
		}
	}
}

func TestPlainGoMatchesTheDefinitions(t *testing.T) {
	const v, h = 0.7, 1e-6
	x, slope := []float32{v}, []float32{0}
	sum, _ := LogCosh(x, slope, x)
	bell := func(x float64) float64 { return x * math.Exp(-x*x/2) }
	compare(t, "definitions",
		[]float64{sum, float64(x[0]), float64(slope[0]), Tanh([]float32{v}), Bell([]float32{v}), Entropy([]float32{0.5, 0, 0.5})},
		[]float64{math.Log(math.Cosh(v)), math.Tanh(v), math.Pow(math.Cosh(v), -2), math.Pow(math.Cosh(v), -2), (bell(v+h) - bell(v-h)) / (2 * h), math.Ln2},
		1e-6)
}

func TestScalarFunctionsMatchTheStandardLibrary(t *testing.T) {
	for x := float32(-43); x < 88; x += 0.0137 {
		want := math.Exp(float64(x))
		compare(t, "exp", []float64{float64(exp(x)) / want}, []float64{1}, 2e-7)
		compare(t, "log", []float32{log(float32(want))}, []float32{x}, 2e-7)
	}
}

func TestCountHoldsEverySampleWithinTheGrid(t *testing.T) {
	odd := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e38, -3e38, 0, 1e-40, 5}
	for range isa.Each {
		h, weights := make(Histogram, 1024), make([]float64, 1024)
		testGrid.Count(h, slices.Repeat(odd, 5))
		Drain(weights, h)
		total := 0.0
		for _, w := range weights {
			total += w
		}
		compare(t, "total", []float64{total}, []float64{40}, 1e-12)
	}
}
