package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const productSignature = "func(c, a, b []float32, cRow, aRow, aCol, bRow, m, k, n, add int)"

var _ = define("nn",
	kernel{"rectified", productSignature, func(s isa) { s.layer(func(v vec, _ mem) vec { return s.max(v, s.zero()) }) }},
	kernel{"gated", productSignature, func(s isa) { s.layer(func(v vec, c mem) vec { return s.wherePositive(c, v) }) }},
	kernel{"combine", "func(dst, x, y []float32, a, b, c float32)", combine},
	kernel{"moments", "func(x, y []float32) (sum, dot float32)", moments},
	kernel{"absolute", "func(x []float32, scale float32) (sum float32)", absolute},
	kernel{"softplus", "func(x []float32, sign, scale float32) (sum float32)", softplus},
	kernel{"greatest", "func(x []float32) (top float32)", greatest},
	kernel{"descend", "func(weights, gradient, mean, square []float32, c *[7]float32)", descend},
)

// scalar is a float32 parameter in every lane.
func (s isa) scalar(name string) vec { return s.broadcast(argument(name)) }

const less = operand.U8(1) // the predicate of VCMPPS

// wherePositive is v where test is above zero, and zero elsewhere.
func (s isa) wherePositive(test op, v vec) vec {
	if s == avx2 {
		return s.and(v, s.apply(VCMPPS, less, test, s.zero()))
	}
	mask, result := K(), s.vec()
	VCMPPS(less, test, s.zero(), mask)
	VMOVAPS_Z(v, mask, result)
	return result
}

// layer emits a product of whole vectors that passes through finish on its way to c.
func (s isa) layer(finish func(product vec, c mem) vec) {
	widths := []int{4, 1}
	if s == avx2 {
		widths = []int{3, 2, 1}
	}
	a, left, column := rowsOf("aRow"), integer("n"), GP64()
	XORQ(column, column)
	for _, width := range widths {
		countDown(left, width*s.lanes(), func() {
			single.panel(s, a, column, width, s.load, func(v vec, c mem) { VMOVUPS(finish(v, c), c) })
			ADDQ(operand.U32(width*s.bytes), column)
		})
	}
}

func combine(s isa) {
	dst, x, y, a, b, c := slice("dst"), slice("x"), slice("y"), s.scalar("a"), s.scalar("b"), s.scalar("c")
	each("x", s.lanes(), func(i reg.Register) {
		VMOVUPS(s.fma(a, x.Idx(i, 4), s.fma(b, y.Idx(i, 4), c)), dst.Idx(i, 4))
	})
}

func moments(s isa) {
	x, y, sum, dot := slice("x"), slice("y"), s.zero(), s.zero()
	each("x", s.lanes(), func(i reg.Register) {
		v := s.load(x.Idx(i, 4))
		VADDPS(v, sum, sum)
		VFMADD231PS(y.Idx(i, 4), v, dot)
	})
	s.result("sum", sum)
	s.result("dot", dot)
}

func absolute(s isa) {
	sum, scale := s.zero(), s.scalar("scale")
	s.replace(func(x vec) vec {
		VADDPS(s.abs(x), sum, sum)
		return s.signed(scale, x)
	})
	s.result("sum", sum)
}

func softplus(s isa) {
	sum, sign := s.zero(), s.scalar("sign")
	scale := s.mul(sign, s.scalar("scale"))
	s.replace(func(x vec) vec {
		x = s.mul(x, sign)
		e := s.exp(s.min(x, s.splat(30)))
		denominator := s.add(e, s.splat(1))
		VADDPS(s.max(s.log(denominator), x), sum, sum)
		return s.mul(scale, s.div(e, denominator))
	})
	s.result("sum", sum)
}

func greatest(s isa) {
	x := slice("x")
	top := s.load(x)
	each("x", s.lanes(), func(i reg.Register) { VMAXPS(x.Idx(i, 4), top, top) })
	half, other := YMM(), XMM()
	if s == avx512 {
		VEXTRACTF64X4(operand.U8(1), top, half)
		VMAXPS(half, top.AsY(), top.AsY())
	}
	VEXTRACTF128(operand.U8(1), top.AsY(), other)
	VMAXPS(other, top.AsX(), top.AsX())
	for _, order := range []operand.U8{0b01001110, 0b10110001} {
		VPERMILPS(order, top.AsX(), other)
		VMAXPS(other, top.AsX(), top.AsX())
	}
	slot, err := Return("top").Resolve()
	check(err)
	VMOVSS(top.AsX(), slot.Addr)
}

func descend(s isa) {
	weights, gradient, mean, square := slice("weights"), slice("gradient"), slice("mean"), slice("square")
	table := mem{Base: integer("c")}
	c := func(k int) vec { return s.broadcast(table.Offset(4 * k)) }
	each("weights", s.lanes(), func(i reg.Register) {
		g := s.add(s.splat(1e-15), gradient.Idx(i, 4))
		m, v := s.load(mean.Idx(i, 4)), s.load(square.Idx(i, 4))
		VFMADD231PS(c(0), s.sub(g, m), m)
		VFMADD231PS(c(1), s.sub(s.mul(g, g), v), v)
		step := s.div(s.fma(c(2), m, s.mul(c(3), g)), s.fma(c(4), s.sqrt(v), c(5)))
		w := s.sub(s.mul(c(6), weights.Idx(i, 4)), step)
		VMOVUPS(m, mean.Idx(i, 4))
		VMOVUPS(v, square.Idx(i, 4))
		VMOVUPS(s.wherePositive(s.sub(s.abs(w), s.splat(1e-7)), w), weights.Idx(i, 4))
	})
}
