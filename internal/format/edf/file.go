package edf

import (
	"strings"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

// A Shape is what Open decides about a file beyond its header.
type Shape struct {
	Records    int `json:"records"`
	RecordRows int `json:"record_rows"` // samples in a record at the recording's rate
}

// A File is a signal.Signal of every track but the annotations, in physical units. Tracks at
// another rate give, for each row, their latest sample.
type File struct {
	Header
	Shape    Shape
	Channels []int // the tracks that are columns

	records    []byte
	recordSize int
	offsets    []int        // of each track in a record
	scales     []packed.Run // of each channel, without data
}

// Open reads the header of data and checks that the records are all there.
func Open(data []byte) (*File, error) {
	f, err := locate(data)
	if err != nil {
		return nil, err
	}
	present := len(f.records) / f.recordSize
	if f.Records > present {
		return nil, notice.Malformed.Errorf("the EDF header promises %d records, but the file holds %d; it is cut short, so send it again", f.Records, present)
	}
	f.Shape = Shape{f.Records, f.commonSamples()}
	if f.Records <= 0 { // the recorder never came back to fill it in
		f.Shape.Records = present
	}
	// Slow tracks are spread over every row, which must not turn a small file into a vast signal.
	const mostSpread = 100
	if f.Shape.RecordRows*len(f.Channels) > mostSpread*f.recordSize/f.SampleSize {
		return nil, notice.Unusable.Errorf("nearly all channels of the EDF file are far slower than its fastest; export those of one rate")
	}
	return f, nil
}

// Reopen opens data as it was opened before.
func Reopen(data []byte, shape Shape) (*File, error) {
	f, err := locate(data)
	if err != nil {
		return nil, err
	}
	if f.Shape = shape; shape.Records > len(f.records)/f.recordSize {
		return nil, notice.Malformed.Errorf("the EDF file has lost records")
	}
	return f, nil
}

func locate(data []byte) (*File, error) {
	h, err := parseHeader(data)
	if err != nil {
		return nil, err
	}
	f := &File{Header: h, records: data[h.size():]}
	for i, t := range h.Tracks {
		f.offsets = append(f.offsets, f.recordSize)
		f.recordSize += t.Samples * h.SampleSize
		if !t.IsAnnotations() && t.Samples > 0 {
			gain, offset := t.Scale()
			f.Channels, f.scales = append(f.Channels, i), append(f.scales, packed.Run{Gain: gain, Offset: offset})
		}
	}
	if len(f.Channels) == 0 {
		return nil, notice.Unusable.Errorf("the EDF file holds annotations but no signals; send the recording that it belongs to")
	}
	return f, nil
}

// commonSamples picks the highest rate that two channels share, or else the highest of all.
func (f *File) commonSamples() int {
	seen := map[int]bool{}
	var shared, highest int
	for _, track := range f.Channels {
		t := f.Tracks[track]
		if highest = max(highest, t.Samples); t.IsTrigger() {
			continue
		}
		if seen[t.Samples] {
			shared = max(shared, t.Samples)
		}
		seen[t.Samples] = true
	}
	if shared == 0 {
		return highest
	}
	return shared
}

// IsTrigger reports whether the track has the label that amplifiers give their event codes.
func (t Track) IsTrigger() bool {
	return strings.EqualFold(t.Label, "Status") || strings.EqualFold(t.Label, "Trigger")
}

// SampleRate is in hertz, or 0 if the records have no duration.
func (f *File) SampleRate() float64 {
	if f.Duration == 0 {
		return 0
	}
	return float64(f.Shape.RecordRows) / f.Duration
}

// Dims implements signal.Signal.
func (f *File) Dims() (samples, channels int) {
	return f.Shape.Records * f.Shape.RecordRows, len(f.Channels)
}

// ReadRows implements signal.Signal.
func (f *File) ReadRows(dst []float64, start int) {
	channels, perRecord := len(f.Channels), f.Shape.RecordRows
	runs := make([]packed.Run, 0, 64) // on the stack for most files
	for len(dst) > 0 {
		record, first := start/perRecord, start%perRecord
		rows := min(packed.TileRows(channels), len(dst)/channels, perRecord-first)
		runs = runs[:0]
		for column, track := range f.Channels {
			run, samples := f.scales[column], f.Tracks[track].Samples
			if data := f.run(record, track); samples == perRecord {
				run.Data = data[first*f.SampleSize:]
			} else {
				for row := range rows {
					latest := (first + row) * samples / perRecord
					f.sample().Decode(dst[row*channels+column:], 1, data[latest*f.SampleSize:], 1, run.Gain, run.Offset)
				}
			}
			runs = append(runs, run)
		}
		f.sample().Interleave(dst[:rows*channels], runs)
		dst, start = dst[rows*channels:], start+rows
	}
}

func (f *File) sample() packed.Sample {
	return packed.Sample{Kind: packed.Signed, Size: f.SampleSize}
}

// run returns the bytes of one track in one record.
func (f *File) run(record, track int) []byte {
	return f.records[record*f.recordSize+f.offsets[track]:][:f.Tracks[track].Samples*f.SampleSize]
}
