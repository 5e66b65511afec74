// Package separation finds the independent sources in a multichannel recording.
//
// Fit does it in one call. A service splits that in two: Prepare checks the data and the parameters,
// and makes a Plan that can be stored; Plan.Fit does the work, and reports its progress.
//
// The same recording, parameters, program and type of processor give the same bits, whatever the
// number of threads.
package separation

import (
	"cmp"
	"context"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/monotone"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Plan is a fit that has been checked and can be started. It survives JSON.
type Plan struct {
	Params    Params           `json:"params"` // as they will be used
	Selection screen.Selection `json:"selection"`
	Memory    int64            `json:"memory"` // bytes that Fit needs beside the recording
}

// Algorithm is the name of the plan's method.
func (plan *Plan) Algorithm() string { return plan.Params.Text("algorithm") }

// Screen says which channels of rec a fit would use, whether or not they are enough for one.
func Screen(rec *signal.Recording, p Params) (screen.Selection, error) {
	_, p, err := resolve(p)
	if err != nil {
		return screen.Selection{}, err
	}
	return screen.Select(rec, screenOptions(p))
}

func screenOptions(p Params) screen.Options {
	o := screen.Options{Channels: p.List("channels"), SampleRate: p.Float("sample_rate")}
	if p["highpass"] != nil {
		o.Highpass = new(p.Float("highpass"))
	} else if p.Text("mixing") == PostNonlinear { // the maps must see what the sensors gave
		o.Highpass = new(0.0)
	}
	return o
}

// Prepare makes every check that can be made before a fit. What lies in the input or the parameters
// is returned as a *notice.Refusal.
func Prepare(rec *signal.Recording, p Params) (*Plan, error) {
	m, p, err := resolve(p)
	if err != nil {
		return nil, err
	}
	selection, err := screen.Select(rec, screenOptions(p))
	if err != nil {
		return nil, err
	}
	if err := selection.Usable(); err != nil {
		return nil, err
	}
	if err := checkSize(m, p, selection); err != nil {
		return nil, err
	}
	if err := checkRank(rec, selection); err != nil {
		return nil, err
	}
	if selection.Highpass > 0 {
		p["highpass"] = selection.Highpass
	}
	plan := &Plan{Params: p, Selection: selection}
	if err := plan.settleMixing(m, rec); err != nil {
		return nil, err
	}
	plan.Memory = memory(m, p, plan.Selection) + plan.Selection.Memory(rec)
	return plan, nil
}

func checkSize(m method.Method, p Params, s screen.Selection) error {
	channels := len(s.Used)
	switch n := cmp.Or(p.Int("n_components"), channels); {
	case n > channels:
		return notice.Unusable.Errorf("n_components is %d, but %d channels hold at most %d components: lower it, or leave it out", n, channels, channels)
	case s.Samples <= max(p.Int("n_components"), 7):
		return notice.Unusable.Errorf("%d samples are too few for %d components: send a longer recording or, if the rows are channels, set layout", s.Samples, n)
	case m.MaxComponents > 0 && n > m.MaxComponents:
		return notice.Unusable.Errorf("%s costs too much beyond %d components, and this job has %d: choose fastica or picard, or lower n_components",
			m.Name, m.MaxComponents, n)
	}
	return nil
}

// checkRank refuses channels that all hold the same signal. Nearly always, a few rows of a few
// channels show that they do not.
func checkRank(rec *signal.Recording, s screen.Selection) (err error) {
	check := func(x signal.Signal, steps []float64) {
		aside(func(team *parallel.Team) { _, err = whiten.Fit(team, x, whiten.Steps(x, steps), 2) })
	}
	few := min(len(s.Used), 8)
	if sample := whiten.Sample(signal.Columns(rec.Signal, s.Used[:few]), 128); len(sample.Data) > 0 {
		if check(sample, s.Steps[:few]); err == nil {
			return nil
		}
	}
	s.Highpass = 0
	screened, err := s.ForFit(context.Background(), rec)
	if err == nil {
		check(screened.Signal, s.Steps)
	}
	return err
}

func memory(m method.Method, p Params, s screen.Selection) int64 {
	channels := int64(len(s.Used))
	n := cmp.Or(p.Int("n_components"), len(s.Used))
	if p.Text("mixing") != Instantaneous {
		n = len(s.Used)
	}
	bytes := tiles.Bytes(n, s.Samples) + tiles.Bytes(n, min(s.Samples, max(1<<16, 300*n))) // the data, and subsamples of it
	bytes += 8*channels*channels*int64(32+tiles.Chunks(s.Samples/256, n*n)) + 4<<20
	switch p.Text("mixing") {
	case Convolutive:
		window := cmp.Or(p.Int("window"), min(demix.MostGrowth*usualWindow(s), demix.LongestWindow(n, s.Samples)))
		bytes += tiles.Bytes(n, s.Samples) + demix.Bytes(n, s.Samples, window)
	case PostNonlinear:
		bytes += 48 * channels * int64(min(s.Samples, monotone.MaxSamples))
	}
	if m.Memory != nil {
		bytes += m.Memory(n, s.Samples, p)
	}
	return bytes
}
