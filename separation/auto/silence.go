package auto

import (
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// quiet is the level, in standard deviations, under which all components together count as silent.
const quiet = 0.25

// withoutSilence leaves out the samples at which every source is silent. They hold zeros or the sensors'
// own noise, which was never mixed, yet a learned density would weigh them like any others. Silence
// shows as a crowd around one point. Data with other such crowds stays whole.
func withoutSilence(data *tiles.Data) *tiles.Data {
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
	if largest = largest.gather(z); largest.size < looks/100 || z.Cols-largest.size < 2*z.Rows {
		return data
	}
	for _, c := range crowds {
		if 4*c.size > largest.size && !largest.holds(z, c.seed, 3*quiet) {
			return data
		}
	}
	return data.Filter(func(z kernel.Mat[float32], k int) bool { return !largest.holds(z, k, quiet) })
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
