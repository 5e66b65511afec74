package separation

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

func TestRefusalsNameTheCause(t *testing.T) {
	m := mixtures.Draw(1, 3, 500, mixtures.Laplace)
	plain := m.Recording()
	for want, c := range map[string]struct {
		rec *signal.Recording
		p   Params
	}{
		`no parameter "method"`:                   {plain, Params{"method": "jade"}},
		"algorithm must be one of auto":           {plain, Params{"algorithm": "pca"}},
		"lags is a parameter of sobi":             {plain, Params{"lags": 3}},
		"jade has no preset":                      {plain, Params{"algorithm": "jade", "preset": "paper"}},
		"an integer from 1 to 1000000":            {plain, Params{"max_epochs": "1000000000000"}},
		`seed must be an integer`:                 {plain, Params{"seed": 1.5}},
		`sample_rate must be a number`:            {plain, Params{"sample_rate": "NaN"}},
		"ortho must be true or false":             {plain, Params{"algorithm": "picard", "ortho": "perhaps"}},
		"channels must be a list":                 {plain, Params{"channels": "0,,1"}},
		"3 channels hold at most 3":               {plain, Params{"n_components": 4}},
		"choose fastica or picard":                {mixtures.Draw(1, 65, 200, mixtures.Laplace).Recording(), Params{"algorithm": "jade"}},
		"separation needs two different channels": {remixed(m.X, 5, []float64{1}, []float64{-3}), nil},
	} {
		_, err := Prepare(c.rec, c.p)
		if refusal, ok := errors.AsType[*notice.Refusal](err); !ok || refusal.Kind != notice.Unusable || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestParamsMeanTheSameAsTextValuesAndJSON(t *testing.T) {
	rec := mixtures.Draw(1, 4, 2000, mixtures.Laplace).Recording()
	want := mustRun(t, rec, Params{"algorithm": "picard", "ortho": true, "seed": 1 << 40, "channels": []int{0, 2, 3}, "tolerance": 1e-5}, Run{})

	plan, err := Prepare(rec, Params{"algorithm": "picard", "ortho": "true", "seed": "1099511627776", "channels": "0, 2,3", "tolerance": "1e-5"})
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(plan)
	if err != nil {
		t.Fatal(err)
	}
	var loaded Plan
	if err := json.Unmarshal(stored, &loaded); err != nil {
		t.Fatal(err)
	}
	if got, err := loaded.Fit(t.Context(), rec, Run{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("a stored plan gave %+v, %v; want %+v", got, err, want)
	}
}

func TestEveryMethodAcceptsItsOwnDefaults(t *testing.T) {
	for _, a := range Algorithms() {
		_, p, err := resolve(Params{"algorithm": a.Name})
		if err != nil || p.Int("max_epochs") < 1 {
			t.Errorf("%s: parameters %v, error %v", a.Name, p, err)
		}
	}
}
