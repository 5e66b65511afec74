package separation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// The kinds of mixing, and so of model.
const (
	Instantaneous = "instantaneous"
	Convolutive   = "convolutive"
	PostNonlinear = "post-nonlinear"
)

// A Model turns channels into sources and back.
type Model struct {
	Kind         string    `json:"kind"`
	ChannelNames []string  `json:"channel_names"`
	Mean         []float64 `json:"mean"`

	Unmixing [][]float64 `json:"unmixing,omitempty"` // components × channels: sources = (x − mean)·unmixingᵀ
	Mixing   [][]float64 `json:"mixing,omitempty"`   // channels × components

	// Maps has a table for each channel of a post-nonlinear model. The fields above then describe the
	// channels as they come out of it.
	Maps []Map `json:"maps,omitempty"`

	// A convolutive model has the rest instead of Unmixing and Mixing. Its matrices apply to the
	// short-time Fourier transform of x − mean, with a sine window.
	SampleRate float64 `json:"sample_rate,omitempty"` // the only one that the model holds for, if it is known
	Window     int     `json:"window,omitempty"`
	Hop        int     `json:"hop,omitempty"`
	Reference  *int    `json:"reference,omitempty"` // the sources are as this channel hears them
	Bins       Bins    `json:"bins,omitempty"`      // components × channels
	// Patterns is how each source shows in each channel, channels × components. It is left out if Bins
	// is square, and so has it as its inverse. Gains is its root mean square, weighted by the source.
	Patterns Bins        `json:"patterns,omitempty"`
	Gains    [][]float64 `json:"gains,omitempty"`
}

// A Map is a rising function: straight between the points (X[i], Y[i]), and beyond the outer ones.
type Map = monotone.Table

// Validate refuses a model whose parts do not fit together, as one read from a file may not.
func (m *Model) Validate() error {
	channels, n := len(m.ChannelNames), m.Components()
	whole := n > 0 && n <= channels && isMatrix([][]float64{m.Mean}, 1, channels)
	switch m.Kind {
	case Convolutive:
		whole = whole && m.validConvolutive()
	case PostNonlinear:
		whole = whole && len(m.Maps) == channels && !slices.ContainsFunc(m.Maps, func(t Map) bool { return !t.Valid() })
		fallthrough
	case Instantaneous:
		whole = whole && isMatrix(m.Unmixing, n, channels) && isMatrix(m.Mixing, channels, n)
	default:
		return notice.Unsupported.Errorf("the model is of kind %.40q, which this version of unmix does not know", m.Kind)
	}
	if !whole {
		return notice.Malformed.Errorf("the model's parts do not fit its %d channel names, or are not finite: save the model again", channels)
	}
	return nil
}

// isMatrix reports whether a is finite and of this shape.
func isMatrix(a [][]float64, rows, cols int) bool {
	return len(a) == rows && !slices.ContainsFunc(a, func(row []float64) bool {
		return len(row) != cols || math.IsNaN(floats.Sum(row)*0)
	})
}

// Components is the number of sources.
func (m *Model) Components() int {
	if m.Kind == Convolutive && len(m.Bins) > 0 {
		return len(m.Bins[0])
	}
	return len(m.Unmixing)
}

// Weights says how strongly each source shows in each channel, as channels × components.
func (m *Model) Weights() [][]float64 {
	if m.Kind == Convolutive {
		return m.Gains
	}
	return m.Mixing
}

// Spreads reports whether a row of input affects its neighbours' results, as a glitch then would.
func (m *Model) Spreads() bool { return m.Kind == Convolutive }

// Transform gives the sources of x, which holds the model's channels in the model's order. They are
// computed as they are read. A row with a gap gives a row of NaN.
func (m *Model) Transform(x signal.Signal) signal.Signal {
	switch m.Kind {
	case Convolutive:
		return m.filterSources(x)
	case PostNonlinear:
		x = monotone.Apply(x, m.Maps)
	}
	return project(x, m.Mean, m.Unmixing)
}

// Reconstruct gives x less the excluded components, computed as it is read. What lies outside the
// model stays, and so does a row with a gap.
func (m *Model) Reconstruct(x signal.Signal, exclude []int) signal.Signal {
	if len(exclude) == 0 {
		return x
	}
	exclude = slices.Compact(slices.Sorted(slices.Values(exclude)))
	switch m.Kind {
	case Convolutive:
		return m.filterOut(x, exclude)
	case PostNonlinear:
		return monotone.Undo(subtract(monotone.Apply(x, m.Maps), m.Mean, m.Unmixing, m.Mixing, exclude), m.Maps, x)
	}
	return subtract(x, m.Mean, m.Unmixing, m.Mixing, exclude)
}
