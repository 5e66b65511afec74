// Package lanes does complex arithmetic on 16 independent problems at once, such as neighbouring
// frequency bins. Each function is defined by its plain Go loop, and ../_gen writes the vector versions.
package lanes

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

//go:generate go run -C ../_gen . lanes

// Width is the number of lanes.
const Width = 16

// A Real is a number in each lane.
type Real [Width]float32

// A Complex is a complex number in each lane.
type Complex struct{ Re, Im Real }

const complexBytes = 8 * Width

// Splat has v in every lane.
func Splat(v float32) (r Real) {
	for l := range r {
		r[l] = v
	}
	return r
}

// At is the number in one lane.
func (c *Complex) At(lane int) complex64 { return complex(c.Re[lane], c.Im[lane]) }

// Set sets the number in one lane.
func (c *Complex) Set(lane int, v complex64) { c.Re[lane], c.Im[lane] = real(v), imag(v) }

// first is where the vector kernels find count elements of x. It checks the bounds that they do not.
func first(x []Complex, count int) *float32 { return &x[:count][0].Re[0] }

// column is where they find count rows of 16 values.
func column(m kernel.Mat[float32], count int) *float32 { return &m.Data[:(count-1)*m.Stride+Width][0] }

// Combine sets dst[t] = Σⱼ weights[j]·x[j·len(dst) + t]: a row times a matrix. dst must not overlap the others.
func Combine(dst, weights, x []Complex) {
	if isa.Current != isa.Go {
		combineVector(first(dst, 1), first(weights, 1), first(x, len(weights)*len(dst)), len(dst), len(weights), len(dst)*complexBytes)
		return
	}
	clear(dst)
	for j := range weights {
		AddScaled(dst, &weights[j], x[j*len(dst):])
	}
}

// AddScaled adds factor·x[t] to dst[t].
func AddScaled(dst []Complex, factor *Complex, x []Complex) {
	if isa.Current != isa.Go {
		addScaledVector(first(dst, 1), &factor.Re[0], first(x, len(dst)), len(dst))
		return
	}
	for t := range dst {
		d, v := &dst[t], &x[t]
		for l := range Width {
			d.Re[l], d.Im[l] = d.Re[l]+factor.Re[l]*v.Re[l]-factor.Im[l]*v.Im[l], d.Im[l]+factor.Re[l]*v.Im[l]+factor.Im[l]*v.Re[l]
		}
	}
}

// Scale multiplies x by a real factor.
func Scale(x []Complex, factor *Real) {
	if isa.Current != isa.Go {
		scaleVector(first(x, 1), &factor[0], len(x))
		return
	}
	for t := range x {
		for l, by := range factor {
			x[t].Re[l], x[t].Im[l] = by*x[t].Re[l], by*x[t].Im[l]
		}
	}
}

var ones = Splat(1)

// Even is weights that are all 1.
var Even = kernel.Mat[float32]{Data: ones[:], Cols: Width}

// Dot sets dst = Σₜ a[t]·conj(b[t])·weights.Row(t).
func Dot(dst *Complex, a, b []Complex, weights kernel.Mat[float32]) {
	if isa.Current != isa.Go {
		dotVector(&dst.Re[0], first(a, 1), first(b, len(a)), column(weights, len(a)), len(a), 4*weights.Stride)
		return
	}
	var sum Complex
	for t := range a {
		x, y, w := &a[t], &b[t], (*Real)(weights.Row(t))
		for l := range Width {
			sum.Re[l] += (x.Re[l]*y.Re[l] + x.Im[l]*y.Im[l]) * w[l]
			sum.Im[l] += (x.Im[l]*y.Re[l] - x.Re[l]*y.Im[l]) * w[l]
		}
	}
	*dst = sum
}

// MulConj sets dst[t] = a[t]·conj(b[t]).
func MulConj(dst, a, b []Complex) {
	if isa.Current != isa.Go {
		mulConjVector(first(dst, 1), first(a, len(dst)), first(b, len(dst)), len(dst))
		return
	}
	for t := range dst {
		d, x, y := &dst[t], &a[t], &b[t]
		for l := range Width {
			d.Re[l], d.Im[l] = x.Re[l]*y.Re[l]+x.Im[l]*y.Im[l], x.Im[l]*y.Re[l]-x.Re[l]*y.Im[l]
		}
	}
}

// Powers multiplies y by scale, sets dst.Row(t) = |y[t]|², and returns Σₜ |y[t]|.
func Powers(dst kernel.Mat[float32], y []Complex, scale *Real) (sizes Real) {
	if isa.Current != isa.Go {
		powersVector(column(dst, len(y)), &sizes[0], first(y, 1), &scale[0], len(y), 4*dst.Stride)
		return sizes
	}
	for t := range y {
		v, power := &y[t], (*Real)(dst.Row(t))
		for l := range Width {
			v.Re[l], v.Im[l] = v.Re[l]*scale[l], v.Im[l]*scale[l]
			power[l] = v.Re[l]*v.Re[l] + v.Im[l]*v.Im[l]
			sizes[l] += float32(math.Sqrt(float64(power[l])))
		}
	}
	return sizes
}

// Invert sets dst[i] = 1 / (x[i] + floor).
func Invert(dst, x []float32, floor float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		invertVector(dst[:n], x[:n], floor)
	}
	for i := n; i < len(x); i++ {
		dst[i] = 1 / (x[i] + floor)
	}
}

// InvertRoot sets dst[i] = 1 / √(x[i] + floor).
func InvertRoot(dst, x []float32, floor float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		invertRootVector(dst[:n], x[:n], floor)
	}
	for i := n; i < len(x); i++ {
		dst[i] = 1 / float32(math.Sqrt(float64(x[i]+floor)))
	}
}
