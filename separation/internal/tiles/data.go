// Package tiles holds whitened data in the form that the kernels are fastest on: float32, cut along
// time into tiles that fit in cache, with a row for each component.
package tiles

import (
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// Data is a Components × Samples matrix, with the team and the scratch space that sweep over it.
type Data struct {
	Components, Samples int
	Team                *parallel.Team

	width   int                 // samples in every tile but the last
	stack   kernel.Mat[float32] // the tiles, one below the other
	scratch []*Tile             // by thread
	sums    []float64           // of each chunk
}

// New makes Data of zeros.
func New(team *parallel.Team, components, samples int) *Data {
	d := &Data{Components: components, Samples: samples, Team: team, width: width(components)}
	d.stack = kernel.New[float32](d.Tiles()*components, d.width)
	d.scratch = make([]*Tile, team.Threads())
	return d
}

func width(components int) int {
	if components > 96 {
		return 256
	}
	return 512
}

// Bytes is the memory that Data of this size holds.
func Bytes(components, samples int) int64 {
	w := int64(width(components))
	return 4 * int64(components) * (int64(samples)/w + 1) * (w + 16)
}

// Tiles is the number of tiles.
func (d *Data) Tiles() int { return (d.Samples + d.width - 1) / d.width }

// Width is the number of samples in every tile but the last.
func (d *Data) Width() int { return d.width }

// Tile is a view of the samples from i·Width on.
func (d *Data) Tile(i int) kernel.Mat[float32] {
	return d.stack.Part(i*d.Components, 0, d.Components, min(d.width, d.Samples-i*d.width))
}

// Read copies dst.Cols samples into dst, from sample start on.
func (d *Data) Read(dst kernel.Mat[float32], start int) {
	for done := 0; done < dst.Cols; {
		tile, offset := d.Tile((start+done)/d.width), (start+done)%d.width
		for i := range dst.Rows {
			copy(dst.Row(i)[done:], tile.Row(i)[offset:])
		}
		done += tile.Cols - offset
	}
}

// Project sets dst = w·d, on the calling thread.
func (d *Data) Project(dst, w kernel.Mat[float32]) {
	for t := range d.Tiles() {
		z := d.Tile(t)
		kernel.Mul(dst.Part(0, t*d.width, w.Rows, z.Cols), w, z)
	}
}
