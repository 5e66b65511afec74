package format

import (
	"math"
	"strings"
	"time"
)

// timeLayouts leave out forms such as 01/02/2024, whose order depends on the country.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006/01/02 15:04:05",
	"2.1.2006 15:04:05", "2006-01-02 15:04", time.DateOnly, time.TimeOnly, "4:05",
}

// rateOfTimes returns the sample rate of timestamps that are even to their printed precision, or 0.
func rateOfTimes(cells []string) float64 {
	if len(cells) < 3 {
		return 0
	}
	for _, layout := range timeLayouts {
		first, err := time.Parse(layout, cells[0])
		if err != nil {
			continue
		}
		seconds, tick := make([]float64, len(cells)), 1.0
		for i, cell := range cells {
			t, err := time.Parse(layout, cell)
			if err != nil {
				return 0
			}
			seconds[i], tick = t.Sub(first).Seconds(), min(tick, printedTick(cell))
		}
		return evenRate(seconds, tick)
	}
	return 0
}

// printedTick is the worth of the last digit of a timestamp's seconds.
func printedTick(cell string) float64 {
	mark := strings.LastIndexAny(cell, ".,")
	if colon := strings.IndexByte(cell, ':'); colon < 0 || mark < colon {
		return 1
	}
	fraction := cell[mark+1:]
	return math.Pow10(len(strings.TrimLeft(fraction, "0123456789")) - len(fraction))
}

// evenRate returns the roundest rate that puts every time, counted from the first, within a tick.
func evenRate(seconds []float64, tick float64) float64 {
	steps, span := float64(len(seconds)-1), seconds[len(seconds)-1]
	if span <= tick {
		return 0
	}
	tick *= 1.001 // for the rounding in these sums
	for i, s := range seconds {
		if math.Abs(s-float64(i)*span/steps) > tick {
			return 0
		}
	}
	if whole := math.Round(steps / span); math.Abs(steps/whole-span) <= tick {
		return whole
	}
	return steps / span
}
