package format

import (
	"fmt"
	"io"
	"math"

	"github.com/unmix-dev/unmix/internal/format/delimited"
	"github.com/unmix-dev/unmix/internal/format/edf"
	"github.com/unmix-dev/unmix/separation/notice"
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

func writeEDF(w io.Writer, t Table) error {
	return notice.Unsupported.Errorf("%s", fmt.Sprint("EDF output is not built yet"))
}
