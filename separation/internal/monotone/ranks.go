package monotone

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// Splines is the number of parameters in each channel's map.
	Splines = 12
	// nodes is the most points in each channel's table.
	nodes = 128
)

// ranks is what is fixed about one channel's map: the points of its table, which are quantiles that
// would be evenly spaced if the channel were Gaussian, and the splines that make up its log-slope.
type ranks struct {
	x         []float64 // the quantiles
	deviation float64
	mass      []float64 // the share of the samples at each of x
	intervals []interval
}

// An interval lies between two neighbouring quantiles.
type interval struct {
	width    float64    // in standard deviations of the channel
	share    float64    // of the samples
	gaussian float64    // the log-slope that would make the channel Gaussian
	first    int        // of the four splines that are not zero here
	splines  [4]float64 // their values
}

// rank makes the ranks of a channel that is not constant, and gives each sample's place among them.
func rank(values []float64) (r ranks, places []float32) {
	sorted, count := slices.Sorted(slices.Values(values)), float64(len(values))
	score := func(rank int) float64 { return distuv.UnitNormal.Quantile((float64(rank) + 0.5) / count) }
	reach := -score(0)
	var scores []float64
	for k := range nodes {
		at := distuv.UnitNormal.CDF(reach * (2*float64(k)/(nodes-1) - 1))
		x := sorted[min(int(at*count), len(sorted)-1)]
		if k > 0 && x == r.x[len(r.x)-1] {
			continue
		}
		first, _ := slices.BinarySearch(sorted, x)
		after, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
		r.x, scores = append(r.x, x), append(scores, score((first+after-1)/2))
	}

	r.deviation, r.mass = stat.PopStdDev(values, nil), make([]float64, len(r.x))
	for i := range len(r.x) - 1 {
		in := interval{width: (r.x[i+1] - r.x[i]) / r.deviation}
		in.gaussian = math.Log((scores[i+1] - scores[i]) / in.width)
		in.first, in.splines = cubicSplines(((scores[i]+scores[i+1])/(4*reach) + 0.5) * (Splines - 3))
		r.intervals = append(r.intervals, in)
	}
	places = make([]float32, len(values))
	for k, x := range values {
		i, along := locate(r.x, x)
		places[k] = float32(float64(i) + along)
		r.mass[i] += (1 - along) / count
		r.mass[i+1] += along / count
	}
	// A sample at a quantile counts half on either side, and not at all beyond the ends, where a
	// clipped channel has many.
	for i := range r.intervals {
		r.intervals[i].share = distuv.UnitNormal.CDF(scores[i+1]) - distuv.UnitNormal.CDF(scores[i])
	}
	return r, places
}

// cubicSplines evaluates the cubic B-splines with a knot at each integer.
func cubicSplines(at float64) (first int, values [4]float64) {
	first = min(int(at), Splines-4)
	t := at - float64(first)
	s := 1 - t
	return first, [4]float64{s * s * s / 6, (4 - 3*t*t*(1+s)) / 6, (4 - 3*s*s*(1+t)) / 6, t * t * t / 6}
}

// gaussianising is the shape that brings the channel nearest to a Gaussian, by least squares.
func (r *ranks) gaussianising() []float64 {
	const smoothing = 1e-5 // settles the splines that have no samples
	normal, target := mat.NewSymDense(Splines, nil), mat.NewVecDense(Splines, nil)
	observe := func(weight, value float64, first int, terms []float64) {
		row := mat.NewVecDense(Splines, nil)
		copy(row.RawVector().Data[first:], terms)
		normal.SymRankOne(normal, weight, row)
		target.AddScaledVec(target, weight*value, row)
	}
	for _, in := range r.intervals {
		observe(in.share, in.gaussian, in.first, in.splines[:])
	}
	for k := range Splines - 1 {
		observe(smoothing, 0, k, []float64{1, -1})
	}
	shape := mat.NewVecDense(Splines, nil)
	_ = shape.SolveVec(normal, target) // normal is positive definite
	return shape.RawVector().Data
}

// A curve is one channel's map.
type curve struct {
	values   []float64 // at the quantiles, with zero mean and unit variance
	logSlope float64   // its mean over the samples
}

func (r *ranks) curve(shape []float64) curve {
	c := curve{values: make([]float64, len(r.x))}
	for i, in := range r.intervals {
		logSlope := floats.Dot(in.splines[:], shape[in.first:][:4])
		c.values[i+1] = c.values[i] + in.width*math.Exp(logSlope)
		c.logSlope += in.share * logSlope
	}
	mean, deviation := stat.PopMeanStdDev(c.values, r.mass)
	floats.AddConst(-mean, c.values)
	floats.Scale(1/deviation, c.values)
	c.logSlope -= r.covered() * math.Log(deviation)
	return c
}

// covered is the share of the samples that lie in some interval.
func (r *ranks) covered() (share float64) {
	for _, in := range r.intervals {
		share += in.share
	}
	return share
}

// backward sets dShape to the gradient of a loss, given its derivatives by c's values and log-slope.
func (r *ranks) backward(dShape []float64, c curve, dValues []float64, dLogSlope float64) {
	shift, stretch := floats.Sum(dValues), floats.Dot(dValues, c.values)+dLogSlope*r.covered()
	clear(dShape)
	above := 0.0 // the derivative by raising all values above the interval, before they are standardised
	for i, in := range slices.Backward(r.intervals) {
		above += dValues[i+1] - r.mass[i+1]*(shift+stretch*c.values[i+1])
		floats.AddScaled(dShape[in.first:][:4], above*(c.values[i+1]-c.values[i])+dLogSlope*in.share, in.splines[:])
	}
}
