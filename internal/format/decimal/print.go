package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// AppendExact appends the shortest text that reads back as v, which is finite.
func AppendExact(dst []byte, v float64) []byte {
	size := math.Abs(v)
	if size >= 1e-4 && size < 1e9 {
		// Most values came from a file with fewer digits. Nine that read back are the shortest.
		if digits, shift, ok := nineDigits(size); ok && float64(digits)/exactPowers[shift] == size {
			return appendFixed(dst, math.Signbit(v), digits, shift)
		}
	}
	if size >= 1e-4 && size < 1e15 {
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// AppendRounded appends v, which is finite, to the nine significant digits that identify a float32.
// The text is that of %.9g.
func AppendRounded(dst []byte, v float64) []byte {
	if size := math.Abs(v); size >= 1e-4 && size < 1e9 {
		if digits, shift, ok := nineDigits(size); ok {
			return appendFixed(dst, math.Signbit(v), digits, shift)
		}
	}
	return strconv.AppendFloat(dst, v, 'g', 9, 64)
}

// decades[i] is 10^(i-5).
var decades = [...]float64{1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// nineDigits rounds v, from 1e-4 up to 1e9, to digits / 10^shift. It gives up near a tie, which the
// rounding of its one product could turn the wrong way.
func nineDigits(v float64) (digits uint32, shift int, ok bool) {
	const log2 = 1233 // of 4096
	decade := (int(math.Float64bits(v)>>52) - 1023) * log2 >> 12
	var above int
	if v >= decades[decade+6] {
		above = 1
	}
	shift = 8 - decade - above
	scaled := float64(v * exactPowers[shift])
	rounded := int64(scaled + 0.5)
	return uint32(rounded), shift, math.Abs(scaled-float64(rounded)) < 0.4999 && rounded < 1e9
}

// appendFixed appends digits / 10^shift without trailing zeros. There are nine digits. It stores
// whole words and then takes what counts, because branches on such data are mostly mispredicted.
func appendFixed(dst []byte, negative bool, digits uint32, shift int) []byte {
	const zeros, room = 0x3030303030303030, 32
	le := binary.LittleEndian
	dst = slices.Grow(dst, room)
	out := (*[room]byte)(dst[len(dst) : len(dst)+room])
	out[0] = '-'
	var at int
	if negative {
		at = 1
	}
	first, rest := byte(digits/1e8), spreadDigits(digits%1e8)
	count := 9 - bits.LeadingZeros64(rest)/8
	rest |= zeros
	if whole := 9 - shift; whole <= 0 {
		le.PutUint64(out[at:], zeros-('0'-'.')<<8) // 0.000000
		at += 2 - whole
		out[at] = '0' + first
		le.PutUint64(out[at+1:], rest)
		at += count
	} else {
		out[at] = '0' + first
		le.PutUint64(out[at+1:], rest)
		out[at+whole] = '.'
		le.PutUint64(out[at+whole+1:], rest>>(8*uint(whole-1)))
		if at += whole; count > whole {
			at += 1 + count - whole
		}
	}
	return dst[:len(dst)+at]
}

// spreadDigits puts the eight decimal digits of n into the bytes of a word, the first lowest. It
// divides halves, then quarters, all at once, by multiplying with reciprocals.
func spreadDigits(n uint32) uint64 {
	fours := uint64(n/1e4) | uint64(n%1e4)<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
