package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vec = reg.VecVirtual
	op  = operand.Op
	mem = operand.Mem
)

// An isa is an instruction set. Its methods emit arithmetic on vectors of float32, each into a new
// register, so that a kernel reads like its formula.
type isa struct {
	name  string
	bytes int // in a vector
}

var avx2, avx512 = isa{"AVX2", 32}, isa{"AVX512", 64}

func (s isa) lanes() int { return s.bytes / 4 }

func (s isa) vec() vec {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction whose last operand is the result.
func (s isa) apply(instruction func(...op), operands ...op) vec {
	result := s.vec()
	instruction(append(operands, result)...)
	return result
}

func (s isa) zero() vec {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

func (s isa) load(a op) vec      { return s.apply(VMOVUPS, a) }
func (s isa) broadcast(a op) vec { return s.apply(VBROADCASTSS, a) }
func (s isa) sqrt(a op) vec      { return s.apply(VSQRTPS, a) }
func (s isa) add(a, b op) vec    { return s.apply(VADDPS, b, a) }
func (s isa) sub(a, b op) vec    { return s.apply(VSUBPS, b, a) }
func (s isa) mul(a, b op) vec    { return s.apply(VMULPS, b, a) }
func (s isa) div(a, b op) vec    { return s.apply(VDIVPS, b, a) }
func (s isa) and(a, b op) vec    { return s.apply(VANDPS, b, a) }
func (s isa) xor(a, b op) vec    { return s.apply(VXORPS, b, a) }
func (s isa) abs(a op) vec       { return s.and(a, s.bits(1<<31-1)) }

// min and max give b where a is NaN.
func (s isa) min(a, b op) vec { return s.apply(VMINPS, b, a) }
func (s isa) max(a, b op) vec { return s.apply(VMAXPS, b, a) }

// fma is a·b + c.
func (s isa) fma(a, b, c op) vec {
	result := s.load(c)
	VFMADD231PS(b, a, result)
	return result
}

// signed is a, negated where b is negative.
func (s isa) signed(a, b op) vec { return s.xor(a, s.and(b, s.bits(1<<31))) }

// splat is a constant in every lane.
func (s isa) splat(value float64) vec { return s.bits(math.Float32bits(float32(value))) }

var constants = map[uint32]mem{}

func (s isa) bits(pattern uint32) vec {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = ConstData(fmt.Sprintf("x%08x", pattern), operand.U32(pattern))
	}
	return s.broadcast(constants[pattern])
}

// polynomial is c[0] + c[1]·x + c[2]·x² + …
func (s isa) polynomial(x vec, c ...float64) vec {
	result := s.splat(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		VFMADD213PS(s.splat(c[i]), x, result)
	}
	return result
}

// exp is 2ᵏ·exp(r) with k = round(x / log 2). It stays between 2⁻⁶³ and 2¹²⁷, so that neither a
// result nor the product of two is denormal.
func (s isa) exp(x vec) vec {
	const high, low = 355.0 / 512, math.Ln2 - 355.0/512 // k·high is exact
	x = s.min(s.max(x, s.splat(-43)), s.splat(88))
	k := s.apply(VCVTPS2DQ, s.mul(x, s.splat(math.Log2E)))
	rounded := s.apply(VCVTDQ2PS, k)
	r := s.fma(rounded, s.splat(-low), s.fma(rounded, s.splat(-high), x))
	series := s.polynomial(r, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720)
	return s.apply(VPADDD, series, s.apply(VPSLLD, operand.U8(23), k))
}

// log, of a positive normal x = 2ᵏ·m with m from √½ to √2, is k log 2 + 2 atanh((m−1) / (m+1)).
func (s isa) log(x vec) vec {
	k := s.apply(VPSRAD, operand.U8(23), s.apply(VPSUBD, s.splat(math.Sqrt2/2), x))
	m := s.apply(VPSUBD, s.apply(VPSLLD, operand.U8(23), k), x)
	one := s.splat(1)
	t := s.div(s.sub(m, one), s.add(m, one))
	series := s.polynomial(s.mul(t, t), 2, 2.0/3, 2.0/5, 2.0/7)
	return s.fma(t, series, s.mul(s.apply(VCVTDQ2PS, k), s.splat(math.Ln2)))
}

// fold adds the 128-bit parts of v.
func (s isa) fold(v vec) vec {
	sum := XMM()
	if s == avx512 {
		half := YMM()
		VEXTRACTF64X4(operand.U8(1), v, half)
		VADDPS(v.AsY(), half, half)
		VEXTRACTF32X4(operand.U8(1), half, sum)
		v = half
	} else {
		VEXTRACTF128(operand.U8(1), v, sum)
	}
	VADDPS(v.AsX(), sum, sum)
	return sum
}

// total adds all lanes of v into the first lane of the result.
func (s isa) total(v vec) vec {
	sum, other := s.fold(v), XMM()
	VPERMILPS(operand.U8(0b01001110), sum, other)
	VADDPS(other, sum, sum)
	VMOVSHDUP(sum, other)
	VADDPS(other, sum, sum)
	return sum
}

// result returns the sum of v's lanes as the kernel's result of that name.
func (s isa) result(name string, v vec) {
	slot, err := Return(name).Resolve()
	check(err)
	VMOVSS(s.total(v), slot.Addr)
}

// argument is the address of a parameter.
func argument(name string) mem {
	slot, err := Param(name).Resolve()
	check(err)
	return slot.Addr
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// slice is the address of a slice parameter's first element.
func slice(name string) mem { return mem{Base: Load(Param(name).Base(), GP64())} }

func clone(r op) reg.Register {
	duplicate := GP64()
	MOVQ(r, duplicate)
	return duplicate
}

var labels int

// label makes a name that no other label has.
func label(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

// countDown emits body for as long as left is at least step, and takes step from left each time.
func countDown(left op, step int, body func()) {
	loop, done := label("loop"), label("done")
	CMPQ(left, operand.U32(step))
	JL(done)
	Label(string(loop))
	body()
	SUBQ(operand.U32(step), left)
	CMPQ(left, operand.U32(step))
	JGE(loop)
	Label(string(done))
}

// each emits body for every index from 0 to the length of the named slice, in steps.
func each(name string, step int, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	countDown(Load(Param(name).Len(), GP64()), step, func() {
		body(i)
		ADDQ(operand.U32(step), i)
	})
}
