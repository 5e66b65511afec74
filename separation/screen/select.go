// Package screen decides which channels and rows of a recording a fit should see. It sets aside
// clocks, triggers and other columns that are no mixture, leaves out gaps and gross glitches, and
// filters drift. No rule depends on a channel's unit or offset.
package screen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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

// Names gives each channel of rec its own name or, where it has none, one made from its number.
func Names(rec *signal.Recording) []string {
	_, channels := rec.Dims()
	names := make([]string, channels)
	for i := range names {
		if names[i] = channelOf(rec, i).Name; names[i] == "" {
			names[i] = NameOf(i)
		}
	}
	return names
}

// NameOf is the name of a channel that has none in its file.
func NameOf(channel int) string { return "channel_" + strconv.Itoa(channel) }

func channelOf(rec *signal.Recording, i int) signal.Channel {
	if rec.Channels == nil {
		return signal.Channel{}
	}
	return rec.Channels[i]
}

// Select chooses the channels and rows to fit. It refuses only options that do not suit the
// recording; see Usable for the data itself.
func Select(rec *signal.Recording, o Options) (Selection, error) {
	names := Names(rec)
	chosen, err := choose(o.Channels, names)
	if err != nil {
		return Selection{}, err
	}
	s := Selection{SampleRate: rec.SampleRate}
	s.Samples, _ = rec.Dims()
	for i, reason := range judge(rec, chosen) {
		if reason != "" {
			s.SetAside = append(s.SetAside, SetAside{i, names[i], reason})
			continue
		}
		s.Used, s.Names, s.Steps = append(s.Used, i), append(s.Names, names[i]), append(s.Steps, channelOf(rec, i).Step)
	}
	s.warnOfSetAside()

	if o.SampleRate > 0 {
		s.SampleRate = o.SampleRate
	} else if s.SampleRate == 0 {
		s.takeRateFromClock(rec)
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

// Usable returns the refusal, if any, of a fit to this selection.
func (s Selection) Usable() error {
	if s.Refusal == "" {
		return nil
	}
	return notice.Unusable.Errorf("%s", s.Refusal)
}

func (s *Selection) refusal(rec *signal.Recording, found faults) string {
	const fewestRows = 3 // two rows, once centred, span a single direction
	samples, _ := rec.Dims()
	switch {
	case found.infinity != nil:
		return fmt.Sprintf("row %d of column %q is infinite (rows count from 0, below any header); correct the value, or leave it empty to skip the row",
			found.infinity.row, s.Names[found.infinity.channel])
	case samples < fewestRows:
		return fmt.Sprintf("the recording has only %s; separation needs many more samples than channels", count(samples, "row"))
	case len(s.Used) < 2 && len(s.SetAside) > 0:
		var asides []string
		for _, aside := range s.SetAside {
			asides = append(asides, fmt.Sprintf("%q (%s)", aside.Name, aside.Reason))
		}
		return fmt.Sprintf("separation needs at least two different channels, and this recording has %d after setting aside %s; send more channels, or name those to use with channels",
			len(s.Used), list(asides))
	case len(s.Used) < 2:
		return fmt.Sprintf("separation needs at least two different channels, and this recording has %d; send a recording from several sensors, or one mono file for each", len(s.Used))
	case s.Samples < fewestRows:
		return fmt.Sprintf("only %d of %d rows have a value in every channel; name channels that were recorded together with channels", s.Samples, samples)
	case identical(signal.Columns(rec.Signal, s.Used)):
		return fmt.Sprintf("separation needs at least two different channels, and all %d are identical, as in a mono recording saved as stereo; send a recording from several sensors", len(s.Used))
	}
	return ""
}

func identical(x signal.Signal) bool {
	samples, channels := x.Dims()
	for _, row := range rowsOf(x, span{0, samples}) {
		if slices.ContainsFunc(row[1:channels], func(v float64) bool { return math.Abs(v-row[0]) > 0 }) {
			return false
		}
	}
	return true
}

func (s *Selection) warn(code, format string, args ...any) {
	s.Warnings = append(s.Warnings, notice.Warn(code, format, args...))
}

// warnOfSetAside adds one warning for each reason.
func (s *Selection) warnOfSetAside() {
	var reasons []string
	names := map[string][]string{}
	for _, aside := range s.SetAside {
		if names[aside.Reason] == nil && aside.Reason != notChosen {
			reasons = append(reasons, aside.Reason)
		}
		names[aside.Reason] = append(names[aside.Reason], strconv.Quote(aside.Name))
	}
	for _, reason := range reasons {
		why, cure := reason, " To fit other channels, list them in channels."
		if evidence, ok := evidence[reason]; ok {
			why += ": " + evidence
		}
		if reason == flat || reason == empty {
			cure = ""
		}
		s.warn("set_aside", "Left %s out of the fit (%s).%s", list(names[reason]), why, cure)
	}
}

func (s *Selection) warnOfFaults(found faults) {
	if len(found.gaps) > 0 {
		s.warn("gaps", "Left %s with a missing value out of the fit (%s). Such rows are empty in the sources and unchanged in a reconstruction.",
			count(len(found.gaps), "row"), listRows(found.gaps))
	}
	if len(found.glitches) > 0 {
		s.warn("glitches", "Left %s with a gross glitch out of the fit (%s). Such rows are still in the sources and in a reconstruction.",
			count(len(found.glitches), "row"), listRows(found.glitches))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// listed is the most items that a message names.
const listed = 8

func list(items []string) string {
	last := len(items) - 1
	switch {
	case last < 1:
		return strings.Join(items, "")
	case last >= listed:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:listed-1], ", "), len(items)-listed+1)
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func listRows(rows []int) string {
	var items []string
	for _, run := range runsOf(rows) {
		item := strconv.Itoa(run.start)
		if run.len() > 1 {
			item += " to " + strconv.Itoa(run.stop-1)
		}
		items = append(items, item)
	}
	return "at " + list(items)
}
