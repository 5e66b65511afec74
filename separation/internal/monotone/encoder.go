// Package monotone undoes post-nonlinear mixing, x = f(A·s), with the encoder
//
//	y = W·z,  z = Whitening·g(x)
//
// where g holds a rising map for each channel. A map is a table at the channel's quantiles, and its
// log-slope is a cubic spline over the channel's Gaussian scores. The splines' coefficients are the
// "shape": all zero leaves the channels straight, and a fit starts from the shape that makes them
// Gaussian, as mixtures nearly are before a sensor bends them.
package monotone

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// MaxSamples is the most samples that an Encoder is made from.
const MaxSamples = 1 << 15

// An Estimate is the encoder's parameters.
type Estimate struct {
	Shape []float64 // Splines values for each channel
	W     *mat.Dense
}

// An Encoder holds the data and everything about the maps that training leaves as it is.
type Encoder struct {
	// Places holds each sample as its place in its channel's table. Samples can be drawn from it in
	// any order.
	Places    *tiles.Data
	Start     []float64         // the shape that makes the channels Gaussian
	Whitening *whiten.Whitening // of g(x) at Start

	channels  []ranks
	whitening kernel.Mat[float32]
}

// NewEncoder makes an Encoder for x, in which no channel is constant or a mixture of the others.
func NewEncoder(team *parallel.Team, x signal.Signal) (*Encoder, error) {
	sample := withoutSilence(whiten.Sample(x, MaxSamples))
	samples, n := sample.Dims()
	e := &Encoder{Places: tiles.New(team, n, samples), Start: make([]float64, n*Splines), channels: make([]ranks, n)}
	columns, tables := mat.NewDense(samples, n, sample.Data), make([]Table, n)
	team.For(n, func(j, _ int) {
		values := mat.Col(nil, j, columns)
		if slices.Min(values) == slices.Max(values) {
			return
		}
		r, places := rank(values)
		for t := range e.Places.Tiles() {
			copy(e.Places.Tile(t).Row(j), places[t*e.Places.Width():])
		}
		copy(of(e.Start, j), r.gaussianising())
		e.channels[j], tables[j] = r, Table{r.x, r.curve(of(e.Start, j)).values}
	})
	if !slices.ContainsFunc(tables, func(t Table) bool { return t.X == nil }) {
		e.Whitening, _ = whiten.Fit(team, Apply(sample, tables), make([]float64, n), n) // refused below
	}
	if e.Whitening == nil || e.Whitening.Rank < n {
		return nil, notice.Unusable.Errorf("a channel is almost constant, or only a bent copy of another, so post-nonlinear mixing cannot be undone: leave it out with channels")
	}
	e.whitening = linalg.Narrow(e.Whitening.Forward)
	return e, nil
}

// of is channel j's part of a shape.
func of(shape []float64, j int) []float64 { return shape[j*Splines:][:Splines] }

// Maps is g at one shape. Each channel comes out with zero mean and unit variance, very nearly.
// It is safe for concurrent use.
type Maps struct {
	encoder *Encoder
	curves  []curve
	steps   [][nodes]step
}

// A step is a curve's value at a node, and its rise to the next.
type step struct{ value, rise float32 }

// At makes the maps of a shape, at the cost of encoding a few thousand samples.
func (e *Encoder) At(shape []float64) *Maps {
	m := &Maps{e, make([]curve, len(e.channels)), make([][nodes]step, len(e.channels))}
	for j := range e.channels {
		m.curves[j] = e.channels[j].curve(of(shape, j))
		values := m.curves[j].values
		for i, value := range values {
			m.steps[j][i] = step{float32(value), float32(values[min(i+1, len(values)-1)] - value)}
		}
	}
	return m
}

// Encode sets z = Whitening·g(x) for the samples at these places. All three matrices are channels ×
// samples, and spare is overwritten.
func (m *Maps) Encode(z, spare, places kernel.Mat[float32]) {
	for j := range places.Rows {
		m.lookUp(spare.Row(j), j, places.Row(j))
	}
	kernel.Mul(z, m.encoder.whitening, spare)
}

// Data is z for every sample.
func (m *Maps) Data() *tiles.Data {
	places := m.encoder.Places
	z := tiles.New(places.Team, places.Components, places.Samples)
	places.Team.For(z.Tiles(), func(t, _ int) {
		m.Encode(z.Tile(t), kernel.New[float32](z.Components, z.Tile(t).Cols), places.Tile(t))
	})
	return z
}

func (m *Maps) lookUp(dst []float32, channel int, places []float32) {
	steps, dst := &m.steps[channel], dst[:len(places)]
	for k, place := range places {
		i := int32(place)
		s := steps[uint32(i)%nodes]
		dst[k] = s.value + (place-float32(i))*s.rise
	}
}

// Sums is the length of the sums that Backward adds to.
func (e *Encoder) Sums() int { return len(e.channels) * nodes }

// Backward adds to sums what Gradient needs of dz, a loss's derivative by the z that Encode gave for
// these places. The sums of several batches can be added. It overwrites spare.
func (m *Maps) Backward(sums []float64, dz, spare, places kernel.Mat[float32]) {
	kernel.TransposedMul(spare, m.encoder.whitening, dz)
	for j := range places.Rows {
		spread(sums[j*nodes:][:nodes], spare.Row(j), places.Row(j))
	}
}

// spread shares each value between the nodes on either side of its place.
func spread(sums []float64, values, places []float32) {
	var whole, along [nodes]float32
	values = values[:len(places)]
	for k, place := range places {
		i := int32(place)
		whole[uint32(i)%nodes] += values[k]
		along[uint32(i)%nodes] += (place - float32(i)) * values[k]
	}
	var carried float32
	for i := range nodes {
		sums[i] += float64(carried + whole[i] - along[i])
		carried = along[i]
	}
}

// Gradient is the derivative by the shape of the loss that Backward made these sums for.
func (m *Maps) Gradient(sums []float64) []float64 { return m.gradient(sums, 0) }

// gradient is that of the loss plus dLogSlope times the maps' mean log-slope.
func (m *Maps) gradient(sums []float64, dLogSlope float64) []float64 {
	dShape := make([]float64, len(m.curves)*Splines)
	for j, c := range m.curves {
		m.encoder.channels[j].backward(of(dShape, j), c, sums[j*nodes:][:len(c.values)], dLogSlope)
	}
	return dShape
}

// Tables gives the maps for use on any data. They keep the spread of each channel, and so its unit.
func (m *Maps) Tables() []Table {
	tables := make([]Table, len(m.curves))
	for j, c := range m.curves {
		r := &m.encoder.channels[j]
		mean := floats.Dot(r.mass, r.x)
		for i, value := range c.values {
			// Rounding can merge the points of a flat stretch, which would then have no inverse.
			if t, y := &tables[j], mean+r.deviation*value; i == 0 || y > t.Y[len(t.Y)-1] {
				t.X, t.Y = append(t.X, r.x[i]), append(t.Y, y)
			}
		}
	}
	return tables
}

// Unmixing is the matrix that w stands for, on the channels as Tables give them.
func (e *Encoder) Unmixing(w *mat.Dense) *mat.Dense {
	unmixing := linalg.Product(w, e.Whitening.Forward)
	unmixing.Apply(func(_, j int, v float64) float64 { return v / e.channels[j].deviation }, unmixing)
	return unmixing
}

// Linear is the estimate that applies an unmixing matrix to the channels as they are.
func (e *Encoder) Linear(unmixing *mat.Dense) Estimate {
	shape, scaled := make([]float64, len(e.Start)), mat.DenseCopyOf(unmixing)
	curves := e.At(shape).curves
	scaled.Apply(func(_, j int, v float64) float64 {
		x, g := e.channels[j].x, curves[j].values
		return v * (x[len(x)-1] - x[0]) / (g[len(g)-1] - g[0])
	}, scaled)
	return Estimate{shape, linalg.Product(scaled, e.Whitening.Backward)}
}

// Roughness is the sum of the squared second differences of each channel's shape. It adds weight
// times its gradient to dShape.
func Roughness(dShape, shape []float64, weight float64) (sum float64) {
	for k := range shape {
		if k%Splines >= 2 {
			bend := shape[k] - 2*shape[k-1] + shape[k-2]
			sum += bend * bend
			floats.AddScaled(dShape[k-2:k+1], 2*weight*bend, []float64{1, -2, 1})
		}
	}
	return sum
}
