package tuned

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/nn/nntest"
)

// waves is a game with a smooth loss: Σ sin of each input and each edge term, at a phase of its own.
// It adds the trainer's own term in Blind, so that loss is what the round's gradients belong to.
type waves struct {
	Game
	loss *float64
}

func (w waves) Player() func(*Round) {
	return func(r *Round) {
		*w.loss = 0
		for _, pair := range [][2]nn.Mat{{r.X.Part(0, 0, r.DX.Rows, 2*Part), r.DX}, {r.Edges, r.DEdges}} {
			for i := range pair[0].Rows {
				for s, v := range pair[0].Row(i) {
					sin, cos := math.Sincos(float64(v) + float64(i+3*s))
					*w.loss, pair[1].Row(i)[s] = *w.loss+sin, float32(cos)
				}
			}
		}
		for i := range r.Edges.Rows {
			for _, v := range Apart(r.Edges).Row(i) {
				*w.loss -= float64(r.rules.Blind * v)
			}
		}
	}
}

type fixture struct {
	*Round
	edges  *edges
	dEdges []float32
	shifts []int
	loss   float64
}

func newFixture(random *rand.Rand, n, intervals int, eachAlone bool) *fixture {
	f := &fixture{edges: newEdges(n, intervals), shifts: make([]int, n)}
	f.Round, f.dEdges = newRound(n, Rules{EachAlone: eachAlone, Blind: 0.4}, waves{loss: &f.loss}), make([]float32, len(f.edges.weights.Data))
	for i := range n {
		nntest.Fill(f.y.Row(i), random, 2)
	}
	for k := range f.edges.weights.Rows { // smooth enough that rounding into the next interval changes little
		for j := range n {
			f.edges.weights.Row(k)[j] = float32(0.3 * math.Sin(float64(k)/9+float64(j)))
		}
	}
	nn.Shifts(f.shifts, Part, random)
	return f
}

func (f *fixture) play() float64 {
	clear(f.dEdges)
	f.edges.publish()
	f.Round.play(f.shifts, f.edges, f.dEdges)
	f.throughEdges(f.edges)
	f.gather(f.shifts)
	return f.loss
}

func TestRoundGradients(t *testing.T) {
	for range isa.Each {
		for _, eachAlone := range []bool{false, true} {
			f := newFixture(rand.New(rand.NewPCG(1, 1)), 3, 7, eachAlone)
			for k := range 8 {
				f.play()
				knot := (8 + k) * f.edges.weights.Stride // of component 1, whose own column stays zero
				f.dEdges[knot+1] = 0
				nntest.CheckGradient(t, "edges", f.edges.weights.Data[knot:][:3], f.dEdges[knot:][:3], 1e-3, f.play)
			}
			if eachAlone { // component 1 is differentiated as itself only, so take it out of the other terms
				for k := range f.edges.weights.Rows {
					f.edges.weights.Row(k)[1] = 0
				}
			}
			f.play()
			nntest.CheckGradient(t, "components", f.y.Row(1), f.dy.Row(1), 1e-3, f.play)
		}
	}
}

// Moving yᵢ by ε·yⱼ changes Σ uᵢ over the samples set apart, each weighted by the change in a Gaussian
// density there, at the rate that addEdgesApart gives.
func TestGradientOnSamplesApart(t *testing.T) {
	const n = 3
	f := newFixture(rand.New(rand.NewPCG(1, 1)), n, 7, true)
	f.play()
	own, moved, pass := f.X.Part(0, 0, n, 2*Part), kernel.New[float32](n, 2*Part), newEdgePass(n, 2*Part)
	dW, epsilon := kernel.Shape(make([]float32, n*n), n), kernel.Shape(make([]float32, n*n), n)
	f.Round.play(f.shifts, f.edges, f.dEdges)
	f.addEdgesApart(dW)
	nntest.CheckGradient(t, "encoder", epsilon.Data, dW.Data, 3e-4, func() (sum float64) {
		copy(moved.Data, own.Data)
		kernel.AddMul(moved, epsilon, f.others)
		pass.forward(f.edges, moved, f.others)
		for i := range n {
			for s := Part; s < 2*Part; s++ {
				before, after := float64(own.Row(i)[s]), float64(moved.Row(i)[s])
				sum -= float64(f.rules.Blind*pass.value.Row(i)[s]) * math.Exp((before*before-after*after)/2)
			}
		}
		return sum
	})
}

func TestRoundsMatchPlainGo(t *testing.T) {
	for _, size := range [][2]int{{2, 7}, {9, 15}, {17, 31}} {
		nntest.MatchGo(t, "round", func(random *rand.Rand) [][]float32 {
			f := newFixture(random, size[0], size[1], false)
			f.play()
			nn.Affine(f.dEdges, 0.1, f.dEdges, 0) // sums of hundreds of terms
			return [][]float32{f.X.Data, f.Edges.Data, f.dy.Data, f.dEdges}
		})
	}
}

func TestEdgesStayWithinTheirTables(t *testing.T) {
	for range isa.Each {
		f := newFixture(rand.New(rand.NewPCG(1, 1)), 2, 31, false)
		copy(f.y.Row(1), []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e38, -3e38, 1e6, -1e6})
		f.play()
		for _, k := range f.edge.interval {
			if k < 0 || k >= 31 {
				t.Fatalf("on %v: a sample fell in interval %d", isa.Current, k)
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const cols = 2 * Part
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{9, 32} {
		e, p, gradient := newEdges(n, 15), newEdgePass(n, cols), make([]float32, n*16*32)
		y, weight, dy := nntest.Gaussian(random, n, cols, 1), nntest.Gaussian(random, n, cols, 1), kernel.New[float32](n, cols)
		p.forward(e, y, y)
		nntest.Measure(b, fmt.Sprint("splines/", n), (4*n+16)*n*cols, func() { p.forward(e, y, y) })
		nntest.Measure(b, fmt.Sprint("across/", n), 4*n*n*cols, func() { p.across(e, dy, weight) })
		nntest.Measure(b, fmt.Sprint("spread/", n), 5*n*n*cols, func() { p.backward(e, gradient, weight, y) })
	}
	m := nntest.Gaussian(random, 3, Part, 1)
	nntest.Measure(b, "energy", 7*Part, func() { energy(m.Row(0), m.Row(1), m.Row(2)) })
}
