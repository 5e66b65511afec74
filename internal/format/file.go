// Package format reads recordings as people save them, and writes signals for other programs.
//
// Every reader ends in bytes and a description of where the samples lie in them. For NPY, WAV and
// EDF those bytes are the upload itself; other formats are decoded into a matrix, once. A File is a
// view of the bytes, so loading a stored one costs nothing until its rows are read.
package format

import (
	"github.com/unmix-dev/unmix/internal/format/edf"
	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A File is a recording together with how it was read. Its channels are the numeric columns.
type File struct {
	*signal.Recording
	Description Description
	// Params holds what stood beside "data" in a JSON document, but for the layout. It is not stored.
	Params map[string]any

	data  []byte    // what Description.Storage refers to
	cells []byte    // the header of a table and then each text column, every cell ended by a zero byte
	edf   *edf.File // if data is EDF or BDF
}

// A Description records how a file was read, so that Load gives the same File in any later release.
type Description struct {
	Version    int              `json:"version"`
	Format     string           `json:"format"` // csv, json, npy, wav, flac, edf or bdf
	Samples    int              `json:"samples"`
	Channels   []signal.Channel `json:"channels"`
	SampleRate float64          `json:"sample_rate,omitempty"`
	Transposed bool             `json:"transposed,omitempty"`
	Text       []TextColumn     `json:"text,omitempty"`
	Warnings   []notice.Warning `json:"warnings,omitempty"`
	// AsSent tells whether Load takes the upload itself, or else what WriteDecoded wrote.
	AsSent  bool    `json:"as_sent"`
	Storage Storage `json:"storage"`
}

// A TextColumn is a column of a table that holds dates or words.
type TextColumn struct {
	Name     string `json:"name"`
	Position int    `json:"position"` // among all columns of the file, from 0
}

// Storage says where the content lies in the stored bytes, whatever the layout.
type Storage struct {
	Matrix *packed.Matrix `json:"matrix,omitempty"`
	EDF    *edf.Shape     `json:"edf,omitempty"`
	// The rest is for tables and arrays, which can be read either way round.
	Table      bool         `json:"table,omitempty"`
	Header     bool         `json:"header,omitempty"`
	Text       []TextColumn `json:"text,omitempty"`
	Nominal    []int        `json:"nominal,omitempty"` // columns of the matrix that the file calls categories
	StatedRate float64      `json:"stated_rate,omitempty"`
}

// Limits bound what Read accepts. A zero is no limit.
type Limits struct {
	DecodedBytes int64
	Channels     int
	// Reserve, if set, is called before each large allocation. It may wait, and its error ends the read.
	Reserve func(bytes int64) error
}

func (l Limits) checkSize(bytes int) error {
	if l.DecodedBytes > 0 && int64(bytes) > l.DecodedBytes {
		return notice.TooLarge.Errorf("the decoded recording is larger than the limit of %d bytes; send a shorter part of it", l.DecodedBytes)
	}
	return nil
}

func (l Limits) checkChannels(channels int) error {
	if l.Channels > 0 && channels > l.Channels {
		return notice.TooLarge.Errorf("the recording has %d channels, and the limit is %d; send fewer, or set layout if these are its samples", channels, l.Channels)
	}
	return nil
}

// allocate asks for the memory of one decoded whole.
func (l Limits) allocate(bytes int) error {
	if err := l.checkSize(bytes); err != nil || l.Reserve == nil {
		return err
	}
	return l.Reserve(int64(bytes))
}

// matrixFile is the File of a matrix in data. It has no Recording yet.
func matrixFile(format string, m packed.Matrix, data []byte) *File {
	return &File{Description: Description{Format: format, Storage: Storage{Matrix: &m}}, data: data}
}

// tableFile is the File of parsed values, with a name for each column or none.
func tableFile(format string, values []float64, columns int, names []string) *File {
	m, data := packed.Of(values, columns)
	f := matrixFile(format, m, data)
	f.Description.Storage.Table, f.Description.Storage.Header = true, names != nil
	f.appendCells(names)
	return f
}

// attach makes the Recording that the Description describes.
func (f *File) attach() {
	d := &f.Description
	f.Recording = &signal.Recording{Channels: d.Channels, SampleRate: d.SampleRate}
	switch {
	case f.edf != nil:
		f.Signal, f.Drifts = f.edf, true
	case d.Transposed:
		f.Signal = d.Storage.Matrix.Transposed().View(f.data)
	default:
		f.Signal = d.Storage.Matrix.View(f.data)
	}
	d.Samples, _ = f.Dims()
}

// fitsFloat32 reports whether float32 holds every sample of f exactly.
func (f *File) fitsFloat32() bool {
	m := f.Description.Storage.Matrix
	return m != nil && (m.Size <= 3 || m.Kind == packed.Float && m.Size == 4)
}
