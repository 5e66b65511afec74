package analysis

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/signal"
)

const rate, samples = 200, 6000

// table is CSV of the named columns: "time", "note", and mixtures "a", "b" and "c" of a 25 Hz sine,
// exponential noise and faint uniform noise. Row 7 of "b" is missing.
func table(header bool, columns ...string) string {
	rng := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	if header {
		text.WriteString(strings.Join(columns, ",") + "\n")
	}
	for row := range samples {
		t := float64(row) / rate
		sine, skewed, faint := math.Sqrt2*math.Sin(2*math.Pi*25*t+0.3), rng.ExpFloat64(), rng.Float64()*math.Sqrt(12)
		cells := map[string]any{"time": t, "note": "x", "a": 4*sine + 2*skewed, "b": 4*sine - skewed + faint/2, "c": 100 + 4*sine + 2*skewed - faint/2}
		if row == 7 {
			cells["b"] = ""
		}
		var line []string
		for _, column := range columns {
			line = append(line, fmt.Sprint(cells[column]))
		}
		text.WriteString(strings.Join(line, ",") + "\n")
	}
	return text.String()
}

func read(t *testing.T, text string) *format.File {
	t.Helper()
	file, err := format.Read("", format.Limits{}, format.Input{Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func separate(t *testing.T, text string, params separation.Params) Separated {
	t.Helper()
	file := read(t, text)
	if params["algorithm"] == nil {
		params["algorithm"] = "fastica"
	}
	plan, err := separation.Prepare(file.Recording, params)
	if err != nil {
		t.Fatal(err)
	}
	result, err := plan.Fit(t.Context(), file.Recording, separation.Run{})
	if err != nil {
		t.Fatal(err)
	}
	return Separated{Data{file, plan.Selection}, result.Model}
}

func values(t *testing.T) func(format.Table, error) []float64 {
	return func(table format.Table, err error) []float64 {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return signal.Collect(table.Signal).Data
	}
}

func near(a, b []float64, tolerance float64) bool {
	return floats.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance || math.IsNaN(x) && math.IsNaN(y) })
}

func TestInspect(t *testing.T) {
	in, err := Inspect(read(t, "note,time,a,b\nx,0,1,\ny,0.5,3,2\nz,1,2,1\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(in)
	for _, want := range []string{
		`"samples":3,"channels":3,"channel_names":["time","a","b"],"sample_rate":2,`,
		`"set_aside":[{"name":"note","reason":"text"},{"channel":0,"name":"time","reason":"time"}]`,
		`"preview":[[0,1,null],[0.5,3,2],[1,2,1]]`,
		`"refusal":"only 2 of 3 rows`,
	} {
		if !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestSourcesArePickedAndLineUp(t *testing.T) {
	s := separate(t, table(true, "time", "a", "b", "c"), separation.Params{})
	all := values(t)(s.Sources(t.Context(), nil, Window{}))
	picked, err := s.Sources(t.Context(), []int{2, 0}, Window{Start: 6, Stop: 9})
	nan := math.NaN()
	if got, want := values(t)(picked, err), []float64{all[20], all[18], nan, nan, all[26], all[24]}; !near(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !slices.Equal(picked.Names, []string{"source_2", "source_0"}) || picked.Start != 6 || !slices.Equal(picked.Carry, []int{0}) {
		t.Errorf("names %v, start %d, carry %v", picked.Names, picked.Start, picked.Carry)
	}
}

func TestReconstruction(t *testing.T) {
	s := separate(t, table(true, "a", "time", "b", "c"), separation.Params{})
	want := values(t)(s.Mixtures(t.Context(), Window{}))
	if !near(values(t)(s.Reconstruction(t.Context(), nil, nil, Window{})), want, 0) {
		t.Error("excluding nothing changed the input")
	}
	for row, source := range values(t)(s.Sources(t.Context(), []int{1}, Window{})) {
		for channel, column := range s.Selection.Used {
			if !math.IsNaN(source) {
				want[4*row+column] -= source * s.Model.Weights()[channel][1]
			}
		}
	}
	if !near(values(t)(s.Reconstruction(t.Context(), []int{1}, nil, Window{})), want, 1e-4) {
		t.Error("exclude did not subtract just that component")
	}
	if !near(values(t)(s.Reconstruction(t.Context(), nil, []int{2, 0}, Window{})), want, 1e-4) {
		t.Error("keep is not the complement of exclude")
	}
}

func TestBadPicksAreRefused(t *testing.T) {
	s := separate(t, table(true, "a", "b", "c"), separation.Params{})
	for want, c := range map[string]struct {
		exclude, keep []int
		Window
	}{
		"no component 3":     {exclude: []int{3}},
		"no component -1":    {keep: []int{-1}},
		"twice":              {exclude: []int{1, 1}},
		"not both":           {exclude: []int{0}, keep: []int{1}},
		"past the last":      {Window: Window{Start: samples}},
		"greater than start": {Window: Window{Start: 5, Stop: 5}},
		"negative":           {Window: Window{Stop: -1}},
		"at least 2":         {Window: Window{Points: 1}},
	} {
		if _, err := s.Reconstruction(t.Context(), c.exclude, c.keep, c.Window); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	named := separate(t, table(true, "time", "a", "b", "c"), separation.Params{})
	unnamed := separate(t, table(false, "time", "a", "b", "c"), separation.Params{})
	want := values(t)(named.Sources(t.Context(), nil, Window{}))
	for name, c := range map[string]struct {
		model   Separated
		text    string
		refusal string
	}{
		"names in another order":  {named, table(true, "c", "note", "a", "time", "b"), ""},
		"names in capitals":       {named, "A,B,C\n" + table(false, "a", "b", "c"), ""},
		"names made safe for CSV": {named, "'a,'b,'c\n" + table(false, "a", "b", "c"), ""},
		"an empty column":         {named, "a,b,c\n1,,2\n3,,5\n4,,1\n", "no row has"},
		"no header":               {named, table(false, "a", "b", "c"), ""},
		"no header, with a clock": {named, table(false, "a", "b", "c", "time"), ""},
		"a model without names":   {unnamed, table(true, "a", "b", "c"), ""},
		"neither has names":       {unnamed, table(false, "time", "a", "b", "c"), ""},
		"a name is missing":       {named, table(true, "time", "a", "c"), `lacks: "b"`},
		"too few":                 {unnamed, table(false, "a", "c"), "needs 3 channels and this data has 2"},
		"too many":                {unnamed, table(false, "a", "b", "c", "a", "b"), "this data has 5"},
		"a clock for a channel":   {unnamed, table(false, "time", "a", "c"), "this data has 2"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Match(c.model.Model, read(t, c.text), &c.model.Selection, nil)
			if c.refusal != "" || err != nil {
				if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("got %v, want %q", err, c.refusal)
				}
				return
			}
			if !near(values(t)(s.Sources(t.Context(), nil, Window{})), want, 1e-5) {
				t.Error("the sources differ from those of the fitted data")
			}
			// Keeping only the sine makes "a" and "b" alike, wherever they stand.
			cleaned := values(t)(s.Reconstruction(t.Context(), nil, []int{0}, Window{Start: 10, Stop: 12}))
			a, b, width := s.Selection.Used[0], s.Selection.Used[1], len(cleaned)/2
			if da, db := cleaned[width+a]-cleaned[a], cleaned[width+b]-cleaned[b]; math.Abs(da-db) > 0.1 {
				t.Errorf("the cleaned channels move by %v and %v", da, db)
			}
		})
	}
}

func TestMatchTakesChosenChannelsAndSingleRows(t *testing.T) {
	s := separate(t, table(false, "a", "b", "c"), separation.Params{"channels": "0,2"})
	file := read(t, table(false, "a", "b", "c"))
	for _, matched := range []func() (Separated, error){
		func() (Separated, error) { return Match(s.Model, file, &s.Selection, nil) },
		func() (Separated, error) { return Match(s.Model, file, nil, nil) },
		func() (Separated, error) { return Match(s.Model, file, nil, separation.Params{"channels": "0,2"}) },
	} {
		if m, err := matched(); err != nil || !slices.Equal(m.Selection.Used, []int{0, 2}) {
			t.Errorf("uses %v, %v", m.Selection.Used, err)
		}
	}
	// One or two new rows are wider than long, and still no transposed table.
	wide := separate(t, table(false, "a", "b", "c"), separation.Params{})
	for rows, text := range []string{"1,2,3\n", "1,2,3\n4,5,7\n"} {
		m, err := Match(wide.Model, read(t, text), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := values(t)(m.Sources(t.Context(), nil, Window{})); len(got) != 3*(rows+1) {
			t.Errorf("%d rows gave %v", rows+1, got)
		}
	}
}

func TestMatchNeverQuietlyTakesTheWrongColumns(t *testing.T) {
	named := separate(t, table(true, "a", "b", "c"), separation.Params{}).Model
	unnamed := separate(t, table(false, "a", "b", "c"), separation.Params{}).Model
	afterClock := separate(t, table(false, "time", "a", "b", "c"), separation.Params{}).Model
	for name, c := range map[string]struct {
		model    *separation.Model
		text     string
		channels any
		want     []int // nil for a refusal
	}{
		"other names, in the model's order": {named, "x,y,z\n" + table(false, "c", "a", "b"), "y,z,x", []int{1, 2, 0}},
		"its own names, in any order":       {named, table(true, "c", "a", "b"), "b,a,c", []int{1, 2, 0}},
		"numbers":                           {unnamed, table(false, "c", "a", "b"), "1-2,0", []int{1, 2, 0}},
		"one that stands still":             {named, "w,x,y,z\n1,2,3,4\n1,3,1,2\n", "w,x,y", []int{0, 1, 2}},
		"the fit's own list, or a move":     {afterClock, table(false, "time", "a", "b", "c"), "3,2,1", nil},
		"the clock has moved":               {afterClock, table(false, "a", "b", "c", "time"), nil, []int{0, 1, 2}},
		"another channel has died":          {afterClock, strings.Repeat("1,0,3,4\n2,0,1,7\n5,0,2,1\n", 50), nil, nil},
	} {
		m, err := Match(c.model, read(t, c.text), nil, separation.Params{"channels": c.channels})
		if !slices.Equal(m.Selection.Used, c.want) {
			t.Errorf("%s: took %v with error %v, want %v", name, m.Selection.Used, err, c.want)
		}
	}
}

func TestComponents(t *testing.T) {
	s := separate(t, table(true, "time", "a", "b", "c"), separation.Params{})
	components, err := s.Components(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if components[0].PeakFrequency != 25 || math.Abs(components[0].Kurtosis+1.5) > 0.02 || math.Abs(components[0].Weights[1].Weight) < 3.9 {
		t.Errorf("the sine peaks at %v Hz, with kurtosis %v and weights %v", components[0].PeakFrequency, components[0].Kurtosis, components[0].Weights)
	}
	shares := []float64{48 / 57.5, 9 / 57.5, 0.5 / 57.5}
	for k, c := range components {
		source := slices.DeleteFunc(values(t)(s.Sources(t.Context(), []int{k}, Window{})), math.IsNaN)
		power := floats.Sum(c.Spectrum.Power) * c.Spectrum.Frequencies[1]
		got, want := []float64{c.Skewness, c.Kurtosis, c.VarianceShare, power / 5}, []float64{stat.Skew(source, nil), stat.ExKurtosis(source, nil), shares[k], 0.2}
		if !near(got, want, 0.02) {
			t.Errorf("component %d: skewness, kurtosis, share and power are %v, want %v", k, got, want)
		}
		edges := c.Histogram.Edges
		for bin, n := range c.Histogram.Counts {
			if want := floats.Count(func(v float64) bool { return edges[bin] <= v && v < edges[bin+1] }, source); n < want-1 || n > want+1 {
				t.Errorf("component %d has %d values in bin %d, want %d", k, n, bin, want)
			}
		}
	}

	fewer, err := separate(t, table(true, "a", "b", "c"), separation.Params{"n_components": 2}).Components(t.Context())
	if sum := fewer[0].VarianceShare + fewer[1].VarianceShare; err != nil || sum > 0.999 || sum < 0.98 {
		t.Errorf("two of three components explain %v of the variance, %v", sum, err)
	}
}

func TestFilteredComponentsAreCentred(t *testing.T) {
	components, err := separate(t, table(true, "time", "a", "b", "c"), separation.Params{"highpass": 1}).Components(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range components {
		if edges := c.Histogram.Edges; edges[0] > -1 || edges[len(edges)-1] < 1 {
			t.Errorf("component %d runs from %v to %v", c.Index, edges[0], edges[len(edges)-1])
		}
	}
}

func TestThinningKeepsEachSpansExtremes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rows := rapid.IntRange(101, 40000).Draw(t, "rows")
		points := rapid.IntRange(2, 100).Draw(t, "points")
		x := signal.Dense[float64]{Channels: 2, Data: make([]float64, 2*rows)}
		for row := range rows {
			x.Data[2*row], x.Data[2*row+1] = rng.NormFloat64(), math.NaN()
		}
		table, err := Window{Points: points}.apply(t.Context(), format.Table{Signal: x})
		got, spans := signal.Collect(table.Signal).Data, points/2
		if err != nil || len(got) != 4*spans {
			t.Fatalf("%d values, %v", len(got), err)
		}
		column := signal.Collect(signal.Columns(x, []int{0})).Data
		for i := range spans {
			span := column[i*rows/spans : (i+1)*rows/spans]
			low, high := floats.MinIdx(span), floats.MaxIdx(span)
			if want := []float64{span[min(low, high)], math.NaN(), span[max(low, high)], math.NaN()}; !near(got[4*i:4*i+4], want, 0) {
				t.Fatalf("span %d is %v, want %v", i, got[4*i:4*i+4], want)
			}
		}
	})
}

func TestAGlitchDoesNotSpreadThroughARoomsFilters(t *testing.T) {
	clean := table(false, "a", "b", "c")
	lines := strings.Split(clean, "\n")
	lines[3000] = "1e7,0,100"
	fitted := separate(t, clean, separation.Params{"algorithm": "auxiva", "max_epochs": 3})
	spoiled, err := Match(fitted.Model, read(t, strings.Join(lines, "\n")), &fitted.Selection, nil)
	if err != nil {
		t.Fatal(err)
	}
	nearby := Window{Start: 2900, Stop: 3100}
	want := values(t)(fitted.Reconstruction(t.Context(), []int{0}, nil, nearby))
	if got := values(t)(spoiled.Reconstruction(t.Context(), []int{0}, nil, nearby)); !near(got, want, 30) {
		t.Errorf("the reconstruction is off by %g", floats.Distance(got, want, math.Inf(1)))
	}
}
