package edf

import (
	"slices"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

// Content is what an Encoder must know before the first sample.
type Content struct {
	SampleSize int // 2 for EDF, 3 for BDF
	Samples    int
	SampleRate float64
	Channels   []Channel
	Gaps       []Gap

	// Origin, if set, is the file that the rows line up with from its row Start on. It gives the
	// start time and the annotations and, with SameChannels, each track's label, unit, rate and scale.
	Origin       *File
	Start        int
	SameChannels bool
}

// A Channel has a name, and bounds on its finite values. Without any, Least is above Greatest.
type Channel struct {
	Name            string
	Least, Greatest float64
}

// A Gap is a run of rows with missing values. EDF has none, so they are zero and annotated as bad.
type Gap struct{ Start, Rows int }

// An Encoder turns rows into records.
type Encoder struct {
	Header Header

	content    Content
	recordRows int
	sameRecord bool               // whether records are the origin's, so that tracks keep their own rates
	scales     []packed.Quantiser // for each channel
	timeline   timeline
}

// NewEncoder plans a file.
func NewEncoder(c Content) (*Encoder, error) {
	const mostTracks, mostRecords = 9999, 99_999_999
	e := &Encoder{content: c, Header: Header{SampleSize: c.SampleSize, StartDate: "01.01.85", StartTime: "00.00.00"}}
	h := &e.Header
	if o := c.Origin; o != nil {
		h.Patient, h.Recording, h.StartDate, h.StartTime = o.Patient, o.Recording, o.StartDate, o.StartTime
		e.recordRows, h.Duration = o.Shape.RecordRows, o.Duration
		e.sameRecord = c.Start%e.recordRows == 0 && c.Samples%e.recordRows == 0 && c.SampleRate == o.SampleRate()
	}
	if !e.sameRecord {
		e.recordRows, h.Duration = chooseRecord(c.Samples, c.SampleRate)
	}
	if e.recordRows == 0 || c.Samples == 0 || c.Samples/e.recordRows >= mostRecords || len(c.Channels) >= mostTracks {
		return nil, notice.Unusable.Errorf("EDF cannot hold %d samples of %d channels at %g Hz; ask for another format", c.Samples, len(c.Channels), c.SampleRate)
	}
	h.Records = (c.Samples + e.recordRows - 1) / e.recordRows
	for i, channel := range c.Channels {
		if max(channel.Greatest, -channel.Least) > largestNumber/10 {
			return nil, notice.Unusable.Errorf("channel %.40q has values too large for EDF; ask for another format", channel.Name)
		}
		track, scale := e.planTrack(i)
		h.Tracks, e.scales = append(h.Tracks, track), append(e.scales, scale)
	}
	e.planTimeline()
	return e, nil
}

// RunRows is a good number of rows for one call of AppendRecords.
func (e *Encoder) RunRows() int {
	const values = 1 << 15
	return e.recordRows * max(1, values/(e.recordRows*len(e.scales)+e.timeline.size))
}

// AppendRecords encodes rows, which start at the given row: whole records, but for the last rows of
// all, whose record is filled up with their last values. It is safe for concurrent use.
func (e *Encoder) AppendRecords(dst []byte, rows []float64, start int) []byte {
	channels := len(e.scales)
	record := start / e.recordRows
	for values := range slices.Chunk(rows, e.recordRows*channels) {
		for len(values) < e.recordRows*channels {
			values = append(values, values[len(values)-channels:]...)
		}
		for channel, scale := range e.scales {
			switch samples := e.Header.Tracks[channel].Samples; {
			case samples == e.recordRows:
				dst = scale.Append(dst, values[channel:], channels)
			case samples < e.recordRows:
				for i := range samples {
					row := (i*e.recordRows + samples - 1) / samples // the first that shows sample i
					dst = scale.Append(dst, values[row*channels+channel:][:1], 1)
				}
			default:
				dst = e.appendFaster(dst, values[channel:], record, channel)
			}
		}
		dst = e.timeline.appendRecord(dst, record)
		record++
	}
	return dst
}

// appendFaster encodes a track of which the rows show only some samples: the origin's samples, each
// moved as far as its row was.
func (e *Encoder) appendFaster(dst []byte, column []float64, record, channel int) []byte {
	o := e.content.Origin
	track := o.Channels[channel]
	gain, offset := o.Tracks[track].Scale()
	samples := make([]float64, o.Tracks[track].Samples)
	o.sample().Decode(samples, 1, o.run(e.content.Start/e.recordRows+record, track), len(samples), gain, offset)
	moved := make([]float64, len(samples))
	for i, v := range samples {
		row := i * e.recordRows / len(samples)
		moved[i] = v + (column[row*len(e.scales)] - samples[row*len(samples)/e.recordRows])
	}
	return e.scales[channel].Append(dst, moved, 1)
}
