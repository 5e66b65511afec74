package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Component is what one source looks like, on the data as the fit saw it.
type Component struct {
	Index         int       `json:"index"`
	Name          string    `json:"name"`
	VarianceShare float64   `json:"variance_share"` // of all used channels, from 0 to 1
	Kurtosis      float64   `json:"kurtosis"`       // excess: 0 for a Gaussian
	Skewness      float64   `json:"skewness"`
	PeakFrequency float64   `json:"peak_frequency"`
	Spectrum      Spectrum  `json:"spectrum"`
	Histogram     Histogram `json:"histogram"`
	Weights       []Weight  `json:"weights"`
}

// A Weight is how strongly a component shows in one channel.
type Weight struct {
	Channel string  `json:"channel"`
	Weight  float64 `json:"weight"`
}

// AsFitted is separated data as the fit saw it: without the drift, gaps and glitches that would
// swamp every figure and picture of a component.
type AsFitted struct {
	separated Separated
	screened  screen.Fitted
}

// AsFitted allocates Selection.Memory bytes.
func (s Separated) AsFitted(ctx context.Context) (AsFitted, error) {
	if s.Selection.Samples < 2 {
		return AsFitted{}, notice.Unusable.Errorf("this data has too few complete rows to summarise; send a longer recording")
	}
	screened, err := s.Selection.ForFit(ctx, s.File.Recording)
	if s.Selection.Highpass > 0 {
		// The filter has taken out the mean that the model subtracts.
		screened.Continuous = shifted{screened.Continuous, s.Model.Mean}
	}
	return AsFitted{s, screened}, err
}

// shifted is a view with an offset added to each channel.
type shifted struct {
	signal.Signal
	offsets []float64
}

func (s shifted) ReadRows(dst []float64, start int) {
	s.Signal.ReadRows(dst, start)
	for row := range slices.Chunk(dst, len(s.offsets)) {
		floats.Add(row, s.offsets)
	}
}

// Components is short for AsFitted and its Components.
func (s Separated) Components(ctx context.Context) ([]Component, error) {
	f, err := s.AsFitted(ctx)
	if err != nil {
		return nil, err
	}
	return f.Components(ctx)
}

// Sources is like that of Separated. A straight line bridges the rows that the fit did not see.
func (f AsFitted) Sources(ctx context.Context, components []int, w Window) (format.Table, error) {
	return f.separated.sourcesOf(ctx, f.screened.Continuous, components, w)
}

// Components summarises each component.
func (f AsFitted) Components(ctx context.Context) ([]Component, error) {
	s, fitted := f.separated, f.screened
	continuous := s.Model.Transform(fitted.Continuous)
	shapes := shapesOf(ctx, fitted.WithoutFaults(continuous))
	spectra := spectraOf(ctx, continuous, s.Selection.SampleRate)

	var total float64 // what no component explains, and then what each does
	// Weights that follow maps are not in the channels' units, so theirs are shares of the explained part.
	if s.Model.Components() < len(s.Selection.Used) && s.Model.Maps == nil {
		rest := s.Model.Reconstruct(fitted.Continuous, s.others(nil))
		for _, channel := range shapesOf(ctx, fitted.WithoutFaults(rest)) {
			total += channel.variance
		}
	}
	weights := s.Model.Weights()
	components := make([]Component, len(shapes))
	for k, shape := range shapes {
		c := Component{
			Index:         k,
			Name:          SourceName(k),
			Kurtosis:      shape.kurtosis,
			Skewness:      shape.skewness,
			Histogram:     shape.histogram,
			Spectrum:      spectra[k],
			PeakFrequency: spectra[k].Frequencies[floats.MaxIdx(spectra[k].Power)],
		}
		for channel, name := range s.Model.ChannelNames {
			weight := weights[channel][k]
			c.Weights = append(c.Weights, Weight{name, weight})
			c.VarianceShare += weight * weight * shape.variance
		}
		total += c.VarianceShare
		components[k] = c
	}
	for k := range components {
		components[k].VarianceShare /= max(total, math.SmallestNonzeroFloat64)
	}
	return components, ctx.Err()
}
