package kernel

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// A Grid has nodes that are evenly spaced in u = asinh((y − Centre)·Scale): fine where most samples
// lie, and coarse in the tails. Values beyond its ends count as the ends.
type Grid struct {
	Centre, Scale float64
	Low, High     float64 // u at the first and the last node
}

// A ruler is a Grid with a number of intervals, in the terms that the kernels use.
type ruler struct{ centre, scale, origin, density, last float32 }

func (g Grid) ruler(intervals int) ruler {
	density := float64(intervals) / (g.High - g.Low)
	last := float64(intervals) * (1 - 1e-6) // so that every place has a node above it
	return ruler{float32(g.Centre), float32(g.Scale), float32(-g.Low * density), float32(density), float32(last)}
}

// find gives y's place in intervals, x = (y − centre)·scale and √(1 + x²).
func (r *ruler) find(y float32) (place, x, root float32) {
	x = (y - r.centre) * r.scale
	root = float32(math.Sqrt(float64(1 + x*x)))
	if place = signed(log(abs(x)+root), x)*r.density + r.origin; place > r.last {
		return r.last, x, root
	} else if place > 0 {
		return place, x, root
	}
	return 0, x, root
}

// A Histogram has a cell for each node of a Grid, and holds integers, so that sums of histograms do
// not depend on their order. A cell counts the samples between its node and the next in its upper 26
// bits, and adds up how far along they lie, in 4096ths, in the rest.
type Histogram []uint64

const (
	countShift = 38
	// MaxCount is the most samples that a Histogram can hold.
	MaxCount = 1<<(64-countShift) - 1
)

// Count adds the samples y to h.
func (g Grid) Count(h Histogram, y []float32) {
	r := g.ruler(len(h) - 1)
	var buffer [512]uint32 // places, in 65536ths of an interval
	for len(y) > 0 {
		places := buffer[:min(len(y), len(buffer))]
		n := isa.Whole(len(places))
		if n > 0 {
			locateVector(places[:n], y[:n], r.centre, r.scale, r.origin, r.density, r.last)
		}
		for i := n; i < len(places); i++ {
			place, _, _ := r.find(y[i])
			places[i] = uint32(place * (1 << 16))
		}
		for _, place := range places {
			h[place>>16] += 1<<countShift | uint64(uint16(place)>>4)
		}
		y = y[len(places):]
	}
}

// Drain empties h into the weights of its nodes. Each sample is shared between the two nodes beside
// it, in proportion to how near it is.
func Drain[T Float](weights []T, h Histogram) {
	var carried T
	for i, cell := range h {
		along := T(int64(cell&(1<<countShift-1))) / 4096
		weights[i] += carried + (T(int64(cell>>countShift)) - along)
		carried = along
	}
	clear(h)
}

// Pieces is a function that is p[0][k] + p[1][k]·t + p[2][k]·t² at fraction t of a Grid's interval k.
type Pieces [3][64]float32

// Score replaces y by ψ = −d/dy log p(y) and returns Σ ψ². The density is given by the derivative of
// u's log density, in so many pieces.
func (g Grid) Score(y []float32, derivative *Pieces, pieces int) (squares float64) {
	r := g.ruler(pieces)
	n := isa.Whole(len(y))
	if n > 0 {
		squares = float64(scoreVector(y[:n], (*[3][64]float32)(derivative), r.centre, r.scale, r.origin, r.density, r.last))
	}
	for i := n; i < len(y); i++ {
		place, x, root := r.find(y[i])
		k := int(place)
		t := place - float32(k)
		slope := derivative[0][k] + t*(derivative[1][k]+t*derivative[2][k])
		y[i] = (x/root - slope) * r.scale / root
		squares += float64(y[i] * y[i])
	}
	return squares
}
