// Package mixtures generates mixtures of known sources and scores their separation, for tests and benchmarks.
package mixtures

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Density draws one value.
type Density func(*rand.Rand) float64

// Densities of sources.
var (
	Uniform     Density = (*rand.Rand).Float64
	Gaussian    Density = (*rand.Rand).NormFloat64
	Exponential Density = (*rand.Rand).ExpFloat64
	Laplace     Density = func(r *rand.Rand) float64 { return r.ExpFloat64() - r.ExpFloat64() }
	Bimodal     Density = func(r *rand.Rand) float64 { return 5*float64(r.IntN(2)) + r.NormFloat64() }
)

// A Mixture is X = Sources·Mixingᵀ, with sources of zero mean and unit variance.
type Mixture struct {
	X       signal.Dense[float64]
	Sources *mat.Dense // samples × n
	Mixing  *mat.Dense
}

// Draw mixes n independent sources, which take the densities in turn.
func Draw(seed uint64, n, samples int, densities ...Density) Mixture {
	random := rand.New(rand.NewPCG(seed, 1))
	return Of(seed, n, samples, func(i, _ int) float64 { return densities[i%len(densities)](random) })
}

// Of mixes n sources by a random matrix. It asks for each source's values in order.
func Of(seed uint64, n, samples int, source func(i, sample int) float64) Mixture {
	m, column := Mixture{Sources: mat.NewDense(samples, n, nil)}, make([]float64, samples)
	for i := range n {
		for k := range column {
			column[k] = source(i, k)
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		floats.AddConst(-mean, column)
		floats.Scale(1/deviation, column)
		m.Sources.SetCol(i, column)
	}
	random := rand.New(rand.NewPCG(seed, 2))
	stretched := linalg.RandomOrthogonal(n, random)
	for _, row := range linalg.Rows(stretched) {
		floats.Scale(math.Exp(2*random.Float64()), row)
	}
	return m.Through(linalg.Product(linalg.RandomOrthogonal(n, random), stretched))
}

// Through mixes the same sources by another matrix.
func (m Mixture) Through(mixing *mat.Dense) Mixture {
	x := linalg.Product(m.Sources, linalg.Transpose(mixing)).RawMatrix()
	return Mixture{signal.Dense[float64]{Channels: x.Cols, Data: x.Data}, m.Sources, mixing}
}

// Recording is X with nothing known about it.
func (m Mixture) Recording() *signal.Recording { return &signal.Recording{Signal: m.X} }

// Amari is the error of an unmixing matrix: 0 if it undoes the mixing up to order and scale, and at most 1.
func (m Mixture) Amari(unmixing [][]float64) float64 {
	gains := linalg.UnitRows(linalg.Product(linalg.FromRows(unmixing), m.Mixing))
	leak := 0.0
	for _, line := range append(linalg.Rows(gains), linalg.Rows(linalg.Transpose(gains))...) {
		leak += floats.Norm(line, 1)/floats.Norm(line, math.Inf(1)) - 1
	}
	return leak / float64(2*len(unmixing)*(len(unmixing)-1))
}

// WorstCorrelation is the least, over the sources, of the correlation with the estimate nearest to it.
func (m Mixture) WorstCorrelation(estimates signal.Signal) float64 {
	samples, n := estimates.Dims()
	found, worst := linalg.Rows(linalg.Transpose(mat.NewDense(samples, n, signal.Collect(estimates).Data))), 1.0
	for _, source := range linalg.Rows(linalg.Transpose(m.Sources)) {
		best := 0.0
		for _, estimate := range found {
			best = max(best, math.Abs(stat.Correlation(source, estimate, nil)))
		}
		worst = min(worst, best)
	}
	return worst
}

// Whitened calls use with the problem that a method would get.
func (m Mixture) Whitened(use func(method.Problem)) {
	_ = parallel.NewCores(0).Run(context.Background(), func(team *parallel.Team) { // the context never ends
		whitening, err := whiten.Fit(team, m.X, make([]float64, m.X.Channels), m.X.Channels)
		if err != nil {
			panic(err)
		}
		data := whitening.Apply(team, m.X)
		use(method.Problem{Data: data, Whitening: whitening, SMI: smi.NewScorer(data), Random: rand.New(rand.NewPCG(0, 3))})
	})
}

// RelativeSlopes gives the derivatives of loss((I + E)·w) by each element of E, by central differences.
func RelativeSlopes(w *mat.Dense, h float64, loss func(*mat.Dense) float64) (slopes []float64) {
	n, _ := w.Dims()
	at := func(i, j int, e float64) float64 {
		moved := mat.DenseCopyOf(w)
		floats.AddScaled(moved.RawRowView(i), e, w.RawRowView(j))
		return loss(moved)
	}
	for k := range n * n {
		slopes = append(slopes, (at(k/n, k%n, h)-at(k/n, k%n, -h))/(2*h))
	}
	return slopes
}
