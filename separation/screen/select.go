// Package screen decides which channels and rows of a recording a fit should see.
package screen

import (
	"context"
	"slices"
	"strconv"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Options override what Select would decide.
type Options struct {
	Channels   []string // names, or numbers from 0; nil leaves the choice to Select
	SampleRate float64  // in hertz; 0 takes the recording's
	Highpass   *float64 // in hertz; 0 turns the filter off, and nil leaves the choice to Select
}

// A Selection says which channels are fitted, and how.
type Selection struct {
	Used       []int            `json:"used"`  // columns of the recording
	Names      []string         `json:"names"` // of the used; made up where the file has none
	Steps      []float64        `json:"steps"` // the rounding step of each used channel, in its units
	SetAside   []SetAside       `json:"set_aside,omitempty"`
	Samples    int              `json:"samples"`               // rows with a value in every used channel
	SampleRate float64          `json:"sample_rate,omitempty"` // 0 if unknown
	Highpass   float64          `json:"highpass,omitempty"`    // 0 for no filter
	Warnings   []notice.Warning `json:"warnings,omitempty"`
}

// A SetAside is a channel that is left out of the fit.
type SetAside struct {
	Channel int    `json:"channel"` // its column in the recording
	Name    string `json:"name"`
	Reason  string `json:"reason"`
}

// Names gives each channel of rec its own name or, where it has none, one made from its number.
func Names(rec *signal.Recording) []string {
	_, channels := rec.Dims()
	names := make([]string, channels)
	for i := range names {
		names[i] = "channel_" + strconv.Itoa(i)
		if rec.Channels != nil && rec.Channels[i].Name != "" {
			names[i] = rec.Channels[i].Name
		}
	}
	return names
}

// Select chooses the channels to fit.
func Select(rec *signal.Recording, o Options) (Selection, error) {
	s := Selection{SampleRate: rec.SampleRate}
	s.Samples, _ = rec.Dims()
	if o.SampleRate > 0 {
		s.SampleRate = o.SampleRate
	}
	for i, name := range Names(rec) {
		var channel signal.Channel
		if rec.Channels != nil {
			channel = rec.Channels[i]
		}
		if o.Channels != nil {
			channel.Aside = "not chosen"
			if slices.Contains(o.Channels, name) || slices.Contains(o.Channels, strconv.Itoa(i)) {
				channel.Aside = ""
			}
		}
		if channel.Aside != "" {
			s.SetAside = append(s.SetAside, SetAside{i, name, channel.Aside})
			continue
		}
		s.Used, s.Names, s.Steps = append(s.Used, i), append(s.Names, name), append(s.Steps, channel.Step)
	}
	return s, nil
}

// Usable returns the refusal, if any, of a fit to this selection.
func (s Selection) Usable() error {
	if len(s.Used) < 2 {
		return notice.Unusable.Errorf("separation needs at least two different channels, and this recording has %d", len(s.Used))
	}
	return nil
}

// Fitted is what a fit sees of a recording.
type Fitted struct {
	Signal   signal.Signal
	Warnings []notice.Warning
}

// ForFit returns the used channels of rec.
func (s Selection) ForFit(ctx context.Context, rec *signal.Recording) (Fitted, error) {
	return Fitted{Signal: signal.Columns(rec.Signal, s.Used)}, ctx.Err()
}
