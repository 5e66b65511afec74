package screen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/unmix-dev/unmix/separation/signal"
)

func studentT3(seed uint64) column {
	rng := rand.New(rand.NewPCG(seed, 3))
	return column{at: func(int) float64 {
		return rng.NormFloat64() * math.Sqrt(3) / math.Hypot(rng.NormFloat64(), math.Hypot(rng.NormFloat64(), rng.NormFloat64()))
	}}
}

func glitchesIn(samples int, c column) []int {
	return findFaults(record(samples, noise(9), c).Signal, []int{0, 1}).glitches
}

func TestGlitchesAreFoundInAnyUnit(t *testing.T) {
	var growing []int
	for i := range 14 {
		growing = append(growing, 500+1000*i)
	}
	for name, c := range map[string]struct {
		add  func(int) float64
		want []int
	}{
		"first and last row":  {atRows(-500, 0, 19999), []int{0, 19999}},
		"several, less gross": {atRows(70, 900, 4000, 12000), []int{900, 4000, 12000}},
		"a short burst":       {atRows(500, 311, 312, 313), []int{311, 312, 313}},
		"under drift":         {func(r int) float64 { return float64(r)/10 + when(r == 7000, 900) }, []int{7000}},
		"beside a gap":        {func(r int) float64 { return when(r == 50, 900) + when(r == 51, math.NaN()) }, []int{50}},
		"of many sizes":       {func(r int) float64 { return when(slices.Contains(growing, r), 400*math.Pow(2, float64(r/1000))) }, growing},
	} {
		for _, unit := range []float64{1, 1e-13} {
			spoiled := noise(1).plus(c.add)
			if got := glitchesIn(20000, column{at: func(r int) float64 { return unit * (1e6 + spoiled.at(r)) }}); !slices.Equal(got, c.want) {
				t.Errorf("%s, unit %g: rows %v, want %v", name, unit, got, c.want)
			}
		}
	}
}

func TestPlaceholdersAreLeftOutHoweverMany(t *testing.T) {
	const samples = 20000
	for name, c := range map[string]struct {
		value float64
		holds func(row int) bool
	}{
		"-9999 in every block": {-9999, func(r int) bool { return r%37 == 5 }},
		"zeros to pad the end": {0, func(r int) bool { return r >= 17000 }},
		"one stay at the rail": {187500, func(r int) bool { return r > 300 && r < 400 }},
	} {
		var want []int
		reading := noise(1)
		got := glitchesIn(samples, column{at: func(r int) float64 {
			if c.holds(r) {
				want = append(want, r)
				return c.value
			}
			return 4000 + reading.at(r) + when(r == 1000, math.NaN())
		}})
		if !slices.Equal(got, want) {
			t.Errorf("%s: %d rows, want %d", name, len(got), len(want))
		}
	}
	reading := noise(1)
	for name, at := range map[string]func(int) float64{
		"clipping":          func(r int) float64 { return min(1, reading.at(r)) },
		"a rectified wave":  func(r int) float64 { return max(0, math.Sin(float64(r)/9)) },
		"pulses on nothing": func(r int) float64 { return when(r%100 == 0, 5) },
	} {
		if got := glitchesIn(samples, column{at: at}); len(got) > 0 {
			t.Errorf("%s: %d rows were left out", name, len(got))
		}
	}
}

func TestSignalsWithPeaksHaveNoGlitches(t *testing.T) {
	for name, add := range map[string]func(int) float64{
		"one huge blink":     func(r int) float64 { return 2000 * math.Exp(-math.Pow(float64(r-5000)/12, 2)) },
		"sharp heartbeats":   func(r int) float64 { return when(r%250 == 0, 500) },
		"rare spikes":        func(r int) float64 { return when(r%1500 == 0, 70) },
		"a shout in silence": func(r int) float64 { return when(r > 9000 && r < 9400, 3000*math.Sin(float64(r))) },
		"a step in level":    func(r int) float64 { return when(r > 10002, 5000) },
	} {
		if got := glitchesIn(20000, noise(1).plus(add)); len(got) > 0 {
			t.Errorf("%s: rows %v", name, got)
		}
	}
}

func TestHeavyTailsStay(t *testing.T) {
	var flagged int
	for seed := range uint64(200) {
		flagged += len(glitchesIn(500+int(seed)*100, studentT3(seed)))
	}
	if flagged > 2 {
		t.Errorf("%d rows of 200 recordings of Student's t(3) were taken for glitches", flagged)
	}
}

func TestForFitLeavesFaultsOutAndBridgesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := rapid.IntRange(200, 900).Draw(t, "samples")
		gaps := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 40, 41, 42, 99, samples - 1}), 1, 6).Draw(t, "gaps")
		const glitch = 150
		rec := record(samples, noise(1).plus(atRows(math.NaN(), gaps...)), column{"dead", atRows(0)}, noise(2).plus(atRows(1e5, glitch)))
		s, _ := Select(rec, Options{})
		if warning(s, "gaps") == "" || !strings.Contains(warning(s, "glitches"), "1 row with a gross glitch out of the fit (at 150)") {
			t.Fatalf("warnings: %v", s.Warnings)
		}
		var want []float64
		for at, row := range rowsOf(rec.Signal, span{0, samples}) {
			if at != glitch && !slices.Contains(gaps, at) {
				want = append(want, row[0], row[2])
			}
		}
		fitted, _ := s.ForFit(t.Context(), rec)
		start := rapid.IntRange(0, s.Samples-1).Draw(t, "start")
		if got := signal.Collect(signal.Slice(fitted.Signal, start, s.Samples)).Data; !slices.Equal(got, want[2*start:]) {
			t.Fatal("Signal is not the intact rows")
		}
		all := signal.Collect(fitted.Continuous).Data
		if len(all) != 2*samples || slices.ContainsFunc(all, math.IsNaN) {
			t.Fatal("Continuous lacks rows")
		}
		if got, want := all[2*glitch+1], (all[2*glitch-1]+all[2*glitch+3])/2; math.Abs(got-want) > 1e-12 {
			t.Fatalf("the glitch became %v, want %v", got, want)
		}
	})
}

func TestCleanDataIsNotCopied(t *testing.T) {
	rec := record(1000, noise(1), noise(2))
	fitted, err := mustSelect(t, rec, Options{}).ForFit(t.Context(), rec)
	if dense, ok := fitted.Signal.(signal.Dense[float64]); err != nil || !ok || &dense.Data[0] != &rec.Signal.(signal.Dense[float64]).Data[0] {
		t.Errorf("got a %T and %v, want the recording itself", fitted.Signal, err)
	}
}
