// Package screen decides which channels and rows of a recording a fit should see. It sets aside
// clocks, triggers and other columns that are no mixture, leaves out gaps and gross glitches, and
// filters drift. No rule depends on a channel's unit or offset.
package screen

import (
	"slices"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Options override what Select would decide.
type Options struct {
	Channels   []string // names, numbers from 0, or ranges such as "0-7"; nil leaves the choice to Select
	SampleRate float64  // in hertz; 0 takes the recording's
	Highpass   *float64 // in hertz; 0 turns the filter off, and nil leaves the choice to Select
}

// A Selection says which channels are fitted, and how.
type Selection struct {
	Used       []int            `json:"used"`  // columns of the recording
	Names      []string         `json:"names"` // of the used; made up where the file has none
	Steps      []float64        `json:"steps"` // the rounding step of each used channel, in its units
	SetAside   []SetAside       `json:"set_aside,omitempty"`
	Samples    int              `json:"samples"`               // the rows that a fit sees
	SampleRate float64          `json:"sample_rate,omitempty"` // 0 if unknown
	Highpass   float64          `json:"highpass,omitempty"`    // 0 for no filter
	Warnings   []notice.Warning `json:"warnings,omitempty"`
	Refusal    string           `json:"refusal,omitempty"` // why no fit is possible, if so
}

// A SetAside is a channel that is left out of the fit.
type SetAside struct {
	Channel int    `json:"channel"` // its column in the recording
	Name    string `json:"name"`
	Reason  string `json:"reason"`
}

// LabelsRows reports whether the channel says when each row was taken.
func (a SetAside) LabelsRows() bool { return a.Reason == clock || a.Reason == counter }

// CountsRows reports whether it does so by counting them.
func (a SetAside) CountsRows() bool { return a.Reason == counter }

func channelOf(rec *signal.Recording, i int) signal.Channel {
	if rec.Channels == nil {
		return signal.Channel{}
	}
	return rec.Channels[i]
}

// Select chooses the channels and rows to fit. It refuses only options that do not suit the
// recording; see Usable for the data itself.
func Select(rec *signal.Recording, o Options) (Selection, error) {
	s, err := SelectChannels(rec, o)
	if err != nil {
		return Selection{}, err
	}
	found := findFaults(rec.Signal, s.Used)
	s.Samples -= len(found.gaps) + len(found.glitches)
	s.warnOfFaults(found)
	s.Refusal = s.refusal(rec, found)
	if err := s.chooseHighpass(rec, o.Highpass, found.rows()); err != nil {
		return Selection{}, err
	}
	return s, nil
}

// SelectChannels is the first half of Select: the channels and the sample rate. For ordinary
// channels it reads only a few rows.
func SelectChannels(rec *signal.Recording, o Options) (Selection, error) {
	names := Names(rec)
	chosen, err := Find(o.Channels, names)
	if err != nil {
		return Selection{}, err
	}
	s := Selection{SampleRate: rec.SampleRate}
	s.Samples, _ = rec.Dims()
	for i, reason := range judge(rec, chosen) {
		if reason == "" {
			s.use(rec, i, names[i])
		} else {
			s.SetAside = append(s.SetAside, SetAside{i, names[i], reason})
		}
	}
	s.warnOfSetAside()

	if o.SampleRate > 0 {
		s.SampleRate = o.SampleRate
	} else if s.SampleRate == 0 {
		s.takeRateFromClock(rec)
	}
	return s, nil
}

func (s *Selection) use(rec *signal.Recording, column int, name string) {
	s.Used, s.Names, s.Steps = append(s.Used, column), append(s.Names, name), append(s.Steps, channelOf(rec, column).Step)
}

// Using selects these columns in this order, whatever they hold, to apply a model to. It keeps what s
// knows of the others, and refuses only infinity and data without one complete row.
func (s Selection) Using(rec *signal.Recording, columns []int) (Selection, error) {
	names := Names(rec)
	using := Selection{SampleRate: s.SampleRate}
	for _, column := range columns {
		using.use(rec, column, names[column])
	}
	for column, name := range names {
		aside := SetAside{column, name, notChosen}
		if i := slices.IndexFunc(s.SetAside, func(a SetAside) bool { return a.Channel == column }); i >= 0 {
			aside = s.SetAside[i]
		}
		if !slices.Contains(columns, column) {
			using.SetAside = append(using.SetAside, aside)
		}
	}
	found := findFaults(rec.Signal, columns)
	samples, _ := rec.Dims()
	using.Samples = samples - len(found.rows())
	switch {
	case found.infinity != nil:
		using.Refusal = using.refusal(rec, found)
	case len(found.gaps) == samples:
		using.Refusal = "no row has a value in every channel of the model; fill in the empty column, or fit a model without it"
	default:
		using.Highpass, _ = using.usualHighpass(rec, found.rows())
	}
	if len(found.gaps) > 0 {
		using.warn("gaps", "Found %s with a missing value (%s). %s", count(len(found.gaps), "row"), listRows(found.gaps), whatGapsGive)
	}
	if len(found.glitches) > 0 {
		using.warn(glitchesCode, "Found %s with a gross glitch (%s). %s", count(len(found.glitches), "row"), listRows(found.glitches), whatGlitchesGive)
	}
	return using, using.Usable()
}

// HasGlitches reports whether any row is left out for one.
func (s Selection) HasGlitches() bool {
	return slices.ContainsFunc(s.Warnings, func(w notice.Warning) bool { return w.Code == glitchesCode })
}

// Usable returns the refusal, if any, of a fit to this selection.
func (s Selection) Usable() error {
	if s.Refusal == "" {
		return nil
	}
	return notice.Unusable.Errorf("%s", s.Refusal)
}
