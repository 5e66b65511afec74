package nn

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// Combine sets dst = a·x + b·y + c.
func Combine(dst []float32, a float32, x []float32, b float32, y []float32, c float32) {
	n := isa.Whole(len(dst))
	if n > 0 {
		combineVector(dst[:n], x[:n], y[:n], a, b, c)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = a*x[i] + b*y[i] + c
	}
}

// Affine sets dst = a·x + c.
func Affine(dst []float32, a float32, x []float32, c float32) { Combine(dst, a, x, 0, x, c) }

// Add adds x to dst.
func Add(dst, x []float32) { Combine(dst, 1, dst, 1, x, 0) }

// Moments gives Σ x and Σ x·y.
func Moments(x, y []float32) (sum, dot float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		sum, dot = momentsVector(x[:n], y[:n])
	}
	for i := n; i < len(x); i++ {
		sum, dot = sum+x[i], dot+x[i]*y[i]
	}
	return sum, dot
}

// Rotate sets dst[k] = x[(k + shift) mod len(x)]. dst is no longer than x.
func Rotate(dst, x []float32, shift int) {
	copy(dst[copy(dst, x[shift%len(x):]):], x)
}

// Absolute returns Σ |x|, and replaces x by scale times the derivative.
func Absolute(x []float32, scale float32) (sum float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		sum = absoluteVector(x[:n], scale)
	}
	for i := n; i < len(x); i++ {
		sign := float32(math.Copysign(1, float64(x[i])))
		sum, x[i] = sum+sign*x[i], sign*scale
	}
	return sum
}

// Softplus returns Σ log(1 + exp(sign·x)), and replaces x by scale times the derivative. With d the
// logistic function of x, a term is −log d for a sign of −1, and −log(1 − d) for +1.
func Softplus(x []float32, sign, scale float32) (sum float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		sum = softplusVector(x[:n], sign, scale)
	}
	for i := n; i < len(x); i++ {
		v := float64(sign * x[i])
		e := math.Exp(min(max(v, -43), 30))
		sum, x[i] = sum+float32(max(math.Log(1+e), v)), sign*scale*float32(e/(1+e))
	}
	return sum
}

// Greatest is the greatest value of x.
func Greatest(x []float32) float32 {
	n, top := isa.Whole(len(x)), x[0]
	if n > 0 {
		top = greatestVector(x[:n])
	}
	for _, v := range x[n:] {
		top = max(top, v)
	}
	return top
}
