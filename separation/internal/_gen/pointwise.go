package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

var _ = define("kernel",
	kernel{"widen", "func(dst []float64, x []float32)", widen},
	kernel{"addWidened", "func(dst []float64, x []float32)", addWidened},
	kernel{"standardize", "func(x, centre, scale []float64)", standardize},
	kernel{"rotate", "func(x, y []float64, cos, sin float64)", rotate},
	kernel{"multiply", "func(dst, x, y []float32)", multiply},
	kernel{"exp", "func(x []float32)", func(s isa) { s.replace(s.exp) }},
	kernel{"entropy", "func(x []float32) (sum float32)", entropy},
	kernel{"tanh", "func(x []float32) (slopes float32)", tanh},
	kernel{"bell", "func(x []float32) (slopes float32)", bell},
	kernel{"logCosh", "func(tanh, slope, x []float32) (sum, slopes float32)", logCosh},
)

// replace emits x[i] = f(x[i]).
func (s isa) replace(f func(vec) vec) {
	x := slice("x")
	each("x", s.lanes(), func(i reg.Register) { VMOVUPS(f(s.load(x.Idx(i, 4))), x.Idx(i, 4)) })
}

func widen(s isa) {
	dst, x := slice("dst"), slice("x")
	each("x", s.lanes()/2, func(i reg.Register) { VMOVUPD(s.apply(VCVTPS2PD, x.Idx(i, 4)), dst.Idx(i, 8)) })
}

func addWidened(s isa) {
	dst, x := slice("dst"), slice("x")
	each("x", s.lanes()/2, func(i reg.Register) {
		VMOVUPD(s.apply(VADDPD, dst.Idx(i, 8), s.apply(VCVTPS2PD, x.Idx(i, 4))), dst.Idx(i, 8))
	})
}

func standardize(s isa) {
	x, centre, scale := slice("x"), slice("centre"), slice("scale")
	each("x", s.lanes()/2, func(i reg.Register) {
		centred := s.apply(VSUBPD, centre.Idx(i, 8), s.load(x.Idx(i, 8)))
		VMOVUPD(s.apply(VMULPD, scale.Idx(i, 8), centred), x.Idx(i, 8))
	})
}

func rotate(s isa) {
	xs, ys := slice("x"), slice("y")
	cos, sin := s.apply(VBROADCASTSD, argument("cos")), s.apply(VBROADCASTSD, argument("sin"))
	each("x", s.lanes()/2, func(i reg.Register) {
		x, y := s.load(xs.Idx(i, 8)), s.load(ys.Idx(i, 8))
		first, second := s.apply(VMULPD, x, cos), s.apply(VMULPD, y, cos)
		VFMADD231PD(y, sin, first)
		VFNMADD231PD(x, sin, second)
		VMOVUPD(first, xs.Idx(i, 8))
		VMOVUPD(second, ys.Idx(i, 8))
	})
}

func multiply(s isa) {
	dst, x, y := slice("dst"), slice("x"), slice("y")
	each("x", s.lanes(), func(i reg.Register) { VMOVUPS(s.mul(s.load(x.Idx(i, 4)), y.Idx(i, 4)), dst.Idx(i, 4)) })
}

func entropy(s isa) {
	x, sum := slice("x"), s.zero()
	each("x", s.lanes(), func(i reg.Register) {
		p := s.load(x.Idx(i, 4))
		VFNMADD231PS(p, s.log(s.max(p, s.splat(1e-30))), sum)
	})
	s.result("sum", sum)
}

// tanh gives tanh x, its slope, and 1 + exp(−2|x|).
func (s isa) tanh(x vec) (value, slope, denominator vec) {
	e, one := s.exp(s.mul(s.abs(x), s.splat(-2))), s.splat(1)
	denominator = s.add(one, e)
	value = s.div(s.sub(one, e), denominator)
	VFNMADD231PS(value, value, one)
	return s.signed(value, x), one, denominator
}

func tanh(s isa) {
	slopes := s.zero()
	s.replace(func(x vec) vec {
		value, slope, _ := s.tanh(x)
		VADDPS(slope, slopes, slopes)
		return value
	})
	s.result("slopes", slopes)
}

func bell(s isa) {
	slopes := s.zero()
	s.replace(func(x vec) vec {
		e := s.exp(s.mul(s.mul(x, x), s.splat(-0.5)))
		value := s.mul(x, e)
		VFNMADD231PS(x, value, e)
		VADDPS(e, slopes, slopes)
		return value
	})
	s.result("slopes", slopes)
}

func logCosh(s isa) {
	tanhOut, slopeOut, in := slice("tanh"), slice("slope"), slice("x")
	sum, slopes := s.zero(), s.zero()
	each("x", s.lanes(), func(i reg.Register) {
		x := s.load(in.Idx(i, 4))
		value, slope, denominator := s.tanh(x)
		VMOVUPS(value, tanhOut.Idx(i, 4))
		VMOVUPS(slope, slopeOut.Idx(i, 4))
		VADDPS(slope, slopes, slopes)
		VADDPS(s.add(s.sub(s.abs(x), s.splat(math.Ln2)), s.log(denominator)), sum, sum)
	})
	s.result("sum", sum)
	s.result("slopes", slopes)
}
