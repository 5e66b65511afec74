// Package method says what a separation method supplies. The catalogue in package separation lists
// the methods, and its pipeline does everything that they have in common.
package method

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// A Method is one way to separate.
type Method struct {
	Name, Summary string
	Params        []Param // its own

	// Defaults holds max_epochs and, if SMI stops the method and picks its best epoch, patience.
	Defaults Params
	// Paper holds the defaults that preset=paper changes. It is nil if the method has no such preset.
	Paper Params

	// Memory is the bytes that a solver allocates, beyond a few sweeps over the data. It may be nil.
	Memory func(components, samples int, p Params) int64
	// MaxComponents is where the cost becomes absurd, or 0 if it does not.
	MaxComponents int
	// Temporal marks a method that uses the order of the samples. It gets every row, with gaps mended.
	Temporal bool
	// ChoosesWindow marks a convolutive method that tries several windows, unless a job sets one.
	ChoosesWindow bool

	// Instantaneous starts a solver whose estimates are square matrices W, with sources W·z.
	Instantaneous func(Problem) Solver[*mat.Dense]
	// Convolutive starts a solver whose estimates hold a matrix for each frequency.
	Convolutive func(ConvolutiveProblem) Solver[demix.Filters]
	// PostNonlinear starts a solver that learns a map for each channel too. It needs Instantaneous.
	PostNonlinear func(PostNonlinearProblem) Solver[monotone.Estimate]
}

// A Reviewer is an instantaneous solver that does not rely on non-Gaussian sources, and so says for
// itself when its result deserves doubt.
type Reviewer interface {
	Review() []notice.Warning
}

// A Problem is whitened data z to separate.
type Problem struct {
	Data      *tiles.Data
	Whitening *whiten.Whitening
	SMI       *smi.Scorer
	Params    Params
	Random    *rand.Rand
}

// A ConvolutiveProblem is whitened channels Z, which hear as many sources through filters.
type ConvolutiveProblem struct {
	Team       *parallel.Team
	Z          stft.Source
	Window     int       // the one that suits most rooms, at this sample rate and length
	Microphone []float64 // the reference microphone, as a mixture of Z's channels
	Params     Params
	Random     *rand.Rand
}

// A PostNonlinearProblem is an encoder to train. Its Problem holds the encoder's z at the start, sample
// for sample with Encoder.Places, so a solver can work on that for as long as it leaves the maps alone.
type PostNonlinearProblem struct {
	Problem
	Encoder *monotone.Encoder
	Scorer  *monotone.Scorer // the SMI of maps and matrix together
}

// Tolerance declares the parameter by which a classical method stops.
func Tolerance(standard float64, of string) Param {
	return Param{Name: "tolerance", Type: Number, Default: standard, Min: new(0.0), Max: new(1.0), Help: "Stop when " + of + " is under this"}
}

// Align declares the parameter that Begin reads.
var Align = Param{Name: "align", Type: Boolean, Default: true,
	Help: "Start from bins that were separated alone and put in order; without that, whole bands often end up swapped"}

// Begin gives a convolutive method of one window its first state.
func (p ConvolutiveProblem) Begin() *demix.State {
	state := demix.New(p.Team, p.Z, p.Params.Int("window"))
	if p.Params.Bool(Align.Name) {
		state.SeparateAndAlign()
	}
	return state
}
