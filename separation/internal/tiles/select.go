package tiles

import (
	"math/bits"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// Select copies the numbered samples into the columns of dst.
func (d *Data) Select(dst kernel.Mat[float32], samples []uint32) {
	shift, stride := bits.TrailingZeros(uint(d.width))&63, d.stack.Stride // the width is a power of two
	var buffer [256]int
	for done := 0; done < len(samples); done += len(buffer) {
		offsets := buffer[:min(len(buffer), len(samples)-done)]
		for k, sample := range samples[done:][:len(offsets)] {
			offsets[k] = int(sample>>shift)*d.Components*stride + int(sample)&(d.width-1)
		}
		for i := range dst.Rows {
			from, to := d.stack.Data[i*stride:], dst.Row(i)[done:][:len(offsets)]
			for k, offset := range offsets {
				to[k] = from[offset]
			}
		}
	}
}

// Subsamples gives several copies of count samples each, which are spread over d and share none.
func (d *Data) Subsamples(several, count int) (all []*Data) {
	picks := make([]uint32, count)
	for i := range several {
		for k := range picks {
			picks[k] = uint32(Pick(k*several+i, count*several, d.Samples))
		}
		all = append(all, d.gather(picks))
	}
	return all
}
