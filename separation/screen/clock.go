package screen

import (
	"math"
	"strconv"

	"github.com/unmix-dev/unmix/separation/signal"
)

// takeRateFromClock sets the sample rate from the first time column that has even steps and a known unit.
func (s *Selection) takeRateFromClock(rec *signal.Recording) {
	for _, aside := range s.SetAside {
		if aside.Reason != clock {
			continue
		}
		channel := channelOf(rec, aside.Channel)
		times := signal.Collect(signal.Columns(rec.Signal, []int{aside.Channel})).Data
		if rate, ok := rateOf(times, channel); ok {
			s.SampleRate = rate
			s.warn("sample_rate", "Took the sample rate, %g Hz, from the even steps of %q. If that is wrong, give sample_rate.", rate, aside.Name)
			return
		}
	}
}

func rateOf(times []float64, channel signal.Channel) (rate float64, ok bool) {
	first, last := 0, len(times)-1
	for first < last && math.IsNaN(times[first]) {
		first++
	}
	for first < last && math.IsNaN(times[last]) {
		last--
	}
	duration := times[last] - times[first]
	if !(duration > 0) || math.IsInf(duration, 0) {
		return 0, false
	}
	interval := duration / float64(last-first)
	worst, whole := 0.0, true
	for i, t := range times[first : last+1] {
		if !math.IsNaN(t) {
			worst = max(worst, math.Abs(t-times[first]-float64(i)*interval))
			whole = whole && t == math.Trunc(t)
		}
	}
	// One lost row puts some time off by at least half an interval.
	if worst > max(2*channel.Step, interval/4) {
		return 0, false
	}
	unit, ok := unitOf(channel.Name, times[first], whole || interval > 1)
	if !ok {
		return 0, false
	}
	return simplest(1/(interval*unit), 2*worst/duration+1e-9), true
}

// unitOf gives the seconds in one unit of a time column.
func unitOf(name string, first float64, coarse bool) (seconds float64, ok bool) {
	for _, word := range wordsOf(name) {
		switch word {
		case "s", "sec", "secs", "seconds":
			return 1, true
		case "ms", "msec", "millis", "milliseconds":
			return 1e-3, true
		case "us", "µs", "μs", "usec", "micros", "microseconds":
			return 1e-6, true
		case "ns", "nanos", "nanoseconds":
			return 1e-9, true
		case "min", "minutes":
			return 60, true
		case "h", "hours":
			return 3600, true
		case "date", "day", "days", "month", "year", "years":
			return 0, false
		}
	}
	for _, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if unixTime := first * unit; 1e9 <= unixTime && unixTime < 4e9 {
			return unit, true
		}
	}
	// 0, 4, 8 or 0, 7.8125, 15.625 could as well be milliseconds as seconds.
	return 1, !coarse
}

// simplest is the number with the fewest digits within a relative distance of v.
func simplest(v, tolerance float64) float64 {
	for digits := 1; ; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		if !(math.Abs(rounded-v) > tolerance*v) {
			return rounded
		}
	}
}
