package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var _ = define("kernel",
	kernel{"locate", "func(places []uint32, y []float32, centre, scale, origin, density, last float32)", locate},
	kernel{"score", "func(y []float32, pieces *[3][64]float32, centre, scale, origin, density, last float32) (squares float32)", score},
)

// grid loads the parameters of a grid and gives the function that places y on it. That also gives
// x = (y − centre)·scale and √(1 + x²).
func (s isa) grid() func(y op) (place, x, root vec) {
	parameter := func(name string) vec { return s.broadcast(argument(name)) }
	return func(y op) (place, x, root vec) {
		x = s.mul(s.sub(s.load(y), parameter("centre")), parameter("scale"))
		root = s.sqrt(s.fma(x, x, s.splat(1)))
		asinh := s.signed(s.log(s.add(s.abs(x), root)), x)
		place = s.fma(asinh, parameter("density"), parameter("origin"))
		return s.min(s.max(place, s.zero()), parameter("last")), x, root
	}
}

func locate(s isa) {
	places, y, find := slice("places"), slice("y"), s.grid()
	each("y", s.lanes(), func(i reg.Register) {
		place, _, _ := find(y.Idx(i, 4))
		VMOVUPS(s.apply(VCVTPS2DQ, s.mul(place, s.splat(1<<16))), places.Idx(i, 4))
	})
}

func score(s isa) {
	y, pieces, find, squares := slice("y"), mem{Base: integer("pieces")}, s.grid(), s.zero()
	each("y", s.lanes(), func(i reg.Register) {
		place, x, root := find(y.Idx(i, 4))
		piece := s.apply(VCVTTPS2DQ, place)
		t, coefficient := s.sub(place, s.apply(VCVTDQ2PS, piece)), s.lookUp(piece)
		slope := s.fma(s.fma(coefficient(pieces.Offset(512)), t, coefficient(pieces.Offset(256))), t, coefficient(pieces))
		inverse := s.div(s.splat(1), root)
		VFMSUB231PS(x, inverse, slope)
		psi := s.mul(slope, s.mul(inverse, s.broadcast(argument("scale"))))
		VMOVUPS(psi, y.Idx(i, 4))
		VFMADD231PS(psi, psi, squares)
	})
	s.result("squares", squares)
}

// lookUp gives the function that reads a table of 64 values at each lane's index.
func (s isa) lookUp(index vec) func(table mem) vec {
	if s == avx2 {
		return func(table mem) vec {
			values, all := s.zero(), s.bits(1<<31)
			VGATHERDPS(all, table.Idx(index, 4), values)
			return values
		}
	}
	upper := K()
	VPMOVD2M(s.apply(VPSLLD, operand.U8(26), index), upper)
	return func(table mem) vec {
		low, high := s.load(table), s.load(table.Offset(128))
		VPERMT2PS(table.Offset(64), index, low)
		VPERMT2PS(table.Offset(192), index, high)
		VMOVAPS(high, upper, low)
		return low
	}
}
