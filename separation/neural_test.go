package separation_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
)

func train(t *testing.T, m mixtures.Mixture, cores int, p separation.Params) *separation.Result {
	t.Helper()
	plan, err := separation.Prepare(m.Recording(), p)
	if err != nil {
		t.Fatal(err)
	}
	result, err := plan.Fit(t.Context(), m.Recording(), separation.Run{Cores: parallel.NewCores(cores)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func eachNeural(t *testing.T, test func(t *testing.T, algorithm string)) {
	for _, algorithm := range []string{"anica", "mine"} {
		t.Run(algorithm, func(t *testing.T) { test(t, algorithm) })
	}
}

func TestNeuralDefaultsBeatFastICAFromARandomStart(t *testing.T) {
	m := mixtures.Draw(1, 7, 8000, mixtures.Uniform, mixtures.Laplace, mixtures.Bimodal, mixtures.Exponential)
	classical := m.Amari(train(t, m, 1, separation.Params{"algorithm": "fastica"}).Model.Unmixing)
	eachNeural(t, func(t *testing.T, algorithm string) {
		if start := m.Amari(train(t, m, 1, separation.Params{"algorithm": algorithm, "max_epochs": 1}).Model.Unmixing); start < 0.15 {
			t.Errorf("the error is %.3f after one epoch", start)
		}
		result := train(t, m, 1, separation.Params{"algorithm": algorithm})
		if amari := m.Amari(result.Model.Unmixing); amari > 0.6*classical || result.StopReason != separation.StopPlateau {
			t.Errorf("error %.4f beside FastICA's %.4f, stopped by %s", amari, classical, result.StopReason)
		}
	})
}

// Flat and peaked sources cancel in a mixture of many, which stalls the exact gradient.
func TestAnicaSeparatesManyMixedDensities(t *testing.T) {
	m := mixtures.Draw(1, 20, 12000, mixtures.Uniform, mixtures.Laplace, mixtures.Bimodal)
	if amari := m.Amari(train(t, m, 1, separation.Params{"algorithm": "anica"}).Model.Unmixing); amari > 0.01 {
		t.Errorf("error %.4f", amari)
	}
}

func TestMINERestartsOutOfLocalMinima(t *testing.T) {
	for seed := range uint64(3) {
		m := mixtures.Draw(seed, 4, 2000, func(r *rand.Rand) float64 { return float64(r.IntN(2)) })
		if amari := m.Amari(train(t, m, 1, separation.Params{"algorithm": "mine"}).Model.Unmixing); amari > 0.01 {
			t.Errorf("binary sources from seed %d: error %.4f", seed, amari)
		}
	}
}

func TestNeuralDefaultsTakeTinyInputs(t *testing.T) {
	eachNeural(t, func(t *testing.T, algorithm string) {
		m := mixtures.Draw(1, 2, 200, mixtures.Uniform)
		if amari := m.Amari(train(t, m, 1, separation.Params{"algorithm": algorithm}).Model.Unmixing); amari > 0.06 {
			t.Errorf("200 samples: error %.4f", amari)
		}
		if result := train(t, mixtures.Draw(1, 3, 9, mixtures.Uniform), 1, separation.Params{"algorithm": algorithm}); len(result.Warnings) == 0 {
			t.Error("9 samples gave no warning")
		}
	})
}

func TestNeuralDefaultsUndoSaturation(t *testing.T) {
	m := mixtures.Draw(1, 3, 3000, mixtures.Uniform, mixtures.Bimodal, mixtures.Exponential)
	for k, v := range m.X.Data {
		m.X.Data[k] = math.Tanh(v / 2)
	}
	eachNeural(t, func(t *testing.T, algorithm string) {
		result := train(t, m, 1, separation.Params{"algorithm": algorithm, "mixing": "post-nonlinear"})
		if worst := m.WorstCorrelation(result.Model.Transform(m.X)); worst < 0.99 {
			t.Errorf("worst correlation %.4f", worst)
		}
	})
}

func TestPaperRecipesSeparate(t *testing.T) {
	if isa.Current == isa.Go {
		t.Skip("the papers' recipes take a minute without vector kernels")
	}
	for _, c := range []struct {
		samples int
		params  separation.Params
	}{
		{4096, separation.Params{"algorithm": "anica", "preset": "paper"}},
		{400, separation.Params{"algorithm": "mine", "preset": "paper", "max_epochs": 150}},
	} {
		m := mixtures.Draw(1, 2, c.samples, mixtures.Uniform, mixtures.Exponential)
		result := train(t, m, 1, c.params)
		if amari := m.Amari(result.Model.Unmixing); amari > 0.05 || result.FirstSMI < result.SMI+0.1 {
			t.Errorf("%v: error %.4f, with SMI from %.3f to %.3f", c.params, amari, result.FirstSMI, result.SMI)
		}
	}
}

func TestNeuralRecipesGiveTheSameBitsOnAnyCores(t *testing.T) {
	m := mixtures.Draw(1, 3, 700, mixtures.Laplace)
	for _, p := range []separation.Params{
		{"algorithm": "anica", "preset": "paper", "max_epochs": 20},
		{"algorithm": "anica", "preset": "paper", "max_epochs": 20, "mixing": "post-nonlinear"},
		{"algorithm": "mine", "preset": "paper", "max_epochs": 2, "restart_critic": true},
		{"algorithm": "mine", "preset": "paper", "max_epochs": 2, "mixing": "post-nonlinear"},
		{"algorithm": "anica", "patience": 1, "mixing": "post-nonlinear"},
	} {
		if !reflect.DeepEqual(train(t, m, 1, p), train(t, m, 3, p)) {
			t.Errorf("%v: three cores give another result than one", p)
		}
	}
}
