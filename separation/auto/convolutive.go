package auto

import (
	"cmp"
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/method"
)

// leeway is how much more clutter a longer window may have, since noise slightly favours the shorter.
const leeway = 1.003

// roomSolver separates a room in stages, each of which ends when the sources stop changing.
//
//  1. Each bin is separated by itself, under a Laplacian model, and the bins are then put in order.
//  2. A source's variance becomes its mean power over a few neighbouring bins.
//  3. The window doubles, guided by the sources so far, and step 2 runs again. That repeats while it
//     gives cleaner sources: a longer window holds more of the echoes, but leaves fewer frames to learn from.
//  4. If the best window's stage was cut short, it goes on for as long as it needs.
type roomSolver struct {
	problem method.ConvolutiveProblem
	longest int // window
	state   *demix.State
	aligned bool
	epochs  int // in this stage

	best    demix.Filters // of the windows that have ended
	clutter float64       // that of best
	sources stft.Source   // best's, which guide the next window
	still   bool          // whether best had stopped changing
	next    int           // the window that the next epoch starts, or 0
	last    bool          // step 4
}

func startConvolutive(p method.ConvolutiveProblem) method.Solver[demix.Filters] {
	longest := cmp.Or(p.Params.Int("window"), min(demix.MostGrowth*p.Window, max(p.Window, demix.LongestWindow(p.Z.Channels, p.Z.Audible()))))
	return &roomSolver{problem: p, longest: longest, state: demix.New(p.Team, p.Z, min(p.Window, longest))}
}

func (s *roomSolver) Step() method.Epoch[demix.Filters] {
	p := s.problem
	switch s.epochs++; {
	case !s.aligned:
		s.state.UpdateAlone()
	case s.next > 0:
		s.state.Restart(p.Z, s.next)
		s.state.Guide(s.sources)
		s.next = 0
		s.updateBands(6, 5)
	default:
		s.updateBands(5, 2)
	}
	epoch := method.Epoch[demix.Filters]{Estimate: s.state.Filters, Losses: map[string]float64{"change": s.state.Change}}
	switch {
	case s.last:
		epoch.Converged = s.state.Still()
	case !s.state.Settled(s.epochs):
	case !s.aligned:
		s.state.Align()
		s.aligned, s.epochs = true, 0
	default:
		s.last, s.epochs = s.endWindow(), 0
		epoch.Estimate, epoch.Converged, s.next = s.best, s.last && s.still, 2*s.best.Window
		if s.last {
			s.next = s.best.Window
		}
	}
	epoch.Losses["window"] = float64(epoch.Estimate.Window)
	return epoch
}

// updateBands takes each variance from the bins within reach on either side.
func (s *roomSolver) updateBands(reach, sweeps int) {
	taps := kernel.Shape(slices.Repeat([]float32{1 / float32(2*reach+1)}, 2*reach+1), 2*reach+1)
	s.state.EachFrame(func(weights, powers []float32) {
		inner := weights[reach : len(weights)-reach]
		kernel.Mul(kernel.Shape(inner, len(inner)), taps, kernel.Mat[float32]{Data: powers, Rows: taps.Cols, Cols: len(inner), Stride: 1})
		for i := range reach {
			weights[i], weights[len(weights)-1-i] = inner[0], inner[len(inner)-1]
		}
		lanes.Invert(weights, weights, demix.Floor)
	})
	s.state.Update(sweeps)
}

// endWindow keeps the current filters if they are the best so far, and reports whether the search is over.
func (s *roomSolver) endWindow() (over bool) {
	p, filters := s.problem, s.state.Filters
	sources := stft.Collect(p.Team, filters.Preview(p.Z, p.Microphone), filters.Window)
	clutter := s.state.Clutter(sources, min(p.Window, s.longest))
	if s.best.Window > 0 && clutter > s.clutter*leeway && p.Params["window"] == nil {
		return true
	}
	s.best, s.clutter, s.sources, s.still = filters, clutter, sources, s.state.Still()
	return filters.Window >= s.longest
}
