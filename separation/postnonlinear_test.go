package separation_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// sensors bend each channel in another way.
var sensors = []func(float64) float64{math.Tanh, func(v float64) float64 { return 1e-6 * math.Exp(v) }, func(v float64) float64 { return 50 - v - v*v*v }}

func threeSources() mixtures.Mixture {
	return mixtures.Draw(1, 3, 3000, mixtures.Uniform, mixtures.Laplace, mixtures.Bimodal)
}

func throughSensors(m mixtures.Mixture) [][]float64 {
	channels := columns(m.X)
	for j, channel := range channels {
		deviation := stat.StdDev(channel, nil)
		for k, v := range channel {
			channel[k] = sensors[j](v / deviation)
		}
	}
	return channels
}

func table(channels ...[]float64) *signal.Recording {
	return &signal.Recording{Signal: record(channels...).Signal}
}

func TestPostNonlinear(t *testing.T) {
	m := threeSources()
	for algorithm, least := range map[string]float64{"auto": 0.995, "anica": 0.97, "mine": 0.97} {
		p, bent := separation.Params{"algorithm": algorithm, "mixing": "post-nonlinear"}, table(throughSensors(m)...)
		result, sources := separate(t, bent, p)
		if worst := m.WorstCorrelation(table(sources...)); !(worst > least) || !result.Converged || len(result.Warnings) > 0 {
			t.Errorf("%s: worst correlation %.4f, stopped by %s, with warnings %v", algorithm, worst, result.StopReason, result.Warnings)
		}
		if mean, deviation := stat.PopMeanStdDev(sources[0], nil); !(math.Abs(mean)+math.Abs(deviation-1) < 1e-9) {
			t.Errorf("%s: a source has mean %g and deviation %g", algorithm, mean, deviation)
		}

		result, sources = separate(t, m.Recording(), p)
		_, linear := separate(t, m.Recording(), separation.Params{"algorithm": algorithm})
		if got, want := m.WorstCorrelation(table(sources...)), m.WorstCorrelation(table(linear...)); !(got > want-1e-6) {
			t.Errorf("%s on a linear mixture: worst correlation %.5f, but %.5f with no maps; warnings %v", algorithm, got, want, result.Warnings)
		}
	}
}

func TestPostNonlinearIsNotFooledBySilence(t *testing.T) {
	for share, least := range map[float64]float64{0.01: 0.985, 0.1: 0.999, 0.4: 0.999} {
		m := mixtures.Draw(5, 4, 12000, func(r *rand.Rand) float64 { return math.Floor(r.Float64()+share) * r.NormFloat64() })
		_, sources := separate(t, m.Recording(), separation.Params{"mixing": "post-nonlinear"})
		if worst := m.WorstCorrelation(table(sources...)); worst < least {
			t.Errorf("sources that are on for %g of the time: worst correlation %.4f", share, worst)
		}
	}
}

func TestPostNonlinearHasTheSameBitsOnAnyCores(t *testing.T) {
	rec := table(throughSensors(threeSources())...)
	plan, _ := separation.Prepare(rec, separation.Params{"mixing": "post-nonlinear"})
	one, _ := plan.Fit(t.Context(), rec, separation.Run{Cores: parallel.NewCores(1)})
	five, _ := plan.Fit(t.Context(), rec, separation.Run{Cores: parallel.NewCores(5)})
	if one == nil || !reflect.DeepEqual(one, five) {
		t.Error("five cores give another result than one")
	}
}

func TestPostNonlinearWithACopiedChannel(t *testing.T) {
	m := threeSources()
	channels := throughSensors(m)
	rec := table(append(channels, channels[0])...)
	result, sources := separate(t, rec, separation.Params{"mixing": "post-nonlinear"})
	if worst := m.WorstCorrelation(table(sources...)); !(worst > 0.995) || !slices.Equal(codes(result), []string{"rank_deficient"}) {
		t.Errorf("worst correlation %.4f, with warnings %v", worst, result.Warnings)
	}
	if cleaned := columns(result.Model.Reconstruct(rec, []int{1})); !floats.EqualApprox(cleaned[0], cleaned[3], 1e-9) {
		t.Error("the copies differ once a component is removed")
	}
	if _, sources := separate(t, rec, separation.Params{"mixing": "post-nonlinear", "n_components": 2}); len(sources) != 2 {
		t.Errorf("%d components, not 2", len(sources))
	}
}

// Models as this version stores them, which every later one must open. Each has the sources x₀ + x₁ and
// x₀ − x₁ of its centred and mapped channels.
var storedModels = map[string]string{
	"instantaneous": `"mean":[1,0],"unmixing":[[1,1],[1,-1]],"mixing":[[0.5,0.5],[0.5,-0.5]]`,
	"post-nonlinear": `"mean":[0,0],"unmixing":[[1,1],[1,-1]],"mixing":[[0.5,0.5],[0.5,-0.5]],` +
		`"maps":[{"x":[1,2,9],"y":[0,1,8]},{"x":[0,1],"y":[0,1]}]`,
	"convolutive": `"mean":[1,0],"sample_rate":8000,"window":256,"hop":64,"reference":0,"gains":[[1,1],[1,1]],"bins":[` +
		strings.Repeat(`,[[[1,0],[1,0]],[[1,0],[-1,0]]]`, 129)[1:] + `]`,
}

func TestStoredModelsOfEveryKind(t *testing.T) {
	nan := math.NaN()
	x := table([]float64{4, 0.1, 2}, []float64{1, nan, 3})
	same := func(got signal.Signal, want ...float64) bool {
		return floats.EqualFunc(signal.Collect(got).Data, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 || math.IsNaN(a) && math.IsNaN(b) })
	}
	for kind, fields := range storedModels {
		var m separation.Model
		if err := json.Unmarshal([]byte(`{"kind":"`+kind+`","channel_names":["a","b"],`+fields+`}`), &m); err != nil || m.Validate() != nil {
			t.Fatalf("%s: %v, %v", kind, err, m.Validate())
		}
		if !same(m.Transform(x), 4, 2, nan, nan, 4, -2) || !same(m.Reconstruct(x, []int{1}), 3, 2, 0.1, nan, 3, 2) {
			t.Errorf("%s: sources %v, reconstruction %v", kind, signal.Collect(m.Transform(x)), signal.Collect(m.Reconstruct(x, []int{1})))
		}
	}
}

// A model that passes Validate can be applied.
func FuzzModel(f *testing.F) {
	for kind, fields := range storedModels {
		f.Add(`{"kind":"` + kind + `","channel_names":["a","b"],` + fields + `}`)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		var m separation.Model
		if json.Unmarshal([]byte(stored), &m) != nil || m.Validate() != nil {
			return
		}
		x := table(slices.Repeat([][]float64{{1, 2, 3}}, len(m.ChannelNames))...)
		sources, rest := signal.Collect(m.Transform(x)), signal.Collect(m.Reconstruct(x, []int{0}))
		if sources.Channels != len(m.Weights()[0]) || rest.Channels != len(m.Weights()) {
			t.Errorf("%d sources and %d channels, with weights %v", sources.Channels, rest.Channels, m.Weights())
		}
	})
}
