package cli

import (
	"context"
	"encoding/json"
	"io"
	"maps"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/internal/plot"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
)

// local is a model and its data in this process.
type local struct {
	analysis.Separated
	history   []map[string]float64
	bestEpoch int
}

// fitLocally does what a server's upload and worker do.
func fitLocally(ctx context.Context, env Env, paths []string, flags jobFlags, o *outputs, report *reporter) (fitted, error) {
	file, err := readRecording(ctx, env, paths, flags[layoutParam])
	if err != nil {
		return nil, err
	}
	plan, err := separation.Prepare(file.Recording, flags.over(file))
	if err != nil {
		return nil, err
	}
	l := &local{Separated: analysis.Separated{Data: analysis.Data{File: file, Selection: plan.Selection}}}
	samples, _ := file.Dims()
	if err := o.checkAgainst(samples, plan.Selection.SampleRate); err != nil {
		return nil, err
	}
	warnAll(report, l.Warnings())

	keepHistory := o.plotsHistory()
	report.progress(plan.Algorithm(), 0, 0, 0)
	result, err := plan.Fit(ctx, file.Recording, separation.Run{Progress: func(p separation.Progress) {
		report.progress(plan.Algorithm(), p.Epoch, p.MaxEpochs, p.SMI)
		if keepHistory {
			epoch := map[string]float64{"epoch": float64(p.Epoch), "smi": p.SMI}
			maps.Copy(epoch, p.Losses)
			l.history = append(l.history, epoch)
		}
	}})
	if err != nil {
		return nil, err
	}
	l.Model, l.bestEpoch = result.Model, result.BestEpoch
	warnAll(report, result.Warnings)
	report.finished(plan.Algorithm(), l.components(), result.Epochs, result.StopReason, result.SMI)
	return l, nil
}

func warnAll(report *reporter, warnings []notice.Warning) {
	for _, warning := range warnings {
		report.warn(warning.Message)
	}
}

func (l *local) components() int { return l.Model.Components() }

func (l *local) writeSignals(ctx context.Context, w io.Writer, name string, p picks) (err error) {
	var table format.Table
	if p.reconstructs() {
		table, err = l.Reconstruction(ctx, p.exclude, p.keep, p.window)
	} else {
		table, err = l.Sources(ctx, p.components, p.window)
	}
	if err != nil {
		return err
	}
	return format.Write(w, name, table)
}

func (l *local) writePlot(ctx context.Context, w io.Writer, kind, name string, p picks) (err error) {
	var figure *plot.Figure
	if kind == "history" {
		figure, err = plot.History(l.history, l.bestEpoch)
	} else {
		figure, err = plot.Signals(ctx, kind, l.Separated, p.components, p.window)
	}
	if err != nil {
		return err
	}
	return figure.Write(w, name)
}

func (l *local) writeModel(_ context.Context, w io.Writer) error {
	return json.NewEncoder(w).Encode(l.Model)
}

func (l *local) writeSummary(ctx context.Context, w io.Writer) error {
	components, err := l.Components(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string]any{"components": components})
}
