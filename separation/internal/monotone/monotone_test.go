package monotone

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// withEncoder makes an encoder for a saturated, a clipped and a coarsely rounded channel.
func withEncoder(t *testing.T, use func(*Encoder, signal.Dense[float64], *rand.Rand)) {
	random, x := rand.New(rand.NewPCG(1, 2)), signal.Dense[float64]{Channels: 3}
	for range 3000 {
		a, b, c := random.Float64()-0.5, random.ExpFloat64()-1, random.NormFloat64()
		x.Data = append(x.Data, 1e-6*math.Tanh(2*a+b/2), 100+min(b+c/2, 1.5), math.Round(4*(c+a)))
	}
	_ = parallel.NewCores(0).Run(context.Background(), func(team *parallel.Team) {
		e, err := NewEncoder(team, x)
		if err != nil {
			t.Fatal(err)
		}
		use(e, x, random)
	})
}

func normals(n int, random *rand.Rand) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

// checkGradient compares a gradient with central differences along random directions.
func checkGradient(t *testing.T, at, gradient []float64, step float64, random *rand.Rand, loss func([]float64) float64) {
	t.Helper()
	for range 8 {
		direction, moved := normals(len(at), random), make([]float64, len(at))
		want := (loss(floats.AddScaledTo(moved, at, step, direction)) - loss(floats.AddScaledTo(moved, at, -step, direction))) / (2 * step)
		if got := floats.Dot(gradient, direction); !(math.Abs(got-want) < 0.01*floats.Norm(gradient, 2)) {
			t.Errorf("%s: the slope is %g, but differences give %g", isa.Current, got, want)
		}
	}
}

func TestStartMakesAChannelGaussian(t *testing.T) {
	withEncoder(t, func(e *Encoder, x signal.Dense[float64], _ *rand.Rand) {
		mapped := signal.Collect(signal.Columns(Apply(x, e.At(e.Start).Tables()), []int{0})).Data
		if skew, kurtosis := stat.Skew(mapped, nil), stat.ExKurtosis(mapped, nil); math.Abs(skew) > 0.15 || math.Abs(kurtosis) > 0.5 {
			t.Errorf("skewness %g and excess kurtosis %g", skew, kurtosis)
		}
	})
}

func TestBackwardMatchesDifferences(t *testing.T) {
	for range isa.Each {
		withEncoder(t, func(e *Encoder, _ signal.Dense[float64], random *rand.Rand) {
			places := e.Places.Tile(1)
			z, spare := kernel.New[float32](3, places.Cols), kernel.New[float32](3, places.Cols)
			dz := linalg.Narrow(mat.NewDense(3, places.Cols, normals(3*places.Cols, random)))
			maps, sums := e.At(e.Start), make([]float64, e.Sums())
			maps.Backward(sums, dz, spare, places)
			checkGradient(t, e.Start, maps.Gradient(sums), 1e-2, random, func(shape []float64) (loss float64) {
				e.At(shape).Encode(z, spare, places)
				for i := range z.Rows {
					loss += kernel.Dot(z.Row(i), dz.Row(i))
				}
				return loss
			})
		})
	}
}

func TestSmoothMatchesDifferences(t *testing.T) {
	withEncoder(t, func(e *Encoder, _ signal.Dense[float64], random *rand.Rand) {
		scorer, w := NewScorer(e), mat.NewDense(3, 3, normals(9, random))
		_, gradient := scorer.Smooth(Estimate{e.Start, w}, 0.2)
		checkGradient(t, e.Start, gradient.Shape, 4e-3, random, func(shape []float64) float64 {
			loss, _ := scorer.Smooth(Estimate{shape, w}, 0.2)
			return loss
		})
		checkGradient(t, w.RawMatrix().Data, gradient.W.RawMatrix().Data, 3e-3, random, func(w []float64) float64 {
			loss, _ := scorer.Smooth(Estimate{e.Start, mat.NewDense(3, 3, w)}, 0.2)
			return loss
		})
	})
}

func TestRoughnessMatchesDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	shape, gradient := normals(2*Splines, random), make([]float64, 2*Splines)
	Roughness(gradient, shape, 1)
	checkGradient(t, shape, gradient, 1e-3, random, func(shape []float64) float64 { return Roughness(slices.Clone(shape), shape, 0) })
}

func TestTablesRiseAndInvertBeyondTheirEnds(t *testing.T) {
	withEncoder(t, func(e *Encoder, x signal.Dense[float64], _ *rand.Rand) {
		tables := e.At(e.Start).Tables()
		if i := slices.IndexFunc(tables, func(t Table) bool { return !t.Valid() }); i >= 0 {
			t.Fatalf("table %d does not rise: %v", i, tables[i])
		}
		x.Data = append(x.Data, -1e-5, 200, -50)
		if back := signal.Collect(Undo(Apply(x, tables), tables, x)); !floats.EqualApprox(back.Data, x.Data, 1e-12) {
			t.Error("the way there and back changes the data")
		}
	})
}
