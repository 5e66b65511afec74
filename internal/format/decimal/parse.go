// Package decimal reads and prints numbers in the middle of a text. It gives what strconv gives, and
// is several times faster on the short numbers that recordings are saved as.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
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
		mantissa, end = appendManyDigits(mantissa, text, fraction)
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
	for at := first; digits > 19 && at < end && (text[at] == '0' || text[at] == mark); at++ {
		if text[at] == '0' { // leading zeros cannot have overflowed the mantissa
			digits--
		}
	}
	short := mantissa <= 1<<53 // then both operands below are exact, and the one rounding is the right one
	switch {
	case digits > 19 || exponent < -22 || exponent > 22 || exponent > 0 && !short:
		return parseLong(text, start, end, mark)
	case !short:
		value = divide(mantissa, -exponent)
	case exponent < 0:
		value = float64(int64(mantissa)) / exactPowers[-exponent]
	default:
		value = float64(int64(mantissa)) * exactPowers[exponent]
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(negative)<<63), end
}

// divide rounds n / 10^power correctly. It divides integers to over 60 bits, and lets the lowest say
// whether anything remained, which is all that the conversion needs to break a tie.
func divide(n uint64, power int) float64 {
	ten := math.Float64bits(exactPowers[power])
	divisor, scale := ten<<11|1<<63, int(ten>>52)-1023-63 // 10^power = divisor × 2^scale
	shift := bits.LeadingZeros64(n)
	n <<= shift
	quotient, remainder := bits.Div64(n>>2, n<<62, divisor)
	return float64(int64(quotient|min(remainder, 1))) * math.Float64frombits(uint64(1023-62-shift-scale)<<52)
}

var wholePowers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// appendManyDigits is appendDigits on eight bytes at a time, with no branch on how many are digits.
func appendManyDigits(n uint64, text []byte, at int) (uint64, int) {
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:]) ^ 0x3030303030303030
		count := bits.TrailingZeros64(((word+0x7676767676767676)|word)&0x8080808080808080) / 8
		// Drop what follows the digits, then merge neighbours into pairs, fours and the whole.
		word <<= 64 - 8*uint(count)
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		word = (word*10000 + word>>32) & 0xffffffff
		if n, at = n*wholePowers[count]+word, at+count; at == len(text) || text[at]-'0' > 9 {
			return n, at
		}
	}
	return appendDigits(n, text, at)
}

// appendDigits extends n by the digits from text[at] on, and returns where they end.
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
