// Package whiten finds the directions in which a recording varies, and makes them uncorrelated and
// of unit variance. It works on the correlation matrix, so that no channel's unit matters.
package whiten

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Whitening is z = Forward·(x − Mean), and x ≈ Backward·z + Mean.
type Whitening struct {
	Mean, Deviation []float64  // of each channel
	Forward         *mat.Dense // components × channels
	Backward        *mat.Dense // channels × components
	Rank            int        // directions that rise above rounding; at least the components
}

// Fit finds the whitening of x's strongest directions, at most limit of them. steps are the spacings
// of the values that each channel could hold. It refuses x if fewer than two directions are left.
func Fit(team *parallel.Team, x signal.Signal, steps []float64, limit int) (*Whitening, error) {
	mean, deviation, correlation := moments(team, x)
	var eigen mat.EigenSym
	if math.IsNaN(mat.Sum(correlation)*0) || !eigen.Factorize(correlation, true) {
		return nil, notice.Unusable.Errorf("the values are too far apart to compute with: remove infinite or absurdly large ones")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values, n := eigen.Values(nil), len(mean)

	w := &Whitening{Mean: mean, Deviation: deviation}
	var forward, backward [][]float64
	for k, value := range slices.Backward(values) {
		direction := mat.Col(nil, k, &vectors)
		if value <= max(4*roundingVariance(direction, steps, deviation), 1e-15*float64(n)*values[n-1]) {
			continue
		}
		if w.Rank++; w.Rank > limit {
			continue
		}
		spread := math.Copysign(math.Sqrt(value), skew(direction))
		in, out := make([]float64, n), make([]float64, n)
		for j, v := range direction {
			if deviation[j] > 0 {
				in[j], out[j] = v/spread/deviation[j], v*spread*deviation[j]
			}
		}
		forward, backward = append(forward, in), append(backward, out)
	}
	if w.Rank < 2 {
		return nil, notice.Unusable.Errorf("separation needs two different channels, but these hold one signal at most, " +
			"apart from scale, offset and rounding: send channels from different sensors, or save them with more digits")
	}
	w.Forward, w.Backward = linalg.FromRows(forward), linalg.Transpose(linalg.FromRows(backward))
	return w, nil
}

// roundingVariance is what rounding alone gives a direction of the standardised channels.
func roundingVariance(direction, steps, deviation []float64) (variance float64) {
	for j, v := range direction {
		if deviation[j] > 0 {
			step := v * steps[j] / deviation[j]
			variance += step * step / 12
		}
	}
	return variance
}

// skew gives an eigenvector a sign that does not depend on the order of the channels.
func skew(direction []float64) (sum float64) {
	for _, v := range direction {
		sum += v * v * v
	}
	return sum
}

// Steps completes the rounding steps that x's file states. A channel with none, whose values are all
// float32, has the root mean square of that type's spacing, and a little more for arithmetic done in it.
func Steps(x signal.Signal, stated []float64) []float64 {
	sample, steps := Sample(x, 256), slices.Clone(stated)
	rows, n := sample.Dims()
	for j := range steps {
		squares, narrow := 0.0, rows > 0
		for i := range rows {
			v := sample.Data[i*n+j]
			squares, narrow = squares+v*v, narrow && v == float64(float32(v))
		}
		if steps[j] == 0 && narrow {
			steps[j] = 0x1p-22 * math.Sqrt(squares/float64(rows))
		}
	}
	return steps
}

// Apply whitens x, in float64, and keeps the result in float32.
func (w *Whitening) Apply(team *parallel.Team, x signal.Signal) *tiles.Data {
	samples, channels := x.Dims()
	n, _ := w.Forward.Dims()
	r := newReader(x, w.Mean, slices.Repeat([]float64{1}, channels), team.Threads())
	forward := kernel.New[float64](channels, n)
	for j := range channels {
		mat.Col(forward.Row(j), j, w.Forward)
	}
	data, products := tiles.New(team, n, samples), make([]kernel.Mat[float64], team.Threads())
	team.For(data.Tiles(), func(t, thread int) {
		if products[thread].Rows == 0 {
			products[thread] = kernel.New[float64](r.run, n)
		}
		tile := data.Tile(t)
		for offset := 0; offset < tile.Cols; offset += r.run {
			rows := r.read(t*data.Width()+offset, thread)
			z := products[thread].Part(0, 0, rows.Rows, n)
			kernel.Mul(z, rows, forward)
			transpose(tile.Part(0, offset, n, rows.Rows), z)
		}
	})
	return data
}

// transpose sets dst = srcᵀ.
func transpose(dst kernel.Mat[float32], src kernel.Mat[float64]) {
	i := 0
	for ; i+4 <= dst.Rows; i += 4 {
		a := dst.Row(i)
		b, c, d := dst.Row(i + 1)[:len(a)], dst.Row(i + 2)[:len(a)], dst.Row(i + 3)[:len(a)]
		for k := range a {
			v := (*[4]float64)(src.Data[k*src.Stride+i:])
			a[k], b[k], c[k], d[k] = float32(v[0]), float32(v[1]), float32(v[2]), float32(v[3])
		}
	}
	for ; i < dst.Rows; i++ {
		row := dst.Row(i)
		for k := range row {
			row[k] = float32(src.Data[k*src.Stride+i])
		}
	}
}
