package screen

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/separation/signal"
)

func wave(amplitude, hertz, rate float64) func(int) float64 {
	return func(row int) float64 { return amplitude * math.Sin(2*math.Pi*hertz*float64(row)/rate+1) }
}

func TestWhenDriftIsFiltered(t *testing.T) {
	for _, c := range []struct {
		what                            string
		seconds, rate, amplitude, hertz float64
		edf                             bool
		asked                           *float64
		want                            float64
	}{
		{"drift", 60, 250, 5, 0.02, false, nil, 1},
		{"slight drift", 60, 250, 1, 0.02, false, nil, 0},
		{"a slow source", 60, 250, 5, 0.4, false, nil, 0},
		{"hum", 64, 320, 50, 64, false, nil, 0},
		{"a short table", 20, 250, 5, 0.02, false, nil, 0},
		{"a low rate", 200, 50, 5, 0.02, false, nil, 0},
		{"EDF", 10, 250, 0, 0, true, nil, 1},
		{"EDF too slow to filter", 600, 1, 0, 0, true, nil, 0},
		{"turned off", 60, 250, 5, 0.02, true, new(0.0), 0},
		{"asked for", 10, 250, 0, 0, false, new(3.0), 3},
	} {
		slow := wave(c.amplitude, c.hertz, c.rate)
		rec := record(int(c.seconds*c.rate), noise(1).plus(slow), noise(2).plus(slow), noise(3))
		rec.SampleRate, rec.Drifts = c.rate, c.edf
		s := mustSelect(t, rec, Options{Highpass: c.asked})
		if s.Highpass != c.want || (warning(s, "highpass") != "") != (c.want > 0 && c.asked == nil) {
			t.Errorf("%s: highpass %v with %v, want %v", c.what, s.Highpass, s.Warnings, c.want)
		}
	}
}

func TestHighpassNeedsARateAboveIt(t *testing.T) {
	for rate, want := range map[float64]string{0: "give sample_rate", 20: "below half"} {
		if _, err := Select(record(100, noise(1), noise(2)), Options{SampleRate: rate, Highpass: new(10.0)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("rate %v: %v", rate, err)
		}
	}
}

func TestHighpassIsAButterworthWithNoDelay(t *testing.T) {
	const rate, samples = 200, 40000 // two parts
	var columns []column
	var gains []float64
	for i := range 20 {
		hertz := 0.1 * math.Pow(1.4, float64(i))
		columns = append(columns, column{at: wave(1, hertz, rate)}.plus(func(int) float64 { return 1e7 }))
		gains = append(gains, 1/(1+math.Pow(math.Tan(math.Pi/rate)/math.Tan(math.Pi*hertz/rate), 8)))
	}
	filtered := highpass[float64](t.Context(), record(samples, columns...).Signal, 1.0/rate)
	for at, row := range rowsOf(filtered, span{0, samples}) {
		tolerance := 1e-4
		if min(at, samples-at) < 5*rate {
			tolerance = 2 // the ends do not ring with the offset
		}
		for c, v := range row {
			if want := gains[c] * (columns[c].at(at) - 1e7); math.Abs(v-want) > tolerance {
				t.Fatalf("row %d of channel %d is %v, want %v", at, c, v, want)
			}
		}
	}
}

func TestAGlitchIsLeftOutBeforeTheFilterSpreadsIt(t *testing.T) {
	rec := record(5000, noise(1).plus(atRows(1e6, 2500)), noise(2).plus(atRows(math.NaN(), 10)))
	fitted, err := mustSelect(t, rec, Options{SampleRate: 100, Highpass: new(1.0)}).ForFit(t.Context(), rec)
	values := signal.Collect(fitted.Signal).Data
	if err != nil || len(values) != 2*4998 {
		t.Fatalf("%d values, %v", len(values), err)
	}
	for i, v := range values {
		if !(math.Abs(v) < 20) {
			t.Fatalf("row %d holds %v", i/2, v)
		}
	}
}

func BenchmarkHighpass(b *testing.B) {
	for _, channels := range []int{3, 64} {
		x := signal.Dense[float32]{Channels: channels, Data: make([]float32, 64*300_000)}
		source := noise(1)
		for i := range x.Data {
			x.Data[i] = float32(source.at(i))
		}
		b.Run(strconv.Itoa(channels), func(b *testing.B) {
			b.SetBytes(int64(4 * len(x.Data)))
			for b.Loop() {
				highpass[float32](b.Context(), x, 1.0/500)
			}
		})
	}
}
