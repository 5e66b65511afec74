package packed

import (
	"encoding/binary"
	"math"
	"slices"
)

// A Quantiser turns values into little-endian integers: (value − Offset)·PerUnit, rounded, and held
// from −Top to Top − 1. What is not finite counts as the value 0.
type Quantiser struct {
	Size            int // in bytes: 2 or 3
	Offset, PerUnit float64
	Top             float64
}

// Top is one more than the largest signed integer of so many bytes.
func Top(size int) float64 { return math.Ldexp(1, 8*size-1) }

// Append encodes every stride'th value.
func (q Quantiser) Append(dst []byte, values []float64, stride int) []byte {
	const rounder = 0x1.8p52 // adding it leaves the nearest integer in the low bits
	at, end := len(dst), len(dst)+(len(values)+stride-1)/stride*q.Size
	dst = slices.Grow(dst, end+2-at)[:end+2] // each store has four bytes
	size, offset, perUnit, least, greatest := q.Size, q.Offset, q.PerUnit, -q.Top, q.Top-1
	for i := 0; i < len(values); i, at = i+stride, at+size {
		level := float64((values[i] - offset) * perUnit)
		if !(level >= least && level <= greatest) {
			if math.IsNaN(level - level) {
				level = -offset * perUnit
			}
			level = min(max(level, least), greatest)
		}
		binary.LittleEndian.PutUint32(dst[at:at+4], uint32(math.Float64bits(level+rounder)))
	}
	return dst[:end]
}
