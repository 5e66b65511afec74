package separation

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/signal"
)

func TestSourcesAreStandardAndOrdered(t *testing.T) {
	rec := remixed(mixtures.Draw(3, 3, 3000, mixtures.Laplace, mixtures.Uniform).X, 40, []float64{1}, []float64{0, 2}, []float64{0, 0, 3})
	model := mustRun(t, rec, nil, Run{}).Model
	sources, last := mat.NewDense(3000, 3, signal.Collect(model.Transform(rec)).Data), math.Inf(1)
	for i, pattern := range linalg.Rows(linalg.Transpose(linalg.FromRows(model.Mixing))) {
		mean, deviation := stat.PopMeanStdDev(mat.Col(nil, i, sources), nil)
		if math.Abs(mean) > 1e-9 || math.Abs(deviation-1) > 1e-9 || floats.Norm(pattern, 2) > last {
			t.Errorf("source %d: mean %g, deviation %g, weights %v", i, mean, deviation, pattern)
		}
		last = floats.Norm(pattern, 2)
	}
	if !mat.EqualApprox(linalg.Product(linalg.FromRows(model.Unmixing), linalg.FromRows(model.Mixing)), linalg.Identity(3), 1e-9) {
		t.Error("mixing is not the inverse of unmixing")
	}
}

func TestTransformAndReconstructFollowTheFormulas(t *testing.T) {
	model := &Model{Kind: Instantaneous, Mean: []float64{1, 2, 3},
		Unmixing: [][]float64{{1, 0.5, 0}, {0, -1, 2}}, Mixing: [][]float64{{1, 0.25}, {0, -0.5}, {0.1, 0.25}}}
	x := mixtures.Draw(4, 3, 1500, mixtures.Uniform).X
	x.Data[3*700+1] = math.NaN()
	var sources, rest []float64
	for row := range slices.Chunk(x.Data, 3) {
		centred := floats.SubTo(make([]float64, 3), row, model.Mean)
		second := floats.Dot(centred, model.Unmixing[1])
		sources = append(sources, floats.Dot(centred, model.Unmixing[0]), second)
		if math.IsNaN(second) {
			second = 0
		}
		rest = append(rest, row[0]-0.25*second, row[1]+0.5*second, row[2]-0.25*second)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b) }
	if got := signal.Collect(signal.Slice(model.Transform(x), 5, 1500)); !slices.EqualFunc(got.Data, sources[10:], near) {
		t.Error("sources differ from (x − mean)·unmixingᵀ")
	}
	if got := signal.Collect(signal.Slice(model.Reconstruct(x, []int{1, 1}), 5, 1500)); !slices.EqualFunc(got.Data, rest[15:], near) {
		t.Error("the reconstruction differs from x less the component")
	}
}
