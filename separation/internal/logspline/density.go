// Package logspline learns the density of a component from its histogram, as a penalised cubic spline
// for the log density of u = asinh((y − centre)·scale).
package logspline

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// A Density is such a spline on a grid. It is a plain value: a copy is independent of the original.
type Density struct {
	Grid kernel.Grid
	regression
	logCosh *[Nodes]float64 // of each node's u
	started bool
}

// New makes a Density whose grid holds any so many samples of zero mean and unit variance. Count them
// on it, and Regrid.
func New(samples int) Density {
	const scale = 20
	reach := math.Asinh(scale * math.Sqrt(float64(samples)))
	d := Density{Grid: kernel.Grid{Scale: scale, Low: -reach, High: reach}}
	for k := range d.λ {
		d.λ[k] = 10
	}
	return d
}

// Observe takes the samples from histograms on the grid, and empties those.
func (d *Density) Observe(histograms ...kernel.Histogram) {
	for _, h := range histograms[1:] {
		for i, cell := range h {
			histograms[0][i] += cell
		}
		clear(h)
	}
	clear(d.counts[:])
	kernel.Drain(d.counts[:], histograms[0])
}

// u is the coordinate of a place, counted in nodes, and y the value there.
func (d *Density) u(place float64) float64 { return d.Grid.Low + place*d.spacing() }
func (d *Density) y(place float64) float64 { return d.Grid.Centre + math.Sinh(d.u(place))/d.Grid.Scale }
func (d *Density) spacing() float64        { return (d.Grid.High - d.Grid.Low) / (Nodes - 1) }

// quantile is the value that so many of the observed samples lie below.
func (d *Density) quantile(below float64) float64 {
	for node, count := range d.counts {
		if count > below {
			return d.y(float64(node) - 0.5 + below/count)
		}
		below -= count
	}
	return d.y(Nodes - 1)
}

// Regrid centres the grid on the median of the observed samples, scales it by their quartiles or by a
// narrower peak, and stretches it over all of them with a margin. They must then be observed again.
func (d *Density) Regrid() {
	const margin, narrowest = 0.11, 1e-3 // ties can make the quartiles meet
	total := floats.Sum(d.counts[:])
	g := kernel.Grid{Centre: d.quantile(total / 2)}
	spread := func(share float64) float64 { // of the Gaussian whose middle share is as wide
		return (d.quantile((1+share)/2*total) - d.quantile((1-share)/2*total)) / (2 * math.Sqrt2 * math.Erfinv(share))
	}
	width := spread(0.5)
	if peak := spread(0.1); peak < width { // as the pauses of speech make: it tells the most, so look closer
		width = peak * peak / width
	}
	g.Scale = 1 / max(2*width, narrowest)
	low, high := math.Asinh((d.quantile(0.25)-g.Centre)*g.Scale), math.Asinh((d.quantile(total-0.25)-g.Centre)*g.Scale)
	g.Low, g.High = low-margin*(high-low), high+margin*(high-low)
	d.Grid, d.started, d.logCosh = g, false, new([Nodes]float64)
	for node := range d.logCosh {
		d.logCosh[node] = math.Log(math.Cosh(d.u(float64(node))))
	}
}

// Fit fits the spline to the observed samples, after so many rounds of adapting its smoothness. It
// returns their entropy under it, in nats, with the penalty for its roughness.
func (d *Density) Fit(rounds int) float64 {
	if !d.started {
		d.guess()
		d.started = true
	}
	for range rounds {
		d.fit(0.1)
		d.adapt()
	}
	samples := floats.Sum(d.counts[:])
	loss := d.fit(1e-3) - samples + floats.Dot(d.counts[:], d.logCosh[:])
	return loss/samples + math.Log(samples*d.spacing()/d.Grid.Scale)
}

// Score gives the function that replaces y by ψ = −d/dy log p(y), and returns Σ ψ².
func (d *Density) Score() func(y []float32) float64 {
	var slope kernel.Pieces
	grid, perU := d.Grid, 1/(fine*d.spacing())
	for k := range pieces {
		β := d.β[k:]
		slope[0][k] = float32(perU * (β[2] - β[0]) / 2)
		slope[1][k] = float32(perU * (β[0] - 2*β[1] + β[2]))
		slope[2][k] = float32(perU * dot(&third, β) / 2)
	}
	return func(y []float32) float64 { return grid.Score(y, &slope, pieces) }
}
