package edf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/unmix-dev/unmix/internal/format/packed"
)

// A timeline is the annotation track of a file being written. With no size, there is none.
type timeline struct {
	size   int                      // in bytes for each record
	start  func(record int) float64 // in seconds from the header's start
	shares [][]byte                 // the events that the first records carry
}

func (t timeline) appendRecord(dst []byte, record int) []byte {
	if t.size == 0 {
		return dst
	}
	end := len(dst) + t.size
	dst = t.appendText(dst, record)
	return append(dst, make([]byte, end-len(dst))...)
}

// appendText appends when a record starts, and the events that it carries.
func (t timeline) appendText(dst []byte, record int) []byte {
	dst = annotation{onset: t.start(record), texts: []byte(textMark)}.appendTo(dst)
	if record < len(t.shares) {
		dst = append(dst, t.shares[record]...)
	}
	return dst
}

// planTimeline sets the start of the file, and makes it EDF+ if there is anything to annotate.
func (e *Encoder) planTimeline() {
	c, h := e.content, &e.Header
	events, timeOf := e.originEvents()
	bad := func(start, rows int, text string) {
		events = append(events, annotation{timeOf(start), float64(rows) / c.SampleRate, []byte(text + textMark)})
	}
	for _, gap := range c.Gaps {
		bad(gap.Start, gap.Rows, "BAD_missing")
	}
	if padding := h.Records*e.recordRows - c.Samples; padding > 0 {
		bad(c.Samples, padding, "BAD_ACQ_SKIP") // what MNE calls it
	}

	// The header holds the whole seconds of the start, and the first record the rest.
	shift := math.Floor(timeOf(0) + 1e-9)
	h.postpone(shift)
	for i := range events {
		events[i].onset -= shift
	}
	plus := c.Origin != nil && slices.ContainsFunc(c.Origin.Tracks, Track.IsAnnotations)
	name := map[int]string{2: "EDF", 3: "BDF"}[h.SampleSize]
	if !plus && len(events) == 0 && timeOf(0) == shift {
		if h.SampleSize == 3 {
			h.Variant = "24BIT"
		}
		return
	}
	if h.Variant = name + "+C"; plus && strings.HasSuffix(c.Origin.Variant, "+D") {
		h.Variant = name + "+D"
	}
	if !plus { // EDF+ wants these two fields to start with its subfields, unknown or not
		h.Patient = "X X X X " + h.Patient
		h.Recording = "Startdate X X X X " + h.Recording
	}

	t := &e.timeline
	t.start = func(record int) float64 { return timeOf(record*e.recordRows) - shift }
	t.shares = share(events, h.Records)
	var text []byte
	for record := range h.Records {
		text = t.appendText(text[:0], record)
		t.size = max(t.size, len(text))
	}
	samples, top := (t.size+h.SampleSize-1)/h.SampleSize, packed.Top(h.SampleSize)
	t.size = samples * h.SampleSize
	h.Tracks = append(h.Tracks, Track{Label: name + " Annotations", PhysicalMin: -1, PhysicalMax: 1, DigitalMin: -top, DigitalMax: top - 1, Samples: samples})
}

// originEvents returns the origin's annotations on the rows being written, and the time of each of
// those rows, both in seconds from the origin's start.
func (e *Encoder) originEvents() ([]annotation, func(row int) float64) {
	c, o := e.content, e.content.Origin
	if o == nil {
		return nil, func(row int) float64 { return float64(row) / c.SampleRate }
	}
	// If the rate was overridden, the origin's times stretch with its samples.
	stretch := cmp.Or(o.SampleRate()/c.SampleRate, 1)
	events, starts := o.annotations()
	for i := range events {
		events[i].onset *= stretch
		events[i].duration *= stretch
	}
	timeOf := func(row int) float64 {
		row += c.Start
		if !strings.HasSuffix(o.Variant, "+D") {
			return starts[0]*stretch + float64(row)/c.SampleRate
		}
		record := min(row/o.Shape.RecordRows, len(starts)-1)
		return starts[record]*stretch + float64(row-record*o.Shape.RecordRows)/c.SampleRate
	}
	from, to := math.Inf(-1), math.Inf(1)
	if c.Start > 0 {
		from = timeOf(0)
	}
	if samples, _ := o.Dims(); c.Start+c.Samples < samples {
		to = timeOf(c.Samples)
	}
	return within(events, from, to), timeOf
}

var longDate = regexp.MustCompile(`^Startdate \d\d-[A-Z]{3}-\d{4}`)

// postpone moves the start of the recording, if it is a real time.
func (h *Header) postpone(seconds float64) {
	const date, clock = "02.01.06", "15.04.05"
	start, err := time.Parse(date+clock, h.StartDate+h.StartTime)
	if err != nil || seconds == 0 {
		return
	}
	if start.Year() < 1985 { // EDF's century starts then
		start = start.AddDate(100, 0, 0)
	}
	start = start.Add(time.Duration(seconds) * time.Second)
	h.StartDate, h.StartTime = start.Format(date), start.Format(clock)
	h.Recording = longDate.ReplaceAllString(h.Recording, "Startdate "+strings.ToUpper(start.Format("02-Jan-2006")))
}
