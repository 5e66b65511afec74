package screen

import (
	"slices"
	"strings"
	"unicode"

	"github.com/unmix-dev/unmix/separation/signal"
)

// The reasons for setting a channel aside.
const (
	notChosen   = "not chosen"
	empty       = "empty"
	mostlyEmpty = "mostly empty"
	flat        = "flat"
	clock       = "time"
	counter     = "counter"
	trigger     = "trigger"
	held        = "held"
)

// evidence explains each reason in a warning.
var evidence = map[string]string{
	empty:       "no value at all",
	mostlyEmpty: "over half of the values are missing",
	flat:        "the value never changes",
	clock:       "the values run one way, like a clock's",
	counter:     "the values count the rows",
	trigger:     "the values are codes, not a waveform",
	held:        "the value stands still between readings while other channels move",
}

// judge gives, for each channel of rec, the reason to set it aside, or "" to fit it. Channels that
// the user has chosen are fitted unless they hold nothing.
func judge(rec *signal.Recording, chosen []int) []string {
	all := profiles(rec.Signal)
	reasons := make([]string, len(all))
	for c, p := range all {
		channel := channelOf(rec, c)
		switch {
		case chosen == nil && channel.Aside != "":
			reasons[c] = channel.Aside
		case p.present == 0:
			reasons[c] = empty
		case p.low == p.high && p.present > 1:
			reasons[c] = flat
		case !slices.Contains(chosen, c):
			reasons[c] = namedRole(p, wordsOf(channel.Name))
		}
	}
	compare(all, reasons, chosen)
	for c := range reasons {
		// A clock keeps its reason, because it still gives the sample rate.
		if chosen != nil && !slices.Contains(chosen, c) && reasons[c] != clock {
			reasons[c] = notChosen
		}
	}
	return reasons
}

// namedRole recognises a channel whose name and values agree.
func namedRole(p profile, words []string) string {
	has := func(hints ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(hints, word) })
	}
	advances := p.falls <= p.rises/4 || p.rises == 0 // it may start again with each trial
	switch {
	case advances && (has("time", "times", "timestamp", "timestamps", "elapsed", "seconds", "sec", "millis") || len(words) > 0 && words[0] == "t" && p.falls == 0):
		return clock
	case has("trigger", "trig", "status", "stim", "sti", "marker", "markers", "event", "events", "label", "class") && (p.fractions == 0 || p.stepwise()):
		return trigger
	}
	return ""
}

// compare fills in the reasons that rest on a contrast with the other channels. A mixture of square
// waves, or of trends, has no such contrast and so is left alone.
func compare(all []profile, reasons []string, chosen []int) {
	var fullest, liveliest float64
	for c, p := range all {
		if reasons[c] != "" || p.runsOneWay() || p.counts() {
			continue
		}
		fullest = max(fullest, float64(p.present)/float64(p.rows))
		if !p.stepwise() {
			liveliest = max(liveliest, p.share(p.changes()))
		}
	}
	for c, p := range all {
		if reasons[c] != "" || slices.Contains(chosen, c) {
			continue
		}
		switch {
		case fullest > 0 && p.counts():
			reasons[c] = counter
		case fullest > 0 && p.runsOneWay():
			reasons[c] = clock
		case float64(p.present)/float64(p.rows) < fullest/2:
			reasons[c] = mostlyEmpty
		case p.stepwise() && !p.creeps() && p.share(p.changes()) < 0.6*liveliest:
			reasons[c] = held
			if p.fractions == 0 && p.share(p.changes()) < 0.02 || p.high-p.low == p.leastJump {
				reasons[c] = trigger
			}
		}
	}
}

// fewestChanges keeps a handful of values that happen to be in order from passing as a clock.
const fewestChanges = 8

func (p profile) runsOneWay() bool {
	return p.changes() >= fewestChanges && min(p.rises, p.falls) == 0
}

// counts allows for a counter that wraps round or skips lost packets.
func (p profile) counts() bool {
	return p.changes() >= fewestChanges && p.fractions == 0 && p.share(p.repeats) > 0.75 && p.falls <= p.rises/8
}

// stepwise reports whether the channel jumps between levels and stays on them.
func (p profile) stepwise() bool { return p.moves <= p.changes()/10 }

// creeps recognises a slow waveform that is stepwise only through rounding: it climbs through many
// levels, one at a time.
func (p profile) creeps() bool {
	return p.share(p.changes()) > 0.05 && p.travel < 1.5*p.leastJump*float64(p.changes()) && p.high-p.low > 8*p.leastJump
}

// wordsOf splits a name such as "TimeStamp_ms" into its lower-case words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
