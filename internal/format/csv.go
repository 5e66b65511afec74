package format

import (
	"github.com/unmix-dev/unmix/internal/format/delimited"
	"github.com/unmix-dev/unmix/separation/notice"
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
