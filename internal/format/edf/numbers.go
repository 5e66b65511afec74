package edf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// numberWidth is all the room that the header has for a number.
const numberWidth = 8

// spell writes v exactly, within numberWidth if there is a way.
func spell(v float64) string {
	plain := strconv.FormatFloat(v, 'f', -1, 64)
	if len(plain) == numberWidth+1 && math.Abs(v) < 1 {
		plain = strings.Replace(plain, "0.", ".", 1)
	}
	if len(plain) <= numberWidth {
		return plain
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	return fmt.Sprintf("%s%sE%d", whole, fraction, exponent-len(fraction))
}

// spellable returns the number with most digits that the header can hold, near v: not below it if
// direction is 1, not above it if -1, and nearest if 0.
func spellable(v, direction float64) float64 {
	for digits := numberWidth; ; digits-- {
		round := func(v float64) float64 {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
			return rounded
		}
		rounded := round(v)
		if (rounded-v)*direction < 0 {
			rounded = round(rounded + direction*math.Pow10(int(math.Floor(math.Log10(math.Abs(v))))-digits+1))
		}
		if digits == 1 || len(spell(rounded)) <= numberWidth {
			return rounded
		}
	}
}

// chooseRecord returns the rows and seconds of a record for a signal that has no records yet. It
// prefers the longest record of up to a second that divides the signal, and else the shortest, which
// needs least padding. Either way the header must be able to state the rate. It returns 0 rows if it cannot.
func chooseRecord(samples int, rate float64) (rows int, seconds float64) {
	const mostRows = 1 << 18
	tolerance := 1e-6
	if rate == math.Round(rate) {
		tolerance = 1e-12
	}
	states := func(rows int) bool {
		exact := float64(rows) / rate
		if math.Abs(math.Round(exact*1e7)/1e7/exact-1) > tolerance { // quickly, since no more decimals fit
			return false
		}
		seconds = spellable(exact, 0)
		return math.Abs(seconds/exact-1) <= tolerance && !strings.Contains(spell(seconds), "E")
	}
	for rows = int(min(math.Ceil(rate), float64(samples), mostRows)); rows > 0; rows-- {
		if samples%rows == 0 && states(rows) {
			return rows, seconds
		}
	}
	for rows = 1; rows <= int(min(math.Ceil(rate), mostRows))+1; rows++ {
		if states(rows) {
			return rows, seconds
		}
	}
	return 0, 0
}
