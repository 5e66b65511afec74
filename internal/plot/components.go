package plot

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
)

const (
	mostComponents = 32
	rowHeight      = 80

	// The columns of a component's row.
	traceLeft, traceRight         = 116, 420
	spectrumLeft, spectrumRight   = 442, 590
	histogramLeft, histogramRight = 612, 692
	weightsLeft, weightsRight     = 712, width - margin
)

// Components draws a row for each picked component, or for all: its figures, trace, spectrum,
// histogram and weights. The window bounds only the trace.
func Components(ctx context.Context, s analysis.Separated, components []int, w analysis.Window) (*Figure, error) {
	picked, err := s.Pick(components)
	if err != nil {
		return nil, err
	}
	shown := picked[:min(len(picked), mostComponents)]
	fitted, err := s.AsFitted(ctx)
	if err != nil {
		return nil, err
	}
	summaries, err := fitted.Components(ctx)
	if err != nil {
		return nil, err
	}
	t, err := readTraces(s.Data, w, traceRight-traceLeft, func(w analysis.Window) (format.Table, error) {
		return fitted.Sources(ctx, shown, w)
	})
	if err != nil {
		return nil, err
	}
	unit := "Hz"
	if s.Selection.SampleRate == 0 {
		unit = "cycles/row"
	}

	const top = titleHeight + 16
	bottom := top + float64(len(shown)*rowHeight)
	return &Figure{titled("Components", len(shown), len(picked)), bottom + axisHeight, func(p pen) {
		p.text("Trace, as fitted", traceLeft, top-10, small(0))
		p.text("Spectrum, in decibels", spectrumLeft, top-10, small(0))
		p.text("Histogram", histogramLeft, top-10, small(0))
		p.text("Weight in each channel", weightsLeft, top-10, small(0))
		p.xAxis(panel{box: box{traceLeft, top, traceRight, bottom}, x: t.time}, t.timeName, t.leastStep)
		p.xAxis(panel{box: box{spectrumLeft, top, spectrumRight, bottom}, x: cover(summaries[0].Spectrum.Frequencies)}, unit, 0)
		for row, k := range shown {
			c, colour, y := summaries[k], hue(k), top+float64(row*rowHeight)
			column := func(left, right float64) box { return box{left, y + 8, right, y + rowHeight - 8} }
			p.line(rule, 0.5, point{margin, y}, point{width - margin, y})
			p.text(c.Name, margin, y+18, style{size: 12, colour: ink})
			p.text(percent(c.VarianceShare)+" of variance", margin, y+36, small(0))
			p.text("kurtosis "+label(math.Round(10*c.Kurtosis)/10), margin, y+49, small(0))
			p.text(fmt.Sprintf("peak %.4g %s", c.PeakFrequency, unit), margin, y+62, small(0))
			t.draw(p, row, column(traceLeft, traceRight), colour)
			p.spectrum(column(spectrumLeft, spectrumRight), c.Spectrum, colour)
			p.histogram(column(histogramLeft, histogramRight), c.Histogram, colour)
			p.weights(column(weightsLeft, weightsRight), c.Weights, colour)
		}
	}}, nil
}

func percent(share float64) string {
	if share < 0.01 {
		return fmt.Sprintf("%.2f%%", 100*share)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func (p pen) spectrum(b box, s analysis.Spectrum, colour color.Color) {
	const depth = 1e-7 // 70 dB below the peak
	floor := depth * slices.Max(s.Power)
	levels := make([]float64, len(s.Power))
	for i, power := range s.Power {
		levels[i] = math.Log10(max(power, floor))
	}
	y := cover(levels)
	y.low = min(y.low, y.high-3) // at least 30 dB, so that a flat spectrum looks flat
	p.curve(panel{b, cover(s.Frequencies), y}, s.Frequencies, levels, colour, 0.8)
}

func (p pen) histogram(b box, h analysis.Histogram, colour color.Color) {
	heights := make([]float64, len(h.Counts))
	for i, n := range h.Counts {
		heights[i] = float64(n)
	}
	p.bars(b, interval{0, slices.Max(heights)}, heights, -0.2, colour) // bars that overlap show no seams
}

// weights names every channel if there is room, and otherwise the strongest.
func (p pen) weights(b box, weights []analysis.Weight, colour color.Color) {
	const mostNames = 8
	values := make([]float64, len(weights))
	strongest := 0
	for i, w := range weights {
		if values[i] = w.Weight; math.Abs(w.Weight) > math.Abs(values[strongest]) {
			strongest = i
		}
	}
	b.bottom -= 10
	p.bars(b, cover(append([]float64{0}, values...)), values, 0.3, colour)
	name := style{size: 7.5, colour: muted, anchor: 0.5, room: b.right - b.left}
	if len(weights) > mostNames {
		p.text("strongest in "+weights[strongest].Channel, b.middle().x, b.bottom+8, name)
		return
	}
	step := (b.right - b.left) / float64(len(weights))
	for i, w := range weights {
		name.room = step - 1
		p.text(shortName(w.Channel), b.left+(float64(i)+0.5)*step, b.bottom+8, name)
	}
}

// shortName keeps the end of a name such as "EXG Channel 3", where it differs from its neighbours.
func shortName(name string) string {
	return name[strings.LastIndexAny(strings.TrimRight(name, " _"), " _")+1:]
}
