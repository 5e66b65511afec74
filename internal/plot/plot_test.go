package plot

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/signal"
)

// separated is noise in the named channels, with a model fitted to it.
func separated(t testing.TB, samples int, names ...string) (analysis.Separated, []float32) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := make([]float32, samples*len(names))
	for i := range data {
		data[i] = rng.Float32()
	}
	rec := &signal.Recording{Signal: signal.Dense[float32]{Channels: len(names), Data: data}}
	for _, name := range names {
		rec.Channels = append(rec.Channels, signal.Channel{Name: name})
	}
	plan, err := separation.Prepare(rec, separation.Params{"algorithm": "fastica", "max_epochs": 2})
	if err != nil {
		t.Fatal(err)
	}
	result, err := plan.Fit(t.Context(), rec, separation.Run{})
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Separated{Data: analysis.Data{File: &format.File{Recording: rec}, Selection: plan.Selection}, Model: result.Model}, data
}

func written(t *testing.T, format string) func(*Figure, error) *bytes.Buffer {
	return func(figure *Figure, err error) *bytes.Buffer {
		t.Helper()
		var out bytes.Buffer
		if err == nil {
			err = figure.Write(&out, format)
		}
		if err != nil {
			t.Fatal(err)
		}
		return &out
	}
}

// texts parses an SVG and returns what it says.
func texts(t *testing.T, svg *bytes.Buffer) []string {
	t.Helper()
	if s := svg.String(); strings.Contains(s, "NaN") || strings.Contains(s, "Inf") {
		t.Error("the SVG has a coordinate that is no number")
	}
	var found struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(svg.Bytes(), &found); err != nil {
		t.Fatal(err)
	}
	return found.Texts
}

func TestOnePeakAmongManySamplesIsDrawn(t *testing.T) {
	const samples, peak = 200_000, 150_001
	s, data := separated(t, samples, "a", "b")
	data[2*peak] = 10
	picture, err := png.Decode(written(t, "png")(Mixtures(t.Context(), s.Data, analysis.Window{})))
	if err != nil {
		t.Fatal(err)
	}
	var dark []int
	for x := range picture.Bounds().Dx() {
		if red, _, _, _ := picture.At(x, pixels*(titleHeight+25)).RGBA(); red < 0x8000 {
			dark = append(dark, x)
		}
	}
	if want := pixels*laneLeft + pixels*(laneRight-laneLeft)*peak/samples; !slices.Contains(dark, want) || len(dark) > 2 {
		t.Errorf("near the top of the lane, columns %v are dark; want just %d", dark, want)
	}
}

func TestFiguresHoldTheirLabelsAsText(t *testing.T) {
	s, data := separated(t, 5000, "<b>&\x01", strings.Repeat("long", 100), "c")
	for i := 3000; i < 6000; i++ {
		data[i] = float32(math.NaN())
	}
	s.Selection.Samples -= 1000
	svg, ctx := written(t, "svg"), t.Context()
	epochs := []map[string]float64{{"epoch": 1, "smi": 0.5, "critic_loss": math.NaN()}, {"epoch": 2, "smi": 0.25, "critic_loss": 3}, {"epoch": 3, "smi": 0.3}}
	for want, picture := range map[string]*bytes.Buffer{
		"<b>& ":                         svg(Mixtures(ctx, s.Data, analysis.Window{})),
		"source_2":                      svg(Sources(ctx, s, []int{2}, analysis.Window{Start: 900, Stop: 1100})),
		"4999":                          svg(Sources(ctx, s, nil, analysis.Window{Start: 4999})),
		"Sources":                       svg(Sources(ctx, s, nil, analysis.Window{Start: 1200, Stop: 1300})),
		"cycles/row":                    svg(Components(ctx, s, nil, analysis.Window{})),
		"4998":                          svg(Signals(ctx, "components", s, nil, analysis.Window{Start: 4998})),
		"critic loss":                   svg(History(epochs, 0)),
		"● returned: epoch 2, SMI 0.25": svg(History(epochs, 2)),
		"0.5":                           svg(History(epochs[:1], 1)),
	} {
		if got := texts(t, picture); !slices.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestAGlitchDoesNotFlattenTheSources(t *testing.T) {
	s, data := separated(t, 5000, "a", "b")
	data[4000] = 1e6
	s, err := analysis.Match(s.Model, s.File, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(written(t, "png")(Sources(t.Context(), s, nil, analysis.Window{})))
	if err != nil {
		t.Fatal(err)
	}
	var inked int
	for y := range pixels * 120 {
		if red, _, _, _ := picture.At(pixels*(laneLeft+50), pixels*titleHeight+y).RGBA(); red < 0xc000 {
			inked++
		}
	}
	if inked < 20 {
		t.Errorf("away from the glitch, the first trace is %d pixels tall", inked)
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, in := range map[string]interval{"0 2 4 6 8 10": {0, 10}, "-0.2 0 0.2": {-0.3, 0.3}, "2e-13 3e-13 4e-13 5e-13": {1.5e-13, 5e-13}, "7": {7, 7}} {
		var labels []string
		for _, v := range in.ticks(5, 0) {
			labels = append(labels, label(v))
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v has ticks %s, want %s", in, got, want)
		}
	}
}

func BenchmarkMillionSamples(b *testing.B) {
	s, _ := separated(b, 1_000_000, make([]string, 32)...)
	for name, draw := range map[string]func() (*Figure, error){
		"sources":    func() (*Figure, error) { return Sources(b.Context(), s, nil, analysis.Window{}) },
		"components": func() (*Figure, error) { return Components(b.Context(), s, nil, analysis.Window{}) },
	} {
		for _, format := range []string{"png", "svg"} {
			b.Run(name+"/"+format, func(b *testing.B) {
				for b.Loop() {
					if figure, err := draw(); err != nil || figure.Write(io.Discard, format) != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
