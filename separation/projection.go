package separation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A projection is the signal (x − mean)·unmixingᵀ.
type projection struct {
	x          signal.Signal
	weights    kernel.Mat[float64] // channels × components
	run        int                 // rows computed at a time, which stay in cache
	mean, ones []float64           // repeated for each row of a run
}

func project(x signal.Signal, mean []float64, unmixing [][]float64) projection {
	run := max(16, 2048/len(mean))
	weights := linalg.View(linalg.Transpose(linalg.FromRows(unmixing)))
	return projection{x, weights, run, slices.Repeat(mean, run), slices.Repeat([]float64{1}, run*len(mean))}
}

func (p projection) Dims() (samples, channels int) {
	samples, _ = p.x.Dims()
	return samples, p.weights.Cols
}

func (p projection) ReadRows(dst []float64, start int) {
	channels, n := p.weights.Rows, p.weights.Cols
	buffer := make([]float64, min(p.run, len(dst)/n)*channels)
	for sources := range slices.Chunk(dst, p.run*n) {
		rows := buffer[:len(sources)/n*channels]
		p.x.ReadRows(rows, start)
		p.apply(sources, rows)
		start += p.run
	}
}

// apply computes the sources of a run of rows, which it overwrites.
func (p projection) apply(sources, rows []float64) {
	kernel.Standardize(rows, p.mean, p.ones)
	kernel.Mul(kernel.Shape(sources, p.weights.Cols), kernel.Shape(rows, p.weights.Rows), p.weights)
}

// A remainder is a signal less some of its components.
type remainder struct {
	excluded projection
	patterns kernel.Mat[float64] // minus the excluded columns of the mixing matrix, as rows
}

func subtract(x signal.Signal, mean []float64, unmixing, mixing [][]float64, exclude []int) remainder {
	var rows, patterns [][]float64
	columns := linalg.Rows(linalg.Transpose(linalg.FromRows(mixing)))
	for _, k := range exclude {
		floats.Scale(-1, columns[k])
		rows, patterns = append(rows, unmixing[k]), append(patterns, columns[k])
	}
	return remainder{project(x, mean, rows), linalg.View(linalg.FromRows(patterns))}
}

func (r remainder) Dims() (samples, channels int) { return r.excluded.x.Dims() }

func (r remainder) ReadRows(dst []float64, start int) {
	n, channels := r.patterns.Rows, r.patterns.Cols
	r.excluded.x.ReadRows(dst, start)
	run := min(r.excluded.run, len(dst)/channels)
	scratch, buffer := make([]float64, run*channels), make([]float64, run*n)
	for rows := range slices.Chunk(dst, r.excluded.run*channels) {
		sources := buffer[:len(rows)/channels*n]
		r.excluded.apply(sources, scratch[:copy(scratch, rows)])
		for i, source := range sources {
			if math.IsNaN(source) {
				sources[i] = 0
			}
		}
		kernel.AddMul(kernel.Shape(rows, channels), kernel.Shape(sources, n), r.patterns)
	}
}
