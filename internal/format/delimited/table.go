// Package delimited reads tables of numbers as spreadsheets, loggers and scripts save them.
//
// The first lines give the dialect and the layout. The rest is cut into blocks of whole rows, which
// all cores parse straight into one matrix.
package delimited

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A Table holds the numeric columns of a file as a matrix, and its other columns as text.
type Table struct {
	Values     []float64 // row after row; NaN where a cell is empty
	Columns    int
	Names      []string // of those columns; nil without a header
	Nominal    []int    // those of them that ARFF declares to be categories
	Text       []Text
	SampleRate float64 // as stated above the rows, or 0
}

// A Text is a column of dates or words.
type Text struct {
	Name     string
	Position int // among the columns that are kept
	Cells    []string
}

const (
	cellBytes = 64      // about what a cell costs where it is kept as more than a number
	longHead  = 1 << 20 // no title is longer
)

// Parse reads a table. It calls allocate before it takes much memory.
func Parse(text []byte, allocate func(bytes int) error) (*Table, error) {
	d, err := sniff(text)
	if err != nil {
		return nil, err
	}
	head := headOf(text)
	if len(head) > longHead { // rows are channels, or the file is no table: even its first lines are large
		if err := allocate(cellBytes * (bytes.Count(head, []byte{d.separator}) + bytes.Count(head, []byte("\t")))); err != nil {
			return nil, err
		}
	}
	l, err := findLayout(head, d)
	if err != nil {
		return nil, err
	}
	blocks := cutBlocks(&l, l.withoutFooter(text))
	lines, width := 0, len(l.columns)
	for _, b := range blocks {
		lines += b.lines
	}
	const emptiest = 16 // cells for each byte; more would let a small file claim a vast matrix
	if lines > emptiest*len(text)/width {
		return nil, notice.Unusable.Errorf("most rows are far shorter than the first, which has %d cells; give every row all its cells", width)
	}
	if err := allocate(8*lines*width + textBytes(l, lines)); err != nil {
		return nil, err
	}
	values := make([]float64, lines*width)
	for i, rest := 0, values; i < len(blocks); i++ {
		blocks[i].values, rest = rest[:0:blocks[i].lines*width], rest[blocks[i].lines*width:]
	}
	parallel.For(len(blocks), func(i, _ int) { blocks[i].parse() })
	if values, err = closeGaps(values, blocks); err != nil {
		return nil, err
	}
	table, err := sortColumns(l, values, blocks)
	if err != nil {
		return nil, err
	}
	table.SampleRate = statedRate(text[:min(l.body, longHead)])
	return table, cmp.Or(checkSummaryRow(table.Text), d.checkOtherMark(table.Text))
}

// checkOtherMark refuses a column that passed for text only because it has the other decimal mark.
func (d dialect) checkOtherMark(columns []Text) error {
	other := dialect{separator: d.separator, mark: '.' + ',' - d.mark}
	isWord := func(cell string) bool {
		_, kind := other.read([]byte(cell))
		return kind == word
	}
	isNoDay := func(cell string) bool {
		return len(cell) > len("31.12.") || strings.HasPrefix(cell, "-") && len(cell) > 1
	}
	for _, column := range columns {
		if slices.ContainsFunc(column.Cells, isWord) {
			continue
		}
		if i := slices.IndexFunc(column.Cells, isNoDay); i >= 0 {
			return notice.Unusable.Errorf("column %d has numbers such as %.40q, and other columns have another decimal mark; save all with the same one", column.Position, column.Cells[i])
		}
	}
	return nil
}

var summaryLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|mean|average):?$`)

// checkSummaryRow refuses a last row that a spreadsheet computed from the others.
func checkSummaryRow(columns []Text) error {
	for _, column := range columns {
		last := len(column.Cells) - 1
		if label := column.Cells[last]; summaryLabel.MatchString(label) && slices.Index(column.Cells, label) == last {
			return notice.Unusable.Errorf("the last row is labelled %q, so it is no sample; delete it", label)
		}
	}
	return nil
}

// headOf returns whole lines from the start of text: enough to get past any title.
func headOf(text []byte) []byte {
	const fewestBytes, fewestRows = 1 << 14, 8
	end, lines, rows := 0, 0, 0
	for end < len(text) && (end < fewestBytes || rows < fewestRows) {
		next := nextLine(text, end)
		if line := text[end:next]; bytes.IndexByte([]byte("#%@"), line[0]) < 0 && mostlyDigits(line[:min(len(line), 256)]) {
			rows++
		}
		if end, lines = next, lines+1; end > longHead && lines > 2 {
			break
		}
	}
	return text[:end]
}

func mostlyDigits(line []byte) bool {
	digits, letters := 0, 0
	for _, b := range line {
		if b-'0' < 10 {
			digits++
		} else if b|0x20-'a' < 26 {
			letters++
		}
	}
	return digits > letters
}

// nextLine returns where the line after text[at] starts, whatever quotes there are.
func nextLine(text []byte, at int) int {
	const window = 1 << 10 // so that a search for the kind of line end that the file lacks stays short
	for ; at < len(text); at += window {
		part := text[at:min(at+window, len(text))]
		if feed := bytes.IndexByte(part, '\n'); feed >= 0 {
			part = part[:feed+1]
		}
		if end := bytes.IndexByte(part, '\r'); end >= 0 {
			return skipLineEnd(text, at+end)
		}
		if part[len(part)-1] == '\n' {
			return at + len(part)
		}
	}
	return len(text)
}

// textBytes estimates the memory of the columns that hold text, or may yet.
func textBytes(l layout, lines int) int {
	total := 0
	for _, c := range l.columns {
		if c.isText() || c.numbers == 0 {
			total += cellBytes * lines
		}
	}
	return total
}

// closeGaps moves the blocks' rows together, where blank lines left room between them.
func closeGaps(values []float64, blocks []block) ([]float64, error) {
	size := 0
	for i := range blocks {
		b := &blocks[i]
		b.firstRow = size / len(b.columns)
		if b.fault != nil {
			return nil, b.refusal(*b.fault)
		}
		if len(b.values) > 0 && &values[size] != &b.values[0] {
			copy(values[size:], b.values)
		}
		size += len(b.values)
	}
	return values[:size], nil
}

// sortColumns parts the numeric columns from the text, and drops those with no name and no content.
func sortColumns(l layout, values []float64, blocks []block) (*Table, error) {
	width := len(l.columns)
	cells := make([][]string, width)
	for _, b := range blocks {
		for _, w := range b.words {
			if cells[w.column] == nil {
				if !l.columns[w.column].isText() && hasValue(values[w.column:], width) {
					return nil, b.refusal(fault{w.at, w.row, w.column, l.amongNumbers(w.column, w.text)})
				}
				cells[w.column] = make([]string, len(values)/width)
			}
			cells[w.column][b.firstRow+w.row] = w.text
		}
	}
	// A wide frame from pandas has its channels as rows, and their labels in the index.
	if rows := len(values) / width; rows < width && cells[0] == nil && len(l.names) > 1 && l.names[0] == "" && l.names[1] == "0" {
		for row := range slices.Chunk(values, width) {
			cells[0] = append(cells[0], fmt.Sprint(row[0]))
		}
	}
	table := &Table{}
	var numeric []int
	for i, c := range l.columns {
		name := ""
		if l.names != nil {
			name = l.names[i]
		}
		switch {
		case cells[i] != nil:
			table.Text = append(table.Text, Text{name, len(numeric) + len(table.Text), cells[i]})
		case name != "" || hasValue(values[i:], width):
			if c.nominal {
				table.Nominal = append(table.Nominal, len(numeric))
			}
			if numeric = append(numeric, i); l.names != nil {
				table.Names = append(table.Names, name)
			}
		}
	}
	if len(numeric) == 0 {
		return nil, notice.Unusable.Errorf("no column of the table holds numbers; send plain numbers, without units")
	}
	table.Values, table.Columns = keepColumns(values, width, numeric), len(numeric)
	return table, nil
}

func hasValue(column []float64, stride int) bool {
	for i := 0; i < len(column); i += stride {
		if !math.IsNaN(column[i]) {
			return true
		}
	}
	return false
}

// keepColumns narrows a matrix in place.
func keepColumns(values []float64, width int, kept []int) []float64 {
	if len(kept) == width {
		return values
	}
	narrow := values[:0]
	for row := range slices.Chunk(values, width) {
		for _, column := range kept {
			narrow = append(narrow, row[column])
		}
	}
	return narrow
}
