// Package tiles holds whitened data in the form that the kernels are fastest on: float32, cut along
// time into tiles that fit in cache, with a row for each component.
package tiles

import (
	"math"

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

// Pick is the k-th of count samples that are spread over all. Each lies somewhere in its own stretch
// of the recording, at a place that no periodic signal keeps step with.
func Pick(k, count, all int) int {
	start, stop := k*all/count, (k+1)*all/count
	_, place := math.Modf(float64(k) * float64(k) * math.Phi)
	return start + int(place*float64(stop-start))
}

// Subsample is a copy of count samples spread over d, or d itself if it has no more than that.
func (d *Data) Subsample(count int) *Data {
	if d.Samples <= count {
		return d
	}
	return d.Gather(count, func(k int) int { return Pick(k, count, d.Samples) })
}

// Gather makes Data whose sample k is d's sample at(k).
func (d *Data) Gather(count int, at func(k int) int) *Data {
	picked := New(d.Team, d.Components, count)
	d.Team.For(picked.Tiles(), func(t, _ int) {
		tile := picked.Tile(t)
		offsets := make([]int, tile.Cols)
		for k := range offsets {
			sample := at(t*d.width + k)
			offsets[k] = sample/d.width*d.Components*d.stack.Stride + sample%d.width
		}
		for i := range tile.Rows {
			from, to := d.stack.Data[i*d.stack.Stride:], tile.Row(i)
			for k, offset := range offsets {
				to[k] = from[offset]
			}
		}
	})
	return picked
}

// Filter is a copy of the samples that keep accepts, by their tile and their column in it.
func (d *Data) Filter(keep func(z kernel.Mat[float32], k int) bool) *Data {
	var kept []int
	for t := range d.Tiles() {
		for z, k := d.Tile(t), 0; k < z.Cols; k++ {
			if keep(z, k) {
				kept = append(kept, t*d.width+k)
			}
		}
	}
	return d.Gather(len(kept), func(k int) int { return kept[k] })
}
