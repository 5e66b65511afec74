package separation

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Run holds what a fit takes from its surroundings. The zero value will do.
type Run struct {
	Cores    *parallel.Cores // shared with other fits; nil takes all
	Progress func(Progress)  // called after every epoch, which can be thousands of times a second
}

// A Result is a model, and how the fit came to it.
type Result struct {
	Model             *Model
	Converged         bool
	StopReason        string
	Epochs, BestEpoch int
	SMI, FirstSMI     float64 // of the best epoch and of the first
	Warnings          []notice.Warning
}

// Fit separates rec. Its result holds the warnings of both Prepare and Plan.Fit.
func Fit(ctx context.Context, rec *signal.Recording, p Params) (*Result, error) {
	plan, err := Prepare(rec, p)
	if err != nil {
		return nil, err
	}
	result, err := plan.Fit(ctx, rec, Run{})
	if err != nil {
		return nil, err
	}
	result.Warnings = append(plan.Selection.Warnings, result.Warnings...)
	return result, nil
}

// A fit is a Plan being carried out.
type fit struct {
	method    method.Method
	params    Params
	selection screen.Selection
	raw       signal.Signal // the used channels as they were recorded
	screened  screen.Fitted
	team      *parallel.Team
	progress  func(Progress)

	result Result
	model  func() (*Model, error) // makes the best model so far; nil before the first epoch
}

// Fit carries out the plan on the recording that it was made for. If ctx's deadline passes after the
// first epoch, the result is the best model so far.
func (plan *Plan) Fit(ctx context.Context, rec *signal.Recording, run Run) (*Result, error) {
	f := &fit{selection: plan.Selection, raw: signal.Columns(rec.Signal, plan.Selection.Used), progress: run.Progress}
	var err error
	if f.method, f.params, err = resolve(plan.Params); err != nil {
		return nil, err
	}
	if f.screened, err = plan.Selection.ForFit(ctx, rec); err != nil {
		return nil, err
	}
	if run.Cores == nil {
		run.Cores = parallel.NewCores(0)
	}
	stopped := run.Cores.Run(ctx, func(team *parallel.Team) {
		f.team = team
		switch f.params.Text("mixing") {
		case Convolutive:
			err = f.convolutive()
		case PostNonlinear:
			err = f.postNonlinear()
		default:
			err = f.instantaneous()
		}
	})
	switch {
	case err != nil:
		return nil, err
	case stopped != nil && (f.model == nil || !errors.Is(stopped, context.DeadlineExceeded)):
		return nil, stopped
	case f.result.StopReason == "":
		f.result.StopReason = StopTimeLimit
	}
	return f.finish()
}

func (f *fit) finish() (*Result, error) {
	result := f.result
	var err error
	if result.Model, err = f.model(); err != nil {
		return nil, err
	}
	result.Model.ChannelNames = f.selection.Names
	if result.Model.Validate() != nil {
		return nil, diverged(f.params)
	}
	result.Converged = result.StopReason == StopPlateau || result.StopReason == StopTolerance
	_, ledBySMI := f.params["patience"]
	switch {
	case result.StopReason == StopTimeLimit:
		result.Warnings = append(result.Warnings, notice.Warn("not_converged",
			"The time limit ended the fit after %d epochs, so the sources may still be mixed. Allow more time, or fit a shorter stretch.", result.Epochs))
	case !result.Converged && (!ledBySMI || f.params.Int("patience") > 0):
		result.Warnings = append(result.Warnings, notice.Warn("not_converged",
			"The fit had not converged after %d epochs, so the sources may still be mixed. Raise max_epochs, or try another algorithm.", result.Epochs))
	}
	return &result, nil
}

func (f *fit) warn(code, format string, args ...any) {
	f.result.Warnings = append(f.result.Warnings, notice.Warn(code, format, args...))
}

func (f *fit) random() *rand.Rand {
	return rand.New(rand.NewPCG(uint64(f.params.Int("seed")), 0x756e6d6978))
}
