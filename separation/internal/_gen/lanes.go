package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Each *float32 is the start of a run of lanes.Complex or of lanes.Real, and strides are in bytes.
var _ = define("lanes",
	kernel{"combine", "func(dst, weights, x *float32, count, terms, stride int)", combineLanes},
	kernel{"addScaled", "func(dst, factor, x *float32, count int)", addScaledLanes},
	kernel{"scale", "func(x, factor *float32, count int)", scaleLanes},
	kernel{"dot", "func(dst, a, b, weights *float32, count, stride int)", dotLanes},
	kernel{"mulConj", "func(dst, a, b *float32, count int)", mulConj},
	kernel{"powers", "func(dst, sizes, y, scale *float32, count, stride int)", powers},
	kernel{"butterflies", "func(dst, x, twiddles *float32, count, run, quarter int)", butterflies},
	kernel{"transpose", "func(dst, x *float32, stride int)", transposeLanes},
	kernel{"taper", "func(dst *float32, x, window []float32)", taper},
	kernel{"taperReal", "func(dst []float32, x *float32, window []float32)", taperReal},
	kernel{"invert", "func(dst, x []float32, floor float32)", func(s isa) { s.invert(func(v vec) vec { return v }) }},
	kernel{"invertRoot", "func(dst, x []float32, floor float32)", func(s isa) { s.invert(func(v vec) vec { return s.sqrt(v) }) }},
)

const realBytes, complexBytes = 64, 128

// A complexVec is a complex number in each lane.
type complexVec struct{ re, im vec }

func address(name string) mem { return mem{Base: integer(name)} }

func advance(bytes int, addresses ...mem) {
	for _, a := range addresses {
		ADDQ(operand.U32(bytes), a.Base)
	}
}

// parts emits body for each vector's worth of 16 lanes, with its offset in bytes.
func (s isa) parts(body func(offset int)) {
	for offset := 0; offset < realBytes; offset += s.bytes {
		body(offset)
	}
}

func (s isa) loadComplex(a mem) complexVec { return complexVec{s.load(a), s.load(a.Offset(realBytes))} }

func (c complexVec) store(a mem) {
	VMOVUPS(c.re, a)
	VMOVUPS(c.im, a.Offset(realBytes))
}

// addProduct adds a·b to c.
func (c complexVec) addProduct(a, b complexVec) {
	VFMADD231PS(a.re, b.re, c.re)
	VFMADD231PS(a.re, b.im, c.im)
	VFNMADD231PS(a.im, b.im, c.re)
	VFMADD231PS(a.im, b.re, c.im)
}

// timesConj is a·conj(b).
func (s isa) timesConj(a, b complexVec) complexVec {
	c := complexVec{s.mul(a.re, b.re), s.mul(a.im, b.re)}
	VFMADD231PS(a.im, b.im, c.re)
	VFNMADD231PS(a.re, b.im, c.im)
	return c
}

func (s isa) sumAndDifference(a, b complexVec) (sum, difference complexVec) {
	return complexVec{s.add(a.re, b.re), s.add(a.im, b.im)}, complexVec{s.sub(a.re, b.re), s.sub(a.im, b.im)}
}

func combineLanes(s isa) {
	dst, x, stride, left := address("dst"), address("x"), integer("stride"), integer("count")
	for _, width := range []int{s.bytes / 16, 1} {
		countDown(left, width, func() {
			sums := make([]complexVec, width*realBytes/s.bytes)
			for i := range sums {
				sums[i] = complexVec{s.zero(), s.zero()}
			}
			weights, row := address("weights"), mem{Base: clone(x.Base)}
			countDown(integer("terms"), 1, func() {
				s.parts(func(offset int) {
					weight := s.loadComplex(weights.Offset(offset))
					for t := range width {
						sums[offset/s.bytes*width+t].addProduct(weight, s.loadComplex(row.Offset(t*complexBytes+offset)))
					}
				})
				advance(complexBytes, weights)
				ADDQ(stride, row.Base)
			})
			for i, sum := range sums {
				sum.store(dst.Offset(i%width*complexBytes + i/width*s.bytes))
			}
			advance(width*complexBytes, dst, x)
		})
	}
}

func addScaledLanes(s isa) {
	s.parts(func(offset int) {
		dst, x, factor := address("dst").Offset(offset), address("x").Offset(offset), s.loadComplex(address("factor").Offset(offset))
		countDown(integer("count"), 1, func() {
			sum := s.loadComplex(dst)
			sum.addProduct(factor, s.loadComplex(x))
			sum.store(dst)
			advance(complexBytes, dst, x)
		})
	})
}

func scaleLanes(s isa) {
	s.parts(func(offset int) {
		x, factor := address("x").Offset(offset), s.load(address("factor").Offset(offset))
		countDown(integer("count"), 1, func() {
			complexVec{s.mul(factor, x), s.mul(factor, x.Offset(realBytes))}.store(x)
			advance(complexBytes, x)
		})
	})
}

func dotLanes(s isa) {
	a, b, weights, stride := address("a"), address("b"), address("weights"), integer("stride")
	var sums []complexVec
	s.parts(func(int) { sums = append(sums, complexVec{s.zero(), s.zero()}) })
	countDown(integer("count"), 1, func() {
		s.parts(func(offset int) {
			product := s.timesConj(s.loadComplex(a.Offset(offset)), s.loadComplex(b.Offset(offset)))
			weight, sum := s.load(weights.Offset(offset)), sums[offset/s.bytes]
			VFMADD231PS(weight, product.re, sum.re)
			VFMADD231PS(weight, product.im, sum.im)
		})
		advance(complexBytes, a, b)
		ADDQ(stride, weights.Base)
	})
	dst := address("dst")
	s.parts(func(offset int) { sums[offset/s.bytes].store(dst.Offset(offset)) })
}

func mulConj(s isa) {
	dst, a, b := address("dst"), address("a"), address("b")
	countDown(integer("count"), 1, func() {
		s.parts(func(offset int) {
			s.timesConj(s.loadComplex(a.Offset(offset)), s.loadComplex(b.Offset(offset))).store(dst.Offset(offset))
		})
		advance(complexBytes, dst, a, b)
	})
}

func powers(s isa) {
	s.parts(func(offset int) {
		dst, y, stride := address("dst").Offset(offset), address("y").Offset(offset), integer("stride")
		scale, sizes := s.load(address("scale").Offset(offset)), s.zero()
		countDown(integer("count"), 1, func() {
			scaled := complexVec{s.mul(scale, y), s.mul(scale, y.Offset(realBytes))}
			scaled.store(y)
			power := s.fma(scaled.re, scaled.re, s.mul(scaled.im, scaled.im))
			VMOVUPS(power, dst)
			VADDPS(s.sqrt(power), sizes, sizes)
			advance(complexBytes, y)
			ADDQ(stride, dst.Base)
		})
		VMOVUPS(sizes, address("sizes").Offset(offset))
	})
}

func butterflies(s isa) {
	dst, x, twiddles, in := address("dst"), address("x"), address("twiddles"), rowsOf("quarter")
	out := rows{integer("run"), GP64()}
	SHLQ(operand.U8(7), out.stride)
	LEAQ(mem{Base: out.stride, Index: out.stride, Scale: 2}, out.triple)
	countDown(integer("count"), 1, func() {
		countDown(integer("run"), 1, func() {
			s.parts(func(offset int) {
				load := func(i int) complexVec { return s.loadComplex(in.at(x.Base, i).Offset(offset)) }
				evenSum, even := s.sumAndDifference(load(0), load(2))
				oddSum, odd := s.sumAndDifference(load(1), load(3))
				first, third := s.sumAndDifference(evenSum, oddSum)
				second := complexVec{s.add(even.re, odd.im), s.sub(even.im, odd.re)}
				fourth := complexVec{s.sub(even.re, odd.im), s.add(even.im, odd.re)}
				first.store(dst.Offset(offset))
				for i, c := range []complexVec{second, third, fourth} {
					twiddle := complexVec{s.broadcast(twiddles.Offset(8 * i)), s.broadcast(twiddles.Offset(8*i + 4))}
					s.timesConj(c, twiddle).store(out.at(dst.Base, i+1).Offset(offset))
				}
			})
			advance(complexBytes, dst, x)
		})
		ADDQ(out.triple, dst.Base)
		advance(24, twiddles)
	})
}

// transposeLanes loads four columns at a time, so that only 4 × 4 blocks are left to turn in registers.
func transposeLanes(s isa) {
	dst, x, out := address("dst"), address("x"), rowsOf("stride")
	columns := GP64()
	MOVQ(operand.U32(16), columns)
	countDown(columns, 4, func() {
		for half := 0; half < complexBytes; half += realBytes {
			s.parts(func(offset int) {
				var v [4]vec
				for i := range v {
					row := func(block int) mem { return x.Offset((offset/4+4*block+i)*complexBytes + half) }
					v[i] = s.vec()
					if s == avx2 {
						VBROADCASTF128(row(0), v[i])
						VINSERTF128(operand.U8(1), row(1), v[i], v[i])
						continue
					}
					VBROADCASTF32X4(row(0), v[i])
					for block := 1; block < 4; block++ {
						VINSERTF32X4(operand.U8(block), row(block), v[i], v[i])
					}
				}
				for i, zip := range []func(...op){VUNPCKLPS, VUNPCKHPS} {
					top, bottom := s.apply(zip, v[1], v[0]), s.apply(zip, v[3], v[2])
					VMOVUPS(s.apply(VUNPCKLPD, bottom, top), out.at(dst.Base, 2*i).Offset(half+offset))
					VMOVUPS(s.apply(VUNPCKHPD, bottom, top), out.at(dst.Base, 2*i+1).Offset(half+offset))
				}
			})
		}
		advance(16, x)
		LEAQ(mem{Base: dst.Base, Index: out.stride, Scale: 4}, dst.Base)
	})
}

func taper(s isa) {
	dst, x, window, zero := address("dst"), slice("x"), slice("window"), s.zero()
	each("window", 16, func(i reg.Register) {
		s.parts(func(offset int) {
			complexVec{s.mul(s.load(x.Idx(i, 4).Offset(offset)), window.Idx(i, 4).Offset(offset)), zero}.store(dst.Idx(i, 8).Offset(offset))
		})
	})
}

func taperReal(s isa) {
	dst, x, window := slice("dst"), address("x"), slice("window")
	each("window", 16, func(i reg.Register) {
		s.parts(func(offset int) {
			VMOVUPS(s.mul(s.load(x.Idx(i, 8).Offset(offset)), window.Idx(i, 4).Offset(offset)), dst.Idx(i, 4).Offset(offset))
		})
	})
}

// invert emits dst[i] = 1 / f(x[i] + floor).
func (s isa) invert(f func(vec) vec) {
	dst, x, floor, one := slice("dst"), slice("x"), s.broadcast(argument("floor")), s.splat(1)
	each("x", s.lanes(), func(i reg.Register) { VMOVUPS(s.div(one, f(s.add(floor, x.Idx(i, 4)))), dst.Idx(i, 4)) })
}
