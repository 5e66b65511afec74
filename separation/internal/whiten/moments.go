package whiten

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Sample copies up to count rows spread over x, without those that have a gap.
func Sample(x signal.Signal, count int) signal.Dense[float64] {
	samples, channels := x.Dims()
	count = min(count, samples)
	data, row := make([]float64, 0, count*channels), make([]float64, channels)
	for k := range count {
		if x.ReadRows(row, tiles.Pick(k, count, samples)); !floats.HasNaN(row) {
			data = append(data, row...)
		}
	}
	return signal.Dense[float64]{Channels: channels, Data: data}
}

// A reader gives runs of rows as (x − centre)·scale, in a buffer for each thread.
type reader struct {
	x             signal.Signal
	channels, run int
	centre, scale []float64 // repeated for each row of a run
	buffers       [][]float64
}

func newReader(x signal.Signal, centre, scale []float64, threads int) *reader {
	run := 512 // a power of two, as the width of a tile is
	for run > 64 && run*len(centre) > 4096 {
		run /= 2
	}
	return &reader{x, len(centre), run, slices.Repeat(centre, run), slices.Repeat(scale, run), make([][]float64, threads)}
}

func (r *reader) read(start, thread int) kernel.Mat[float64] {
	if r.buffers[thread] == nil {
		r.buffers[thread] = kernel.New[float64](1, r.run*r.channels).Data
	}
	samples, _ := r.x.Dims()
	rows := r.buffers[thread][:min(r.run, samples-start)*r.channels]
	r.x.ReadRows(rows, start)
	kernel.Standardize(rows, r.centre, r.scale)
	return kernel.Shape(rows, r.channels)
}

// moments gives each channel's mean and standard deviation, and the correlation matrix. It takes one
// pass, around a rough centre and scale, so that no offset cancels digits and no unit overflows.
func moments(team *parallel.Team, x signal.Signal) (mean, deviation []float64, correlation *mat.SymDense) {
	samples, n := x.Dims()
	centre, scale := roughly(Sample(x, 64))
	r := newReader(x, centre, scale, team.Threads())
	runs := (samples + r.run - 1) / r.run
	chunks := make([]*mat.Dense, tiles.Chunks(runs, 8*n*n)) // products, with a last row of sums
	ones := kernel.Shape(slices.Repeat([]float64{1}, r.run), r.run)
	team.For(len(chunks), func(chunk, thread int) {
		chunks[chunk] = mat.NewDense(n+1, n, nil)
		sums := linalg.View(chunks[chunk])
		for run := chunk * runs / len(chunks); run < (chunk+1)*runs/len(chunks); run++ {
			rows := r.read(run*r.run, thread)
			kernel.AddMul(sums.Part(n, 0, 1, n), ones.Part(0, 0, 1, rows.Rows), rows)
			for j := 0; j < n; j += 32 { // the lower triangle, a panel of columns at a time
				width := min(32, n-j)
				kernel.AddTransposedMul(sums.Part(j, j, n-j, width), rows.Part(0, j, rows.Rows, n-j), rows.Part(0, j, rows.Rows, width))
			}
		}
	})
	total := mat.NewDense(n+1, n, nil)
	for _, chunk := range chunks {
		floats.AddScaled(total.RawMatrix().Data, 1/float64(samples), chunk.RawMatrix().Data)
	}

	shift := total.RawRowView(n)
	mean, deviation, correlation = make([]float64, n), make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		mean[i] = centre[i] + shift[i]/scale[i]
		deviation[i] = math.Sqrt(max(0, total.At(i, i)-shift[i]*shift[i]))
		for j := range i + 1 {
			if product := deviation[i] * deviation[j]; product != 0 {
				correlation.SetSym(i, j, (total.At(i, j)-shift[i]*shift[j])/product)
			}
		}
	}
	floats.Div(deviation, scale)
	return mean, deviation, correlation
}

// roughly gives each channel's median, and one over its range.
func roughly(sample signal.Dense[float64]) (centre, scale []float64) {
	rows, n := sample.Dims()
	centre, scale = make([]float64, n), slices.Repeat([]float64{1}, n)
	column := make([]float64, rows)
	for j := 0; j < n && rows > 0; j++ {
		for i := range column {
			column[i] = sample.Data[i*n+j]
		}
		slices.Sort(column)
		centre[j] = column[rows/2]
		if inverse := 1 / (column[rows-1] - column[0]); inverse > 0 && !math.IsInf(inverse, 0) {
			scale[j] = inverse
		}
	}
	return centre, scale
}
