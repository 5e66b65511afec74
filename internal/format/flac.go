package format

import (
	"math"

	"github.com/unmix-dev/unmix/internal/format/flac"
	"github.com/unmix-dev/unmix/internal/format/packed"
)

func readFLAC(data []byte, limits Limits) (*File, error) {
	s, err := flac.Open(data)
	if err != nil {
		return nil, damaged("FLAC", err)
	}
	step := math.Ldexp(1, 1-s.Bits)
	m := packed.Matrix{Sample: packed.Sample{Kind: packed.Signed, Size: s.SampleSize()}, Rows: s.Samples, Columns: s.Channels, Gain: step}
	if err := limits.allocate(m.End()); err != nil {
		return nil, err
	}
	samples, err := s.Decode()
	if err != nil {
		return nil, damaged("FLAC", err)
	}
	return audioFile("flac", m, samples, float64(s.SampleRate), step), nil
}
