package format

import (
	"bytes"
	"cmp"
	"math"

	"github.com/unmix-dev/unmix/internal/format/decimal"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// parseJSONRows reads an array of equally long arrays of numbers, or one array as a single channel.
func parseJSONRows(array []byte, limits Limits) (values []float64, columns int, err error) {
	rows := bytes.TrimSpace(array[1 : len(array)-1])
	flat := !hasPrefix(rows, "[")
	if flat {
		rows = array
	}
	first, _, _ := bytes.Cut(rows[1:], []byte{']'})
	if len(bytes.TrimSpace(first)) == 0 {
		return nil, 0, notice.Unusable.Errorf("the JSON's data is empty; %s", jsonShape)
	}
	columns = 1 + bytes.Count(first, []byte{','})

	const blockSize = 1 << 18
	var blocks [][]byte
	starts := []int{0} // the row that each block starts with
	for rest := rows; len(rest) > 0; {
		size := min(blockSize, len(rest))
		size += bytes.IndexByte(rest[size:], ']') + 1
		blocks, rest = append(blocks, rest[:size]), rest[size:]
		starts = append(starts, starts[len(starts)-1]+bytes.Count(blocks[len(blocks)-1], []byte{']'}))
	}
	count := starts[len(blocks)]
	if count > len(rows)/columns {
		return nil, 0, notice.Unusable.Errorf("the JSON's rows differ in length; give each the %d numbers of the first", columns)
	}
	if err := limits.allocate(8 * count * columns); err != nil {
		return nil, 0, err
	}
	values = make([]float64, count*columns)
	errs := make([]error, len(blocks))
	parallel.For(len(blocks), func(i, _ int) {
		s := jsonScanner{text: blocks[i]}
		for row := starts[i]; row < starts[i+1] && errs[i] == nil; row++ {
			errs[i] = s.readRow(values[row*columns:][:columns], row)
		}
		if errs[i] == nil && s.at < len(s.text) {
			errs[i] = s.unexpected(starts[i+1], 0)
		}
	})
	if flat {
		columns = 1
	}
	return values, columns, cmp.Or(errs...)
}

type jsonScanner struct {
	text []byte
	at   int
}

func (s *jsonScanner) skipSpace() {
	for s.at < len(s.text) && s.text[s.at] <= ' ' {
		s.at++
	}
}

// take consumes the next character if it is the given one.
func (s *jsonScanner) take(b byte) bool {
	s.skipSpace()
	if s.at == len(s.text) || s.text[s.at] != b {
		return false
	}
	s.at++
	return true
}

func (s *jsonScanner) readRow(dst []float64, row int) error {
	if row > 0 && !s.take(',') || !s.take('[') {
		return s.unexpected(row, 0)
	}
	for column := range dst {
		s.skipSpace()
		value, end := decimal.Parse(s.text, s.at, '.')
		switch {
		case end > s.at:
		case hasPrefix(s.text[end:], "null"):
			value, end = math.NaN(), end+len("null")
		case hasPrefix(s.text[end:], "NaN"): // as Python writes it
			value, end = math.NaN(), end+len("NaN")
		default:
			return s.unexpected(row, column)
		}
		dst[column], s.at = value, end
		wanted, other := byte(','), byte(']')
		if column == len(dst)-1 {
			wanted, other = other, wanted
		}
		if s.take(wanted) {
			continue
		}
		if s.take(other) {
			return notice.Unusable.Errorf("row %d of the JSON's data does not have the %d numbers of row 0; write null for a missing value", row, len(dst))
		}
		return s.unexpected(row, column)
	}
	return nil
}

func (s *jsonScanner) unexpected(row, column int) error {
	return notice.Unusable.Errorf("row %d, column %d of the JSON's data (counted from 0) is no finite number, near %.20q; %s", row, column, s.text[s.at:], jsonShape)
}
