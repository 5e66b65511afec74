package delimited

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/unmix-dev/unmix/internal/format/decimal"
)

// A kind is what a cell holds.
type kind int

const (
	missing kind = iota
	number
	infinite
	word
)

// longestQuote bounds a quoted cell, so that a stray quote cannot swallow the file.
const longestQuote = 1 << 14

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (d dialect) separates(b byte) bool {
	return b == d.separator || d.separator == ' ' && b == '\t'
}

// skipPadding moves past spaces, and past tabs where they are no separator of their own.
func (d dialect) skipPadding(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' && d.separator != '\t') {
		at++
	}
	return at
}

// skipLineEnd moves past the CR, LF or CRLF at text[at], if there is one.
func skipLineEnd(text []byte, at int) int {
	if at < len(text) && text[at] == '\r' {
		at++
	}
	if at < len(text) && text[at] == '\n' {
		at++
	}
	return at
}

// split appends the cells of the line at text[at], and returns where the next line starts.
func (d dialect) split(text []byte, at int, cells [][]byte) ([][]byte, int) {
	for last := false; !last; {
		var cell []byte
		cell, at = d.cell(text, at)
		at, last = d.skipSeparator(text, at)
		cells = append(cells, cell)
	}
	return cells, at
}

// cell returns the cell at text[at], unpadded but still in its quotes, and where it ends.
func (d dialect) cell(text []byte, at int) (cell []byte, end int) {
	start := d.skipPadding(text, at)
	if end = start; end < len(text) && text[end] == '"' {
		end = d.quoteEnd(text, end)
	}
	for end < len(text) && !d.separates(text[end]) && !isLineEnd(text[end]) {
		end++
	}
	cell = text[start:end]
	if n := len(cell); n > 0 && (cell[0] >= utf8.RuneSelf || cell[0] <= ' ' || cell[n-1] >= utf8.RuneSelf || cell[n-1] <= ' ') {
		cell = bytes.Trim(cell, " \t\u00a0\ufeff\x00\x1a")
	}
	return cell, end
}

// skipSeparator moves from the end of a cell to the next, and reports whether that is on another line.
func (d dialect) skipSeparator(text []byte, at int) (next int, last bool) {
	next = d.skipPadding(text, at)
	switch {
	case next == len(text) || isLineEnd(text[next]):
		return skipLineEnd(text, next), true
	case d.separator == ' ':
		return next, false
	}
	return next + 1, false
}

// endsCell reports whether only padding lies between text[at] and the end of a cell.
func (d dialect) endsCell(text []byte, at int) bool {
	next := d.skipPadding(text, at)
	return next == len(text) || isLineEnd(text[next]) || text[next] == d.separator || d.separates(text[at])
}

// quoteEnd returns the index after the quote that closes the cell at text[open]. If none does, the
// opening quote is only a character.
func (d dialect) quoteEnd(text []byte, open int) int {
	for at := open + 1; at < min(len(text), open+longestQuote); at++ {
		if text[at] != '"' {
			continue
		}
		if at+1 < len(text) && text[at+1] == '"' {
			at++
			continue
		}
		if d.endsCell(text, at+1) {
			return at + 1
		}
		break
	}
	return open + 1
}

func unquote(cell []byte) []byte {
	if n := len(cell); n >= 2 && cell[0] == cell[n-1] && (cell[0] == '"' || cell[0] == '\'') {
		inner := bytes.TrimSpace(cell[1 : n-1])
		if slices.Contains(inner, '"') {
			return bytes.ReplaceAll(inner, []byte(`""`), []byte(`"`))
		}
		return inner
	}
	return cell
}

// Decode returns a name or a cell as UTF-8. Spreadsheets and amplifiers also write Windows-1252.
func Decode(raw []byte) string {
	if !slices.ContainsFunc(raw, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return string(raw)
	}
	encoding, _, _ := charset.DetermineEncoding(slices.Concat(raw, []byte{' '}), "") // it ignores a last character
	text, _ := encoding.NewDecoder().Bytes(raw)                                      // bad bytes become U+FFFD
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// grouped matches a number with thousands separators. Groups of two are the Indian style.
var grouped = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d\d)*,\d{3}|([,'’ \x{a0}\x{202f}]\d{3})+)(\.\d*)?$`),
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+(,\d*)?$`),
}

func isGrouped(cell []byte, mark byte) bool {
	whole, _, _ := bytes.Cut(cell, []byte{mark})
	lastGroup := len(whole) - len(bytes.TrimRight(whole, "0123456789"))
	return lastGroup == 3 && grouped[mark].Match(cell) // the first test spares most cells the second
}

// read returns the value of a cell, which is NaN unless it holds a number.
func (d dialect) read(cell []byte) (float64, kind) {
	if cell = unquote(cell); len(cell) == 0 {
		return math.NaN(), missing
	}
	if v, ok := d.plain(cell); ok {
		return v, number
	}
	if len(cell) <= len("#DIV/0!!!") {
		switch strings.TrimLeft(strings.ToLower(string(cell)), "+-") {
		case "", "nan", "na", "n/a", "#n/a", "#nv", "<na>", "null", "none", "?", ".", "–", "—":
			return math.NaN(), missing
		case "inf", "infinity", "∞":
			return math.NaN(), infinite
		}
	}
	if v, ok := d.plain(d.respell(cell)); ok {
		return v, number
	}
	return math.NaN(), word
}

func (d dialect) plain(cell []byte) (float64, bool) {
	v, end := decimal.Parse(cell, 0, d.mark)
	if d.undecided && end < len(cell) && (d.separator == ';' || !isGrouped(cell, '.')) {
		v, end = decimal.Parse(cell, 0, ',')
	}
	// "1," is a cell and its separator, not a number.
	return v, end > 0 && end == len(cell) && cell[end-1] != ','
}

// respell undoes a typographic minus, Fortran's exponent and thousands separators.
func (d dialect) respell(cell []byte) []byte {
	cell = bytes.ReplaceAll(cell, []byte("−"), []byte("-"))
	if e := bytes.IndexAny(cell, "dD"); e > 0 && slices.Contains(cell[:e], d.mark) {
		cell[e] = 'e'
	}
	if !isGrouped(cell, d.mark) {
		return cell
	}
	return slices.DeleteFunc(cell, func(b byte) bool { return b != d.mark && b != '-' && b-'0' > 9 })
}
