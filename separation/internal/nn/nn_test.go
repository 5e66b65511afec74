package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn/nntest"
)

// fenced makes a random matrix with NaN before, between and after its rows, and gives its whole memory too.
func fenced(random *rand.Rand, rows, cols int) (Mat, []float32) {
	memory := slices.Repeat([]float32{float32(math.NaN())}, rows*(cols+3)+140)
	m := Mat{Data: memory[70:], Rows: rows, Cols: cols, Stride: cols + 3}
	for i := range rows {
		nntest.Fill(m.Row(i), random, 1)
	}
	return m, memory
}

func TestKernelsMatchPlainGo(t *testing.T) {
	for _, cols := range []int{1, 15, 16, 33, 64, 100, 208} {
		nntest.MatchGo(t, "layers", func(random *rand.Rand) [][]float32 {
			x, xMemory := fenced(random, 10, cols)
			y, yMemory := fenced(random, 7, cols)
			w, _ := fenced(random, 7, 10)
			rectified(y, w, x)
			gated(x, w, y)
			return [][]float32{xMemory, yMemory}
		})
		nntest.MatchGo(t, "rows", func(random *rand.Rand) [][]float32 {
			m, memory := fenced(random, 4, cols)
			Combine(m.Row(0), 20, m.Row(0), -3, m.Row(1), 0.5)
			sum, dot := Moments(m.Row(1), m.Row(2))
			return [][]float32{{sum, dot, Greatest(m.Row(0)), Absolute(m.Row(1), 0.3), Softplus(m.Row(0), -1, 2), Softplus(m.Row(3), 1, 2)}, memory}
		})
		nntest.MatchGo(t, "descend", func(random *rand.Rand) [][]float32 {
			m, memory := fenced(random, 4, cols)
			o := Nadam(0.1)
			o.Decay = 0.5
			for i := 1; i < m.Rows; i++ {
				o.Step(m.Row(0), m.Row(i))
			}
			return [][]float32{memory, o.mean, o.square}
		})
	}
}

func randomInput(random *rand.Rand, inputs, samples int) Mat {
	x := WithOnes(inputs, samples)
	for i := range inputs {
		nntest.Fill(x.Row(i), random, 1)
	}
	return x
}

func TestShallowPassMatchesPlainGo(t *testing.T) {
	for _, size := range [][3]int{{2, 4, 64}, {7, 12, 192}, {9, 64, 2 * MaxPart}} {
		nntest.MatchGo(t, "shallow", func(random *rand.Rand) [][]float32 {
			net := NewNetwork(random, size[0], size[1], 1)
			nntest.Fill(net.Weights, random, 0.5)
			dx, dxMemory := fenced(random, size[0], size[2])
			gradient, gradientMemory := fenced(random, 1, len(net.Weights))
			pass := net.NewShallowPass()
			out := pass.Forward(randomInput(random, size[0], size[2]))
			scores := slices.Clone(out)
			nntest.Fill(out, random, 1)
			pass.Backward(gradient.Row(0))
			pass.InputGradient(dx)
			return [][]float32{scores, dxMemory, gradientMemory}
		})
	}
}

func TestNetworkGradients(t *testing.T) {
	for range isa.Each {
		random := rand.New(rand.NewPCG(1, 1))
		net, x := NewNetwork(random, 3, 9, 6, 1), randomInput(random, 3, 70)
		nntest.Fill(net.Weights, random, 0.5)
		pass := net.NewPass(80)
		fit := func() float64 { return float64(Softplus(pass.Forward(x), -1, 1)) }
		fit()
		gradient, dx := make([]float32, len(net.Weights)), kernel.New[float32](3, 70)
		pass.Backward(gradient)
		pass.InputGradient(dx)
		net.Penalise(gradient, 2)
		nntest.CheckGradient(t, "input", x.Row(1), dx.Row(1), 3e-3, fit)
		nntest.CheckGradient(t, "weights", net.Weights, gradient, 1e-3, func() float64 {
			loss := fit()
			for l := range 3 {
				for w, i := net.Layer(net.Weights, l), 0; i < w.Rows; i++ {
					loss += 2 * kernel.Dot(w.Row(i)[:w.Cols-1], w.Row(i)[:w.Cols-1])
				}
			}
			return loss
		})
	}
}

func TestOptimisersFollowTheirDefinitions(t *testing.T) {
	// A weight of 1 takes the gradients 2 and −1, at a rate of 0.1.
	rms, mean := math.Sqrt((0.999*0.004+0.001)/(1-0.999*0.999)), 0.9*0.2-0.1
	for name, c := range map[string]struct {
		optimiser *Optimiser
		moved     float64
	}{
		"RMSProp": {RMSProp(0.1), 2/math.Sqrt(0.4) - 1/math.Sqrt(0.46)},
		"Adam":    {Adam(0.1, 0.9, 0.999), 1 + mean/0.19/rms},
		"Nadam":   {Nadam(0.1), (0.9*0.2/0.19+2)/2 + (0.9*mean/0.271-0.1/0.19)/rms},
	} {
		w := []float32{1}
		c.optimiser.Step(w, []float32{2})
		c.optimiser.Step(w, []float32{-1})
		if want := 1 - 0.1*c.moved; math.Abs(float64(w[0])-want) > 1e-5 {
			t.Errorf("%s gives %g, want %g", name, w[0], want)
		}
	}
}

func TestDeadWeightsNeverTurnDenormal(t *testing.T) {
	for range isa.Each {
		w, o := slices.Repeat([]float32{1}, 17), Adam(0.1, 0.5, 0.9)
		o.Decay = 1
		o.Step(w, w)
		for range 2000 {
			o.Step(w, make([]float32, len(w)))
			for _, v := range slices.Concat(w, o.mean, o.square) {
				if v != 0 && max(v, -v) < 0x1p-126 {
					t.Fatalf("on %v: %g is denormal", isa.Current, v)
				}
			}
		}
	}
}

func TestDeckDealsEverySampleOncePerPass(t *testing.T) {
	deck, dealt := NewDeck(50, rand.New(rand.NewPCG(1, 1))), make([]uint32, 150)
	for hand := range slices.Chunk(dealt, 7) {
		deck.Deal(hand)
	}
	if slices.Equal(dealt[:50], dealt[50:100]) || slices.IsSorted(dealt[:50]) {
		t.Errorf("the order is not random: %v", dealt)
	}
	for pass := range slices.Chunk(dealt, 50) {
		if slices.Sort(pass); len(slices.Compact(pass)) != 50 || pass[49] != 49 {
			t.Errorf("a pass dealt %v", pass)
		}
	}
}

func TestShiftsSetEveryComponentApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 2; n < 256; n++ {
		shifts := make([]int, n)
		Shifts(shifts, 256, random)
		if slices.Sort(shifts); shifts[0] < 1 || shifts[n-1] > 255 || len(slices.Compact(shifts)) < n {
			t.Fatalf("%d components got the shifts %v", n, shifts)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const cols = MaxPart
	random := rand.New(rand.NewPCG(1, 1))
	for _, inputs := range []int{10, 65} {
		w, x, y := nntest.Gaussian(random, 64, inputs, 1), nntest.Gaussian(random, inputs, cols, 1), nntest.Gaussian(random, 64, cols, 1)
		nntest.Measure(b, fmt.Sprint("rectified/", inputs), 2*64*inputs*cols, func() { rectified(y, w, x) })
		nntest.Measure(b, fmt.Sprint("gated/", inputs), 2*64*inputs*cols, func() { gated(x, w, y) })
	}
	net, input, dx := NewNetwork(random, 9, 64, 1), randomInput(random, 9, cols), kernel.New[float32](9, cols)
	passes, gradient := map[isa.Set]Runner{}, make([]float32, len(net.Weights))
	for set := range isa.Each {
		passes[set] = net.NewShallowPass()
		passes[set].Forward(input)
	}
	nntest.Measure(b, "shallow", 2*64*11*cols, func() { passes[isa.Current].Forward(input) })
	nntest.Measure(b, "gatedSums", 2*64*10*cols, func() { passes[isa.Current].Backward(gradient) })
	nntest.Measure(b, "gatedWeights", 2*64*9*cols, func() { passes[isa.Current].InputGradient(dx) })

	m, o := nntest.Gaussian(random, 3, cols, 1), Adam(1e-3, 0.9, 0.99)
	x, y, out := m.Row(0), m.Row(1), m.Row(2)
	nntest.Measure(b, "Combine", 4*cols, func() { Combine(out, 2, x, 3, y, 1) })
	nntest.Measure(b, "Moments", 3*cols, func() { Moments(x, y) })
	nntest.Measure(b, "Absolute", 3*cols, func() { Absolute(out, 1) })
	nntest.Measure(b, "Greatest", cols, func() { Greatest(x) })
	nntest.Measure(b, "Softplus", 40*cols, func() { copy(out, x); Softplus(out, 1, 1) })
	nntest.Measure(b, "descend", 18*cols, func() { o.Step(out, x) })
}
