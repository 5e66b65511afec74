package delimited

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// BIOPAC's AcqKnowledge states the sampling period, and under its header how many samples each channel has.
var (
	biopacPeriod  = regexp.MustCompile(`(?:^|[\r\n])"?(\d+(?:[.,]\d+)?) msec/sample`)
	biopacChannel = regexp.MustCompile(`^CH\d+$`)
	biopacCount   = regexp.MustCompile(`^([1-9]\d*( samples)?)?$`)
)

// biopacRate is the rate that a line such as "0.5 msec/sample" gives, or 0.
func biopacRate(preamble []byte) float64 {
	if match := biopacPeriod.FindSubmatch(preamble); match != nil {
		if period, _ := strconv.ParseFloat(strings.Replace(string(match[1]), ",", ".", 1), 64); period > 1e-9 {
			return 1000 / period
		}
	}
	return 0
}

// isBIOPACCounts reports whether lines[i] is such a row of counts. Where the titles were deleted,
// it must repeat one count, above a row of fractions.
func (l layout) isBIOPACCounts(head []byte, lines []line, i int) bool {
	if i < 1 || i+1 >= len(lines) {
		return false
	}
	header, counts := lines[i-1].cells, lines[i].cells
	if !biopacChannel.Match(unquote(header[filled(header)-1])) ||
		slices.ContainsFunc(counts, func(cell []byte) bool { return !biopacCount.Match(unquote(cell)) }) {
		return false
	}
	next := lines[i+1].cells
	return biopacRate(head[:lines[i].start]) > 0 || distinct(counts) == 1 && filled(counts) > 1 && l.allFractions(next[1:])
}

// optionalColumns is how many cells some rows may have beyond the usual ones. OpenBCI's early
// software appended its accelerometer only where that had been read, and says so above the rows.
func optionalColumns(preamble []byte) int {
	if bytes.Contains(preamble, []byte("with optional columns at end")) {
		return 3
	}
	return 0
}
