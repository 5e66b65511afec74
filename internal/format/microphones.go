package format

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// readMicrophones joins mono files as the channels of one recording.
func readMicrophones(inputs []Input, limits Limits) (*File, error) {
	if err := limits.checkChannels(len(inputs)); err != nil {
		return nil, err
	}
	var files []*File
	var d Description
	longest, single, decoded := 0, true, 0
	for i, input := range inputs {
		f, err := readMono(input.Data, limits)
		if err == nil && f.SampleRate != 0 && d.SampleRate != 0 && f.SampleRate != d.SampleRate {
			err = notice.Unusable.Errorf("its sample rate is %g Hz, and the others' is %g Hz; resample them to one rate", f.SampleRate, d.SampleRate)
		}
		var refusal *notice.Refusal
		if errors.As(err, &refusal) {
			err = refusal.Kind.Errorf("file %s: %s", inputLabel(input, i), refusal.Message)
		}
		if err != nil {
			return nil, err
		}
		decoded += len(f.data)
		if err := limits.checkSize(decoded); err != nil {
			return nil, err
		}
		if i == 0 || f.Description.Samples < d.Samples {
			d.Samples = f.Description.Samples
		}
		channel := f.Channels[0]
		if channel.Name == "" {
			channel.Name = stem(input.Name)
		}
		files, d.Channels, d.SampleRate = append(files, f), append(d.Channels, channel), max(d.SampleRate, f.SampleRate)
		longest, single = max(longest, f.Description.Samples), single && f.fitsFloat32()
	}
	if d.Samples < longest {
		d.Warnings = append(d.Warnings, notice.Warn("lengths_differ",
			"the files have from %d to %d samples, so all were cut to the shortest; they must start at the same moment", d.Samples, longest))
	}
	join := interleave[float64]
	if single {
		join = interleave[float32]
	}
	m, data, err := join(files, d.Samples, limits)
	if err != nil {
		return nil, err
	}
	d.Version, d.Format, d.Storage.Matrix = version, files[0].Description.Format, &m
	joined := &File{Description: d, data: data}
	joined.attach()
	return joined, nil
}

func readMono(data []byte, limits Limits) (*File, error) {
	f, err := readOne(data, "", limits)
	if err == nil && len(f.Channels) != 1 {
		return nil, notice.Unusable.Errorf("it has %d channels; send one file with all channels, or one mono file for each microphone", len(f.Channels))
	}
	return f, err
}

func inputLabel(input Input, index int) string {
	if input.Name == "" {
		return strconv.Itoa(index)
	}
	return strconv.Quote(input.Name)
}

// stem is a file's name without its folders and extensions.
func stem(name string) string {
	name = strings.TrimSuffix(name[strings.LastIndexAny(name, `/\`)+1:], ".gz")
	return strings.ToValidUTF8(strings.TrimSuffix(name, path.Ext(name)), "")
}

func interleave[T float32 | float64](files []*File, samples int, limits Limits) (packed.Matrix, []byte, error) {
	const run = 4096
	if err := limits.allocate(samples * len(files) * packed.Native[T]().Size); err != nil {
		return packed.Matrix{}, nil, err
	}
	values := make([]T, samples*len(files))
	scratch := make([][run]float64, parallel.Threads())
	parallel.For((samples+run-1)/run, func(task, thread int) {
		start := task * run
		mono := scratch[thread][:min(run, samples-start)]
		for channel, f := range files {
			f.ReadRows(mono, start)
			for i, v := range mono {
				values[(start+i)*len(files)+channel] = T(v)
			}
		}
	})
	m, data := packed.Of(values, len(files))
	return m, data, nil
}
