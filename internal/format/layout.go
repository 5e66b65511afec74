package format

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// The two ways round that a table or array can be.
const (
	SamplesByChannels = "samples_by_channels"
	ChannelsBySamples = "channels_by_samples"
)

// WithLayout reads the same stored bytes the given way round. With an empty layout, rows are
// channels only if there are more columns than rows and no header.
func (f *File) WithLayout(layout string, limits Limits) (*File, error) {
	turned := *f
	d := &turned.Description
	if layout != "" && layout != SamplesByChannels && layout != ChannelsBySamples {
		return nil, notice.Unusable.Errorf("layout must be %s or %s, not %.40q", SamplesByChannels, ChannelsBySamples, layout)
	}
	if !d.Storage.Table {
		if layout == ChannelsBySamples {
			return nil, notice.Unusable.Errorf("a %s file says itself what its channels are; leave layout out", strings.ToUpper(d.Format))
		}
		if err := limits.checkChannels(len(d.Channels)); err != nil {
			return nil, err
		}
	} else if err := turned.describeTable(layout, limits); err != nil {
		return nil, err
	}
	turned.attach()
	if d.Samples == 0 {
		return nil, notice.Unusable.Errorf("the file holds no samples; send a recording with some")
	}
	if m := d.Storage.Matrix; d.Storage.Table && m.Kind == packed.Float {
		judgeSteps(turned.Recording)
	}
	return &turned, nil
}

// describeTable fills in all of the Description that depends on the layout.
func (f *File) describeTable(layout string, limits Limits) error {
	d, s := &f.Description, f.Description.Storage
	names, text := f.splitCells()
	d.Transposed = layout == ChannelsBySamples || layout == "" && s.Matrix.Columns > s.Matrix.Rows && onlyCounts(names)
	channels := s.Matrix.Columns
	if d.Transposed {
		channels = s.Matrix.Rows
	}
	if err := limits.checkChannels(channels); err != nil {
		return err
	}
	d.Channels, d.SampleRate, d.Text, d.Warnings = make([]signal.Channel, channels), s.StatedRate, nil, nil
	if d.Transposed {
		names = nil
		if len(text) > 0 {
			names = text[0]
		}
		if layout == "" {
			d.Warnings = append(d.Warnings, notice.Warn("transposed",
				"the file has more columns (%d) than rows (%d) and no header, so its rows were read as channels; set layout=%s to read it the other way round",
				s.Matrix.Columns, s.Matrix.Rows, SamplesByChannels))
		}
	} else {
		f.describeText(text)
		for _, column := range s.Nominal {
			d.Channels[column].Aside = "nominal attribute"
		}
	}
	for i, name := range names {
		d.Channels[i].Name = strings.Clone(name)
	}
	if s.Matrix.Kind != packed.Float {
		for i := range d.Channels {
			d.Channels[i].Step = 1
		}
	}
	return nil
}

// onlyCounts reports whether a header is absent, or as good as: 0, 1, 2 and so on.
func onlyCounts(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func (f *File) describeText(text [][]string) {
	d := &f.Description
	d.Text = d.Storage.Text
	for i, column := range d.Text {
		if d.SampleRate == 0 {
			d.SampleRate = rateOfTimes(text[i])
		}
		name := fmt.Sprintf("column %d", column.Position)
		if column.Name != "" {
			name = fmt.Sprintf("column %q", column.Name)
		}
		d.Warnings = append(d.Warnings, notice.Warn("text_column",
			"%s holds dates or text, such as %.40q, so it was left out of the fit; CSV output carries it", name, cmp.Or(text[i]...)))
	}
}
