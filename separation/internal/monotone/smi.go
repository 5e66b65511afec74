package monotone

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
)

// A Scorer computes the SMI of an Encoder's estimates: Σ H(yᵢ) − log|det W| less the maps' mean
// log-slope. That is the mutual information of y plus a constant of the data.
type Scorer struct {
	encoder    *Encoder
	g, y       kernel.Mat[float32] // the mapped channels, and the components at unit variance
	deviations []float64           // of the components before that
	ones       []float32
	estimators []*smi.Estimator // by thread
	smoothers  []smoother
}

// NewScorer makes a Scorer for e.
func NewScorer(e *Encoder) *Scorer {
	n, samples, threads := e.Places.Components, e.Places.Samples, e.Places.Team.Threads()
	s := &Scorer{encoder: e, g: kernel.New[float32](n, samples), y: kernel.New[float32](n, samples), deviations: make([]float64, n)}
	s.ones, s.estimators, s.smoothers = slices.Repeat([]float32{1}, samples), make([]*smi.Estimator, threads), make([]smoother, threads)
	return s
}

// Score is the estimate's SMI relative to channels of unit variance, with the entropies that score
// every other method.
func (s *Scorer) Score(e Estimate) float64 {
	return s.measure(s.encoder.At(e.Shape), linalg.Product(e.W, s.encoder.Whitening.Forward), func(i, thread int) float64 {
		if s.estimators[thread] == nil {
			s.estimators[thread] = smi.NewEstimator(s.y.Cols, 1024)
		}
		return s.estimators[thread].Entropy(s.y.Row(i))
	})
}

// measure gives the SMI of y = unmixing·g(x). It calls entropy once row i of s.y is ready.
func (s *Scorer) measure(maps *Maps, unmixing *mat.Dense, entropy func(i, thread int) float64) float64 {
	places, n := s.encoder.Places, s.g.Rows
	places.Team.For(n, func(j, _ int) {
		for t := range places.Tiles() {
			maps.lookUp(s.g.Row(j)[t*places.Width():], j, places.Tile(t).Row(j))
		}
	})
	narrow, terms, count := linalg.Narrow(unmixing), make([]float64, n), float64(s.y.Cols)
	places.Team.For(n, func(i, thread int) {
		y := s.y.Row(i)
		kernel.Mul(s.y.Part(i, 0, 1, len(y)), narrow.Part(i, 0, 1, n), s.g)
		mean := kernel.Dot(y, s.ones) / count
		s.deviations[i] = math.Sqrt(kernel.Dot(y, y)/count - mean*mean)
		centre, scale := float32(mean), float32(1/s.deviations[i])
		for k := range y {
			y[k] = (y[k] - centre) * scale
		}
		if terms[i] = math.Log(s.deviations[i]) - maps.curves[i].logSlope; !math.IsNaN(terms[i] * 0) {
			terms[i] += entropy(i, thread)
		}
	})
	return floats.Sum(terms) - linalg.LogDet(unmixing)
}

// Smooth is the SMI with each component's density blurred by a Gaussian of this width, and its
// gradient. There is no gradient if the value is not finite.
func (s *Scorer) Smooth(e Estimate, bandwidth float64) (value float64, gradient Estimate) {
	places, n := s.encoder.Places, s.g.Rows
	maps, unmixing := s.encoder.At(e.Shape), linalg.Product(e.W, s.encoder.Whitening.Forward)
	dots := kernel.New[float32](n, n)
	value = s.measure(maps, unmixing, func(i, thread int) float64 {
		entropy := s.smoothers[thread].differentiate(s.y.Row(i), bandwidth, s.deviations[i])
		kernel.AddDots(dots.Part(i, 0, 1, n), s.y.Part(i, 0, 1, s.y.Cols), s.g)
		return entropy
	})
	inverse := linalg.Inverse(e.W)
	if inverse == nil || math.IsNaN(value*0) {
		return math.Inf(1), gradient
	}

	columns, sums := linalg.Narrow(linalg.Transpose(unmixing)), make([]float64, s.encoder.Sums())
	dUnmixing := mat.NewDense(n, n, nil)
	places.Team.For(n, func(j, _ int) {
		kernel.Widen(dUnmixing.RawRowView(j), dots.Row(j))
		kernel.Mul(s.g.Part(j, 0, 1, s.g.Cols), columns.Part(j, 0, 1, n), s.y)
		for t := range places.Tiles() {
			spread(sums[j*nodes:][:nodes], s.g.Row(j)[t*places.Width():], places.Tile(t).Row(j))
		}
	})
	gradient.W = linalg.Product(dUnmixing, linalg.Transpose(s.encoder.Whitening.Forward))
	gradient.W.Sub(gradient.W, inverse.T())
	gradient.Shape = maps.gradient(sums, -1)
	return value, gradient
}

// A smoother holds the scratch space for one entropy.
type smoother struct {
	counts, density, logs []float32
}

const perBandwidth = 4 // nodes of a smoother's grid

// blur is a Gaussian of one bandwidth on that grid.
var blur = func() kernel.Mat[float32] {
	window := make([]float64, 8*perBandwidth+1)
	for i := range window {
		window[i] = math.Exp(-0.5 * math.Pow(float64(i)/perBandwidth-4, 2))
	}
	floats.Scale(1/floats.Sum(window), window)
	return linalg.Narrow(mat.NewDense(1, len(window), window))
}()

// convolve blurs x into dst, which is shorter by the window's length less one.
func convolve(dst, x []float32) {
	kernel.Mul(kernel.Shape(dst, len(dst)), blur, kernel.Mat[float32]{Data: x, Rows: blur.Cols, Cols: len(dst), Stride: 1})
}

// differentiate gives the blurred entropy of y, which is some v standardised from this deviation. It
// replaces y by the derivative by v of that entropy plus log deviation.
func (s *smoother) differentiate(y []float32, bandwidth, deviation float64) (entropy float64) {
	var low, high float32
	for _, v := range y {
		if v < low {
			low = v
		} else if v > high {
			high = v
		}
	}
	// The grid has a node at 0, so that it stays in place when the extremes move.
	fineness, half, count := float32(perBandwidth/bandwidth), blur.Cols/2, float64(len(y))
	origin := float32(int(-low*fineness) + 1)
	size := int(high*fineness+origin) + 2
	s.counts = slices.Grow(s.counts[:0], size+4*half)[:size+4*half]
	s.density = slices.Grow(s.density[:0], size+2*half)[:size+2*half]
	s.logs = slices.Grow(s.logs[:0], size)[:size]
	clear(s.counts)
	counts := s.counts[2*half:]
	for _, v := range y {
		place := v*fineness + origin
		i := int32(place)
		along := place - float32(i)
		counts[i] += 1 - along
		counts[i+1] += along
	}
	convolve(s.density, s.counts)
	for i, c := range s.density {
		logShare := math.Log(float64(c)/count + 1e-12)
		entropy -= float64(c) / count * logShare
		s.density[i] = float32(logShare)
	}

	slopes := s.logs
	convolve(slopes, s.density)
	for i := range size - 1 {
		slopes[i] = (slopes[i] - slopes[i+1]) * fineness
	}
	var sum, moment float64
	for _, v := range y {
		psi := slopes[int32(v*fineness+origin)]
		sum, moment = sum+float64(psi), moment+float64(psi*v)
	}
	shift, stretch, scale := float32(sum/count), float32(moment/count-1), float32(1/(count*deviation))
	for k, v := range y {
		y[k] = (slopes[int32(v*fineness+origin)] - shift - stretch*v) * scale
	}
	return entropy - math.Log(float64(fineness))
}
