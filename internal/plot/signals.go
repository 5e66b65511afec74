package plot

import (
	"context"
	"fmt"
	"image/color"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation/signal"
)

const (
	mostLanes = 128
	laneLeft  = 90
	laneRight = width - 24
)

// Signals draws the "mixtures", the "components" or else the sources. Mixtures need no model.
func Signals(ctx context.Context, kind string, s analysis.Separated, components []int, w analysis.Window) (*Figure, error) {
	switch kind {
	case "mixtures":
		return Mixtures(ctx, s.Data, w)
	case "components":
		return Components(ctx, s, components, w)
	}
	return Sources(ctx, s, components, w)
}

// Sources draws the picked components, or all of them, one above another.
func Sources(ctx context.Context, s analysis.Separated, components []int, w analysis.Window) (*Figure, error) {
	components, err := s.Pick(components)
	if err != nil {
		return nil, err
	}
	title, sources := "Sources", s.Sources
	if s.Selection.Highpass > 0 || s.Selection.HasGlitches() { // or those would be all that shows
		fitted, err := s.AsFitted(ctx)
		if err != nil {
			return nil, err
		}
		title, sources = "Sources without glitches", fitted.Sources
		if s.Selection.Highpass > 0 {
			title = fmt.Sprintf("Sources above %g Hz", s.Selection.Highpass)
		}
	}
	t, err := readTraces(s.Data, w, laneRight-laneLeft, func(w analysis.Window) (format.Table, error) {
		return sources(ctx, components, w)
	})
	if err != nil {
		return nil, err
	}
	return t.stack(title, func(lane int) color.Color { return hue(components[lane]) }), nil
}

// Mixtures draws the channels that are fitted, one above another.
func Mixtures(ctx context.Context, d analysis.Data, w analysis.Window) (*Figure, error) {
	t, err := readTraces(d, w, laneRight-laneLeft, func(w analysis.Window) (format.Table, error) {
		table, err := d.Mixtures(ctx, w)
		if err != nil {
			return table, err
		}
		return format.Table{Signal: signal.Columns(table.Signal, d.Selection.Used), Names: d.Selection.Names}, nil
	})
	if err != nil {
		return nil, err
	}
	return t.stack("Mixtures", func(int) color.Color { return color.Gray{Y: 0x4a} }), nil
}

// traces are signals at no more detail than their panel can show.
type traces struct {
	names     []string
	values    [][]float64 // for each signal
	thinned   bool        // whether values are pairs of extremes
	time      interval
	timeName  string
	leastStep float64 // between ticks
}

func readTraces(d analysis.Data, w analysis.Window, room int, read func(analysis.Window) (format.Table, error)) (traces, error) {
	samples, _ := d.File.Dims()
	start, stop, err := w.Rows(samples)
	if err != nil {
		return traces{}, err
	}
	w.Points = 2 * room * pixels
	table, err := read(w)
	if err != nil {
		return traces{}, err
	}
	t := traces{names: table.Names, thinned: stop-start > w.Points, time: interval{float64(start), float64(stop - 1)}, timeName: "row", leastStep: 1}
	if rate := d.Selection.SampleRate; rate > 0 {
		t.time, t.timeName, t.leastStep = interval{float64(start) / rate, float64(stop-1) / rate}, "seconds", 0
	}
	rows := signal.Collect(table.Signal)
	t.values = make([][]float64, rows.Channels)
	for i, v := range rows.Data {
		t.values[i%rows.Channels] = append(t.values[i%rows.Channels], v)
	}
	return t, nil
}

// draw scales one trace to fill a box.
func (t traces) draw(p pen, i int, b box, colour color.Color) {
	values := t.values[i]
	a := panel{b, t.time, cover(values)}
	switch {
	case t.thinned:
		p.band(a, values, colour)
	case len(values) == 1:
		p.curve(a, []float64{t.time.low}, values, colour, 2)
	default:
		p.curve(a, floats.Span(make([]float64, len(values)), t.time.low, t.time.high), values, colour, 0.9)
	}
}

func (t traces) stack(title string, colour func(lane int) color.Color) *Figure {
	lanes := min(len(t.values), mostLanes)
	laneHeight := float64(min(max(560/lanes, 24), 120))
	bottom := titleHeight + float64(lanes)*laneHeight
	return &Figure{titled(title, lanes, len(t.values)), bottom + axisHeight, func(p pen) {
		p.xAxis(panel{box: box{laneLeft, titleHeight, laneRight, bottom}, x: t.time}, t.timeName, t.leastStep)
		for lane := range lanes {
			top := titleHeight + float64(lane)*laneHeight
			b := box{laneLeft, top + laneHeight/12, laneRight, top + laneHeight*11/12}
			p.text(t.names[lane], laneLeft-10, b.middle().y, style{size: 11, colour: ink, anchor: 1, room: laneLeft - 16})
			t.draw(p, lane, b, colour(lane))
		}
	}}
}

func titled(title string, shown, all int) string {
	if shown < all {
		return fmt.Sprintf("%s: the first %d of %d", title, shown, all)
	}
	return title
}
