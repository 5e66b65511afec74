package flac

import "math/bits"

// A header starts a frame (section 9.1).
type header struct {
	length  int // in bytes
	samples int
	number  int // of the frame, or of its first sample
	stereo  int // the channel code, which may be one of those below
}

// Two channels may be stored as their difference, the side, and one other.
const (
	leftSide = 8 + iota
	sideRight
	midSide
)

// follows takes either kind of number, because early encoders did not mark which they wrote.
func (h header) follows(before header) bool {
	return h.number == before.number+1 || h.number == before.number+before.samples
}

// readHeader reports whether data starts with the header of a frame of this stream.
func (s *Stream) readHeader(data []byte) (h header, ok bool) {
	if len(data) < 6 || data[0] != 0xff || data[1]&0xfe != 0xf8 {
		return h, false
	}
	r := reader{data: data, at: 16}
	sizeCode, rateCode := r.unsigned(4), r.unsigned(4)
	h.stereo = r.unsigned(4)
	depth := [8]int{s.Bits, 8, 12, 0, 16, 20, 24, 32}[r.unsigned(4)>>1]

	// The number is coded as in UTF-8.
	ones := bits.LeadingZeros8(^data[4])
	h.number = r.unsigned(8) & (0x7f >> ones)
	for range ones - 1 {
		h.number = h.number<<6 | r.unsigned(8)&0x3f
	}
	switch {
	case sizeCode == 1:
		h.samples = 192
	case sizeCode <= 5:
		h.samples = 144 << sizeCode
	case sizeCode <= 7:
		h.samples = r.unsigned(8*(sizeCode-5)) + 1
	default:
		h.samples = 1 << sizeCode
	}
	rateBytes := [16]int{12: 1, 13: 2, 14: 2}[rateCode]
	h.length = r.at/8 + rateBytes + 1

	channels := h.stereo + 1
	if h.stereo >= leftSide {
		channels = 2
	}
	return h, sizeCode != 0 && h.stereo <= midSide && channels == s.Channels && depth == s.Bits &&
		h.length <= len(data) && checksum8(data[:h.length]) == 0
}

// checksum8 is the remainder by x⁸ + x² + x + 1.
func checksum8(data []byte) (sum byte) {
	for _, b := range data {
		sum ^= b
		for range 8 {
			sum = sum<<1 ^ sum>>7*7
		}
	}
	return sum
}
