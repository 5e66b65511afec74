package delimited

import (
	"bytes"
	"fmt"
	"math"
	"slices"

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

func (w wordCell) asFault() fault {
	return fault{w.at, w.row, w.column, fmt.Sprintf("holds %.40q among numbers; correct it, or leave the cell empty if the value is missing", w.text)}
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
	const size = 1 << 17
	var blocks []block
	var cells [][]byte
	for start := l.body; start < len(text); {
		end := nextLine(text, min(start+size, len(text)))
		// A quote near the end may hold a line break, and only reading from the start can tell.
		if bytes.IndexByte(text[max(start, end-longestQuote):end], '"') >= 0 {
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

func (b *block) parse() {
	width := len(b.columns)
	plain := !slices.ContainsFunc(b.columns, column.isText)
	var cells [][]byte
	for at := b.start; at < len(b.text) && b.fault == nil; {
		row := b.values[len(b.values):][:width]
		if plain {
			if next, ok := b.readPlainRow(row, at); ok {
				b.values, at = b.values[:len(b.values)+width], next
				continue
			}
		}
		start := at
		cells, at = b.split(b.text, at, cells[:0])
		if filled(cells) > 0 && !b.isRemark(cells) {
			b.fault = b.readRow(row, cells, start)
			b.values = b.values[:len(b.values)+width]
		}
	}
}

// isRemark tells a comment between the rows from a row whose label starts like one.
func (b *block) isRemark(cells [][]byte) bool {
	return b.isComment(cells, "#%") && !(b.columns[0].isText() && len(cells) >= b.usual && b.hasNumber(cells))
}

// readPlainRow is the fast path, for a line of nothing but plain numbers.
func (b *block) readPlainRow(row []float64, at int) (next int, ok bool) {
	text, d := b.text, b.dialect
	for i := range row {
		value, end := decimal.Parse(text, at, d.mark)
		if end == at {
			at = d.skipPadding(text, at)
			if value, end = decimal.Parse(text, at, d.mark); end == at {
				return 0, false
			}
		}
		row[i], at = value, end+1
		if i == len(row)-1 {
			next = d.skipPadding(text, end)
		} else if end == len(text) || !d.separates(text[end]) {
			return 0, false
		}
	}
	if next < len(text) && !isLineEnd(text[next]) {
		return 0, false
	}
	return skipLineEnd(text, next), true
}

// readRow reads a line of any kind.
func (b *block) readRow(row []float64, cells [][]byte, at int) *fault {
	index := len(b.values) / len(row)
	if n := filled(cells); n > len(row) || b.separator == ' ' && n < b.usual {
		return &fault{at, index, -1, fmt.Sprintf("has %d cells where other rows have %d; give every row the same columns, and write NaN for a missing value", n, b.usual)}
	}
	for i := range row {
		if row[i] = math.NaN(); i >= len(cells) || len(cells[i]) == 0 {
			continue
		}
		c, kind := b.columns[i], word
		if !c.isText() {
			row[i], kind = b.read(cells[i])
		}
		switch kind {
		case infinite:
			return &fault{at, index, i, "is infinite; correct it, or leave the cell empty if the value is missing"}
		case word:
			w := wordCell{index, i, at, Decode(unquote(cells[i]))}
			if !c.isText() && c.numbers > 0 {
				return new(w.asFault())
			}
			b.words = append(b.words, w)
		}
	}
	return nil
}
