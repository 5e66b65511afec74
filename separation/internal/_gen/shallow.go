package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These serve a network of one hidden layer, whose way back needs only the gates: which units were on.
// Units come in fours and samples in sixty-fours. Strides are in bytes.
var _ = define("nn",
	kernel{"shallow", "func(out, gates, w, v, x []float32, wRow, xRow, inputs int)", shallow},
	kernel{"gatedSums", "func(c, gates, x []float32, cRow, xRow, inputs, units, samples int)", gatedSums},
	kernel{"gatedWeights", "func(dx, gates, w, v, g []float32, dxRow, wRow, inputs int)", gatedWeights},
)

// A gate is a bit in a mask under AVX-512, and 0 or 1 as a float32 under AVX2. Each unit has a row
// for 512 samples, and a cache line more. gateBytes gives the size of a vector's gates and of a row.
func (s isa) gateBytes() (vector, row int) {
	if s == avx512 {
		return 2, 64
	}
	return 32, 2048 + 64
}

func (s isa) gateAt(base reg.Register, unit, vector int) mem {
	size, row := s.gateBytes()
	return mem{Base: base, Disp: unit*row + vector*size}
}

func (s isa) loadGates(from mem) op {
	if s == avx2 {
		return s.load(from)
	}
	mask := K()
	KMOVW(from, mask)
	return mask
}

// addGated adds x to sum where the gates are open. Some processors have adders beside their
// multipliers, so every other turn multiplies by one.
func (s isa) addGated(sum, x vec, gates op, one vec, turn int) {
	switch {
	case s == avx2:
		VFMADD231PS(gates, x, sum)
	case turn%2 == 0:
		VADDPS(x, sum, gates, sum)
	default:
		VFMADD231PS(one, x, gates, sum)
	}
}

// tile gives rows × columns vectors of zeros.
func (s isa) tile(rows, columns int) [][]vec {
	sums := make([][]vec, rows)
	for i := range sums {
		for range columns {
			sums[i] = append(sums[i], s.zero())
		}
	}
	return sums
}

// blocks emits body for each block of the named slice's samples, with the byte offset of the block
// and the address of its first gates. It passes the block's width in vectors.
func (s isa) blocks(name string, body func(offset, gates reg.Register, width int)) {
	width, gates := s.lanes()/4, slice("gates").Base
	each(name, width*s.lanes(), func(i reg.Register) {
		offset := clone(i)
		SHLQ(operand.U8(2), offset)
		body(offset, gates, width)
		LEAQ(s.gateAt(gates, 0, width), gates)
	})
}

func shallow(s isa) {
	w := rowsOf("wRow")
	s.blocks("out", func(offset, first reg.Register, width int) {
		outs, wTop, v, gates := s.tile(1, width)[0], slice("w").Base, slice("v"), clone(first)
		countDown(Load(Param("v").Len(), GP64()), 4, func() {
			sums, wNext, x := s.tile(4, width), clone(wTop), slice("x")
			ADDQ(offset, x.Base)
			countDown(integer("inputs"), 1, func() {
				var xs []vec
				for k := range width {
					xs = append(xs, s.load(x.Offset(k*s.bytes)))
				}
				for h, row := range sums {
					factor := s.broadcast(w.at(wNext, h))
					for k, sum := range row {
						VFMADD231PS(xs[k], factor, sum)
					}
				}
				ADDQ(operand.U32(4), wNext)
				ADDQ(argument("xRow"), x.Base)
			})
			zero := s.zero()
			for h, row := range sums {
				factor := s.broadcast(v.Offset(4 * h))
				for k, unit := range row {
					if s == avx2 {
						VMOVUPS(s.wherePositive(unit, s.splat(1)), s.gateAt(gates, h, k))
						VFMADD231PS(s.max(unit, zero), factor, outs[k])
						continue
					}
					mask := K()
					VCMPPS(less, unit, zero, mask)
					KMOVW(mask, s.gateAt(gates, h, k))
					VFMADD231PS(unit, factor, mask, outs[k])
				}
			}
			LEAQ(mem{Base: wTop, Index: w.stride, Scale: 4}, wTop)
			LEAQ(s.gateAt(gates, 4, 0), gates)
			ADDQ(operand.U32(16), v.Base)
		})
		out := slice("out")
		for k, sum := range outs {
			VMOVUPS(sum, out.Offset(k*s.bytes).Idx(offset, 1))
		}
	})
}

// gatedSums emits c[j][h] += Σ x[j][s] over the samples on which unit h was on.
func gatedSums(s isa) {
	heights := []int{4, 2, 1}
	if s == avx2 {
		heights = heights[1:]
	}
	x, xTop, cTop, left, one := rowsOf("xRow"), slice("x").Base, slice("c").Base, integer("inputs"), s.splat(1)
	for _, height := range heights {
		countDown(left, height, func() {
			first, c := slice("gates").Base, clone(cTop)
			countDown(integer("units"), 4, func() {
				sums, gates, xNext := s.tile(height, 4), clone(first), clone(xTop)
				countDown(integer("samples"), s.lanes(), func() {
					var xs []vec
					for j := range height {
						xs = append(xs, s.load(x.at(xNext, j)))
					}
					for h := range 4 {
						open := s.loadGates(s.gateAt(gates, h, 0))
						for j, row := range sums {
							s.addGated(row[h], xs[j], open, one, j)
						}
					}
					LEAQ(s.gateAt(gates, 0, 1), gates)
					ADDQ(operand.U32(s.bytes), xNext)
				})
				s.addSums(c, sums)
				LEAQ(s.gateAt(first, 4, 0), first)
				ADDQ(operand.U32(16), c)
			})
			LEAQ(mem{Base: xTop, Index: x.stride, Scale: uint8(height)}, xTop)
			LEAQ(mem{Base: cTop, Index: integer("cRow"), Scale: uint8(height)}, cTop)
		})
	}
}

// gatedWeights emits dx[j][s] = g[s]·Σ v[h]·w[h][j] over the units that were on.
func gatedWeights(s isa) {
	one := s.splat(1)
	s.blocks("g", func(offset, first reg.Register, width int) {
		dx, wLeft, left := slice("dx"), slice("w").Base, integer("inputs")
		ADDQ(offset, dx.Base)
		for _, height := range []int{4, 2, 1} {
			countDown(left, height, func() {
				sums, gates, w, v := s.tile(height, width), clone(first), mem{Base: clone(wLeft)}, slice("v")
				each("v", 1, func(h reg.Register) {
					var open []op
					for k := range width {
						open = append(open, s.loadGates(s.gateAt(gates, 0, k)))
					}
					factor := s.broadcast(v.Idx(h, 4))
					for j, row := range sums {
						weight := s.mul(factor, s.broadcast(w.Offset(4*j)))
						for k, sum := range row {
							s.addGated(sum, weight, open[k], one, k)
						}
					}
					LEAQ(s.gateAt(gates, 1, 0), gates)
					ADDQ(argument("wRow"), w.Base)
				})
				g := slice("g")
				for _, row := range sums {
					for k, sum := range row {
						VMOVUPS(s.mul(sum, g.Offset(k*s.bytes).Idx(offset, 1)), dx.Offset(k*s.bytes))
					}
					ADDQ(argument("dxRow"), dx.Base)
				}
				ADDQ(operand.U32(4*height), wLeft)
			})
		}
	})
}
