package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

const waveSamples, waveSeconds = 2000, 8.0

func second(sample int) float64 { return waveSeconds * float64(sample) / (waveSamples - 1) }

// waves is the MINE paper's example: a noisy sine, square wave and sawtooth.
func waves(seed int) mixtures.Mixture {
	random := rand.New(rand.NewPCG(uint64(seed), 8))
	return mixtures.Of(0, 3, waveSamples, func(i, sample int) float64 {
		t := second(sample)
		return []float64{math.Sin(2 * t), math.Copysign(1, math.Sin(3*t)), 2*math.Mod(t, 1) - 1}[i] + 0.2*random.NormFloat64()
	}).Through(mat.NewDense(3, 3, []float64{1, 1, 1, 0.5, 2, 1, 1.5, 1, 2}))
}

// minePlots prints how well the example is separated, and draws one run of the paper's recipe.
func minePlots(repeats int) [][]*plot.Plot {
	var found signal.Dense[float64]
	fmt.Print("\n| Method | Worst source's correlation: mean | Least | At the last epoch: mean | Least |\n|---|---|---|---|---|\n")
	for _, c := range []contender{minePaper, mine, fastICA, auto} {
		chosen, last := make([]float64, repeats), make([]float64, repeats)
		parallel.For(repeats, func(seed, _ int) {
			m := waves(seed)
			var final [][]float64
			model := c.fit(m, seed, func(p separation.Progress) { final = p.Unmixing() }).Model
			sources := signal.Collect(model.Transform(m.X))
			if seed == 0 && c.name == minePaper.name {
				found = sources
			}
			model.Unmixing = final
			chosen[seed], last[seed] = m.WorstCorrelation(sources), m.WorstCorrelation(model.Transform(m.X))
		})
		fmt.Printf("| %s | %.4f | %.4f | %.4f | %.4f |\n", c.name, stat.Mean(chosen, nil), slices.Min(chosen), stat.Mean(last, nil), slices.Min(last))
	}

	m, seconds, plots := waves(0), make([]float64, waveSamples), make([][]*plot.Plot, 3)
	for sample := range seconds {
		seconds[sample] = second(sample)
	}
	for column, signals := range []*mat.Dense{m.Sources, mat.NewDense(waveSamples, 3, m.X.Data), mat.NewDense(waveSamples, 3, found.Data)} {
		for row := range plots {
			p := newPlot("", "")
			if addLine(p, column, seconds, mat.Col(nil, row, signals)); row == 0 {
				p.Title.Text = []string{"Sources", "Mixtures", "Found by MINE"}[column]
			}
			plots[row] = append(plots[row], p)
		}
	}
	return plots
}
