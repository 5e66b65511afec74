package delimited

import (
	"bytes"
	"fmt"
	"math"

	"github.com/unmix-dev/unmix/internal/format/decimal"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A block is a run of whole rows that one thread parses.
type block struct {
	*layout
	text  []byte // the file, up to the end of the block
	start int
	lines int // no fewer than its rows

	values   []float64 // with NaN for whatever is not a number
	words    []wordCell
	fault    *fault
	firstRow int // known once every block is parsed
}

// A wordCell belongs to a text column, or to one that the first lines left empty.
type wordCell struct {
	row, column int
	at          int // where its line starts
	text        string
}

// A fault is a reason to refuse the file, with its place.
type fault struct {
	at, row int
	column  int // -1 for the whole row
	what    string
}

const cure = "correct it, or leave the cell empty if the value is missing"

func (l *layout) amongNumbers(column int, text string) string {
	if l.names != nil && text == l.names[column] {
		return "repeats the header, as where files were joined; delete that line"
	}
	return fmt.Sprintf("holds %.40q among numbers; %s", text, cure)
}

func (b *block) refusal(f fault) error {
	place := fmt.Sprintf("line %d", countLines(b.text[:f.at])+1)
	if f.column >= 0 {
		place += fmt.Sprintf(" (row %d of the data), column %d", b.firstRow+f.row, f.column)
		if b.names != nil && b.names[f.column] != "" {
			place += fmt.Sprintf(" (%.40q)", b.names[f.column])
		}
	}
	return notice.Unusable.Errorf("%s %s", place, f.what)
}

// countLines counts line ends: CR, LF or CRLF.
func countLines(text []byte) int {
	returns, feeds := bytes.Count(text, []byte("\r")), bytes.Count(text, []byte("\n"))
	if returns == 0 || feeds == 0 {
		return returns + feeds
	}
	return returns + feeds - bytes.Count(text, []byte("\r\n"))
}

func cutBlocks(l *layout, text []byte) []block {
	size := min(max(len(text)/16, 1<<14), 1<<17) // small files too keep every core busy
	var blocks []block
	var cells [][]byte
	for start := l.body; start < len(text); {
		end := nextLine(text, min(start+size, len(text)))
		if l.mayBeQuoted(text[start:end]) { // only reading from the start can tell
			at := start
			for at < end {
				cells, at = l.split(text, at, cells[:0])
			}
			end = at
		}
		blocks, start = append(blocks, block{layout: l, text: text[:end], start: start}), end
	}
	parallel.For(len(blocks), func(i, _ int) {
		b := &blocks[i]
		if b.lines = countLines(b.text[b.start:]); !isLineEnd(b.text[len(b.text)-1]) {
			b.lines++
		}
	})
	return blocks
}

// mayBeQuoted reports whether text might end inside quotes, which is so unless its last quote is far
// back or plainly closes a cell.
func (d dialect) mayBeQuoted(text []byte) bool {
	text = text[max(0, len(text)-longestQuote):]
	if bytes.IndexByte(text, '"') < 0 {
		return false
	}
	quote := bytes.LastIndexByte(text, '"')
	return quote == 0 || text[quote-1] <= '"' || text[quote-1] == d.separator
}

func (b *block) parse() {
	var cells [][]byte
	for at := b.start; at < len(b.text) && b.fault == nil; {
		// Nearly all lines show by their first character that they are neither blank nor a comment.
		first := b.text[min(b.skipPadding(b.text, at), len(b.text)-1)]
		if first != '"' && (first < '-' || first > 'z' || first == ';') {
			var next int
			if cells, next = b.split(b.text, at, cells[:0]); filled(cells) == 0 || b.isRemark(cells) {
				at = next
				continue
			}
		}
		at = b.readRow(at)
	}
}

// isRemark tells a comment between the rows from a row whose label starts like one.
func (b *block) isRemark(cells [][]byte) bool {
	labelled := b.columns[0].isText() && len(cells) >= b.usual && b.hasNumber(cells)
	return b.isComment(cells, "#%") && !labelled
}

// readRow appends the line at start to the values, and returns where the next one starts.
func (b *block) readRow(start int) int {
	text, columns, separator, mark := b.text, b.columns, b.separator, b.mark
	if mark == separator {
		mark = '.' // decimal commas are then in quotes
	}
	row := b.values[len(b.values):][:len(columns)]
	count, at := 0, start
	for last := false; !last; count++ {
		if count >= len(row) || columns[count].isText() {
			at, last = b.skipSeparator(text, b.readCell(row, count, start, at))
			continue
		}
		value, end := decimal.Parse(text, at, mark)
		if end > at && end+1 < len(text) && text[end] == separator && text[end+1] > ' ' { // most cells of most files
			row[count], at = value, end+1
			continue
		}
		if end == at {
			value, end = b.wrappedNumber(at, mark)
		}
		if row[count] = value; end == at || !b.endsCell(text, end) {
			end = b.readCell(row, count, start, at)
		}
		at, last = b.skipSeparator(text, end)
	}
	// Between spaces, nothing shows which cells a short row lacks.
	if separator == ' ' && count < b.usual {
		b.refuseRow(start, -1, fmt.Sprintf("has %d cells where other rows have %d; write NaN for a missing value", count, b.usual))
	}
	for ; count < len(row); count++ {
		row[count] = math.NaN()
	}
	b.values = b.values[:len(b.values)+len(row)]
	return at
}

// wrappedNumber reads a plain number behind padding or in quotes. Without one, it ends where it starts.
func (b *block) wrappedNumber(at int, mark byte) (value float64, end int) {
	text, start := b.text, b.skipPadding(b.text, at)
	if start < len(text) && text[start] == '"' {
		if value, end = decimal.Parse(text, start+1, b.mark); end > start+1 && end < len(text) && text[end] == '"' {
			return value, end + 1
		}
	} else if value, end = decimal.Parse(text, start, mark); end > start {
		return value, end
	}
	return 0, at
}

// readCell reads a cell of any kind into the row that begins at start, and returns where it ends.
func (b *block) readCell(row []float64, column, start, at int) int {
	cell, end := b.cell(b.text, at)
	if column >= len(row) {
		if bytes.HasPrefix(cell, []byte("#")) { // a remark behind the row
			return len(bytes.TrimRight(b.text[:nextLine(b.text, end)], "\r\n"))
		}
		if len(cell) > 0 {
			b.refuseRow(start, -1, fmt.Sprintf("has more cells than the %d of other rows; give every row the same columns, and put text with separators in quotes", b.usual))
		}
		return end
	}
	c, kind := b.columns[column], word
	if row[column] = math.NaN(); !c.isText() || len(cell) == 0 {
		row[column], kind = b.read(cell)
	}
	switch {
	case kind == infinite:
		b.refuseRow(start, column, "is infinite; "+cure)
	case kind == word && !c.isText() && c.numbers > 0:
		b.refuseRow(start, column, b.amongNumbers(column, Decode(unquote(cell))))
	case kind == word:
		b.words = append(b.words, wordCell{len(b.values) / len(row), column, start, Decode(unquote(cell))})
	}
	return end
}

func (b *block) refuseRow(start, column int, what string) {
	if b.fault == nil {
		b.fault = &fault{start, len(b.values) / len(b.columns), column, what}
	}
}
