package delimited

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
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

func (c column) isText() bool { return c.words > c.numbers }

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
		if !candidate.comment && l.hasNumber(candidate.cells) {
			if rows = append(rows, candidate); len(rows) == enough {
				break
			}
		}
	}
	if len(rows) == 0 {
		return l, notice.Unsupported.Errorf("the file holds no table of numbers; send rows of plain numbers, without units, separated by commas, semicolons, tabs or spaces")
	}
	l.survey(rows)

	first := slices.IndexFunc(lines, l.isRow)
	if first < 0 {
		first = slices.IndexFunc(lines, func(candidate line) bool { return candidate.start == rows[len(rows)-1].start })
	}
	if first+1 < len(lines) && l.isNumberedHeader(lines[first], lines[first+1:]) {
		first++
	}
	// Rows of nothing but missing values stay rows.
	for first > 0 && len(lines[first-1].cells) >= l.usual && l.isAllMissing(lines[first-1].cells) {
		first--
	}
	l.body = lines[first].start
	return l, l.readNames(head[:l.body], lines[:first], rows)
}

func (l layout) splitLines(head []byte) []line {
	const most = 1 << 18 // cells; a table with channels as rows has very long lines
	var lines []line
	for at, total, width := 0, 0, 0; at < len(head) && (total < most || len(lines) < 8); {
		cells, next := l.split(head, at, make([][]byte, 0, width))
		if filled(cells) > 0 {
			lines = append(lines, line{at, cells, l.isComment(cells, "#%@")})
		}
		at, total, width = next, total+len(cells), len(cells)
	}
	// If every row starts with such a mark, it belongs to a column of labels.
	if !slices.ContainsFunc(lines, func(candidate line) bool { return !candidate.comment && l.hasNumber(candidate.cells) }) {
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

func (d dialect) hasNumber(cells [][]byte) bool {
	return slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind == number
	})
}

func (d dialect) isAllMissing(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind != missing || bytes.HasPrefix(cell, []byte("--")) // a rule under the header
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
		case kind == word && (!c.isText() || c.dated >= max(2, c.words-1) && !startsWithDigit(cell)):
			strays++
		}
	}
	return numbers, strays
}

// isRow tells rows from titles and headers. A row with a stray word is still a row, to be refused.
func (l layout) isRow(candidate line) bool {
	numbers, strays := l.census(candidate.cells)
	if candidate.comment || numbers == 0 {
		return false
	}
	if strays > 0 {
		return numbers >= strays && filled(candidate.cells) == l.filled && l.filled > 2
	}
	// A title such as "Rate,250" fits a table with labels in front, but fills little of it.
	_, first := l.read(candidate.cells[0])
	labelled := first == word && !startsWithDigit(candidate.cells[0])
	return filled(candidate.cells) >= l.filled || len(candidate.cells) >= l.usual && !(labelled && numbers == 1)
}

// isNumberedHeader tells whether a line of whole numbers names the columns, as pandas' 0,1,2 or as
// time,400,410, rather than being their first row.
func (l layout) isNumberedHeader(candidate line, later []line) bool {
	var labels []int
	for _, cell := range candidate.cells {
		if _, kind := l.read(cell); kind == number {
			n, err := strconv.Atoi(string(unquote(cell)))
			if err != nil || len(labels) > 0 && n <= labels[len(labels)-1] {
				return false
			}
			labels = append(labels, n)
		}
	}
	if _, strays := l.census(candidate.cells); strays > 0 {
		_, first := l.read(candidate.cells[0])
		return first == word
	}
	counts := len(labels) >= 2 && (labels[0] == 0 || labels[0] == 1 && len(labels) > 3) && labels[len(labels)-1] == labels[0]+len(labels)-1
	// A row of integers may count by chance. Among fractions it does not, nor over many columns.
	return counts && len(later) > 1 && (len(labels) > 5 && len(later) > len(labels) || len(candidate.cells[0]) == 0 ||
		!slices.ContainsFunc(later[:2], func(row line) bool { return !l.allFractions(row.cells) }) && len(later) >= len(labels))
}

// allFractions reports whether every number of a row is written with a decimal mark.
func (d dialect) allFractions(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool {
		_, kind := d.read(cell)
		return kind == number && !slices.Contains(cell, d.mark)
	})
}

var (
	arffAttribute = regexp.MustCompile(`(?im)(?:^|\r)[ \t]*@attribute[ \t]+('[^'\r\n]*'|"[^"\r\n]*"|[^\s{]+)[ \t]*(\{?)`)
	unit          = regexp.MustCompile(`^([(\[].*[)\]]|[pnuµμmk]?(s|sec|V|A|T|g|m|Hz|Pa)|a\.u\.|°C|%|-*)$`)
)

// readNames takes the names from ARFF's attributes, or from a header among the lines above the rows.
func (l *layout) readNames(preamble []byte, above, rows []line) error {
	if bytes.Contains(preamble, []byte("@")) {
		if attributes := arffAttribute.FindAllSubmatch(preamble, -1); len(attributes) == l.usual {
			for i, attribute := range attributes {
				l.names, l.columns[i].nominal = append(l.names, Decode(unquote(attribute[1]))), len(attribute[2]) > 0
			}
			return nil
		}
	}
	const mostHeaderLines = 4
	var header [][]byte
	for _, candidate := range slices.Backward(above[max(0, len(above)-mostHeaderLines):]) {
		cells := l.asHeader(candidate)
		if cells == nil && header != nil && !areUnits(header) {
			break
		}
		if cells != nil && (header == nil || areUnits(header) || !candidate.comment && distinct(cells) > distinct(header)) {
			header = cells
		}
	}
	if header == nil {
		return l.checkUnquotedCommas(above, rows)
	}
	for len(l.columns) < filled(header) {
		l.columns = append(l.columns, column{})
	}
	l.names = make([]string, len(l.columns))
	for i, cell := range header[:filled(header)] {
		l.names[i] = Decode(unquote(cell))
	}
	return nil
}

// asHeader returns the names that a line gives the columns, or nil if it is a title.
func (l layout) asHeader(candidate line) [][]byte {
	cells := slices.Clone(candidate.cells)
	if candidate.comment && l.separator == ' ' && len(cells[0]) == 1 {
		cells = cells[1:]
	} else if candidate.comment && len(cells[0]) > 1 && cells[0][0] != '@' {
		cells[0] = bytes.TrimSpace(cells[0][1:])
	}
	switch n := filled(cells); {
	case n == 0 || n == 1 && l.filled > 2 || candidate.comment && (n != l.filled || bytes.ContainsAny(cells[0], "=:")):
		return nil
	case n == l.filled-1 && len(cells) == n && n > 1 && (l.columns[0].isText() || l.separator != ' ' && cells[0] != nil && cells[0][0] == '"'):
		return append([][]byte{nil}, cells...) // R gives its row names no header
	case n > l.usual && l.separator == ' ' || len(cells) < l.filled || 2*distinct(cells) < l.filled && 2*n <= l.filled:
		return nil
	}
	return cells
}

func areUnits(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !unit.MatchString(Decode(unquote(cell))) })
}

func distinct(cells [][]byte) int {
	seen := map[string]bool{"": true}
	for _, cell := range cells {
		seen[string(cell)] = true
	}
	return len(seen) - 1
}

// checkUnquotedCommas refuses a table whose decimal commas were taken for separators: pairs of
// integers under half as many names, or whose second halves are never negative and keep leading zeros.
func (l layout) checkUnquotedCommas(above, rows []line) error {
	if l.separator != ',' || !l.undecided || l.usual%2 == 1 {
		return nil
	}
	suspect := len(above) > 0 && !above[len(above)-1].comment && 2*len(above[len(above)-1].cells) == l.usual && l.usual > 2
	for _, row := range rows {
		for i, cell := range row.cells {
			padded := len(cell) > 1 && cell[0] == '0'
			if i%2 == 1 && !startsWithDigit(cell) || i%2 == 0 && padded {
				return nil
			}
			suspect = suspect || padded || string(cell) == "-0"
		}
	}
	if !suspect {
		return nil
	}
	return notice.Unusable.Errorf("in rows such as %.40q, commas seem to be decimal commas as well as separators; save the file with a decimal point, or with semicolons between columns", bytes.Join(rows[0].cells, []byte(",")))
}
