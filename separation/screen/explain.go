package screen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// refusal says why no fit is possible, or is empty.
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
	}
	return ""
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

const (
	glitchesCode     = "glitches"
	whatGapsGive     = "Such rows are empty in the sources and unchanged in a reconstruction."
	whatGlitchesGive = "Such rows keep their place in the sources and in a reconstruction."
)

func (s *Selection) warnOfFaults(found faults) {
	if len(found.gaps) > 0 {
		s.warn("gaps", "Left %s with a missing value out of the fit (%s). %s",
			count(len(found.gaps), "row"), listRows(found.gaps), whatGapsGive)
	}
	if len(found.glitches) > 0 {
		s.warn(glitchesCode, "Left %s with a gross glitch out of the fit (%s). %s",
			count(len(found.glitches), "row"), listRows(found.glitches), whatGlitchesGive)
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
