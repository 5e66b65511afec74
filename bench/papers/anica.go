package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A setting is one of the Anica paper's: uniform sources through a Gaussian matrix, with white noise.
type setting struct {
	sources, samples int
	snr              float64 // in dB
}

var noNoise = math.Inf(1)

func (s setting) draw(seed int) mixtures.Mixture {
	random, mixing := rand.New(rand.NewPCG(uint64(seed), 7)), mat.NewDense(s.sources, s.sources, nil)
	mixing.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, mixing)
	m := mixtures.Draw(uint64(seed), s.sources, s.samples, mixtures.Uniform).Through(mixing)
	noise := stat.StdDev(m.X.Data, nil) * math.Pow(10, -s.snr/20)
	for i := range m.X.Data {
		m.X.Data[i] += noise * random.NormFloat64()
	}
	return m
}

// A sweep varies one thing in a setting.
type sweep struct {
	axis        string
	points      []float64
	logarithmic bool
	at          func(float64) setting
}

// errorPlots gives each contender's median error along each sweep.
func errorPlots(sweeps []sweep, repeats int) [][]*plot.Plot {
	contenders := []contender{anicaPaper, anica, fastICA, jade, auto}
	var plots []*plot.Plot
	for _, s := range sweeps {
		p := newPlot(s.axis, "Amari error")
		logarithmic(&p.Y)
		if label(&p.X, s.points); s.logarithmic {
			p.X.Scale = plot.LogScale{}
		}
		fmt.Printf("\n| %s |", s.axis)
		for _, point := range s.points {
			fmt.Printf(" %g |", point)
		}
		fmt.Printf("\n|---|%s\n", strings.Repeat("---|", len(s.points)))
		for i, c := range contenders {
			var medians []float64
			fmt.Printf("| %s |", c.name)
			for _, point := range s.points {
				errors := make([]float64, repeats)
				parallel.For(repeats, func(seed, _ int) {
					m := s.at(point).draw(seed)
					errors[seed] = m.Amari(c.fit(m, seed, nil).Model.Unmixing)
				})
				slices.Sort(errors)
				medians = append(medians, (errors[(repeats-1)/2]+errors[repeats/2])/2)
				fmt.Printf(" %.4f |", medians[len(medians)-1])
			}
			fmt.Println()
			if line := addLine(p, i, s.points, medians); len(plots) == len(sweeps)-1 {
				p.Legend.Add(c.name, line)
			}
		}
		plots = append(plots, p)
	}
	return [][]*plot.Plot{plots}
}

// smiPlots follows SMI and the error through one run of each recipe.
func smiPlots() [][]*plot.Plot {
	m, plots := setting{9, 16384, noNoise}.draw(0), make([][]*plot.Plot, 2)
	fmt.Print("\n| Run | Correlation of SMI and error | Epoch of least SMI | Its error | Least error | Last error |\n|---|---|---|---|---|---|\n")
	for i, c := range []contender{anicaPaper, anica} {
		var epochs, smi, errors []float64
		result := c.fit(m, 0, func(p separation.Progress) {
			epochs, smi, errors = append(epochs, float64(p.Epoch)), append(smi, p.SMI), append(errors, m.Amari(p.Unmixing()))
		})
		fmt.Printf("| %s | %.3f | %d of %d | %.4f | %.4f | %.4f |\n", c.name, stat.Correlation(smi, errors, nil),
			result.BestEpoch, result.Epochs, errors[result.BestEpoch-1], slices.Min(errors), errors[len(errors)-1])
		above, below := newPlot("", "SMI, nats"), newPlot("Epoch", "Amari error")
		above.Title.Text = c.name
		addLine(above, i, epochs, smi)
		addLine(below, i, epochs, errors)
		plots[0], plots[1] = append(plots[0], above), append(plots[1], below)
	}
	return plots
}
