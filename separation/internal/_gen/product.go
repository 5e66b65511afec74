package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Strides are in bytes.
var _ = define("kernel",
	kernel{"mul32", "func(c, a, b []float32, cRow, aRow, aCol, bRow, m, k, n, add int)", single.mul},
	kernel{"mul64", "func(c, a, b []float64, cRow, aRow, aCol, bRow, m, k, n, add int)", double.mul},
	kernel{"addDots", "func(c, a, b []float32, cRow, aRow, bRow, m, k, n int)", addDots},
)

// A precision holds the instructions that differ between float32 and float64.
type precision struct {
	bytes                int
	broadcast, fma, move func(...op)
}

var (
	single = precision{4, VBROADCASTSS, VFMADD231PS, VMOVUPS}
	double = precision{8, VBROADCASTSD, VFMADD231PD, VMOVUPD}
)

// rows addresses up to four rows from one register.
type rows struct{ stride, triple reg.Register }

func rowsOf(stride string) rows {
	r := rows{integer(stride), GP64()}
	LEAQ(mem{Base: r.stride, Index: r.stride, Scale: 2}, r.triple)
	return r
}

func (r rows) at(base reg.Register, row int) mem {
	first := mem{Base: base}
	return []mem{first, first.Idx(r.stride, 1), first.Idx(r.stride, 2), first.Idx(r.triple, 1)}[row]
}

// mul emits c = a·b, or c += a·b. A panel of b's columns stays in cache while the rows of a pass by,
// and each block of c stays in registers.
func (p precision) mul(s isa) {
	lanes := s.bytes / p.bytes
	widths := []int{4, 2}
	if s == avx2 {
		widths = []int{3, 2}
	}
	a, left, column := rowsOf("aRow"), integer("n"), GP64()
	XORQ(column, column)
	for _, width := range widths {
		countDown(left, width*lanes, func() {
			p.panel(s, a, column, width, s.load, func(v vec, to mem) { VMOVUPS(v, to) })
			ADDQ(operand.U32(width*s.bytes), column)
		})
	}
	loop, done := label("loop"), label("done")
	Label(string(loop))
	CMPQ(left, operand.U32(0))
	JLE(done)
	load, store := p.masked(s, left)
	p.panel(s, a, column, 1, load, store)
	ADDQ(operand.U32(s.bytes), column)
	SUBQ(operand.U32(lanes), left)
	JMP(loop)
	Label(string(done))
}

// panel emits the product for width vectors of columns, from a byte offset on.
func (p precision) panel(s isa, a rows, column reg.Register, width int, load func(op) vec, store func(vec, mem)) {
	aTop, cTop, left := slice("a").Base, slice("c").Base, integer("m")
	ADDQ(column, cTop)
	for _, height := range []int{4, 2, 1} {
		countDown(left, height, func() {
			sums := make([]vec, height*width)
			for i := range sums {
				sums[i] = s.zero()
			}
			eachSum := func(c reg.Register, visit func(vec, mem)) {
				for i, sum := range sums {
					visit(sum, mem{Base: c, Disp: i % width * s.bytes})
					if i%width == width-1 {
						ADDQ(argument("cRow"), c)
					}
				}
			}
			fresh := label("fresh")
			CMPQ(argument("add"), operand.U32(0))
			JE(fresh)
			eachSum(clone(cTop), func(sum vec, c mem) { VMOVUPS(load(c), sum) })
			Label(string(fresh))

			aNext, b, aCol, bRow := clone(aTop), slice("b"), integer("aCol"), integer("bRow")
			ADDQ(column, b.Base)
			countDown(integer("k"), 1, func() {
				bs := make([]vec, width)
				for j := range bs {
					bs[j] = load(b.Offset(j * s.bytes))
				}
				for i := range height {
					factor := s.apply(p.broadcast, a.at(aNext, i))
					for j := range bs {
						p.fma(bs[j], factor, sums[i*width+j])
					}
				}
				ADDQ(aCol, aNext)
				ADDQ(bRow, b.Base)
			})
			eachSum(cTop, store)
			LEAQ(mem{Base: aTop, Index: a.stride, Scale: uint8(height)}, aTop)
		})
	}
}

var ramp mem // 32 bytes of ones, then 32 of zeros

// masked gives a load and a store that touch no more than count elements.
func (p precision) masked(s isa, count reg.Register) (load func(op) vec, store func(vec, mem)) {
	used := GP64()
	MOVQ(operand.U32(s.bytes/p.bytes), used)
	CMPQ(count, used)
	CMOVQLT(count, used)
	if s == avx512 {
		bits, mask := GP64(), K()
		XORQ(bits, bits)
		BTSQ(used, bits)
		DECQ(bits)
		KMOVW(bits.As32(), mask)
		load = func(from op) vec {
			v := s.zero()
			p.move(from, mask, v)
			return v
		}
		return load, func(v vec, to mem) { p.move(v, mask, to) }
	}
	if ramp.Base == nil {
		ramp = GLOBL("ramp", RODATA|NOPTR)
		for i := range 8 {
			DATA(8*i, operand.I64(i/4-1))
		}
	}
	address := GP64()
	LEAQ(ramp, address)
	NEGQ(used)
	mask := s.load(mem{Base: address, Index: used, Scale: uint8(p.bytes), Disp: 32})
	load = func(from op) vec {
		v := s.vec()
		VMASKMOVPS(from, mask, v)
		return v
	}
	return load, func(v vec, to mem) { VMASKMOVPS(v, mask, to) }
}

// addDots emits c += a·bᵀ, for a and b of whole vectors.
func addDots(s isa) {
	heights := []int{4, 1}
	if s == avx2 {
		heights = []int{2, 1}
	}
	a, b := rowsOf("aRow"), rowsOf("bRow")
	aTop, cTop, rowsLeft := slice("a").Base, slice("c").Base, argument("m")
	for _, height := range heights {
		countDown(rowsLeft, height, func() {
			bTop, c, left := slice("b").Base, clone(cTop), integer("n")
			for _, width := range []int{4, 1} {
				countDown(left, width, func() {
					s.addSums(c, s.dots(a, b, clone(aTop), clone(bTop), height, width))
					LEAQ(mem{Base: bTop, Index: b.stride, Scale: uint8(width)}, bTop)
					ADDQ(operand.U32(4*width), c)
				})
			}
			LEAQ(mem{Base: aTop, Index: a.stride, Scale: uint8(height)}, aTop)
			LEAQ(mem{Base: cTop, Index: integer("cRow"), Scale: uint8(height)}, cTop)
		})
	}
}

// dots emits the products of height rows of a with width rows of b, summed in each lane.
func (s isa) dots(a, b rows, aNext, bNext reg.Register, height, width int) [][]vec {
	sums := make([][]vec, height)
	for i := range sums {
		for range width {
			sums[i] = append(sums[i], s.zero())
		}
	}
	countDown(integer("k"), s.lanes(), func() {
		as := make([]vec, height)
		for i := range as {
			as[i] = s.load(a.at(aNext, i))
		}
		for j := range width {
			bj := s.load(b.at(bNext, j))
			for i := range as {
				VFMADD231PS(as[i], bj, sums[i][j])
			}
		}
		ADDQ(operand.U32(s.bytes), aNext)
		ADDQ(operand.U32(s.bytes), bNext)
	})
	return sums
}

// addSums adds the total of each vector to its place in c. A row holds one vector or four.
func (s isa) addSums(corner reg.Register, sums [][]vec) {
	c := mem{Base: clone(corner)}
	for _, row := range sums {
		if len(row) == 1 {
			total := s.total(row[0])
			VADDSS(c, total, total)
			VMOVSS(total, c)
		} else {
			zip := func(low, high func(...op), x, y vec) vec { return s.add(s.apply(low, y, x), s.apply(high, y, x)) }
			first, second := zip(VUNPCKLPS, VUNPCKHPS, row[0], row[1]), zip(VUNPCKLPS, VUNPCKHPS, row[2], row[3])
			totals := s.fold(zip(VUNPCKLPD, VUNPCKHPD, first, second))
			VADDPS(c, totals, totals)
			VMOVUPS(totals, c)
		}
		ADDQ(argument("cRow"), c.Base)
	}
}
