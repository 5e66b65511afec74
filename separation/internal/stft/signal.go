package stft

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// runRows is how many rows of a signal are converted at a time, which stay in cache.
const runRows = 512

// FromSignal is the Source (x − centre)·scale, with zeros in its gaps.
func FromSignal(x signal.Signal, centre, scale []float64) Source {
	samples, n := x.Dims()
	centre, scale = slices.Repeat(centre, runRows), slices.Repeat(scale, runRows)
	return Source{Channels: n, Samples: samples, Read: func(dst kernel.Mat[float32], start int) {
		buffer := make([]float64, min(runRows, dst.Cols)*n)
		for done := 0; done < dst.Cols; done += runRows {
			count := min(runRows, dst.Cols-done)
			rows := buffer[:count*n]
			x.ReadRows(rows, start+done)
			kernel.Standardize(rows, centre, scale)
			for j := range n {
				channel := dst.Row(j)[done:][:count]
				for k := range channel {
					if channel[k] = float32(rows[k*n+j]); math.IsNaN(rows[k*n+j]) {
						channel[k] = 0
					}
				}
			}
		}
	}}
}

// ToSignal is scale·s as a signal.
func ToSignal(s Source, scale float64) signal.Signal { return rows{s, scale} }

type rows struct {
	source Source
	scale  float64
}

func (r rows) Dims() (samples, channels int) { return r.source.Samples, r.source.Channels }

func (r rows) ReadRows(dst []float64, start int) {
	const run = 8 * runRows
	n := r.source.Channels
	buffer := kernel.New[float32](n, min(run, len(dst)/n))
	for part := range slices.Chunk(dst, run*n) {
		channels := buffer.Part(0, 0, n, len(part)/n)
		r.source.Read(channels, start)
		for j := range n {
			for k, v := range channels.Row(j) {
				part[k*n+j] = r.scale * float64(v)
			}
		}
		start += run
	}
}
