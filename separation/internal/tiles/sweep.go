package tiles

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A Tile is what a sweep holds of the data at one time.
type Tile struct {
	Start, Thread int                 // the number of its first sample, and who works on it
	Z             kernel.Mat[float32] // the data; read only
	Y             kernel.Mat[float32] // w·Z, free to be overwritten

	spares [3]kernel.Mat[float32]
	dots   []float32
	width  int
}

// Spare is scratch space of Y's shape. There are two.
func (t *Tile) Spare(i int) kernel.Mat[float32] { return t.Scratch(i, t.Y.Rows) }

// Scratch is Spare with another number of rows.
func (t *Tile) Scratch(i, rows int) kernel.Mat[float32] { return t.spare(1+i, rows) }

func (t *Tile) spare(i, rows int) kernel.Mat[float32] {
	if t.spares[i].Rows < rows {
		t.spares[i] = kernel.New[float32](rows, t.width)
	}
	return t.spares[i].Part(0, 0, rows, t.Z.Cols)
}

// AddDots adds a·bᵀ, row after row, to the start of sum.
func (t *Tile) AddDots(sum []float64, a, b kernel.Mat[float32]) {
	t.dots = slices.Grow(t.dots[:0], a.Rows*b.Rows)[:a.Rows*b.Rows]
	clear(t.dots)
	kernel.AddDots(kernel.Shape(t.dots, b.Rows), a, b)
	kernel.AddWidened(sum, t.dots)
}

// Mean sweeps over the tiles on all of the team's cores. It calls add with each tile, projected by w
// unless that is nil, and with size sums to add to. It returns the sums divided by the number of
// samples. Tiles are added up in fixed chunks, so the result does not depend on the threads.
func (d *Data) Mean(w *mat.Dense, size int, add func(t *Tile, sums []float64)) []float64 {
	var narrow kernel.Mat[float32]
	if w != nil {
		narrow = linalg.Narrow(w)
	}
	chunks, stride := Chunks(d.Tiles(), size), size+8 // threads write to different cache lines
	d.sums = slices.Grow(d.sums[:0], chunks*stride)[:chunks*stride]
	d.Team.For(chunks, func(chunk, thread int) {
		if d.scratch[thread] == nil {
			d.scratch[thread] = &Tile{Thread: thread, width: d.width}
		}
		t, sums := d.scratch[thread], d.sums[chunk*stride:][:size]
		clear(sums)
		for i := chunk * d.Tiles() / chunks; i < (chunk+1)*d.Tiles()/chunks; i++ {
			t.Start, t.Z = i*d.width, d.Tile(i)
			if t.Y = t.spare(0, max(1, narrow.Rows)); w != nil {
				kernel.Mul(t.Y, narrow, t.Z)
			}
			add(t, sums)
		}
	})
	mean := make([]float64, size)
	for chunk := range chunks {
		floats.AddScaled(mean, 1/float64(d.Samples), d.sums[chunk*stride:][:size])
	}
	return mean
}

// Chunks is how many parts a sum of size values over so many tiles is split into: enough to keep
// many cores busy, but few enough that the parts are cheap to hold and to add.
func Chunks(tiles, size int) int {
	return max(1, min((tiles+1)/2, 64, max(8, 1<<21/max(size, 1))))
}

// SumBytes bounds the memory of a Mean of size values.
func SumBytes(samples, size int) int64 { return 8 * int64(size) * int64(Chunks(samples/256+1, size)+1) }

// ScratchBytes is the memory of so many rows of scratch space on every thread.
func ScratchBytes(rows int) int64 { return int64(parallel.Threads()) * Bytes(rows, 1) * 2 }
