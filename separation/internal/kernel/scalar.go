package kernel

import "math"

// These take float32 only as far as it goes, which makes them several times faster than package math.

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// signed is a, negated if b is negative.
func signed(a, b float32) float32 {
	return math.Float32frombits(math.Float32bits(a) ^ math.Float32bits(b)&(1<<31))
}

// exp is 2ᵏ·exp(r) with k = round(x / log 2), for x held between −43 and 88.
func exp(x float32) float32 {
	const high, low = 355.0 / 512, math.Ln2 - 355.0/512 // k·high is exact
	if x < -43 {
		x = -43
	} else if x > 88 {
		x = 88
	}
	k := int32(x*math.Log2E+100.5) - 100
	r := x - float32(k)*high - float32(k)*low
	rr := r * r
	series := 1 + r + rr*(1.0/2+r*(1.0/6)+rr*(1.0/24+r*(1.0/120)+rr*(1.0/720)))
	return math.Float32frombits(math.Float32bits(series) + uint32(k)<<23)
}

// log, of a positive normal x = 2ᵏ·m with m from √½ to √2, is k log 2 + 2 atanh((m−1) / (m+1)).
func log(x float32) float32 {
	k := int32(math.Float32bits(x)-math.Float32bits(math.Sqrt2/2)) >> 23
	m := math.Float32frombits(math.Float32bits(x) - uint32(k)<<23)
	t := (m - 1) / (m + 1)
	tt := t * t
	return float32(k)*math.Ln2 + t*(2+tt*(2.0/3+tt*(2.0/5+tt*(2.0/7))))
}
