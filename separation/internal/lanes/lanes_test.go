package lanes

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

func draw(random *rand.Rand, n int) []Complex {
	x := make([]Complex, n)
	for i := range n * Width {
		x[i/Width].Set(i%Width, complex(float32(random.NormFloat64()), float32(random.NormFloat64())))
	}
	return x
}

func flatten(x []Complex) (values []complex128) {
	for i := range len(x) * Width {
		values = append(values, complex128(x[i/Width].At(i%Width)))
	}
	return values
}

func checkClose(t *testing.T, name string, got, want []complex128, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(cmplx.Abs(got[i]-want[i]) <= tolerance*(1+cmplx.Abs(want[i]))) {
			t.Fatalf("%s, %s: value %d is %v, not %v", name, isa.Current, i, got[i], want[i])
		}
	}
}

// Each kernel writes into the middle of dst, so a stray write shows as a difference too.
func TestKernelsMatchPlainGo(t *testing.T) {
	for name, run := range map[string]func(dst, a, b []Complex, m kernel.Mat[float32]){
		"Combine":   func(dst, a, b []Complex, _ kernel.Mat[float32]) { Combine(dst, a[:3], b) },
		"AddScaled": func(dst, a, b []Complex, _ kernel.Mat[float32]) { AddScaled(dst, &a[0], b) },
		"Scale":     func(dst, a, _ []Complex, _ kernel.Mat[float32]) { Scale(dst, &a[0].Re) },
		"MulConj":   func(dst, a, b []Complex, _ kernel.Mat[float32]) { MulConj(dst, a, b) },
		"Dot":       func(dst, a, b []Complex, m kernel.Mat[float32]) { Dot(&dst[0], a[:len(dst)], b, m) },
		"Powers":    func(dst, a, _ []Complex, m kernel.Mat[float32]) { dst[0].Im = Powers(m, dst, &a[0].Re) },
		"Taper":     func(dst, _, _ []Complex, m kernel.Mat[float32]) { Taper(dst, m.Data[5:], m.Data[:len(dst)*Width]) },
		"TaperReal": func(dst, a, _ []Complex, m kernel.Mat[float32]) {
			TaperReal(m.Data, a, m.Data[len(dst)*Width:][:len(dst)*Width])
		},
		"Invert":     func(dst, _, _ []Complex, m kernel.Mat[float32]) { Invert(m.Data, m.Data[:19*len(dst)], 0.1) },
		"InvertRoot": func(dst, _, _ []Complex, m kernel.Mat[float32]) { InvertRoot(m.Data, m.Data[:19*len(dst)], 0.1) },
	} {
		for _, n := range []int{1, 2, 5, 11} {
			var want []complex128
			for set := range isa.Each {
				random, m := rand.New(rand.NewPCG(1, uint64(n))), kernel.New[float32](n, 3*Width)
				for i := range m.Data {
					m.Data[i] = random.Float32()
				}
				dst := draw(random, n+2)
				run(dst[1:n+1], draw(random, n+3), draw(random, 3*n), m.Part(0, 0, n, Width))
				got := flatten(dst)
				for _, v := range m.Data {
					got = append(got, complex(float64(v), 0))
				}
				if set == isa.Go {
					want = got
				}
				checkClose(t, name, got, want, 1e-5)
			}
		}
	}
}

func TestFFTMatchesGonum(t *testing.T) {
	for range isa.Each {
		for n := 256; n <= 8192; n *= 2 {
			x := draw(rand.New(rand.NewPCG(2, 3)), n/Width)
			want := fourier.NewCmplxFFT(n).Coefficients(nil, flatten(x))
			checkClose(t, "FFT", flatten(NewFFT(n).Transform(x, make([]Complex, len(x)))), want, 2e-6*math.Sqrt(float64(n)))
		}
	}
}

func TestInverses(t *testing.T) {
	const n = 4
	for range isa.Each {
		x := Matrix{draw(rand.New(rand.NewPCG(4, 5)), 20*n), 20}
		m, inverse, product, identity := NewMatrix(n, n), NewMatrix(n, n), NewMatrix(n, n), NewMatrix(n, n)
		for i := range m.Data {
			Dot(&m.Data[i], x.Row(i/n), x.Row(i%n), Even)
		}
		copy(inverse.Data, m.Data)
		inverse.InvertPositive()
		product.Mul(m, inverse)
		identity.SetIdentity()
		checkClose(t, "InvertPositive", flatten(product.Data), flatten(identity.Data), 1e-5)

		m.Data = x.Data[:n*n]
		m.Data[0] = Complex{} // so that it needs a pivot
		product.Mul(m, Inverses([]Matrix{m})[0])
		checkClose(t, "Inverses", flatten(product.Data), flatten(identity.Data), 1e-5)
	}
}

func BenchmarkFFT(b *testing.B) {
	for _, n := range []int{4096, 16384, 65536} {
		for set := range isa.Each {
			b.Run(fmt.Sprint(set, "/", n), func(b *testing.B) {
				f, x, spare := NewFFT(n), make([]Complex, n/Width), make([]Complex, n/Width)
				for b.Loop() {
					f.Transform(x, spare)
				}
				b.ReportMetric(5*float64(n)*math.Log2(float64(n))*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
