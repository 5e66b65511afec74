package tiles

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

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
	picks := make([]uint32, count)
	for k := range picks {
		picks[k] = uint32(Pick(k, count, d.Samples))
	}
	return d.gather(picks)
}

// Filter is a copy of the samples that keep accepts, as column k of a numbered tile z.
func (d *Data) Filter(keep func(tile int, z kernel.Mat[float32], k int) bool) *Data {
	kept := make([]uint32, 0, d.Samples)
	for t := range d.Tiles() {
		for z, k := d.Tile(t), 0; k < z.Cols; k++ {
			if keep(t, z, k) {
				kept = append(kept, uint32(t*d.width+k))
			}
		}
	}
	return d.gather(kept)
}

func (d *Data) gather(samples []uint32) *Data {
	picked := New(d.Team, d.Components, len(samples))
	d.Team.For(picked.Tiles(), func(t, _ int) {
		tile := picked.Tile(t)
		d.Select(tile, samples[t*d.width:][:tile.Cols])
	})
	return picked
}
