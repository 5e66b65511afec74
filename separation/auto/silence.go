package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// quiet is the level, in standard deviations, under which all components together count as silent.
const quiet = 0.25

// withoutSilence leaves out the samples at which every source is silent. They hold zeros or the sensors'
// own noise, which was never mixed, yet a learned density would weigh them like any others.
func withoutSilence(data *tiles.Data, forward *mat.Dense) *tiles.Data {
	hiss, still := hissingTiles(data, forward), silentCrowd(data)
	if still == nil && !slices.Contains(hiss, true) {
		return data
	}
	kept := data.Filter(func(tile int, z kernel.Mat[float32], k int) bool {
		return !hiss[tile] && (still == nil || !still.holds(z, k, quiet))
	})
	if kept.Samples < max(32, 2*data.Components) {
		return data
	}
	return kept
}

// hissingTiles marks the tiles that are quiet along the strongest axis, and about as loud along
// every other when measured in the channels' units. A mixture of sources is hardly ever so even.
func hissingTiles(data *tiles.Data, forward *mat.Dense) []bool {
	ones := slices.Repeat([]float32{1}, data.Width())
	variance := func(z []float32) float64 {
		mean := kernel.Dot(z, ones) / float64(len(z))
		return kernel.Dot(z, z)/float64(len(z)) - mean*mean
	}
	hiss, levels := make([]bool, data.Tiles()), make([]float64, data.Components)
	for t := range hiss {
		if z := data.Tile(t); variance(z.Row(0)) < 0.1 {
			for i := range levels {
				levels[i] = math.Sqrt(variance(z.Row(i))) / floats.Norm(forward.RawRowView(i), 2)
			}
			hiss[t] = slices.Max(levels) < 1.5*slices.Min(levels)
		}
	}
	return hiss
}

// silentCrowd finds a point that many samples lie around, or nil. There is none either if samples crowd
// around several points, as those of sources with few values do.
func silentCrowd(data *tiles.Data) *crowd {
	const looks, candidates = 1024, 64
	few := data.Subsample(looks)
	z := kernel.New[float32](few.Components, few.Samples)
	few.Read(z, 0)
	var crowds []crowd
	var largest crowd
	for k := 0; k < z.Cols; k += max(1, z.Cols/candidates) {
		c := crowd{k, make([]float32, z.Rows), 1}
		for i := range c.centre {
			c.centre[i] = z.Row(i)[k]
		}
		if c = c.gather(z); c.size > largest.size {
			largest = c
		}
		crowds = append(crowds, c)
	}
	if largest = largest.gather(z); largest.size < looks/100 {
		return nil
	}
	for _, c := range crowds {
		if 4*c.size > largest.size && !largest.holds(z, c.seed, 3*quiet) {
			return nil
		}
	}
	return &largest
}

type crowd struct {
	seed   int // the sample that it was gathered around
	centre []float32
	size   int
}

// gather counts the samples that c holds, and moves its centre to their mean.
func (c crowd) gather(z kernel.Mat[float32]) crowd {
	next := crowd{c.seed, make([]float32, z.Rows), 0}
	for k := range z.Cols {
		if c.holds(z, k, quiet) {
			next.size++
			for i, mean := range next.centre {
				next.centre[i] += (z.Row(i)[k] - mean) / float32(next.size)
			}
		}
	}
	return next
}

// holds reports whether sample k lies within a root mean square distance of the centre.
func (c crowd) holds(z kernel.Mat[float32], k int, distance float32) bool {
	left := distance * distance * float32(z.Rows)
	for i := 0; i < z.Rows && left > 0; i++ {
		d := z.Data[i*z.Stride+k] - c.centre[i]
		left -= d * d
	}
	return left > 0
}
