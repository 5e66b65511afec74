// Package edf reads and writes the European Data Format: EDF, EDF+, and BioSemi's BDF with its
// samples of 24 bits. A file is a header and then records, each with a run of every track in turn.
package edf

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

const (
	edfMagic  = "0       "
	bdfMagic  = "\xffBIOSEMI"
	blockSize = 256 // of the header's fixed part, and of each track's

	largestNumber = 1e99 // in the header, so that no product of them overflows
)

// A Header describes the records of a file. Its text is in the file's own bytes.
type Header struct {
	SampleSize           int // 2 for EDF, 3 for BDF
	Patient, Recording   string
	StartDate, StartTime string
	Variant              string // "EDF+C", "EDF+D" and so on
	Records              int    // -1 if unknown
	Duration             float64
	Tracks               []Track
}

// A Track is what the standard calls a signal: a channel, or the annotations.
type Track struct {
	Label, Transducer, Unit  string
	PhysicalMin, PhysicalMax float64
	DigitalMin, DigitalMax   float64
	Filter                   string
	Samples                  int // in each record
	Reserved                 string
}

// IsAnnotations reports whether the track holds text rather than samples.
func (t Track) IsAnnotations() bool {
	return t.Label == "EDF Annotations" || t.Label == "BDF Annotations"
}

// Scale gives the physical value of a sample, which is sample*gain + offset. A track that states no
// range is left as it is.
func (t Track) Scale() (gain, offset float64) {
	gain = (t.PhysicalMax - t.PhysicalMin) / (t.DigitalMax - t.DigitalMin)
	if gain == 0 || math.IsNaN(gain) || math.IsInf(gain, 0) {
		return 1, 0
	}
	return gain, t.PhysicalMin - float64(t.DigitalMin*gain)
}

// A field is a fixed width of text in the header, with the *string, *int or *float64 that it holds.
type field struct {
	name  string
	width int
	value any
}

func (h *Header) fields(size, tracks *int) []field {
	return []field{
		{"patient", 80, &h.Patient}, {"recording", 80, &h.Recording}, {"date", 8, &h.StartDate}, {"time", 8, &h.StartTime},
		{"header size", 8, size}, {"variant", 44, &h.Variant}, {"number of records", 8, &h.Records},
		{"record duration", 8, &h.Duration}, {"number of signals", 4, tracks},
	}
}

// trackFields are in the file's order: all labels, then all transducers, and so on.
func (h *Header) trackFields() []field {
	const each = 10
	fields := make([]field, each*len(h.Tracks))
	for i := range h.Tracks {
		t := &h.Tracks[i]
		for j, f := range [each]field{
			{"label", 16, &t.Label}, {"transducer", 80, &t.Transducer}, {"unit", 8, &t.Unit},
			{"physical minimum", 8, &t.PhysicalMin}, {"physical maximum", 8, &t.PhysicalMax},
			{"digital minimum", 8, &t.DigitalMin}, {"digital maximum", 8, &t.DigitalMax},
			{"filter", 80, &t.Filter}, {"number of samples", 8, &t.Samples}, {"reserved", 32, &t.Reserved},
		} {
			fields[j*len(h.Tracks)+i] = f
		}
	}
	return fields
}

var tableStart = regexp.MustCompile(`^0( +[-+]?\d[\d.,]*([eE][-+]?\d+)?){6}`)

// Is reports whether data starts as EDF or BDF. A table can start with a zero and spaces too, but
// goes on with a line end or with more numbers.
func Is(data []byte) bool {
	const fieldsOfText = 168 // bytes: the version, the patient and the recording
	head := bytes.ReplaceAll(data[:min(len(data), fieldsOfText)], []byte{0}, []byte{' '})
	return bytes.HasPrefix(head, []byte(bdfMagic)) ||
		bytes.HasPrefix(head, []byte(edfMagic)) && !bytes.ContainsAny(head, "\r\n") && !tableStart.Match(head)
}

func parseHeader(data []byte) (Header, error) {
	h := Header{SampleSize: 2}
	if bytes.HasPrefix(data, []byte(bdfMagic)) {
		h.SampleSize = 3
	}
	cutShort := notice.Malformed.Errorf("the EDF file ends inside its header; send it again")
	if len(data) < blockSize {
		return h, cutShort
	}
	var size, tracks int
	if err := parseFields(data[len(edfMagic):], h.fields(&size, &tracks)); err != nil {
		return h, err
	}
	if tracks < 1 || size != blockSize*(1+tracks) {
		return h, notice.Malformed.Errorf("the EDF header is inconsistent: %d bytes for %d signals; export the file again", size, tracks)
	}
	if len(data) < size {
		return h, cutShort
	}
	h.Tracks = make([]Track, tracks)
	if err := parseFields(data[blockSize:], h.trackFields()); err != nil {
		return h, err
	}
	if h.Records < -1 || h.Duration < 0 || slices.ContainsFunc(h.Tracks, func(t Track) bool { return t.Samples < 0 }) {
		return h, notice.Malformed.Errorf("the EDF header has a negative count or duration; export the file again")
	}
	return h, nil
}

func parseFields(data []byte, fields []field) error {
	for _, f := range fields {
		text, _, _ := strings.Cut(string(data[:f.width]), "\x00")
		text, data = strings.Trim(text, " "), data[f.width:]
		var err error
		switch value := f.value.(type) {
		case *string:
			*value = text
		case *int:
			*value, err = strconv.Atoi(text)
		case *float64:
			*value, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
			if size := math.Abs(*value); !(size <= largestNumber) || size != 0 && size < 1/largestNumber {
				err = strconv.ErrRange
			}
		}
		if err != nil {
			return notice.Malformed.Errorf("the EDF header gives %q as its %s; export the file again", text, f.name)
		}
	}
	return nil
}

// Bytes returns the header as it is written.
func (h Header) Bytes() []byte {
	out := []byte(edfMagic)
	if h.SampleSize == 3 {
		out = []byte(bdfMagic)
	}
	size, tracks := h.size(), len(h.Tracks)
	for _, f := range append(h.fields(&size, &tracks), h.trackFields()...) {
		var text string
		switch value := f.value.(type) {
		case *string:
			text = strings.NewReplacer("\r", " ", "\n", " ").Replace(*value)
		case *int:
			text = strconv.Itoa(*value)
		case *float64:
			text = spell(*value)
		}
		out = append(out, (text + strings.Repeat(" ", f.width))[:f.width]...)
	}
	return out
}

func (h Header) size() int { return blockSize * (1 + len(h.Tracks)) }
