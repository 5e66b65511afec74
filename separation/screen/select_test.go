package screen

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A column is a channel's name and its value at each row, asked for in order.
type column struct {
	name string
	at   func(row int) float64
}

func record(samples int, columns ...column) *signal.Recording {
	rec := &signal.Recording{}
	data := make([]float64, samples*len(columns))
	for c, column := range columns {
		rec.Channels = append(rec.Channels, signal.Channel{Name: column.name})
		for row := range samples {
			data[row*len(columns)+c] = column.at(row)
		}
	}
	rec.Signal = signal.Dense[float64]{Channels: len(columns), Data: data}
	return rec
}

func noise(seed uint64) column {
	rng := rand.New(rand.NewPCG(seed, 0))
	return column{at: func(int) float64 { return rng.ExpFloat64() - rng.ExpFloat64() }}
}

// plus adds to a column.
func (c column) plus(f func(row int) float64) column {
	return column{c.name, func(row int) float64 { return c.at(row) + f(row) }}
}

// atRows is v at the given rows and 0 elsewhere.
func atRows(v float64, rows ...int) func(int) float64 {
	return func(row int) float64 { return when(slices.Contains(rows, row), v) }
}

func when(condition bool, v float64) float64 {
	if condition {
		return v
	}
	return 0
}

func mustSelect(t *testing.T, rec *signal.Recording, o Options) Selection {
	t.Helper()
	s, err := Select(rec, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func warning(s Selection, code string) string {
	for _, w := range s.Warnings {
		if w.Code == code {
			return w.Message
		}
	}
	return ""
}

func TestOneColumnBesideTwoSignals(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var reading float64
	for _, c := range []struct {
		what, name, reason string
		at                 func(row int) float64
	}{
		{"unnamed seconds", "", clock, func(r int) float64 { return float64(r) / 250 }},
		{"newest first", "", clock, func(r int) float64 { return -float64(r) / 250 }},
		{"stamps in bursts", "", clock, func(r int) float64 { return 1.5e12 + float64(r/2*7) }},
		{"time within each trial", "Time (s)", clock, func(r int) float64 { return float64(r%100)/100 - 0.2 }},
		{"index", "", counter, func(r int) float64 { return float64(r) }},
		{"packet number with losses", "", counter, func(r int) float64 { return float64((r + r/500) % 256) }},
		{"constant", "", flat, func(int) float64 { return 7 }},
		{"no values", "", empty, func(int) float64 { return math.NaN() }},
		{"late start", "", mostlyEmpty, func(r int) float64 { return rng.NormFloat64() + when(r < 3000, math.NaN()) }},
		{"pulses", "", trigger, func(r int) float64 { return when(r%400 == 7, float64(1+r%3)) }},
		{"one pulse between the probes", "", trigger, atRows(5, 100)},
		{"state", "", trigger, func(r int) float64 { return float64(r / 700 % 2) }},
		{"named labels", "eventCode", trigger, func(int) float64 { return float64(rng.IntN(5)) }},
		{"accelerometer", "", held, func(r int) float64 {
			if r%10 == 0 {
				reading = rng.NormFloat64()
			}
			return reading
		}},
		{"slow sine", "", "", func(r int) float64 { return math.Sin(float64(r) / 900) }},
		{"rounded slow sine", "", "", func(r int) float64 { return math.Round(100 * math.Sin(float64(r)/300)) }},
		{"sawtooth", "", "", func(r int) float64 { return math.Mod(float64(r)/77.7, 1) }},
		{"noisy trend", "", "", func(r int) float64 { return float64(r) + rng.NormFloat64() }},
		{"mostly silent", "", "", func(r int) float64 { return when(r > 4500, rng.NormFloat64()) }},
		{"a few gaps", "", "", func(r int) float64 { return rng.NormFloat64() + when(r%5 == 0, math.NaN()) }},
		{"signal named like a clock", "reaction time", "", func(int) float64 { return rng.NormFloat64() }},
		{"signal named like a trigger", "stim", "", func(int) float64 { return rng.NormFloat64() }},
		{"electrode", "T7", "", func(int) float64 { return rng.NormFloat64() }},
	} {
		t.Run(c.what, func(t *testing.T) {
			s := mustSelect(t, record(5000, noise(1), column{c.name, c.at}, noise(2)), Options{})
			if c.reason == "" {
				if len(s.SetAside) > 0 {
					t.Fatalf("set aside %v", s.SetAside)
				}
				return
			}
			if len(s.SetAside) != 1 || s.SetAside[0].Channel != 1 || s.SetAside[0].Reason != c.reason {
				t.Fatalf("set aside %v, want channel 1 as %s", s.SetAside, c.reason)
			}
			if message := warning(s, "set_aside"); !strings.Contains(message, s.SetAside[0].Name) || !strings.Contains(message, c.reason) {
				t.Errorf("warning %q does not name the channel and the reason", message)
			}
			if s.Samples != 5000 || s.Usable() != nil {
				t.Errorf("%d rows are left, and Usable is %v", s.Samples, s.Usable())
			}
		})
	}
}

func TestMixturesOfStepsAreSignals(t *testing.T) {
	bits := rand.New(rand.NewPCG(3, 3)).Perm(4000)
	for name, source := range map[string]func(row, k int) float64{
		"square waves": func(row, k int) float64 { return float64(row / (170 + 330*k) % 2) },
		"random bits":  func(row, k int) float64 { return float64(bits[row] >> k & 1) },
	} {
		mix := func(a, b float64) column {
			return column{at: func(row int) float64 { return a*source(row, 0) + b*source(row, 1) }}
		}
		s := mustSelect(t, record(4000, mix(1, 2), mix(3, -1), mix(0, 1)), Options{})
		if len(s.Warnings) > 0 {
			t.Errorf("%s: %v", name, s.Warnings)
		}
	}
}

func TestSampleRateFromAClock(t *testing.T) {
	for _, c := range []struct {
		what, name string
		step, want float64
		at         func(row float64) float64
	}{
		{"seconds", "", 0, 16000, func(r float64) float64 { return r / 16000 }},
		{"rounded to milliseconds", "t", 0.001, 256, func(r float64) float64 { return math.Round(r/256*1000) / 1000 }},
		{"coarser than the rows", "time", 0.01, 500, func(r float64) float64 { return math.Round(r/5) / 100 }},
		{"named unit", "time_ms", 1, 250, func(r float64) float64 { return 4 * r }},
		{"Unix microseconds", "timestamp", 1, 200, func(r float64) float64 { return 1.7e15 + 5000*r }},
		{"unknown unit", "time", 1, 0, func(r float64) float64 { return 4 * r }},
		{"unknown unit, with fractions", "Time", 1e-4, 0, func(r float64) float64 { return 7.8125 * r }},
		{"a pause", "time", 1e-6, 0, func(r float64) float64 { return r/100 + when(r > 900, 0.5) }},
		{"a counter", "", 1, 0, func(r float64) float64 { return r }},
	} {
		rec := record(3000, column{c.name, func(row int) float64 { return c.at(float64(row)) }}, noise(1), noise(2))
		rec.Channels[0].Step = c.step
		if s := mustSelect(t, rec, Options{}); s.SampleRate != c.want || (warning(s, "sample_rate") != "") != (c.want > 0) {
			t.Errorf("%s: rate %v with %v, want %v", c.what, s.SampleRate, s.Warnings, c.want)
		}
		rec.SampleRate = 7
		if stated, given := mustSelect(t, rec, Options{}), mustSelect(t, rec, Options{SampleRate: 9}); stated.SampleRate != 7 || given.SampleRate != 9 {
			t.Errorf("%s: the clock overrode a stated or given rate: %v, %v", c.what, stated.SampleRate, given.SampleRate)
		}
	}
}

func TestChannelsOverride(t *testing.T) {
	rec := record(1000, column{"time", func(r int) float64 { return float64(r) / 100 }},
		column{"Fp1-A1", noise(1).at}, column{"0", noise(2).at}, noise(3), column{"Status", atRows(1, 9)}, column{"dead", atRows(0)})
	rec.Channels[4].Aside = "trigger"
	for items, want := range map[string][]int{"Fp1-A1,3": {1, 3}, "1-4": {1, 2, 3, 4}, "3,0": {2, 3}, "1, channel_3,dead": {1, 3}} {
		s := mustSelect(t, rec, Options{Channels: strings.Split(items, ",")})
		if !slices.Equal(s.Used, want) || s.SampleRate != 100 {
			t.Errorf("channels=%s uses %v at %v Hz, want %v at 100", items, s.Used, s.SampleRate, want)
		}
	}
	for _, item := range []string{"Cz", "6", "-1", "3-1", "2-9", ""} {
		if _, err := Select(rec, Options{Channels: []string{"1", item}}); err == nil || !strings.Contains(err.Error(), "no channel") {
			t.Errorf("channels=%s: %v", item, err)
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	zero := atRows(0)
	got := Names(record(1, column{"a", zero}, column{"a", zero}, column{"", zero}, column{"a_2", zero}, column{"channel_2", zero}))
	if want := []string{"a", "a_3", "channel_2_2", "a_2", "channel_2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnusableDataCanStillBeDescribed(t *testing.T) {
	missing := func(parity int) func(int) float64 {
		return func(r int) float64 { return when(r%2 == parity, math.NaN()) }
	}
	for want, rec := range map[string]*signal.Recording{
		"this recording has 1;":         record(500, noise(1)),
		`aside "t" (time)`:              record(500, column{"t", func(r int) float64 { return float64(r) }}, noise(1)),
		`row 321 of column "channel_1"`: record(500, noise(1), noise(2).plus(atRows(math.Inf(-1), 321, 400))),
		"only 0 of 500 rows":            record(500, noise(1).plus(missing(0)), noise(2).plus(missing(1))),
		"only 1 row;":                   record(1, noise(1), noise(2)),
		"only 0 rows":                   record(0, noise(1), noise(2)),
	} {
		err := mustSelect(t, rec, Options{}).Usable()
		if refusal, ok := errors.AsType[*notice.Refusal](err); !ok || refusal.Kind != notice.Unusable || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestUsingRefusesInfinityOnlyInItsColumns(t *testing.T) {
	rec := record(500, noise(1), noise(2).plus(atRows(math.Inf(1), 9)), noise(3))
	s := mustSelect(t, rec, Options{})
	if _, err := s.Using(rec, []int{2, 1}); err == nil || !strings.Contains(err.Error(), `row 9 of column "channel_1"`) {
		t.Errorf("with the column: %v", err)
	}
	if using, err := s.Using(rec, []int{2, 0}); err != nil || !slices.Equal(using.Names, []string{"channel_2", "channel_0"}) {
		t.Errorf("without it: %v, %v", using.Names, err)
	}
}

func BenchmarkSelect(b *testing.B) {
	x := signal.Dense[float32]{Channels: 64, Data: make([]float32, 64*300_000)}
	source := noise(1)
	for i := range x.Data {
		x.Data[i] = float32(source.at(i))
	}
	b.SetBytes(int64(4 * len(x.Data)))
	for b.Loop() {
		if s, _ := Select(&signal.Recording{Signal: x}, Options{}); s.Samples != 300_000 {
			b.Fatal(s.Warnings)
		}
	}
}
