package monotone

import (
	"slices"

	"github.com/unmix-dev/unmix/separation/signal"
)

// withoutSilence leaves out the copies of a row that is far commoner than any other, as digital silence
// is. A map could lower SMI without end by growing steep at that row's values.
func withoutSilence(x signal.Dense[float64]) signal.Dense[float64] {
	rows := slices.Collect(slices.Chunk(x.Data, x.Channels))
	counts, commonest := map[[2]float64]int{}, [2]float64{}
	for _, row := range rows {
		key := [2]float64(row) // two channels tell rows apart well enough
		if counts[key]++; counts[key] > counts[commonest] {
			commonest = key
		}
	}
	most := counts[commonest]
	delete(counts, commonest)
	for _, count := range counts {
		if 4*count > most {
			return x
		}
	}
	if len(counts) <= 2*x.Channels {
		return x
	}
	rows = slices.DeleteFunc(rows, func(row []float64) bool { return [2]float64(row) == commonest })
	return signal.Dense[float64]{Channels: x.Channels, Data: slices.Concat(rows...)}
}
