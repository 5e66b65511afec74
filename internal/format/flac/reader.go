package flac

import (
	"encoding/binary"
	"math/bits"
)

// A reader takes bits from the most significant on. Past the end it reads zeros, so that callers
// need to check only once.
type reader struct {
	data []byte
	at   int // in bits
}

// windowBits is how many bits of a window are sure to be data.
const windowBits = 57

func (r *reader) overran() bool { return r.at > 8*len(r.data) }

// window returns the next bits, at the top of a word.
func (r *reader) window() uint64 {
	var word [8]byte
	if at := r.at >> 3; at+8 <= len(r.data) {
		word = [8]byte(r.data[at : at+8])
	} else if at < len(r.data) {
		copy(word[:], r.data[at:])
	}
	return binary.BigEndian.Uint64(word[:]) << (r.at & 7)
}

func (r *reader) unsigned(width int) int {
	w := r.window()
	r.at += width
	return int(w >> uint(64-width))
}

// signed fills dst with numbers in two's complement.
func (r *reader) signed(dst []int64, width int) {
	if width == 0 {
		clear(dst)
		return
	}
	for len(dst) > 0 {
		w, n := r.window(), min(len(dst), windowBits/width)
		for i := range dst[:n] {
			dst[i], w = int64(w)>>(-width&63), w<<(width&63)
		}
		dst, r.at = dst[n:], r.at+n*width
	}
}

// unary counts the zeros before the next one.
func (r *reader) unary() int {
	for start := r.at; !r.overran(); r.at += windowBits {
		if w := r.window(); w != 0 {
			r.at += bits.LeadingZeros64(w) + 1
			return r.at - start - 1
		}
	}
	return 0
}

// rice fills dst with numbers whose high part is unary and whose low part has k bits.
func (r *reader) rice(dst []int64, k int) {
	for len(dst) > 0 {
		if dst = dst[r.shortRice(dst, k):]; len(dst) > 0 {
			high := r.unary()
			dst[0], dst = unfold(high<<k|r.unsigned(k)), dst[1:]
		}
	}
}

// shortRice is where the time goes. It takes a group of numbers from each window, and returns how
// many it has read when a group does not fit or an end is near.
func (r *reader) shortRice(dst []int64, k int) (read int) {
	group, unit := (windowBits-5)/(k+3), 1<<(k&63) // so many nearly always fit
	for at := r.at; read < len(dst) && at>>3+8 <= len(r.data); r.at = at {
		w, out := binary.BigEndian.Uint64(r.data[at>>3:at>>3+8])<<(at&7), dst[read:min(read+group, len(dst))]
		for i := range out {
			high := bits.LeadingZeros64(w | 1)
			w, at = bits.RotateLeft64(w, k+1+high), at+k+1+high // the low part is now at the bottom
			out[i] = unfold(high*unit + int(w)&(unit-1))
		}
		if at-r.at > windowBits {
			break
		}
		read += len(out)
	}
	return read
}

// unfold maps 0, 1, 2, 3 to 0, -1, 1, -2.
func unfold(n int) int64 { return int64(n>>1 ^ -(n & 1)) }
