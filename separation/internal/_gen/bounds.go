package main

import (
	. "github.com/mmcloughlin/avo/build"
)

// The stride is in bytes.
var _ = define("kernel", kernel{"bounds", "func(low, high *[8]float64, x []float64, rows, stride int)", bounds})

func bounds(s isa) {
	for offset := 0; offset < 64; offset += s.bytes {
		x, stride := slice("x").Offset(offset), integer("stride")
		low, high, faults := s.load(x), s.load(x), s.zero()
		countDown(integer("rows"), 1, func() {
			v := s.load(x)
			VMINPD(v, low, low)
			VMAXPD(v, high, high)
			VORPD(s.apply(VSUBPD, v, v), faults, faults) // zero, or NaN
			ADDQ(stride, x.Base)
		})
		VMOVUPD(low, address("low").Offset(offset))
		VMOVUPD(s.apply(VADDPD, faults, high), address("high").Offset(offset))
	}
}
