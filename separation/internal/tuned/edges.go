package tuned

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
)

// maxKnots is the size of table that the vector kernels can look up in.
const maxKnots = 32

// edges is the critic's second branch: uᵢ = Σ fᵢⱼ(yᵢ)·yⱼ over j ≠ i, where each f is piecewise linear
// in y / √(9 + y²). A small leak between independent sources changes the log of their density by
// just such a sum, so this branch sees the leaks that ReLU units are too blunt for.
type edges struct {
	n, intervals int
	weights      nn.Mat    // fᵢⱼ at knot k is in row i·(intervals + 1) + k, column j; rows are whole vectors
	knots        []float32 // the same, at (i·n + j)·maxKnots + k
	identity     nn.Mat
}

func newEdges(n, intervals int) *edges {
	width := (n + 15) &^ 15
	return &edges{
		n: n, intervals: intervals,
		weights:  kernel.Shape(kernel.New[float32](1, n*(intervals+1)*width).Row(0), width),
		knots:    kernel.New[float32](1, n*n*maxKnots+1).Row(0),
		identity: linalg.Narrow(linalg.Identity(width)).Part(0, 0, n, width),
	}
}

// publish follows each change of the weights.
func (e *edges) publish() {
	for i := range e.n {
		knots := e.knots[i*e.n*maxKnots:]
		for k := range e.intervals + 1 {
			row := e.weights.Row(i*(e.intervals+1) + k)[:e.n]
			row[i] = 0
			for j, w := range row {
				knots[j*maxKnots+k] = w
			}
		}
	}
}

// An edgePass takes a block of samples through the edges and back.
type edgePass struct {
	value, slope nn.Mat  // uᵢ, and its derivative with respect to yᵢ
	along        nn.Mat  // how far along its interval each yᵢ lies
	interval     []int32 // laid out like along
	byRow        nn.Mat  // the others, with a row for each sample
}

func newEdgePass(n, cols int) *edgePass {
	p := &edgePass{value: kernel.New[float32](n, cols), slope: kernel.New[float32](n, cols), along: kernel.New[float32](n, cols)}
	width := (n + 15) &^ 15
	p.interval, p.byRow = make([]int32, len(p.along.Data)), kernel.Shape(kernel.New[float32](1, cols*width).Row(0), width)
	return p
}

// forward takes each yᵢ from own, and the yⱼ from others. They hold whole vectors.
func (p *edgePass) forward(e *edges, own, others nn.Mat) {
	half := float32(e.intervals) / 2
	for i := range e.n {
		value, slope, along, interval := p.value.Row(i), p.slope.Row(i), p.along.Row(i), p.interval[i*p.along.Stride:]
		knots := e.knots[i*e.n*maxKnots:]
		if isa.Current != isa.Go {
			splinesVector(value, slope, along, interval, own.Row(i), others.Data, knots, 4*others.Stride, e.n, half)
			continue
		}
		for s, y := range own.Row(i) {
			inverse := 1 / float32(math.Sqrt(float64(9+y*y)))
			var place, low, high float32
			if squeezed := y*inverse + 1; squeezed > 0 { // and not NaN
				place = half * min(squeezed, 1.99999)
			}
			k := int(place)
			for j := range e.n {
				other := others.Data[j*others.Stride+s]
				low, high = low+knots[j*maxKnots+k]*other, high+knots[j*maxKnots+k+1]*other
			}
			interval[s], along[s] = int32(k), place-float32(k)
			value[s], slope[s] = low+along[s]*(high-low), (high-low)*9*half*inverse*inverse*inverse
		}
	}
}

// backward adds the gradient of Σ weight·u to gradient, which is laid out like the weights.
func (p *edgePass) backward(e *edges, gradient []float32, weight, others nn.Mat) {
	kernel.TransposedMul(p.byRow, others, e.identity)
	width, table := p.byRow.Cols, (e.intervals+1)*p.byRow.Cols
	if isa.Current != isa.Go {
		spreadVector(gradient[:e.n*table], weight.Data[:len(p.along.Data)], p.along.Data, p.interval, p.byRow.Data, 4*p.along.Stride, 4*table, 4*width, e.n, others.Cols)
		return
	}
	for s := range others.Cols {
		row := p.byRow.Row(s)[:e.n]
		for i := range e.n {
			at := i*p.along.Stride + s
			knots := gradient[i*table+int(p.interval[at])*width:]
			low, high := knots[:len(row)], knots[width:][:len(row)]
			upper := weight.Data[at] * p.along.Data[at]
			lower := weight.Data[at] - upper
			for j, y := range row {
				low[j], high[j] = low[j]+lower*y, high[j]+upper*y
			}
		}
	}
}

// across adds the gradient of Σ weight·u with respect to the others to dOthers.
func (p *edgePass) across(e *edges, dOthers, weight nn.Mat) {
	for i := range e.n {
		along, interval, knots := p.along.Row(i), p.interval[i*p.along.Stride:], e.knots[i*e.n*maxKnots:]
		if isa.Current != isa.Go {
			acrossVector(dOthers.Data, weight.Row(i), along, interval, knots, 4*dOthers.Stride, e.n)
			continue
		}
		for s, w := range weight.Row(i) {
			upper := w * along[s]
			for j := range e.n {
				pair := knots[j*maxKnots+int(interval[s]):][:2]
				dOthers.Data[j*dOthers.Stride+s] += (w-upper)*pair[0] + upper*pair[1]
			}
		}
	}
}
