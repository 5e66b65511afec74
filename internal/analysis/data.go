// Package analysis is what follows a fit, for the API and the command line alike: describing the
// input, applying a model, picking rows and components, and summarising components.
package analysis

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Data is a file and what was selected from it.
type Data struct {
	File      *format.File
	Selection screen.Selection
}

// An Input says how a file was read.
type Input struct {
	Format       string     `json:"format"`
	Samples      int        `json:"samples"`
	Channels     int        `json:"channels"` // every numeric column, set aside or not
	ChannelNames []string   `json:"channel_names"`
	SampleRate   float64    `json:"sample_rate,omitempty"`
	SetAside     []SetAside `json:"set_aside"`
}

// A SetAside is a column that is left out of the fit.
type SetAside struct {
	Channel *int   `json:"channel,omitempty"` // nil for a column of text
	Name    string `json:"name"`
	Reason  string `json:"reason"`
}

// Input describes the data.
func (d Data) Input() Input {
	in := Input{
		Format:       d.File.Description.Format,
		ChannelNames: screen.Names(d.File.Recording),
		SampleRate:   d.Selection.SampleRate,
		SetAside:     []SetAside{},
	}
	in.Samples, in.Channels = d.File.Dims()
	for _, column := range d.File.Description.Text {
		in.SetAside = append(in.SetAside, SetAside{Name: column.Name, Reason: "text"})
	}
	for _, aside := range d.Selection.SetAside {
		in.SetAside = append(in.SetAside, SetAside{&aside.Channel, aside.Name, aside.Reason})
	}
	return in
}

// Warnings are those of reading the file and of selecting from it.
func (d Data) Warnings() []notice.Warning {
	return append(append([]notice.Warning{}, d.File.Description.Warnings...), d.Selection.Warnings...)
}

// Mixtures is the input as it was read, with every column.
func (d Data) Mixtures(ctx context.Context, w Window) (format.Table, error) {
	return w.apply(ctx, d.inPlaceOfInput(d.File.Signal))
}

// inPlaceOfInput labels a signal that has the input's rows and columns.
func (d Data) inPlaceOfInput(x signal.Signal) format.Table {
	return format.Table{
		Signal:       x,
		Names:        screen.Names(d.File.Recording),
		SampleRate:   d.Selection.SampleRate,
		Origin:       d.File,
		SameChannels: true,
	}
}

// An Inspection shows how a job would read a file.
type Inspection struct {
	Input
	Preview  [][]Value        `json:"preview"`
	Warnings []notice.Warning `json:"warnings"`
	Refusal  string           `json:"refusal,omitempty"` // why a job would be refused, if so
}

// A Value is a number that is null in JSON if it is missing or infinite.
type Value float64

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value(math.NaN()) // which null leaves as it is
	return json.Unmarshal(data, (*float64)(v))
}

// Inspect reads a file as a job with these parameters would.
func Inspect(file *format.File, params separation.Params) (Inspection, error) {
	const previewRows = 5
	d, in := Data{File: file}, Inspection{Preview: [][]Value{}}
	if plan, refusal := separation.Prepare(file.Recording, params); refusal == nil {
		d.Selection = plan.Selection
	} else {
		selection, err := separation.Screen(file.Recording, params)
		if err != nil {
			return Inspection{}, err
		}
		d.Selection, in.Refusal = selection, refusal.Error()
	}
	in.Input, in.Warnings = d.Input(), d.Warnings()
	var values []Value
	for _, v := range signal.Collect(signal.Slice(file.Signal, 0, min(previewRows, in.Samples))).Data {
		values = append(values, Value(v))
	}
	in.Preview = slices.AppendSeq(in.Preview, slices.Chunk(values, max(1, in.Channels)))
	return in, nil
}
