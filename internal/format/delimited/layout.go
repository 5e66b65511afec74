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

func (l layout) splitLines(head []byte) []line {
	const (
		most      = 1 << 19 // cells; a table with channels as rows has very long lines
		usualCell = 8       // bytes
	)
	all := make([][]byte, 0, min(most, len(head)/usualCell))
	lines := make([]line, 0, min(countLines(head)+1, cap(all)))
	for at := 0; at < len(head) && (len(all) < most || len(lines) < 8); {
		start, before := at, len(all)
		all, at = l.split(head, at, all)
		if cells := slices.Clip(all[before:]); filled(cells) > 0 {
			lines = append(lines, line{start, cells, l.isComment(cells, "#%@")})
		}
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
