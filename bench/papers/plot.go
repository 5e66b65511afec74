package main

import (
	"fmt"
	"image/color"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

func newPlot(x, y string) *plot.Plot {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p, grid := plot.New(), plotter.NewGrid()
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Left = x, y, true
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 230}, nil
	p.Add(grid)
	return p
}

// label puts an axis's ticks at these values.
func label(axis *plot.Axis, values []float64) {
	var ticks plot.ConstantTicks
	for _, v := range values {
		ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprint(v)})
	}
	axis.Tick.Marker = ticks
}

func logarithmic(axis *plot.Axis) {
	axis.Scale = plot.LogScale{}
	label(axis, []float64{0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5})
}

func addLine(p *plot.Plot, hue int, x, y []float64) *plotter.Line {
	points := make(plotter.XYs, len(x))
	for i := range points {
		points[i] = plotter.XY{X: x[i], Y: y[i]}
	}
	line, err := plotter.NewLine(points)
	check(err)
	line.Color, line.Width = plotutil.DarkColors[hue], vg.Length(0.5+10/float64(len(x)+4))
	p.Add(line)
	return line
}

// save draws rows of plots into one picture.
func save(path string, plots [][]*plot.Plot) {
	image := vgimg.NewWith(vgimg.UseWH(900, vg.Length(280+50*len(plots))), vgimg.UseDPI(110))
	layout := draw.Tiles{Rows: len(plots), Cols: len(plots[0]), PadX: 20, PadY: 8, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 16}
	for i, row := range plot.Align(plots, layout, draw.New(image)) {
		for j, canvas := range row {
			plots[i][j].Draw(canvas)
		}
	}
	file, err := os.Create(path)
	check(err)
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(file)
	check(err)
	check(file.Close())
}
