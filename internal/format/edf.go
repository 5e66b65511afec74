package format

import (
	"io"
	"math"
	"slices"

	"github.com/unmix-dev/unmix/internal/format/delimited"
	"github.com/unmix-dev/unmix/internal/format/edf"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

func readEDF(data []byte, limits Limits) (*File, error) {
	file, err := edf.Open(data)
	if err != nil {
		return nil, err
	}
	d := Description{Format: "edf", SampleRate: file.SampleRate(), AsSent: true, Storage: Storage{EDF: &file.Shape}}
	if file.SampleSize == 3 {
		d.Format = "bdf"
	}
	for _, track := range file.Channels {
		t := file.Tracks[track]
		gain, _ := t.Scale()
		channel := signal.Channel{Name: delimited.Decode([]byte(t.Label)), Step: math.Abs(gain)}
		switch {
		case t.IsTrigger():
			channel.Aside = "trigger channel"
		case t.Samples < file.Shape.RecordRows:
			channel.Aside = "slower channel"
		case t.Samples > file.Shape.RecordRows:
			channel.Aside = "faster channel"
		}
		d.Channels = append(d.Channels, channel)
	}
	return &File{Description: d, data: data, edf: file}, limits.checkSize(len(data))
}

func writeEDF(w io.Writer, t Table) error { return writeRecords(w, t, 2) }
func writeBDF(w io.Writer, t Table) error { return writeRecords(w, t, 3) }

func writeRecords(w io.Writer, t Table, sampleSize int) error {
	content := edf.Content{SampleSize: sampleSize, SampleRate: t.SampleRate, Start: t.Start}
	content.Samples, _ = t.Dims()
	spans := measure(t)
	for i, s := range spans {
		content.Channels = append(content.Channels, edf.Channel{Name: t.Names[i], Least: s.least, Greatest: s.greatest})
	}
	content.Gaps = findGaps(t, spans)
	if t.Origin != nil && t.Origin.edf != nil {
		content.Origin, content.SameChannels = t.Origin.edf, t.SameChannels
	}
	encoder, err := edf.NewEncoder(content)
	if err != nil {
		return err
	}
	if _, err := w.Write(encoder.Header.Bytes()); err != nil {
		return err
	}
	return stream(w, t, encoder.RunRows(), encoder.AppendRecords)
}

// findGaps returns the runs of rows that lack a value in a channel that mostly has one.
func findGaps(s signal.Signal, spans []span) []edf.Gap {
	samples, channels := s.Dims()
	var watched []int
	for channel, span := range spans {
		if span.missing > 0 && 2*span.missing <= samples {
			watched = append(watched, channel)
		}
	}
	if watched == nil {
		return nil
	}
	r, lacking := newRuns(s, runRows(s)), make([]bool, samples)
	parallel.For(r.count, func(run, thread int) {
		for row, values := run*r.length, r.read(run, thread); len(values) > 0; row, values = row+1, values[channels:] {
			lacking[row] = slices.ContainsFunc(watched, func(channel int) bool { return !isFinite(values[channel]) })
		}
	})
	var gaps []edf.Gap
	for row, lacks := range lacking {
		if lacks && (row == 0 || !lacking[row-1]) {
			gaps = append(gaps, edf.Gap{Start: row})
		}
		if lacks {
			gaps[len(gaps)-1].Rows++
		}
	}
	return gaps
}
