package delimited

import (
	"bytes"
	"slices"
)

// firstRow returns the line at which titles and header end.
func (l layout) firstRow(lines []line) int {
	first := slices.IndexFunc(lines, l.isRow)
	if first < 0 { // there is a fault in every row, and parsing will name the first
		return slices.IndexFunc(lines, l.holdsNumber)
	}
	if l.isNumberedHeader(lines[first], lines[first+1:]) {
		return first + 1
	}
	for first > 0 && l.isFaultyRow(lines[:first]) {
		first--
	}
	return first
}

// isRow reports whether a line has the shape of the rows, with no word out of place.
func (l layout) isRow(candidate line) bool {
	numbers, strays := l.census(candidate.cells)
	if candidate.comment || numbers == 0 || strays > 0 {
		return false
	}
	// A title such as "Rate,250" fits a table with labels in front, but fills little of it.
	_, first := l.read(candidate.cells[0])
	setting := first == word && !startsWithDigit(candidate.cells[0]) && numbers == 1
	return filled(candidate.cells) >= l.filled || len(candidate.cells) >= l.usual && !setting
}

// isFaultyRow reports whether the last of the lines above the rows is one too, although it has only
// missing values or a stray word. Taking it for a title or a header would lose it unseen.
func (l layout) isFaultyRow(above []line) bool {
	last := above[len(above)-1]
	numbers, strays := l.census(last.cells)
	switch {
	case last.comment || len(last.cells) < l.usual:
		return false
	case numbers == 0:
		return l.isAllMissing(last.cells)
	case numbers < strays || filled(last.cells) != l.filled:
		return false
	case len(above) > 1 && l.isPlainHeader(above[len(above)-2]):
		return true
	}
	// Numbers can be names, as in time,400,410, but then they follow a word and rise.
	_, first := l.read(last.cells[0])
	return first != word || !slices.IsSorted(l.numbers(last.cells))
}

func (l layout) isPlainHeader(candidate line) bool {
	return !candidate.comment && !l.hasNumber(candidate.cells) && l.asHeader(candidate) != nil
}

// numbers returns the values of those cells that have one.
func (d dialect) numbers(cells [][]byte) []float64 {
	var values []float64
	for _, cell := range cells {
		if v, kind := d.read(cell); kind == number {
			values = append(values, v)
		}
	}
	return values
}

// isNumberedHeader tells whether a line such as pandas' 0,1,2 names the columns. A first row of
// integers may count up by chance, but not above rows of fractions, nor over many columns.
func (l layout) isNumberedHeader(candidate line, later []line) bool {
	labels := l.numbers(candidate.cells)
	for i, label := range labels {
		if label != labels[0]+float64(i) {
			return false
		}
	}
	if len(labels) < 2 || len(later) < 2 || labels[0] != 0 && (labels[0] != 1 || len(labels) < 4) ||
		slices.ContainsFunc(candidate.cells, func(cell []byte) bool { return slices.Contains(cell, l.mark) }) {
		return false
	}
	// A very long one is the counter of a table whose rows are channels.
	const mostChannels = 1024
	return len(candidate.cells[0]) == 0 || len(labels) <= mostChannels && (len(labels) > 5 || l.allFractions(later[0].cells) && l.allFractions(later[1].cells))
}

// allFractions reports whether every number of a row is written with a decimal mark.
func (d dialect) allFractions(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind == number && !slices.Contains(cell, d.mark)
	})
}

// census counts the numbers of a line, and the words that are out of place among the rows.
func (l layout) census(cells [][]byte) (numbers, strays int) {
	for i, cell := range cells[:min(len(cells), l.usual)] {
		c := l.columns[i]
		switch _, kind := l.read(cell); {
		case kind == number || kind == infinite:
			numbers++
		case kind == word && (!c.isText() || c.isDated() && !startsWithDigit(cell)):
			strays++
		}
	}
	return numbers, strays
}

// withoutFooter drops last lines of one cell, such as "END", that are neither a value nor a date.
func (l layout) withoutFooter(text []byte) []byte {
	for l.filled > 1 {
		rows := bytes.TrimRight(text, " \t\r\n\x00\x1a")
		start := bytes.LastIndexAny(rows, "\r\n") + 1
		if start <= l.body || bytes.Count(rows[start:], []byte(`"`))%2 == 1 { // the end of a quoted cell
			break
		}
		cells, _ := l.split(text, start, nil)
		gap := len(cells) > 1 && l.columns[0].isText() && !l.columns[0].isDated() // a label with empty cells
		if _, kind := l.read(cells[0]); kind != word || filled(cells) > 1 || startsWithDigit(cells[0]) || gap {
			break
		}
		text = text[:start]
	}
	return text
}
