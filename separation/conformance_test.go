package separation

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// coloured mixes sources that differ in both density and spectrum, so that any method can separate them.
func coloured(seed uint64, n, samples int) mixtures.Mixture {
	random, last := rand.New(rand.NewPCG(seed, 9)), 0.0
	return mixtures.Of(seed, n, samples, func(i, _ int) float64 {
		value := []mixtures.Density{mixtures.Uniform, mixtures.Laplace, mixtures.Exponential}[i%3](random)
		last = value + []float64{0.1, 0.55, -0.5}[i%3]*last
		return last
	})
}

// remixed is the recording whose channel j is Σₖ weights[j][k]·xₖ + offset.
func remixed(x signal.Dense[float64], offset float64, weights ...[]float64) *signal.Recording {
	out := signal.Dense[float64]{Channels: len(weights)}
	for row := range slices.Chunk(x.Data, x.Channels) {
		for _, w := range weights {
			sum := 0.0
			for k, weight := range w {
				sum += weight * row[k]
			}
			out.Data = append(out.Data, sum+offset)
		}
	}
	return &signal.Recording{Signal: out}
}

func run(ctx context.Context, t *testing.T, rec *signal.Recording, p Params, how Run) (*Result, error) {
	t.Helper()
	plan, err := Prepare(rec, p)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Fit(ctx, rec, how)
}

func mustRun(t *testing.T, rec *signal.Recording, p Params, how Run) *Result {
	t.Helper()
	result, err := run(t.Context(), t, rec, p, how)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func warned(warnings []notice.Warning, code string) bool {
	return slices.ContainsFunc(warnings, func(w notice.Warning) bool { return w.Code == code })
}

// passedDeadline reports a context's cancellation as its deadline, so that a test need not wait for one.
type passedDeadline struct{ context.Context }

func (p passedDeadline) Deadline() (time.Time, bool) { return time.Time{}, true }

func (p passedDeadline) Err() error {
	if p.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

// Every method that undoes instantaneous mixing keeps the same promises.
func TestConformance(t *testing.T) {
	promises := map[string]func(*testing.T, string, mixtures.Mixture){
		"separates":         separates,
		"is deterministic":  isDeterministic,
		"is invariant":      isInvariant,
		"finds fewer":       findsFewer,
		"stops when told":   stopsWhenTold,
		"admits to failure": admitsToFailure,
	}
	m := coloured(1, 3, 6000)
	for _, a := range Algorithms() {
		for name, check := range promises {
			if slices.Contains(a.Mixing, Instantaneous) {
				t.Run(a.Name+" "+name, func(t *testing.T) { check(t, a.Name, m) })
			}
		}
	}
}

func separates(t *testing.T, algorithm string, m mixtures.Mixture) {
	for set := range isa.Each {
		var history []Progress
		result := mustRun(t, m.Recording(), Params{"algorithm": algorithm}, Run{Progress: func(p Progress) { history = append(history, p) }})
		if amari := m.Amari(result.Model.Unmixing); amari > 0.03 || !result.Converged || len(result.Warnings) > 0 {
			t.Errorf("on %v: error %.4f, stopped by %s, with warnings %v", set, amari, result.StopReason, result.Warnings)
		}
		best := history[result.BestEpoch-1]
		if len(history) != result.Epochs || best.SMI != result.SMI || math.Abs(m.Amari(best.Unmixing())-m.Amari(result.Model.Unmixing)) > 1e-9 {
			t.Errorf("on %v: the result is not that of epoch %d of %d", set, result.BestEpoch, len(history))
		}
		if lower := func(p Progress) bool { return p.SMI < result.SMI }; result.StopReason == StopPlateau && slices.ContainsFunc(history, lower) {
			t.Errorf("on %v: an epoch had a lower SMI than the one returned", set)
		}
	}
}

func isDeterministic(t *testing.T, algorithm string, m mixtures.Mixture) {
	want := mustRun(t, m.Recording(), Params{"algorithm": algorithm}, Run{Cores: parallel.NewCores(1)})
	for _, cores := range []int{2, 5} {
		if got := mustRun(t, m.Recording(), Params{"algorithm": algorithm}, Run{Cores: parallel.NewCores(cores)}); !reflect.DeepEqual(got, want) {
			t.Errorf("%d cores give another result than one", cores)
		}
	}
}

func isInvariant(t *testing.T, algorithm string, m mixtures.Mixture) {
	for name, rec := range map[string]*signal.Recording{
		"tiny units":    remixed(m.X, 0, []float64{1e-170}, []float64{0, 1e-170}, []float64{0, 0, 1e-170}),
		"mixed units":   remixed(m.X, 0, []float64{1e-9}, []float64{0, 1}, []float64{0, 0, 1e12}),
		"offset":        remixed(m.X, 1e8, []float64{1}, []float64{0, 1}, []float64{0, 0, 1}),
		"channel order": remixed(m.X, 0, []float64{0, 0, 1}, []float64{1}, []float64{0, 1}),
	} {
		model := mustRun(t, rec, Params{"algorithm": algorithm}, Run{}).Model
		if worst := m.WorstCorrelation(model.Transform(rec)); !(worst > 0.998) {
			t.Errorf("%s: worst correlation %.4f", name, worst)
		}
	}
}

func findsFewer(t *testing.T, algorithm string, m mixtures.Mixture) {
	rec := remixed(m.X, 0, []float64{1}, []float64{0, 1}, []float64{0, 0, 1}, []float64{1, 1, 0}, []float64{1, -2, 1})
	for asked, want := range map[any]int{nil: 3, 3: 3, 2: 2} {
		result := mustRun(t, rec, Params{"algorithm": algorithm, "n_components": asked}, Run{})
		if result.Model.Components() != want || warned(result.Warnings, "rank_deficient") != (asked == nil) {
			t.Errorf("n_components %v: %d components, with warnings %v", asked, result.Model.Components(), result.Warnings)
		}
		if worst := m.WorstCorrelation(result.Model.Transform(rec)); want == 3 && worst < 0.998 {
			t.Errorf("n_components %v: worst correlation %.4f", asked, worst)
		}
	}
}

func stopsWhenTold(t *testing.T, algorithm string, m mixtures.Mixture) {
	ctx, cancel := context.WithCancel(t.Context())
	epochs := 0
	_, err := run(ctx, t, m.Recording(), Params{"algorithm": algorithm}, Run{Progress: func(Progress) { epochs++; cancel() }})
	if !errors.Is(err, context.Canceled) || epochs != 1 {
		t.Errorf("canceled in the first epoch: %d epochs, error %v", epochs, err)
	}

	ctx, cancel = context.WithCancel(t.Context())
	result, err := run(passedDeadline{ctx}, t, m.Recording(), Params{"algorithm": algorithm}, Run{Progress: func(Progress) { cancel() }})
	if err != nil || result.StopReason != StopTimeLimit || result.Converged || result.Model.Validate() != nil {
		t.Errorf("past the deadline: result %+v, error %v", result, err)
	}
}

func admitsToFailure(t *testing.T, algorithm string, m mixtures.Mixture) {
	result := mustRun(t, m.Recording(), Params{"algorithm": algorithm, "max_epochs": 1}, Run{})
	if result.Converged || result.StopReason != StopMaxEpochs || !warned(result.Warnings, "not_converged") {
		t.Errorf("after one epoch: %+v", result)
	}
	result = mustRun(t, mixtures.Draw(2, 3, 6000, mixtures.Gaussian).Recording(), Params{"algorithm": algorithm, "max_epochs": 50}, Run{})
	if !warned(result.Warnings, "not_identifiable") {
		t.Errorf("white Gaussian sources gave the warnings %v", result.Warnings)
	}
}
