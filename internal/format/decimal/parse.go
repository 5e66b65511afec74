// Package decimal reads numbers from the middle of a text, correctly rounded and without allocating.
package decimal

import (
	"math"
	"strconv"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Parse reads the number that starts at text[start], with the given decimal mark, and returns the
// index after it. That index is start if no finite number stands there.
func Parse(text []byte, start int, mark byte) (value float64, end int) {
	if start >= len(text) {
		return 0, start
	}
	// Signs are as good as random, so they are read without a branch.
	var negative, positive int
	if text[start] == '-' {
		negative = 1
	}
	if text[start] == '+' {
		positive = 1
	}
	first := start + negative + positive
	mantissa, end := appendDigits(0, text, first)
	digits, exponent := end-first, 0
	if end < len(text) && text[end] == mark {
		fraction := end + 1
		mantissa, end = appendDigits(mantissa, text, fraction)
		digits, exponent = digits+end-fraction, fraction-end
	}
	if digits == 0 {
		return 0, start
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		var power int
		power, end = parseExponent(text, end)
		exponent += power
	}
	if digits > 19 || mantissa > 1<<53 || exponent < -22 || exponent > 22 {
		return parseLong(text, start, end, mark)
	}
	// Both operands are exact, so the one rounding is the right one (Clinger, 1990).
	if value = float64(int64(mantissa)); exponent < 0 {
		value /= exactPowers[-exponent]
	} else {
		value *= exactPowers[exponent]
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(negative)<<63), end
}

func appendDigits(n uint64, text []byte, at int) (uint64, int) {
	for ; at < len(text) && text[at]-'0' < 10; at++ {
		n = n*10 + uint64(text[at]-'0')
	}
	return n, at
}

// parseExponent reads what follows the e at text[e], and leaves the e unread if that is no integer.
func parseExponent(text []byte, e int) (power, end int) {
	first, sign := e+1, 1
	if first < len(text) && (text[first] == '-' || text[first] == '+') {
		sign = ',' - int(text[first]) // the comma lies between plus and minus
		first++
	}
	n, end := appendDigits(0, text, first)
	switch {
	case end == first:
		return 0, e
	case end-first > 9:
		return 1e9, end // for parseLong to judge
	}
	return sign * int(n), end
}

func parseLong(text []byte, start, end int, mark byte) (float64, int) {
	number := append(make([]byte, 0, 32), text[start:end]...)
	if mark != '.' {
		for i, b := range number {
			if b == mark {
				number[i] = '.'
			}
		}
	}
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil {
		return 0, start
	}
	return value, end
}
