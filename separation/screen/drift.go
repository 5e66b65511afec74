package screen

import (
	"fmt"
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

const (
	defaultHighpass = 1.0 // hertz
	driftBelow      = 0.1 // hertz
	// In a shorter or slower recording, slow waves are more likely to be the sources.
	leastDriftSeconds, leastDriftRate = 30, 100
)

func (s *Selection) chooseHighpass(rec *signal.Recording, asked *float64, leftOut []int) error {
	switch {
	case asked != nil && *asked > 0 && s.SampleRate == 0:
		return notice.Unusable.Errorf("highpass needs the sample rate, which this file does not state; give sample_rate in hertz")
	case asked != nil && *asked > 0 && *asked >= s.SampleRate/2:
		return notice.Unusable.Errorf("highpass is %g Hz, and must be below half the sample rate of %g Hz", *asked, s.SampleRate)
	case asked != nil:
		s.Highpass = *asked
	case s.Refusal == "":
		var reason string
		if s.Highpass, reason = s.usualHighpass(rec, leftOut); s.Highpass > 0 {
			s.warn("highpass", "Fitted a copy high-pass filtered at %g Hz, because %s. The model applies to the unfiltered data; highpass=0 turns the filter off.", s.Highpass, reason)
		}
	}
	return nil
}

// usualHighpass is the filter that the used channels get when none is asked for, or 0.
func (s *Selection) usualHighpass(rec *signal.Recording, leftOut []int) (hertz float64, reason string) {
	if rec.Drifts && s.SampleRate >= 10*defaultHighpass {
		return defaultHighpass, "recordings in this format usually drift"
	}
	if samples, _ := rec.Dims(); s.SampleRate >= leastDriftRate && float64(samples) >= leastDriftSeconds*s.SampleRate {
		if share := driftShare(signal.Columns(rec.Signal, s.Used), s.SampleRate, leftOut); share > 0.5 {
			return defaultHighpass, fmt.Sprintf("the median channel has %.0f%% of its variance below %g Hz", 100*share, driftBelow)
		}
	}
	return 0, ""
}

// driftShare estimates the median channel's share of variance below driftBelow. A mean over T seconds
// passes the band up to 1/2T, so that is the share which lies between such windows, not within them.
func driftShare(x signal.Signal, rate float64, leftOut []int) float64 {
	const mostWindows, picks = 128, 64
	samples, channels := x.Dims()
	all := int(float64(samples) / rate * 2 * driftBelow)
	windows := make([][]moments, min(all, mostWindows))
	parallel.For(len(windows), func(w, _ int) {
		window := part(samples, w*all/len(windows), all)
		windows[w] = make([]moments, channels)
		row := make([]float64, channels)
		for i := range picks {
			// Uneven picks, so that mains hum cannot pass for a constant.
			_, offset := math.Modf(float64(i*i) * math.Phi)
			at := window.start + int((float64(i)+offset)*float64(window.len())/picks)
			if contains(leftOut, at) {
				continue
			}
			x.ReadRows(row, at)
			for c, v := range row {
				windows[w][c].add(v)
			}
		}
	})

	shares := make([]float64, channels)
	for c := range shares {
		var means moments
		var within float64
		for _, window := range windows {
			if m := window[c]; m.n > 0 {
				means.add(m.mean)
				within += m.squares / m.n
			}
		}
		if means.squares > 0 {
			shares[c] = means.squares / (means.squares + within)
		}
	}
	slices.Sort(shares)
	return (shares[channels/2] + shares[(channels-1)/2]) / 2
}

// moments are a running mean and sum of squared deviations, by Welford's method.
type moments struct{ n, mean, squares float64 }

func (m *moments) add(v float64) {
	m.n++
	delta := v - m.mean
	m.mean += delta / m.n
	m.squares += delta * (v - m.mean)
}
