package separation_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

const roomRate, roomSamples = 8000, 48000

// A room holds what each microphone hears of each source.
type room [][][]float64

// newRoom has sources of noise in bursts, which reach the microphones with a delay and some echoes.
func newRoom(microphones, sources int, bursts bool) room {
	random, r := rand.New(rand.NewPCG(uint64(microphones), uint64(sources))), make(room, microphones)
	for i := range sources {
		source, level := make([]float64, roomSamples), 1.0
		for k := range source {
			if bursts && random.IntN(600) == 0 {
				level = 0.01 + math.Pow(random.Float64(), 3)
			}
			source[k] = level * random.NormFloat64()
		}
		for j := range r {
			heard := make([]float64, roomSamples)
			direct := 8 + j*(3*i-2)
			copy(heard[direct:], source)
			for range 10 {
				delay := 20 + random.IntN(150)
				floats.AddScaled(heard[delay:], 0.1*random.NormFloat64(), source[:roomSamples-delay])
			}
			r[j] = append(r[j], heard)
		}
	}
	return r
}

func (r room) channels() (channels [][]float64) {
	for _, images := range r {
		sum := make([]float64, roomSamples)
		for _, image := range images {
			floats.Add(sum, image)
		}
		channels = append(channels, sum)
	}
	return channels
}

func record(channels ...[]float64) *signal.Recording {
	x := signal.Dense[float64]{Channels: len(channels)}
	for k := range channels[0] {
		for _, channel := range channels {
			x.Data = append(x.Data, channel[k])
		}
	}
	return &signal.Recording{Signal: x, SampleRate: roomRate}
}

func columns(x signal.Signal) (all [][]float64) {
	_, n := x.Dims()
	for j := range n {
		all = append(all, signal.Collect(signal.Columns(x, []int{j})).Data)
	}
	return all
}

// decibels is the ratio of a signal to an estimate's error. No scale is forgiven.
func decibels(estimate, truth []float64) float64 {
	return 20 * math.Log10(floats.Norm(truth, 2)/floats.Distance(estimate, truth, 2))
}

// worstDecibels pairs each truth with the nearest estimate.
func worstDecibels(estimates, truths [][]float64) float64 {
	worst := math.Inf(1)
	for _, truth := range truths {
		best := math.Inf(-1)
		for _, estimate := range estimates {
			best = max(best, decibels(estimate[:len(truth)], truth))
		}
		worst = min(worst, best)
	}
	return worst
}

// separate also gives the sources, by a model that has been through JSON.
func separate(t *testing.T, rec *signal.Recording, p separation.Params) (*separation.Result, [][]float64) {
	t.Helper()
	result, err := separation.Fit(t.Context(), rec, p)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(result.Model)
	if result.Model = new(separation.Model); errors.Join(err, json.Unmarshal(stored, result.Model), result.Model.Validate()) != nil {
		t.Fatalf("the model did not survive JSON: %.200s", stored)
	}
	plan, _ := separation.Prepare(rec, p)
	return result, columns(result.Model.Transform(signal.Columns(rec, plan.Selection.Used)))
}

func codes(r *separation.Result) (all []string) {
	for _, w := range r.Warnings {
		all = append(all, w.Code)
	}
	return all
}

func TestEachRoomMethodSeparatesWithTheSameBitsOnAnyCores(t *testing.T) {
	r := newRoom(2, 2, true)
	rec := record(r.channels()...)
	for algorithm, want := range map[string][]string{"auto": {"convolutive_mixing", "window_chosen"}, "auxiva": nil, "ilrma": nil} {
		p := separation.Params{"algorithm": algorithm}
		for set := range isa.Each {
			result, sources := separate(t, rec, p)
			if db := worstDecibels(sources, r[0]); !(db > 15) || !result.Converged || !slices.Equal(codes(result), want) {
				t.Errorf("%s on %v: %.1f dB, stopped by %s, with warnings %v", algorithm, set, db, result.StopReason, result.Warnings)
			}
		}
		plan, _ := separation.Prepare(rec, p)
		one, _ := plan.Fit(t.Context(), rec, separation.Run{Cores: parallel.NewCores(1)})
		five, _ := plan.Fit(t.Context(), rec, separation.Run{Cores: parallel.NewCores(5)})
		if plan.Params["mixing"] != separation.Convolutive || one == nil || !reflect.DeepEqual(one, five) {
			t.Errorf("%s with mixing %v: five cores give another result than one", algorithm, plan.Params["mixing"])
		}
		if result, _ := separate(t, rec, separation.Params{"algorithm": algorithm, "max_epochs": 2}); result.Converged {
			t.Errorf("%s claims to have converged in two epochs", algorithm)
		}
	}
}

func TestRoomModelGivesEachMicrophonesShare(t *testing.T) {
	for _, microphones := range []int{2, 3} {
		r := newRoom(microphones, 2, true)
		rec := record(r.channels()...)
		result, sources := separate(t, rec, separation.Params{"n_components": 2, "reference": 1, "window": 2048})
		if db := worstDecibels(sources, r[1]); !(db > 15) || len(sources) != 2 || result.Model.Window != 2048 {
			t.Errorf("%d microphones: %d sources at %.1f dB, with a window of %d", microphones, len(sources), db, result.Model.Window)
		}
		for j, rest := range columns(result.Model.Reconstruct(rec, []int{0})) {
			kept := map[bool]int{true: 1}[decibels(sources[1], r[1][1]) > 0]
			gain := stat.StdDev(r[j][kept], nil) / stat.StdDev(r[1][kept], nil)
			if db, weight := decibels(rest, r[j][kept]), result.Model.Weights()[j][1]; !(db > 14) || !(math.Abs(weight/gain-1) < 0.05) {
				t.Errorf("microphone %d of %d: what is left is at %.1f dB, and its weight is %g, not %g", j, microphones, db, weight, gain)
			}
		}
	}
}

func TestRoomsAsPeopleRecordThem(t *testing.T) {
	r := newRoom(2, 2, true)
	a, b := r.channels()[0], r.channels()[1]
	zeros, scaled := make([]float64, roomSamples), func(by float64, x []float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), by, x) }
	hiss, clipped := scaled(1e-3, newRoom(1, 1, false).channels()[0]), slices.Clone(b)
	for k, v := range b {
		clipped[k] = min(max(v, -2), 2)
	}
	glitched := slices.Clone(b)
	glitched[47000] = 1e5
	fast, silence := record(a, b), slices.Repeat(zeros, 10)
	fast.SampleRate = 44100
	for name, c := range map[string]struct {
		rec     *signal.Recording
		warning string
		unit    float64
	}{
		"flat microphone":    {record(zeros, a, b), "set_aside", 1},
		"hissing microphone": {record(hiss, a, b), "set_aside", 1},
		"copied channel":     {record(a, b, a), "rank_deficient", 1},
		"glitch":             {record(a, glitched), "convolutive_mixing", 1},
		"loud hiss":          {record(scaled(1e3, hiss), a, b), "unrelated_channels", 1},
		"clipping":           {record(a, clipped), "convolutive_mixing", 1},
		"long silence":       {record(slices.Concat(a, silence), slices.Concat(b, silence)), "convolutive_mixing", 1},
		"dropout":            {record(slices.Concat(a, a), slices.Concat(b, zeros)), "microphone_dropout", 1},
		"44.1 kHz":           {fast, "convolutive_mixing", 1},
		"odd units":          {record(scaled(1e-60, a), scaled(1e-52, b)), "convolutive_mixing", 1e-60},
	} {
		result, sources := separate(t, c.rec, nil)
		db := worstDecibels(sources, [][]float64{scaled(c.unit, r[0][0][:40000]), scaled(c.unit, r[0][1][:40000])})
		if !(db > 10) || len(sources) != 2 && c.warning != "unrelated_channels" || !slices.Contains(codes(result), c.warning) || slices.Contains(codes(result), "still_mixed") {
			t.Errorf("%s: %d sources at %.1f dB, with warnings %v", name, len(sources), db, codes(result))
		}
	}
}

func TestNoFalseSuccessInARoom(t *testing.T) {
	pair := newRoom(2, 2, true).channels()
	hiss := floats.ScaleTo(make([]float64, roomSamples), 1e-3, newRoom(1, 1, false).channels()[0])
	for warning, c := range map[string]struct {
		rec *signal.Recording
		p   separation.Params
	}{
		"delayed_audio":      {record(pair...), separation.Params{"algorithm": "fastica"}},
		"still_mixed":        {record(newRoom(2, 4, true).channels()...), nil},
		"not_identifiable":   {record(newRoom(2, 2, false).channels()...), nil},
		"faint_components":   {record(newRoom(3, 2, true).channels()...), nil},
		"unrelated_channels": {record(pair[0], hiss), nil},
	} {
		if result, sources := separate(t, c.rec, c.p); !slices.Contains(codes(result), warning) || floats.HasNaN(slices.Concat(sources...)) {
			t.Errorf("got %v, not %s", codes(result), warning)
		}
	}
}

func TestAudioThroughOneMatrixStaysInstantaneous(t *testing.T) {
	sources := newRoom(1, 2, true)[0]
	mix := func(by float64) []float64 {
		return floats.AddScaledTo(make([]float64, roomSamples), sources[0], by, sources[1])
	}
	if result, _ := separate(t, record(mix(0.5), mix(-2)), nil); result.Model.Kind != separation.Instantaneous || len(result.Warnings) > 0 {
		t.Errorf("the model is %s, with warnings %v", result.Model.Kind, result.Warnings)
	}
	slow := record(newRoom(2, 2, true).channels()...)
	slow.SampleRate = 500
	if result, _ := separate(t, slow, nil); result.Model.Kind != separation.Instantaneous {
		t.Errorf("at 500 Hz the model is %s", result.Model.Kind)
	}
}

func TestMixingRefusals(t *testing.T) {
	pair := newRoom(2, 2, true).channels()
	for cause, p := range map[string]separation.Params{
		"a power of two":        {"window": 1000},
		"too long":              {"window": 65536},
		"not among those":       {"reference": 2},
		"belong to convolutive": {"algorithm": "fastica", "window": 1024},
		"cannot undo":           {"algorithm": "auxiva", "mixing": "instantaneous"},
		"leave out highpass":    {"mixing": "post-nonlinear", "highpass": 1},
	} {
		var refusal *notice.Refusal
		if _, err := separation.Prepare(record(pair...), p); !errors.As(err, &refusal) || !strings.Contains(refusal.Message, cause) {
			t.Errorf("%v gave %v", p, err)
		}
	}
}
