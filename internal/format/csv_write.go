package format

import (
	"io"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/decimal"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A csvColumn is text, or a column of the table, or else a channel carried from its origin.
type csvColumn struct {
	name    string
	text    []string
	index   int
	carried bool
}

func csvColumns(t Table) []csvColumn {
	var columns []csvColumn
	if len(t.Carry) > 0 {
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
		if len(t.Carry) > 0 {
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
