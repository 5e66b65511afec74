package edf

import (
	"bytes"
	"math"
	"strconv"
)

// The separators in a list of annotations.
const (
	durationMark = "\x15"
	textMark     = "\x14"
)

// An annotation is one or more texts about a span of time, in seconds from the header's start.
type annotation struct {
	onset, duration float64
	texts           []byte // each ended by textMark
}

// annotations returns the events of the file, and when each record starts.
func (f *File) annotations() (events []annotation, starts []float64) {
	var tracks []int
	for i, t := range f.Tracks {
		if t.IsAnnotations() && t.Samples > 0 {
			tracks = append(tracks, i)
		}
	}
	starts = make([]float64, f.Shape.Records)
	for record := range starts {
		starts[record] = starts[0] + float64(record)*f.Duration
		timed := false
		for _, track := range tracks {
			for list := range bytes.SplitSeq(bytes.TrimRight(f.run(record, track), "\x00"), []byte{0}) {
				a, ok := parseAnnotation(list)
				// A record's first annotation has an empty text, and gives its start.
				if rest, keepsTime := bytes.CutPrefix(a.texts, []byte(textMark)); ok && keepsTime && !timed {
					starts[record], a.texts, timed = a.onset, rest, true
				}
				if ok && len(a.texts) > 0 {
					events = append(events, a)
				}
			}
		}
	}
	return events, starts
}

func parseAnnotation(list []byte) (a annotation, ok bool) {
	const latest = 1e10 // seconds
	times, texts, found := bytes.Cut(list, []byte(textMark))
	onset, duration, _ := bytes.Cut(times, []byte(durationMark))
	var err error
	if a.onset, err = strconv.ParseFloat(string(onset), 64); err != nil || !found || !(math.Abs(a.onset) < latest) {
		return annotation{}, false
	}
	if seconds, _ := strconv.ParseFloat(string(duration), 64); seconds > 0 && seconds < latest {
		a.duration = seconds
	}
	a.texts = texts
	return a, true
}

func (a annotation) appendTo(dst []byte) []byte {
	if a.onset >= 0 {
		dst = append(dst, '+')
	}
	dst = appendSeconds(dst, a.onset)
	if a.duration > 0 {
		dst = appendSeconds(append(dst, durationMark...), a.duration)
	}
	return append(append(append(dst, textMark...), a.texts...), 0)
}

// appendSeconds rounds to the nanosecond, which removes the noise of sums.
func appendSeconds(dst []byte, seconds float64) []byte {
	dst = strconv.AppendFloat(dst, seconds+0, 'f', 9, 64)
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}

// within returns the events that touch the span of time, cut to it.
func within(events []annotation, from, to float64) []annotation {
	var kept []annotation
	for _, a := range events {
		if end := a.onset + a.duration; a.onset < to && (a.onset >= from || end > from) {
			if a.onset < from || end > to {
				a.onset = max(a.onset, from)
				a.duration = min(end, to) - a.onset
			}
			kept = append(kept, a)
		}
	}
	return kept
}

// share spreads the events in order over the first records, so that none needs much more room than
// the average. It returns the bytes for each of those records.
func share(events []annotation, records int) [][]byte {
	lists, total := make([][]byte, len(events)), 0
	for i, a := range events {
		lists[i] = a.appendTo(nil)
		total += len(lists[i])
	}
	var shares [][]byte
	for _, list := range lists {
		if n := len(shares); n == 0 || len(shares[n-1]) > total/records {
			shares = append(shares, nil)
		}
		shares[len(shares)-1] = append(shares[len(shares)-1], list...)
	}
	return shares
}
