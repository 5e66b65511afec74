// Package example generates recordings to try unmix on. Each is the same every time.
package example

import (
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Kind of example.
type Kind struct {
	Name     string
	Summary  string
	Format   string // the one that such a recording usually comes in
	generate func(*rand.Rand) scene
}

// An Example is a mixed recording and the truth behind it.
type Example struct {
	Kind
	Table   format.Table
	Sources signal.Dense[float64] // of unit variance
}

// Kinds lists the examples. The first is the default.
func Kinds() []Kind {
	return []Kind{
		{"voices", "three synthetic voices, talking at once into three microphones", "wav", voices},
		{"eeg", "a minute of eight-channel EEG with blinks, jaw clenches, hum and drift", "edf", eeg},
		{"ecg", "six leads on a pregnant woman, with the fetal heartbeat hidden under hers", "csv", ecg},
		{"waves", "a sine, a square wave and a sawtooth, with a little noise", "csv", waves},
	}
}

// Names lists the names of the Kinds.
func Names() []string {
	var names []string
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

// Get generates the named example, or the default for "".
func Get(name string) (Example, error) {
	for _, kind := range Kinds() {
		if name == kind.Name || name == "" {
			table, sources := kind.generate(rand.New(rand.NewPCG(1, 2))).record()
			return Example{kind, table, sources}, nil
		}
	}
	return Example{}, notice.Unusable.Errorf("there is no example %q; choose one of %s", name, strings.Join(Names(), ", "))
}

// A scene is some sources and the sensors that pick them up.
type scene struct {
	rate    float64
	sources [][]float64
	sensors []sensor
	timed   bool // whether the recording starts with a time column
}

type sensor struct {
	name  string
	gains []float64 // for each source, at unit variance
	drift []float64 // added to it, if not nil
}

func (s scene) record() (format.Table, signal.Dense[float64]) {
	samples := len(s.sources[0])
	for _, source := range s.sources {
		mean, deviation := stat.MeanStdDev(source, nil)
		floats.AddConst(-mean, source)
		floats.Scale(1/deviation, source)
	}
	var names []string
	var columns [][]float64
	if s.timed {
		names, columns = []string{"time"}, [][]float64{sampled(samples, s.rate, func(t float64) float64 { return t })}
	}
	for _, sensor := range s.sensors {
		column := make([]float64, samples)
		copy(column, sensor.drift)
		for i, gain := range sensor.gains {
			floats.AddScaled(column, gain, s.sources[i])
		}
		names, columns = append(names, sensor.name), append(columns, column)
	}
	return format.Table{Signal: interleave(columns), Names: names, SampleRate: s.rate}, interleave(s.sources)
}

func interleave(columns [][]float64) signal.Dense[float64] {
	data := make([]float64, len(columns)*len(columns[0]))
	for c, column := range columns {
		for i, v := range column {
			data[i*len(columns)+c] = v
		}
	}
	return signal.Dense[float64]{Channels: len(columns), Data: data}
}

// sampled evaluates a function of time, in order.
func sampled(samples int, rate float64, f func(t float64) float64) []float64 {
	values := make([]float64, samples)
	for i := range values {
		values[i] = f(float64(i) / rate)
	}
	return values
}

func sine(hertz, t float64) float64 { return math.Sin(2 * math.Pi * hertz * t) }

func bump(t, centre, width float64) float64 {
	z := (t - centre) / width
	return math.Exp(-z * z / 2)
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

// A resonator is a two-pole filter that rings at one frequency.
type resonator struct{ a1, a2, y1, y2 float64 }

func (r *resonator) tune(hertz, bandwidth, rate float64) {
	radius := math.Exp(-math.Pi * bandwidth / rate)
	r.a1, r.a2 = 2*radius*math.Cos(2*math.Pi*hertz/rate), -radius*radius
}

// next has a gain of one at zero frequency.
func (r *resonator) next(x float64) float64 {
	r.y1, r.y2 = (1-r.a1-r.a2)*x+r.a1*r.y1+r.a2*r.y2, r.y1
	return r.y1
}

func waves(rng *rand.Rand) scene {
	const rate, samples = 250, 2000
	noisy := func(f func(float64) float64) []float64 {
		return sampled(samples, rate, func(t float64) float64 { return f(t) + 0.05*rng.NormFloat64() })
	}
	return scene{rate: rate, timed: true,
		sources: [][]float64{
			noisy(func(t float64) float64 { return sine(0.625, t) }),
			noisy(func(t float64) float64 { return math.Copysign(1, sine(1, t)) }),
			noisy(func(t float64) float64 { return 2 * math.Mod(1.375*t, 1) }),
		},
		sensors: []sensor{
			{name: "a", gains: []float64{1, 0.9, 0.6}},
			{name: "b", gains: []float64{0.5, -1, 0.9}},
			{name: "c", gains: []float64{-1.2, 0.7, 0.8}},
		},
	}
}
