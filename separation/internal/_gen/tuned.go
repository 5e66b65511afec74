package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Strides are in bytes.
var _ = define("tuned",
	kernel{"energy", "func(e, slope, y []float32)", energy},
	kernel{"splines", "func(value, slope, along []float32, interval []int32, own, others, knots []float32, othersRow, n int, half float32)", splines},
	kernel{"across", "func(dOthers, weight, along []float32, interval []int32, knots []float32, othersRow, n int)", across},
	kernel{"spread", "func(gradient, weight, along []float32, interval []int32, others []float32, row, tableBytes, vectorBytes, n, samples int)", spread},
)

var _ = define("../mine",
	kernel{"vary", "func(out, a, dy, de, wy, we, v []float32, aRow int)", vary},
	kernel{"varyBack", "func(gy, ge, da, dwy, dwe, dv, g, a, dy, de, wy, we, v []float32, aRow int)", varyBack},
)

func energy(s isa) {
	e, slope, y := slice("e"), slice("slope"), slice("y")
	each("y", s.lanes(), func(i reg.Register) {
		v, gain := s.load(y.Idx(i, 4)), s.splat(3.6)
		root := s.sqrt(s.fma(v, v, s.splat(4)))
		VMOVUPS(s.fma(gain, root, s.splat(-8)), e.Idx(i, 4))
		VMOVUPS(s.div(s.mul(gain, v), root), slope.Idx(i, 4))
	})
}

func splines(s isa) {
	value, slope, along, interval, own := slice("value"), slice("slope"), slice("along"), slice("interval"), slice("own")
	othersRow := integer("othersRow")
	each("own", s.lanes(), func(i reg.Register) {
		y, half := s.load(own.Idx(i, 4)), s.scalar("half")
		inverse := s.div(s.splat(1), s.sqrt(s.fma(y, y, s.splat(9))))
		place := s.mul(half, s.min(s.max(s.fma(y, inverse, s.splat(1)), s.zero()), s.splat(1.99999)))
		k := s.apply(VCVTTPS2DQ, place)
		t := s.sub(place, s.apply(VCVTDQ2PS, k))
		VMOVUPS(k, interval.Idx(i, 4))
		VMOVUPS(t, along.Idx(i, 4))
		VMOVUPS(s.mul(s.mul(s.mul(half, s.splat(9)), inverse), s.mul(inverse, inverse)), slope.Idx(i, 4))

		read, low, high := s.lookUp32(k), s.zero(), s.zero()
		others, knots := slice("others"), slice("knots")
		countDown(integer("n"), 1, func() {
			other := s.load(others.Idx(i, 4))
			VFMADD231PS(other, read(knots), low)
			VFMADD231PS(other, read(knots.Offset(4)), high)
			ADDQ(othersRow, others.Base)
			ADDQ(operand.U32(128), knots.Base)
		})
		rise := s.sub(high, low)
		VMOVUPS(s.fma(rise, along.Idx(i, 4), low), value.Idx(i, 4))
		VMOVUPS(s.mul(rise, slope.Idx(i, 4)), slope.Idx(i, 4))
	})
}

func across(s isa) {
	weight, along, interval, othersRow := slice("weight"), slice("along"), slice("interval"), integer("othersRow")
	each("weight", s.lanes(), func(i reg.Register) {
		read, upper := s.lookUp32(s.load(interval.Idx(i, 4))), s.mul(s.load(weight.Idx(i, 4)), along.Idx(i, 4))
		lower := s.sub(s.load(weight.Idx(i, 4)), upper)
		others, knots := slice("dOthers"), slice("knots")
		countDown(integer("n"), 1, func() {
			sum := s.fma(lower, read(knots), others.Idx(i, 4))
			VFMADD231PS(upper, read(knots.Offset(4)), sum)
			VMOVUPS(sum, others.Idx(i, 4))
			ADDQ(othersRow, others.Base)
			ADDQ(operand.U32(128), knots.Base)
		})
	})
}

// lookUp32 gives the function that reads a table of 32 values at each lane's index.
func (s isa) lookUp32(index vec) func(table mem) vec {
	if s == avx512 {
		return func(table mem) vec {
			values := s.load(table)
			VPERMT2PS(table.Offset(64), index, values)
			return values
		}
	}
	bit3, bit4 := s.apply(VPSLLD, operand.U8(28), index), s.apply(VPSLLD, operand.U8(27), index)
	choose := func(bit, clear, set vec) vec {
		VBLENDVPS(bit, set, clear, clear)
		return clear
	}
	return func(table mem) vec {
		eighth := func(k int) vec { return s.apply(VPERMPS, table.Offset(32*k), index) }
		return choose(bit4, choose(bit3, eighth(0), eighth(1)), choose(bit3, eighth(2), eighth(3)))
	}
}

// spread takes the components in its inner loop, since successive samples of one often fall in the
// same interval, and would wait for each other.
func spread(s isa) {
	row, tableBytes, vectorBytes := integer("row"), integer("tableBytes"), integer("vectorBytes")
	weight, along, interval, column := slice("weight"), slice("along"), slice("interval"), GP64()
	XORQ(column, column)
	countDown(clone(vectorBytes), s.bytes, func() {
		others, sample := slice("others"), GP64()
		XORQ(sample, sample)
		countDown(integer("samples"), 1, func() {
			y, table, at := s.load(others.Idx(column, 1)), slice("gradient"), clone(sample)
			ADDQ(column, table.Base)
			countDown(integer("n"), 1, func() {
				k := GP64()
				MOVLQSX(interval.Idx(at, 1), k)
				IMULQ(vectorBytes, k)
				ADDQ(table.Base, k)
				low, high := mem{Base: k}, mem{Base: k}.Idx(vectorBytes, 1)
				whole := s.mul(y, s.broadcast(weight.Idx(at, 1)))
				upper := s.mul(whole, s.broadcast(along.Idx(at, 1)))
				VMOVUPS(s.add(s.sub(whole, upper), low), low)
				VMOVUPS(s.add(upper, high), high)
				ADDQ(row, at)
				ADDQ(tableBytes, table.Base)
			})
			ADDQ(vectorBytes, others.Base)
			ADDQ(operand.U32(4), sample)
		})
		ADDQ(operand.U32(s.bytes), column)
	})
}

// vary takes two vectors of samples at a time, which hides the latency of their sums.
func vary(s isa) {
	out, dy, de, wy, we, v, aRow := slice("out"), slice("dy"), slice("de"), slice("wy"), slice("we"), slice("v"), integer("aRow")
	each("out", 2*s.lanes(), func(i reg.Register) {
		a, zero := slice("a"), s.zero()
		at := func(m mem, k int) mem { return m.Offset(k*s.bytes).Idx(i, 4) }
		sums, ys, es := []vec{s.zero(), s.zero()}, []vec{s.load(at(dy, 0)), s.load(at(dy, 1))}, []vec{s.load(at(de, 0)), s.load(at(de, 1))}
		each("v", 1, func(h reg.Register) {
			ofY, ofE, ofUnit := s.broadcast(wy.Idx(h, 4)), s.broadcast(we.Idx(h, 4)), s.broadcast(v.Idx(h, 4))
			for k, sum := range sums {
				unit := s.fma(ofY, ys[k], at(a, k))
				VFMADD231PS(ofE, es[k], unit)
				VFMADD231PS(ofUnit, s.max(unit, zero), sum)
			}
			ADDQ(aRow, a.Base)
		})
		for k, sum := range sums {
			VMOVUPS(sum, at(out, k))
		}
	})
}

func varyBack(s isa) {
	gy, ge, da, g, a, dy, de := slice("gy"), slice("ge"), slice("da"), slice("g"), slice("a"), slice("dy"), slice("de")
	each("v", 1, func(h reg.Register) {
		ofY, ofE, ofUnit := s.broadcast(slice("wy").Idx(h, 4)), s.broadcast(slice("we").Idx(h, 4)), s.broadcast(slice("v").Idx(h, 4))
		dwy, dwe, dv := s.zero(), s.zero(), s.zero()
		each("g", s.lanes(), func(i reg.Register) {
			addTo := func(m mem, x, y vec) { VMOVUPS(s.fma(x, y, m.Idx(i, 4)), m.Idx(i, 4)) }
			y, e := s.load(dy.Idx(i, 4)), s.load(de.Idx(i, 4))
			unit := s.fma(ofY, y, a.Idx(i, 4))
			VFMADD231PS(ofE, e, unit)
			passed := s.wherePositive(unit, s.load(g.Idx(i, 4)))
			VFMADD231PS(passed, unit, dv)
			d := s.mul(passed, ofUnit)
			VFMADD231PS(d, y, dwy)
			VFMADD231PS(d, e, dwe)
			VMOVUPS(s.add(d, da.Idx(i, 4)), da.Idx(i, 4))
			addTo(gy, d, ofY)
			addTo(ge, d, ofE)
		})
		for k, sum := range []vec{dwy, dwe, dv} {
			place, total := slice([]string{"dwy", "dwe", "dv"}[k]).Idx(h, 4), s.total(sum)
			VADDSS(place, total, total)
			VMOVSS(total, place)
		}
		ADDQ(argument("aRow"), a.Base)
		ADDQ(argument("aRow"), da.Base)
	})
}
