package flac

import (
	"encoding/binary"
	"slices"
)

// A decoder is one thread's scratch space. Samples have 64 bits, since the side of 32-bit audio needs 33.
type decoder struct {
	*Stream
	reader
	blocks [2][]int64 // for a channel each, behind room for the predictor to look back into
}

func newDecoder(s *Stream) *decoder {
	d := &decoder{Stream: s}
	for i := range d.blocks {
		d.blocks[i] = make([]int64, maxOrder+s.longest)
	}
	return d
}

// frame decodes the frame at the start of data into pcm, and returns its samples and its bytes.
func (d *decoder) frame(pcm, data []byte) (samples, length int, ok bool) {
	h, ok := d.readHeader(data)
	size := d.SampleSize()
	if !ok || h.samples > d.longest || h.samples*d.Channels*size > len(pcm) {
		return 0, 0, false
	}
	d.reader = reader{data, 8 * h.length}
	for channel := range d.Channels {
		block, depth := d.blocks[channel%2][:maxOrder+h.samples], d.Bits
		if h.stereo >= leftSide && (channel == 0) == (h.stereo == sideRight) {
			depth++
		}
		if !d.subframe(block, depth) {
			return 0, 0, false
		}
		if h.stereo < leftSide {
			pack(pcm[channel*size:], block[maxOrder:], size, d.Channels*size)
		}
	}
	if h.stereo >= leftSide {
		left, right := d.blocks[0][maxOrder:][:h.samples], d.blocks[1][maxOrder:][:h.samples]
		restoreStereo(left, right, h.stereo)
		pack(pcm, left, size, 2*size)
		pack(pcm[size:], right, size, 2*size)
	}
	length = (d.at+7)/8 + 2 // with the checksum
	return h.samples, length, length <= len(data)
}

// subframe decodes one channel into block[maxOrder:] (section 9.2).
func (r *reader) subframe(block []int64, depth int) bool {
	x := block[maxOrder:]
	kind, wasted := r.unsigned(7), 0
	if r.unsigned(1) == 1 {
		wasted = r.unary() + 1
	}
	if depth -= wasted; depth < 1 {
		return false
	}
	switch {
	case kind == 0: // constant
		r.signed(x[:1], depth)
		for i := range x {
			x[i] = x[0]
		}
	case kind == 1: // verbatim
		r.signed(x, depth)
	case !r.predicted(block, kind, depth):
		return false
	}
	if wasted > 0 {
		for i := range x {
			x[i] <<= wasted
		}
	}
	return true
}

// fixedWeights extend a polynomial through the last samples, the latest first.
var fixedWeights = [][]int64{{}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}}

// predicted decodes a subframe of first samples, a predictor, and its errors on the other samples.
func (r *reader) predicted(block []int64, kind, depth int) bool {
	x := block[maxOrder:]
	fixed, order := kind>>3 == 1, kind&7
	if !fixed {
		order = kind&31 + 1
	}
	if fixed && order >= len(fixedWeights) || !fixed && kind>>5 != 1 || order > len(x) {
		return false
	}
	r.signed(x[:order], depth)
	var weights [maxOrder]int64
	shift := 0
	if fixed {
		copy(weights[:], fixedWeights[order])
	} else {
		precision := r.unsigned(4) + 1
		if shift = r.unsigned(5); precision > 15 || shift > 15 {
			return false
		}
		r.signed(weights[:order], precision)
	}
	if !r.residual(x, order) {
		return false
	}
	slices.Reverse(weights[:])
	predict(block, &weights, order, shift)
	return true
}

// residual reads the predictor's errors into x[order:] (section 9.2.7).
func (r *reader) residual(x []int64, order int) bool {
	width := 4 + r.unsigned(2)
	partitions := 1 << r.unsigned(4)
	size := len(x) / partitions
	if width > 5 || size*partitions != len(x) || size < order {
		return false
	}
	for start, end := order, size; end <= len(x); start, end = end, end+size {
		if k := r.unsigned(width); k == 1<<width-1 {
			r.signed(x[start:end], r.unsigned(5))
		} else {
			r.rice(x[start:end], k)
		}
	}
	return true
}

// restoreStereo turns the two stored channels into left and right.
func restoreStereo(a, b []int64, stereo int) {
	b = b[:len(a)]
	switch stereo {
	case leftSide:
		for i, left := range a {
			b[i] = left - b[i]
		}
	case sideRight:
		for i, right := range b {
			a[i] += right
		}
	case midSide:
		for i, side := range b {
			right := a[i] - side>>1
			a[i], b[i] = right+side, right
		}
	}
}

// pack stores the low bytes of each sample, so many bytes apart.
func pack(pcm []byte, x []int64, size, stride int) {
	le, at := binary.LittleEndian, 0
	switch size {
	case 1:
		for _, v := range x {
			pcm[at], at = byte(v), at+stride
		}
	case 2:
		for _, v := range x {
			le.PutUint16(pcm[at:at+2], uint16(v))
			at += stride
		}
	case 3:
		for _, v := range x {
			le.PutUint16(pcm[at:at+2], uint16(v))
			pcm[at+2], at = byte(v>>16), at+stride
		}
	default:
		for _, v := range x {
			le.PutUint32(pcm[at:at+4], uint32(v))
			at += stride
		}
	}
}
