package delimited

import (
	"bytes"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

// A layout is what the first lines show about a table.
type layout struct {
	dialect
	body    int      // where the rows start
	names   []string // one for each column, or nil
	columns []column
	usual   int // the cells of a usual row
	filled  int // and those up to its last that is not empty
}

// A column counts what the sampled rows hold.
type column struct {
	numbers, words int
	dated          int  // words that start with a digit
	nominal        bool // declared to hold categories
}

func (c column) isText() bool { return c.words > 4*c.numbers }

func (c column) isDated() bool { return c.dated >= max(2, c.words-1) }

// A line is one row of the head that is not blank.
type line struct {
	start   int
	cells   [][]byte
	comment bool
}

// findLayout takes the shape of the table from the later lines of the head, which lie past any
// title, and then looks for the first line of that shape.
func findLayout(head []byte, d dialect) (layout, error) {
	l := layout{dialect: d}
	lines := l.splitLines(head)
	var rows []line
	for _, candidate := range slices.Backward(lines) {
		const enough = 64
		if l.holdsNumber(candidate) {
			if rows = append(rows, candidate); len(rows) == enough {
				break
			}
		}
	}
	if len(rows) == 0 {
		return l, notice.Unsupported.Errorf("the file holds no table of numbers; send rows of plain numbers, without units, separated by commas, semicolons, tabs or spaces")
	}
	l.survey(rows)

	first := l.firstRow(lines)
	if optional := optionalColumns(head[:lines[first].start]); optional > 0 {
		first, l.columns = slices.IndexFunc(lines, l.holdsNumber), append(l.columns, make([]column, optional)...)
	}
	above := lines[:first]
	if l.isBIOPACCounts(head, lines, first) {
		first++
	} else if l.isBIOPACCounts(head, lines, first-1) {
		above = lines[:first-1]
	}
	l.body = lines[first].start
	return l, l.readNames(head[:l.body], above, rows)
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

func (l layout) splitLines(head []byte) []line {
	const most = 1 << 19 // cells; a table with channels as rows has very long lines
	var lines []line
	for at, total, width := 0, 0, 0; at < len(head) && (total < most || len(lines) < 8); {
		cells, next := l.split(head, at, make([][]byte, 0, width))
		if filled(cells) > 0 {
			lines = append(lines, line{at, cells, l.isComment(cells, "#%@")})
		}
		at, total, width = next, total+len(cells), len(cells)
	}
	// If every row starts with such a mark, it belongs to a column of labels.
	if !slices.ContainsFunc(lines, l.holdsNumber) {
		for i := range lines {
			lines[i].comment = lines[i].comment && (len(lines[i].cells[0]) == 1 || len(lines[i].cells) < 3)
		}
	}
	return lines
}

func (d dialect) isComment(cells [][]byte, marks string) bool {
	if len(cells[0]) == 0 || strings.IndexByte(marks, cells[0][0]) < 0 {
		return false
	}
	_, kind := d.read(cells[0])
	return kind != missing && !bytes.HasSuffix(cells[0], []byte("!")) // #N/A and #DIV/0! are cells
}

// filled counts the cells up to the last that is not empty.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// holdsNumber reports whether a line could be a row.
func (d dialect) holdsNumber(candidate line) bool {
	return !candidate.comment && d.hasNumber(candidate.cells)
}

func (d dialect) hasNumber(cells [][]byte) bool {
	return slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind == number
	})
}

func (d dialect) isAllMissing(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind != missing || len(cell) > 0 && len(bytes.Trim(cell, "-+–—")) == 0 // dashes stand for units, or are a rule
	})
}

// survey finds the width and the kinds of column in rows, which run from the last to the first.
func (l *layout) survey(rows []line) {
	widths, fills := map[int]int{}, map[int]int{}
	for _, row := range rows {
		width, fill := len(row.cells), filled(row.cells)
		widths[width]++
		fills[fill]++
		if widths[width] > widths[l.usual] || widths[width] == widths[l.usual] && width > l.usual {
			l.usual = width
		}
		if fills[fill] > fills[l.filled] || fills[fill] == fills[l.filled] && fill > l.filled {
			l.filled = fill
		}
	}
	l.columns = make([]column, l.usual)
	for _, row := range rows {
		for i, cell := range row.cells[:min(l.usual, len(row.cells))] {
			switch _, kind := l.read(cell); kind {
			case number, infinite:
				l.columns[i].numbers++
			case word:
				l.columns[i].words++
				if startsWithDigit(cell) {
					l.columns[i].dated++
				}
			}
		}
	}
}

func startsWithDigit(cell []byte) bool {
	cell = unquote(cell)
	return len(cell) > 0 && cell[0]-'0' < 10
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
	case len(above) > 1 && l.asHeader(above[len(above)-2]) != nil && !above[len(above)-2].comment && !l.hasNumber(above[len(above)-2].cells):
		return true
	}
	// Numbers can be names, as in time,400,410, but then they follow a word and rise.
	_, first := l.read(last.cells[0])
	return first != word || !slices.IsSorted(l.numbers(last.cells))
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
