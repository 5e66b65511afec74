package nn

import (
	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// A Runner takes blocks of samples through a network and back, as a Pass does.
type Runner interface {
	Forward(x Mat) []float32
	Backward(gradient []float32)
	InputGradient(dst Mat)
}

// NewShallowPass is a faster NewPass for a network of one output and one hidden layer, whose units come
// in fours. Blocks hold a multiple of 64 samples, and at most 2·MaxPart.
func (n *Network) NewShallowPass() Runner {
	if isa.Current == isa.Go {
		return n.NewPass(2 * MaxPart)
	}
	w := n.Layer(n.Weights, 0)
	return &shallowPass{
		net: n, w: w, v: n.Layer(n.Weights, 1).Row(0)[:w.Rows],
		gates: kernel.New[float32](w.Rows, 2*MaxPart).Data, weighted: kernel.New[float32](w.Cols+1, 2*MaxPart), sums: kernel.New[float32](w.Cols, w.Rows),
	}
}

// A shallowPass keeps only the gates: which units were on. With g the derivative by the output, unit
// h's weights have the gradient vₕ·Sₕ, and vₕ has wₕ·Sₕ, where Sₕ = Σ g·x over the samples that h was on for.
type shallowPass struct {
	net            *Network
	w, x           Mat
	v, gates, out  []float32
	weighted, sums Mat // g·x above a row for out, and S with a column for each unit
}

func (p *shallowPass) Forward(x Mat) []float32 {
	if x.Rows != p.w.Cols || x.Cols%64 != 0 || len(p.v)%4 != 0 {
		panic("nn: not a shape that a shallow pass takes")
	}
	p.x, p.out = x, p.weighted.Row(p.w.Cols)[:x.Cols]
	shallowVector(p.out, p.gates, p.w.Data, p.v, x.Data, 4*p.w.Stride, 4*x.Stride, x.Rows)
	Affine(p.out, 1, p.out, p.net.Weights[len(p.net.Weights)-1])
	return p.out
}

func (p *shallowPass) Backward(gradient []float32) {
	if gradient == nil {
		return
	}
	for j := range p.x.Rows {
		kernel.Multiply(p.weighted.Row(j), p.x.Row(j), p.out)
	}
	clear(p.sums.Data)
	gatedSumsVector(p.sums.Data, p.gates, p.weighted.Data, 4*p.sums.Stride, 4*p.weighted.Stride, p.x.Rows, len(p.v), len(p.out))
	dw, dv := p.net.Layer(gradient, 0), p.net.Layer(gradient, 1).Row(0)
	for h, v := range p.v {
		row, sums := dw.Row(h), p.sums.Data[h:]
		var dot float32
		for j, w := range p.w.Row(h) {
			sum := sums[j*p.sums.Stride]
			row[j], dot = row[j]+v*sum, dot+w*sum
		}
		dv[h] += dot
	}
	total, _ := Moments(p.out, p.out)
	dv[len(p.v)] += total
}

func (p *shallowPass) InputGradient(dst Mat) {
	gatedWeightsVector(dst.Data, p.gates, p.w.Data, p.v, p.out, 4*dst.Stride, 4*p.w.Stride, dst.Rows)
}
