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
