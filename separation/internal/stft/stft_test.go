package stft

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

func noise(samples int) (signal.Dense[float64], Source) {
	random, x := rand.New(rand.NewPCG(1, 2)), signal.Dense[float64]{Channels: 2, Data: make([]float64, 2*samples)}
	for i := range x.Data {
		x.Data[i] = random.NormFloat64()
	}
	return x, FromSignal(x, []float64{0, 0}, []float64{1, 1})
}

// swapAndDelay swaps two channels, and delays what was the first.
func swapAndDelay(window, delay int) []lanes.Matrix {
	matrices := lanes.NewMatrices(Groups(window), 2, 2)
	for bin := range window/2 + 1 {
		m, lane := matrices[bin/lanes.Width], bin%lanes.Width
		m.At(0, 1).Set(lane, 1)
		m.At(1, 0).Set(lane, complex64(cmplx.Rect(1, -2*math.Pi*float64(bin*delay)/float64(window))))
	}
	return matrices
}

func TestFilterIsExactToTheEnds(t *testing.T) {
	for set := range isa.Each {
		for _, samples := range []int{1, 100, 1024, 3001} {
			for _, hop := range []int{128, 256} {
				x, source := noise(samples)
				got := signal.Collect(signal.Columns(ToSignal(Filter(source, 512, hop, swapAndDelay(512, 0)), 1), []int{1, 0}))
				if worst := floats.Distance(got.Data, x.Data, math.Inf(1)); !(worst < 1e-5) {
					t.Errorf("%v, %d samples, hop %d: off by %g", set, samples, hop, worst)
				}
			}
		}
	}
}

func TestFilterDelays(t *testing.T) {
	x, source := noise(5000)
	y := signal.Collect(ToSignal(Filter(source, 1024, 256, swapAndDelay(1024, 3)), 1))
	for k := 3; k < 5000; k++ {
		if got, want := y.Data[2*k+1], x.Data[2*(k-3)]; !(math.Abs(got-want) < 5e-3) {
			t.Fatalf("sample %d is %g, not %g", k, got, want)
		}
	}
}

func TestFilterGivesTheSameBitsToConcurrentReaders(t *testing.T) {
	const samples = 20000
	_, source := noise(samples)
	filtered := func() signal.Signal { return ToSignal(Filter(source, 256, 64, swapAndDelay(256, 5)), 1) }
	want, y := signal.Collect(filtered()), filtered()
	parallel.For(200, func(task, _ int) {
		random := rand.New(rand.NewPCG(3, uint64(task)))
		start := random.IntN(samples)
		stop := min(samples, start+1+random.IntN(1<<random.IntN(13)))
		if got := signal.Collect(signal.Slice(y, start, stop)); !slices.Equal(got.Data, want.Data[2*start:2*stop]) {
			t.Errorf("rows %d to %d differ", start, stop)
		}
	})
}

func TestFramesAvoidSilence(t *testing.T) {
	x, source := noise(40 * 1024)
	powers := make([]float64, 40)
	for b := range powers {
		if powers[b] = 1; b < 5 || b >= 15 {
			powers[b] = 0
			clear(x.Data[2*1024*b:][:2*1024])
		}
	}
	if source.Spread = NewSpread(powers); source.Audible() != 10*1024 {
		t.Errorf("%d samples are audible", source.Audible())
	}
	_ = parallel.NewCores(0).Run(context.Background(), func(team *parallel.Team) {
		if frame := slices.Index(new(Analyser).Analyse(team, source, 256, 50)[1].Row(0), lanes.Complex{}); frame >= 0 {
			t.Errorf("frame %d is silent", frame)
		}
	})
}
