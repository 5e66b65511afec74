package format

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/decimal"
	"github.com/unmix-dev/unmix/internal/format/delimited"
	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

func readCSV(text []byte, limits Limits) (*File, error) {
	if isBinary(text[:min(len(text), 1024)]) {
		return nil, notice.Unsupported.Errorf("the file is binary data of an unknown kind, or UTF-16 without a byte order mark; send it as %s", readable)
	}
	table, err := delimited.Parse(text, limits.allocate)
	if err != nil {
		return nil, err
	}
	if limits.Channels > 0 && len(table.Text) > limits.Channels {
		return nil, notice.TooLarge.Errorf("the table has %d columns of text, and the limit is %d; send fewer", len(table.Text), limits.Channels)
	}
	f := tableFile("csv", table.Values, table.Columns, table.Names)
	s := &f.Description.Storage
	s.StatedRate, s.Nominal = table.SampleRate, table.Nominal
	for _, column := range table.Text {
		s.Text = append(s.Text, TextColumn{column.Name, column.Position})
		f.appendCells(column.Cells)
	}
	return f, nil
}

// isBinary reports whether there are more control characters than stray ones in a text.
func isBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		if b < ' ' && (b < '\t' || b > '\r') {
			controls++
		}
	}
	return controls > 1+len(head)/50
}

// tableFile is the File of parsed values, with a name for each column or none.
func tableFile(format string, values []float64, columns int, names []string) *File {
	m, data := packed.Of(values, columns)
	f := matrixFile(format, m, data)
	f.Description.Storage.Table, f.Description.Storage.Header = true, names != nil
	f.appendCells(names)
	return f
}

// A csvColumn is text, or a column of the table, or else a channel carried from its origin.
type csvColumn struct {
	name    string
	text    []string
	index   int
	carried bool
}

func csvColumns(t Table) []csvColumn {
	var columns []csvColumn
	if t.Origin != nil && !t.SameChannels {
		names := screen.Names(t.Origin.Recording)
		for i, channel := range t.Carry {
			columns = append(columns, csvColumn{name: names[channel], index: i, carried: true})
		}
	}
	for i, name := range t.Names {
		columns = append(columns, csvColumn{name: name, index: i})
	}
	if t.Origin == nil || len(t.Origin.Description.Text) == 0 {
		return columns
	}
	_, cells := t.Origin.splitCells()
	for i, column := range t.Origin.Description.Text {
		position := i
		if t.SameChannels {
			position = column.Position
		}
		columns = slices.Insert(columns, position, csvColumn{name: column.Name, text: cells[i][t.Start:]})
	}
	return columns
}

func writeCSV(w io.Writer, t Table) error {
	columns := csvColumns(t)
	var header []byte
	for _, column := range columns {
		header = append(appendCell(header, column.name), ',')
	}
	if _, err := w.Write(endRow(header, 0, len(columns))); err != nil {
		return err
	}
	_, channels := t.Dims()
	appendNumber := t.printer()
	return stream(w, t, runRows(t), func(dst []byte, rows []float64, start int) []byte {
		count := len(rows) / channels
		var carried []float64
		if t.Origin != nil && !t.SameChannels && len(t.Carry) > 0 {
			carried = make([]float64, count*len(t.Carry))
			signal.Columns(t.Origin.Signal, t.Carry).ReadRows(carried, t.Start+start)
		}
		for row := range count {
			begin := len(dst)
			for i := range columns {
				switch column := &columns[i]; {
				case column.text != nil:
					dst = appendCell(dst, column.text[start+row])
				case column.carried:
					if v := carried[row*len(t.Carry)+column.index]; isFinite(v) {
						dst = decimal.AppendExact(dst, v)
					}
				default:
					if v := rows[row*channels+column.index]; isFinite(v) {
						dst = appendNumber(dst, v)
					}
				}
				dst = append(dst, ',')
			}
			dst = endRow(dst, begin, len(columns))
		}
		return dst
	})
}

// endRow turns the last comma into a line end. A row of missing values gets one quoted cell, or
// readers would skip it as blank and later rows would move up.
func endRow(dst []byte, begin, columns int) []byte {
	if len(dst)-begin == columns {
		dst = slices.Insert(dst, begin, '"', '"')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// appendCell quotes text as RFC 4180 does. What a spreadsheet would run as a formula gets an apostrophe.
func appendCell(dst []byte, cell string) []byte {
	if trimmed := strings.TrimLeft(cell, " \t\r\n"); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
		cell = "'" + cell
	}
	if !strings.ContainsAny(cell, ",;\t\"\r\n") && !strings.HasPrefix(cell, "#") && !strings.HasPrefix(cell, "%") {
		return append(dst, cell...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// printer prints the user's own channels exactly, unless nine digits are all that the file had.
// Sources have unit variance and no offset, so nine digits do for them.
func (t Table) printer() func([]byte, float64) []byte {
	if t.Origin != nil {
		m := t.Origin.Description.Storage.Matrix
		if !t.SameChannels || m == nil || t.Origin.fitsFloat32() {
			return decimal.AppendRounded
		}
	}
	return decimal.AppendExact
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
