package format

import (
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/unmix-dev/unmix/separation/parallel"
)

// timeLayouts lists the usual spellings. Whether 01/02/2024 starts with the day is left to the test
// for even steps, which the wrong order fails unless both give the same rate.
func timeLayouts() []string {
	layouts := []string{time.TimeOnly, "4:05", "3:04:05 PM"}
	for _, date := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2/1/2006", "1/2/2006", "2-Jan-2006", "2 Jan 2006", "Jan 2, 2006"} {
		for _, clock := range []string{" 15:04:05", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 3:04:05 PM", " 15:04", ""} {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

// rateOfTimes returns the sample rate of timestamps that are even to their printed precision, or 0.
func rateOfTimes(cells []string) float64 {
	if len(cells) < 3 {
		return 0
	}
	for _, layout := range timeLayouts() {
		if rate := rateInLayout(cells, layout); rate > 0 {
			return rate
		}
	}
	return 0
}

// rateInLayout returns the roundest rate that puts every time within a tick of its place.
func rateInLayout(cells []string, layout string) float64 {
	first, err := time.Parse(layout, cells[0])
	if err != nil {
		return 0
	}
	last, err := time.Parse(layout, cells[len(cells)-1])
	steps, span := float64(len(cells)-1), last.Sub(first).Seconds()
	tick := 1.001 * min(printedTick(cells[0]), printedTick(cells[1]), printedTick(cells[2])) // a little more, for rounding here
	if err != nil || span <= tick {
		return 0
	}
	var uneven atomic.Bool
	const run = 4096
	parallel.For((len(cells)+run-1)/run, func(task, _ int) {
		for i := task * run; i < min((task+1)*run, len(cells)) && !uneven.Load(); i++ {
			if t, err := time.Parse(layout, cells[i]); err != nil || math.Abs(t.Sub(first).Seconds()-float64(i)*span/steps) > tick {
				uneven.Store(true)
			}
		}
	})
	if uneven.Load() {
		return 0
	}
	if whole := math.Round(steps / span); math.Abs(steps/whole-span) <= tick {
		return whole
	}
	return steps / span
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
