// Package plot draws signals, components and training history as PNG or SVG.
package plot

import (
	"image/color"
	"image/png"
	"io"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/unmix-dev/unmix/internal/format"
)

// Lengths are in points, from the top left.
const (
	width       = 900
	margin      = 16
	titleHeight = 44
	axisHeight  = 44
	pixels      = 2 // to a point, in a PNG
)

var (
	ink   = color.Gray{Y: 0x22}
	muted = color.Gray{Y: 0x66}
	rule  = color.Gray{Y: 0xe2}
)

// hue is the colour of the i-th of several things.
func hue(i int) color.Color {
	palette := [...]color.RGBA{{0x25, 0x63, 0xc9, 0xff}, {0xd9, 0x6f, 0x06, 0xff}, {0x0d, 0x8f, 0x6f, 0xff}, {0xb8, 0x3d, 0x8c, 0xff}, {0x6a, 0x4f, 0xc4, 0xff}, {0x4d, 0x63, 0x75, 0xff}}
	return palette[i%len(palette)]
}

// A Figure is a picture that is ready to be written.
type Figure struct {
	title  string
	height float64
	paint  func(pen)
}

// Formats lists the formats of a picture.
func Formats() []format.Output {
	return []format.Output{{Name: "png", MediaType: "image/png"}, {Name: "svg", MediaType: "image/svg+xml"}}
}

// Write draws the figure in the one of Formats that has this name.
func (f *Figure) Write(w io.Writer, name string) error {
	typeface, err := sans()
	if err != nil {
		return err
	}
	draw := func(canvas vg.Canvas) {
		p := pen{canvas, f.height, typeface}
		p.text(f.title, margin, 22, style{size: 15, colour: ink})
		f.paint(p)
	}
	if name == "svg" {
		canvas := vgsvg.New(width, vg.Length(f.height))
		pen{canvas: canvas, height: f.height}.rectangle(box{0, 0, width, f.height}, color.White)
		draw(canvas)
		_, err := canvas.WriteTo(w)
		return err
	}
	canvas := vgimg.NewWith(vgimg.UseWH(width, vg.Length(f.height)), vgimg.UseDPI(72*pixels))
	draw(canvas)
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, canvas.Image())
}

var sans = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(liberationsansregular.TTF) })

type point struct{ x, y float64 }

type box struct{ left, top, right, bottom float64 }

func (b box) middle() point { return point{(b.left + b.right) / 2, (b.top + b.bottom) / 2} }

// A pen draws shapes and text on either kind of canvas.
type pen struct {
	canvas   vg.Canvas
	height   float64
	typeface *opentype.Font
}

func (p pen) at(q point) vg.Point { return vg.Point{X: vg.Length(q.x), Y: vg.Length(p.height - q.y)} }

func (p pen) path(points []point) vg.Path {
	path := make(vg.Path, 0, len(points)+1)
	path.Move(p.at(points[0]))
	for _, q := range points[1:] {
		path.Line(p.at(q))
	}
	return path
}

func (p pen) line(colour color.Color, thickness float64, points ...point) {
	p.canvas.SetColor(colour)
	p.canvas.SetLineWidth(vg.Length(thickness))
	p.canvas.Stroke(p.path(points))
}

func (p pen) polygon(colour color.Color, points ...point) {
	path := p.path(points)
	path.Close()
	p.canvas.SetColor(colour)
	p.canvas.Fill(path)
}

func (p pen) rectangle(b box, colour color.Color) {
	p.polygon(colour, point{b.left, b.top}, point{b.right, b.top}, point{b.right, b.bottom}, point{b.left, b.bottom})
}

// A style says how text looks.
type style struct {
	size   float64
	colour color.Color
	anchor float64 // the part of the text that is at x: 0 its start, 1 its end
	room   float64 // unless 0, longer text is cut short
}

func small(anchor float64) style { return style{size: 9.5, colour: muted, anchor: anchor} }

// text writes one line, centred on y.
func (p pen) text(s string, x, y float64, st style) {
	const longest = 200
	face := font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: vg.Length(st.size)}, Face: p.typeface}
	// A name from a file may hold characters that XML cannot.
	s = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
	for runes := []rune(s); st.room > 0 && len(runes) > 1 && float64(face.Width(s)) > st.room; {
		runes = runes[:min(len(runes)-1, longest)]
		s = string(runes) + "…"
	}
	p.canvas.SetColor(st.colour)
	p.canvas.FillString(face, p.at(point{x - st.anchor*float64(face.Width(s)), y + 0.35*st.size}), s)
}
