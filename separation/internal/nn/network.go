// Package nn holds the parts that the neural methods are built from: networks of ReLU layers, losses,
// optimisers and batches. Values are float32, with a row for each feature and a column for each sample.
// As in package kernel, a plain Go loop defines each vector kernel.
package nn

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

//go:generate go run -C ../_gen . nn

// Mat is a matrix of features × samples, or of weights.
type Mat = kernel.Mat[float32]

// A Network is layers of ReLU units and a linear last layer.
type Network struct {
	// Weights holds each layer's matrix in turn: a row for each unit, which ends with its bias.
	Weights []float32
	sizes   []int
}

// NewNetwork makes a network at Xavier's start. The sizes are those of the input and of each layer.
func NewNetwork(random *rand.Rand, sizes ...int) *Network {
	n := &Network{sizes: sizes}
	for l, units := range sizes[1:] {
		for range units {
			row := make([]float32, sizes[l]+1)
			Xavier(row[:sizes[l]], sizes[l]+units, random)
			n.Weights = append(n.Weights, row...)
		}
	}
	return n
}

// Xavier draws the weights of a layer whose inputs and outputs number fan together.
func Xavier(weights []float32, fan int, random *rand.Rand) {
	bound := math.Sqrt(6 / float64(fan))
	for i := range weights {
		weights[i] = float32(bound * (2*random.Float64() - 1))
	}
}

// Layer is layer l's part of values, which are laid out like Weights.
func (n *Network) Layer(values []float32, l int) Mat {
	for k := range l {
		values = values[n.sizes[k+1]*(n.sizes[k]+1):]
	}
	return Mat{Data: values, Rows: n.sizes[l+1], Cols: n.sizes[l] + 1, Stride: n.sizes[l] + 1}
}

// Penalise adds the gradient of factor·Σ w², over the weights that are not biases.
func (n *Network) Penalise(gradient []float32, factor float32) {
	for l := range n.sizes[1:] {
		g, w := n.Layer(gradient, l), n.Layer(n.Weights, l)
		for i := range g.Rows {
			Combine(g.Row(i)[:g.Cols-1], 1, g.Row(i), 2*factor, w.Row(i), 0)
		}
	}
}

// A Pass takes blocks of samples through a network and back. Each thread needs its own.
type Pass struct {
	net    *Network
	values []Mat // the input and each layer's output, above a row of ones
	cols   int
}

// NewPass makes a Pass for blocks of at most so many samples.
func (n *Network) NewPass(block int) *Pass {
	p := &Pass{net: n, values: []Mat{{}}}
	for _, size := range n.sizes[1:] {
		p.values = append(p.values, WithOnes(size, block))
	}
	return p
}

// WithOnes makes a matrix with one more row, of ones, which turns a last column of weights into biases.
func WithOnes(rows, cols int) Mat {
	m := kernel.New[float32](rows+1, cols)
	for k := range cols {
		m.Row(rows)[k] = 1
	}
	return m
}

func (p *Pass) units(l int) Mat  { return p.values[l].Part(0, 0, p.net.sizes[l], p.cols) }
func (p *Pass) biased(l int) Mat { return p.values[l].Part(0, 0, p.net.sizes[l]+1, p.cols) }

// Forward gives the first output for each sample of x, whose last row is ones.
func (p *Pass) Forward(x Mat) []float32 {
	p.values[0], p.cols = x, x.Cols
	last := len(p.values) - 1
	for l := range last - 1 {
		rectified(p.units(l+1), p.net.Layer(p.net.Weights, l), p.biased(l))
	}
	kernel.Mul(p.units(last), p.net.Layer(p.net.Weights, last-1), p.biased(last-1))
	return p.units(last).Row(0)
}

// Backward follows Forward, once the caller has replaced the outputs by a loss's derivatives with
// respect to them. It adds the weights' gradient to gradient, unless that is nil.
func (p *Pass) Backward(gradient []float32) {
	for l := len(p.values) - 2; l >= 0; l-- {
		if gradient != nil {
			kernel.AddDots(p.net.Layer(gradient, l), p.units(l+1), p.biased(l))
		}
		if l > 0 {
			gated(p.units(l), p.unbiased(l), p.units(l+1))
		}
	}
}

// InputGradient follows Backward, and sets dst to the gradient with respect to the input.
func (p *Pass) InputGradient(dst Mat) { kernel.TransposedMul(dst, p.unbiased(0), p.units(1)) }

func (p *Pass) unbiased(l int) Mat {
	w := p.net.Layer(p.net.Weights, l)
	w.Cols--
	return w
}

// rectified sets y = max(w·x, 0).
func rectified(y, w, x Mat) {
	n := isa.Whole(y.Cols)
	if n > 0 {
		rectifiedVector(y.Data, w.Data, x.Data, 4*y.Stride, 4*w.Stride, 4, 4*x.Stride, y.Rows, x.Rows, n, 0)
	}
	if n < y.Cols {
		y = y.Part(0, n, y.Rows, y.Cols-n)
		kernel.Mul(y, w, x.Part(0, n, x.Rows, y.Cols))
		for i := range y.Rows {
			row := y.Row(i)
			for k, v := range row {
				row[k] = max(v, 0)
			}
		}
	}
}

// gated replaces x by wᵀ·d where x is positive, and by zero elsewhere.
func gated(x, w, d Mat) {
	n := isa.Whole(x.Cols)
	if n > 0 {
		gatedVector(x.Data, w.Data, d.Data, 4*x.Stride, 4, 4*w.Stride, 4*d.Stride, x.Rows, d.Rows, n, 0)
	}
	if n == x.Cols {
		return
	}
	product := make([]float32, x.Cols-n)
	for i := range x.Rows {
		kernel.TransposedMul(kernel.Shape(product, len(product)), w.Part(0, i, w.Rows, 1), d.Part(0, n, d.Rows, len(product)))
		row := x.Row(i)[n:]
		for k, v := range product {
			row[k] = WherePositive(row[k], v)
		}
	}
}

// WherePositive is v if test is above zero, and otherwise zero. It has no branch to mispredict.
func WherePositive(test, v float32) float32 {
	bits := math.Float32bits(v)
	if int32(math.Float32bits(test)) <= 0 {
		bits = 0
	}
	return math.Float32frombits(bits)
}
