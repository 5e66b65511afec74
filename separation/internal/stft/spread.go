package stft

import (
	"slices"
	"sort"
)

// A Spread says where a source's frames are taken: evenly where it has sound, and thinly where it has
// next to none. Otherwise a few words in a long recording would get too few of them.
type Spread struct {
	sums []float64 // of the weights of the blocks before each, and then of all
}

// NewSpread makes a Spread from the power in each of a source's equal blocks, of about a second.
func NewSpread(powers []float64) *Spread {
	const (
		bangs = 3    // loudest blocks, which may be no measure of the rest
		quiet = 0.03 // of their power, from where a block counts for less
	)
	sorted := slices.Sorted(slices.Values(powers))
	sorted = sorted[sort.SearchFloat64s(sorted, 1e-6*sorted[len(sorted)-1]):]
	level := quiet * sorted[len(sorted)-1-min(bangs, len(sorted)/8)]
	s := &Spread{make([]float64, len(powers)+1)}
	for i, power := range powers {
		weight := 1.0
		if power < level {
			weight = power / level
		}
		s.sums[i+1] = s.sums[i] + weight
	}
	return s
}

// Audible is the length that s would have without its silences.
func (s Source) Audible() int {
	if s.Spread == nil {
		return s.Samples
	}
	blocks := len(s.Spread.sums) - 1
	return int(float64(s.Samples) * s.Spread.sums[blocks] / float64(blocks))
}

// place is the share of the source that holds this share of its frames.
func (s *Spread) place(share float64) float64 {
	if s == nil {
		return share
	}
	blocks := len(s.sums) - 1
	sum := max(share*s.sums[blocks], 1e-9)
	i := sort.SearchFloat64s(s.sums, sum) - 1
	return (float64(i) + (sum-s.sums[i])/(s.sums[i+1]-s.sums[i])) / float64(blocks)
}
