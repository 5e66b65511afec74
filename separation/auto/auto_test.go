package auto

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	mixtures.Draw(1, 3, 20000, mixtures.Laplace, mixtures.Bimodal, mixtures.Exponential).Whitened(func(p method.Problem) {
		w := linalg.RandomOrthogonal(3, p.Random)
		floats.AddScaled(w.RawRowView(0), 0.4, w.RawRowView(1))
		o := newObjective(p.Data)
		at := o.refresh(o.first(linalg.UnitRows(w)), 12)
		got, _, _ := o.derivatives(at)
		want := mixtures.RelativeSlopes(at.w, 3e-3, func(w *mat.Dense) float64 { return o.move(at, w).smi })
		if !floats.EqualApprox(got, want, 2e-3) || floats.Norm(want, 2) < 0.1 {
			t.Errorf("gradient %.4f, want %.4f", got, want)
		}
	})
}

// solve gives auto's last epoch and FastICA's result, as unmixing matrices of the channels.
func solve(m mixtures.Mixture) (ours, theirs *mat.Dense, noise float64) {
	m.Whitened(func(p method.Problem) {
		p.Params = method.Params{"patience": 5.0}
		s := start(p).(solver)
		epoch := s.Step()
		for range 40 {
			if !s.settled() {
				epoch = s.Step()
			}
		}
		ours, noise = linalg.Product(epoch.Estimate, p.Whitening.Forward), epoch.Losses["noise"]
		theirs = linalg.Product(fastica.Rough(p.Data, linalg.RandomOrthogonal(p.Data.Components, p.Random), 200), p.Whitening.Forward)
	})
	return ours, theirs, noise
}

func TestLearnedDensitiesBeatAFixedOne(t *testing.T) {
	pauses := func(r *rand.Rand) float64 { return r.NormFloat64() * math.Exp(3*r.Float64()*float64(r.IntN(2))) }
	for name, c := range map[string]struct {
		m    mixtures.Mixture
		lead float64
	}{
		"uniform":        {mixtures.Draw(2, 6, 16000, mixtures.Uniform), 4},
		"mixed":          {mixtures.Draw(3, 6, 4000, mixtures.Exponential, mixtures.Bimodal, pauses), 2},
		"long recording": {mixtures.Draw(4, 3, 70000, mixtures.Uniform, mixtures.Exponential), 5},
	} {
		ours, theirs, noise := solve(c.m)
		if lead := c.m.Amari(linalg.Rows(theirs)) / c.m.Amari(linalg.Rows(ours)); lead < c.lead || noise != 0 {
			t.Errorf("%s: the error is %.2f times lower than FastICA's, and the noise %g", name, lead, noise)
		}
	}
}

func TestSilenceDoesNoHarm(t *testing.T) {
	for _, hiss := range []float64{0, 0.01, 0.5} {
		m, random := mixtures.Draw(7, 3, 12288, mixtures.Uniform, mixtures.Laplace), rand.New(rand.NewPCG(7, 7))
		before, _, _ := solve(m)
		for range 3 * 8192 {
			m.X.Data = append(m.X.Data, hiss*random.NormFloat64())
		}
		if after, _, _ := solve(m); m.Amari(linalg.Rows(after)) > 1.5*m.Amari(linalg.Rows(before)) {
			t.Errorf("hiss %g: the error rose from %.4f to %.4f", hiss, m.Amari(linalg.Rows(before)), m.Amari(linalg.Rows(after)))
		}
	}
	mixtures.Draw(8, 2, 4000, func(r *rand.Rand) float64 { return float64(r.IntN(2)) }).Whitened(func(p method.Problem) {
		if kept := withoutSilence(p.Data, p.Whitening.Forward).Samples; kept != 4000 {
			t.Errorf("binary sources lost %d samples", 4000-kept)
		}
	})
}

func TestEscapeUndoesAMergedPair(t *testing.T) {
	m := mixtures.Draw(5, 4, 4000, mixtures.Bimodal)
	m.Whitened(func(p method.Problem) {
		w := linalg.Inverse(linalg.Product(p.Whitening.Forward, m.Mixing))
		linalg.Rotate(w, 1, 3, math.Pi/4)
		if amari := m.Amari(linalg.Rows(linalg.Product(escape(p.SMI, w), p.Whitening.Forward))); amari > 0.001 {
			t.Errorf("error %.4f", amari)
		}
	})
}

func TestSensorNoiseGivesTheWienerFilter(t *testing.T) {
	const n, σ = 6, 0.8
	m, random := mixtures.Draw(6, n, 30000, mixtures.Uniform), rand.New(rand.NewPCG(6, 6))
	for i := range m.X.Data {
		m.X.Data[i] += σ * random.NormFloat64()
	}
	ours, _, noise := solve(m)
	covariance := linalg.Product(m.Mixing, linalg.Transpose(m.Mixing))
	for i := range n {
		covariance.Set(i, i, covariance.At(i, i)+σ*σ)
	}
	wiener := linalg.Product(linalg.Transpose(m.Mixing), linalg.Inverse(covariance))
	m.Mixing = linalg.Inverse(wiener) // so that the error is the distance from that filter
	if amari := m.Amari(linalg.Rows(ours)); amari > 0.01 || math.Abs(noise/σ-1) > 0.1 {
		t.Errorf("distance from the Wiener filter %.4f, noise %.3f", amari, noise)
	}
}
