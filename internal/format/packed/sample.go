// Package packed reads numbers where they lie in a binary file, with no copy.
package packed

import (
	"encoding/binary"
	"math"
	"slices"
)

// A Kind is a family of binary numbers. The names are NumPy's.
type Kind string

// The kinds of sample.
const (
	Signed   Kind = "i"
	Unsigned Kind = "u"
	Float    Kind = "f"
)

// A Sample says how one number is stored.
type Sample struct {
	Kind      Kind `json:"kind"`
	Size      int  `json:"size"` // in bytes
	BigEndian bool `json:"big_endian,omitempty"`
}

// Valid reports whether Decode can read such samples.
func (s Sample) Valid() bool {
	if s.Kind == Float {
		return slices.Contains([]int{2, 4, 8}, s.Size)
	}
	return (s.Kind == Signed || s.Kind == Unsigned) && s.Size >= 1 && s.Size <= 8
}

// Decode reads count consecutive samples from src into every stride'th place of dst, as
// sample*gain + offset.
func (s Sample) Decode(dst []float64, stride int, src []byte, count int, gain, offset float64) {
	le := binary.LittleEndian
	src = src[:count*s.Size]
	// The conversions round each product, which keeps compilers from fusing it with the sum.
	switch s {
	case Sample{Kind: Signed, Size: 2}:
		for at := 0; len(src) >= 2; src, at = src[2:], at+stride {
			dst[at] = float64(float64(int16(le.Uint16(src)))*gain) + offset
		}
	case Sample{Kind: Signed, Size: 3}:
		for at := 0; len(src) >= 3; src, at = src[3:], at+stride {
			dst[at] = float64(float64(int32(le.Uint16(src))|int32(int8(src[2]))<<16)*gain) + offset
		}
	case Sample{Kind: Signed, Size: 4}:
		for at := 0; len(src) >= 4; src, at = src[4:], at+stride {
			dst[at] = float64(float64(int32(le.Uint32(src)))*gain) + offset
		}
	case Sample{Kind: Float, Size: 4}:
		for at := 0; len(src) >= 4; src, at = src[4:], at+stride {
			dst[at] = float64(float64(math.Float32frombits(le.Uint32(src)))*gain) + offset
		}
	case Sample{Kind: Float, Size: 8}:
		for at := 0; len(src) >= 8; src, at = src[8:], at+stride {
			dst[at] = float64(math.Float64frombits(le.Uint64(src))*gain) + offset
		}
	default:
		for at := 0; len(src) > 0; src, at = src[s.Size:], at+stride {
			dst[at] = float64(s.value(src)*gain) + offset
		}
	}
}

// value reads one sample of any kind.
func (s Sample) value(src []byte) float64 {
	var bits uint64
	for i, b := range src[:s.Size] {
		if s.BigEndian {
			i = s.Size - 1 - i
		}
		bits |= uint64(b) << (8 * i)
	}
	switch {
	case s.Kind == Unsigned:
		return float64(bits)
	case s.Kind == Signed:
		spare := 64 - 8*s.Size
		return float64(int64(bits<<spare) >> spare)
	case s.Size == 2:
		return half(uint16(bits))
	case s.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// half widens an IEEE 754 number of 16 bits.
func half(bits uint16) float64 {
	const rebias = 0x1p112 // from the exponent bias of 15 to float32's 127
	wide := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		wide |= 0x7f800000 // infinity or NaN
	}
	return float64(math.Float32frombits(wide)) * rebias
}
