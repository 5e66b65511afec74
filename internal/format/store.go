package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/edf"
)

// version numbers the Description and the decoded form together.
const version = 1

// decodedMagic starts the decoded form; data and cells follow. Its length keeps the samples aligned.
const decodedMagic = "unmix decoded 1\n"

// WriteDecoded writes what Load takes when the Description is not AsSent.
func (f *File) WriteDecoded(w io.Writer) error {
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(decodedMagic), bytes.NewReader(f.data), bytes.NewReader(f.cells)))
	return err
}

var errMismatch = errors.New("the stored recording does not match its description")

// Load opens a File that was read earlier. The File refers to stored, and touches only the parts of
// it that are asked for.
func Load(d Description, stored []byte) (*File, error) {
	if d.Version != version {
		return nil, fmt.Errorf("the recording is stored in version %d, and this release reads version %d", d.Version, version)
	}
	f := &File{Description: d, data: stored}
	if !d.AsSent {
		var found bool
		if f.data, found = bytes.CutPrefix(stored, []byte(decodedMagic)); !found {
			return nil, errMismatch
		}
	}
	switch s := d.Storage; {
	case s.EDF != nil:
		var err error
		if f.edf, err = edf.Reopen(f.data, *s.EDF); err != nil {
			return nil, errMismatch // not err, which would blame the sender
		}
	case s.Matrix == nil || !s.Matrix.Fits(len(f.data)):
		return nil, errMismatch
	case s.Header || len(s.Text) > 0:
		f.data, f.cells = f.data[:s.Matrix.End()], f.data[s.Matrix.End():]
		if bytes.Count(f.cells, []byte{0}) != s.headerCells()+len(s.Text)*s.Matrix.Rows {
			return nil, errMismatch
		}
	}
	f.attach()
	if samples, channels := f.Dims(); samples != d.Samples || channels != len(d.Channels) {
		return nil, errMismatch
	}
	return f, nil
}

func (s Storage) headerCells() int {
	if s.Header {
		return s.Matrix.Columns
	}
	return 0
}

// appendCells stores the header, which comes first, or one text column.
func (f *File) appendCells(cells []string) {
	for _, cell := range cells {
		f.cells = append(append(f.cells, strings.ReplaceAll(cell, "\x00", "")...), 0)
	}
}

// splitCells returns the names of the matrix's columns, if it has any, and the text columns.
func (f *File) splitCells() (header []string, text [][]string) {
	s := f.Description.Storage
	cells := strings.Split(string(f.cells), "\x00")
	header, cells = cells[:s.headerCells()], cells[s.headerCells():]
	for i := range s.Text {
		text = append(text, cells[i*s.Matrix.Rows:][:s.Matrix.Rows])
	}
	return header, text
}
