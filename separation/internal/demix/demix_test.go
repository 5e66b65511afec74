package demix

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

func TestAssignMatchesTryingEveryOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		n := 1 + trial%6
		gains := kernel.New[float32](n, n)
		for i := range gains.Data {
			gains.Data[i] = float32(random.IntN(9) - 4) // with ties
		}
		total := func(columns []int) (sum float64) {
			for row, column := range columns {
				sum += float64(gains.Row(row)[column])
			}
			return sum
		}
		best := math.Inf(-1)
		for _, columns := range combin.Permutations(n, n) {
			best = max(best, total(columns))
		}
		if got := assign(gains); total(got) != best {
			t.Fatalf("%v gains %g, but %g is possible", got, total(got), best)
		}
	}
}

// withState calls use with three channels, which hear bursts of noise with delays.
func withState(use func(*State)) {
	const samples, n = 12000, 3
	random, x := rand.New(rand.NewPCG(3, 4)), signal.Dense[float64]{Channels: n, Data: make([]float64, n*(samples+8))}
	for i := range n {
		var level float64
		for k := range samples {
			if k%400 == 0 {
				level = math.Pow(random.Float64(), 3)
			}
			v := level * random.NormFloat64()
			for j := range n {
				x.Data[(k+(i*j+i)%4)*n+j] += v * (1 + float64((i+j)%n))
			}
		}
	}
	_ = parallel.NewCores(0).Run(context.Background(), func(team *parallel.Team) {
		use(New(team, stft.FromSignal(x, make([]float64, n), []float64{1, 1, 1}), 256))
	})
}

// Under the Laplacian model of each bin, SMI is the very loss that an update lowers.
func TestUpdateLowersTheLossAndKeepsTheInverse(t *testing.T) {
	for set := range isa.Each {
		withState(func(s *State) {
			start := s.SMI
			for epoch := range 12 {
				before := s.SMI
				if s.UpdateAlone(); !(s.SMI < before+1e-4) {
					t.Errorf("%v: epoch %d raised SMI from %g to %g", set, epoch, before, s.SMI)
				}
			}
			if s.Align(); !(s.SMI < start-0.3 && s.Change < 1e-3) {
				t.Errorf("%v: SMI went from %g to %g, and the last change was %g", set, start, s.SMI, s.Change)
			}
			var product lanes.Complex
			for g, unmixing := range s.Unmixing {
				for i := range unmixing.Data {
					lanes.Dot(&product, unmixing.Row(i/3), s.Patterns[g].Row(i%3), lanes.Even)
					for l := range lanes.Width {
						if off := complex128(product.At(l)) - map[bool]complex128{true: 1}[i/3 == i%3]; !(cmplx.Abs(off) < 1e-3) {
							t.Fatalf("%v: unmixing·patterns is off by %v in group %d", set, off, g)
						}
					}
				}
			}
		})
	}
}
