package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/internal/plot"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A fitted is a model with its data, in this process or on a server.
type fitted interface {
	components() int
	writeSignals(ctx context.Context, w io.Writer, format string, p picks) error
	writePlot(ctx context.Context, w io.Writer, kind, format string, p picks) error
	writeModel(ctx context.Context, w io.Writer) error
	writeSummary(ctx context.Context, w io.Writer) error
}

// picks say which signals to write.
type picks struct {
	components, exclude, keep []int
	window                    analysis.Window
}

func (p picks) reconstructs() bool { return len(p.exclude)+len(p.keep) > 0 }

// A destination is where signals go, and in which format.
type destination struct{ path, format string }

func (d *destination) addFlags(cmd *cobra.Command, help string) {
	cmd.Flags().StringVarP(&d.path, "output", "o", "", help)
	cmd.Flags().StringVar(&d.format, "format", "", "One of "+strings.Join(formatNames(), ", ")+". By default the extension decides.")
	complete(cmd, "format", formatNames()...)
}

func formatNames() []string { return namesOf(format.Outputs()) }

func namesOf(formats []format.Output) (names []string) {
	for _, output := range formats {
		names = append(names, output.Name)
	}
	return names
}

// resolve fills in what the flags left open. A path with no extension gets the usual format.
func (d *destination) resolve(env Env, usual string) error {
	if d.path == "" && isTerminal(env.Stdout) {
		return usagef("say where the result goes, with -o FILE")
	}
	d.path = cmp.Or(d.path, standardStream)
	d.format = cmp.Or(d.format, extension(d.path), usual)
	if !slices.Contains(formatNames(), d.format) {
		return usagef("unmix does not write %q; choose one of %s, by the extension or with --format", d.format, strings.Join(formatNames(), ", "))
	}
	if d.path == standardStream && isTerminal(env.Stdout) && d.format != "csv" && d.format != "json" {
		return usagef("%s is not text; send it to a file or a pipe", strings.ToUpper(d.format))
	}
	return nil
}

// eachComponent, in an output's name, asks for one file for each source.
const eachComponent = "{}"

// outputs are the flags that say what to write of a fitted model.
type outputs struct {
	picks
	signals        destination
	plots          []string
	model, summary string
}

func (o *outputs) addFlags(cmd *cobra.Command) {
	o.signals.addFlags(cmd, "The `file` for the sources, or - for standard output. With {} in its name, one file for each.")
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntSliceVar(&o.components, "components", nil, "Write and plot only these sources, numbered from 0.")
	flags.IntSliceVar(&o.exclude, "exclude", nil, "Write the recording with these components removed, in place of the sources.")
	flags.IntSliceVar(&o.keep, "keep", nil, "Write the recording with all but these components removed.")
	flags.IntVar(&o.window.Start, "start", 0, "The first `row` to write and plot.")
	flags.IntVar(&o.window.Stop, "stop", 0, "The `row` after the last.")
	flags.StringArrayVar(&o.plots, "plot", nil, "Draw the sources in a PNG or SVG `file`. Put mixtures=, components= or history= before its name to draw those.")
	flags.StringVar(&o.summary, "summary", "", "Write each component's figures, spectrum and weights to a JSON `file`.")
}

func (o *outputs) addModelFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.model, "model", "", "Save the model in a JSON `file`, for 'unmix apply'.")
}

// parsePlot splits a value of --plot.
func parsePlot(value string) (kind, path string) {
	if kind, path, ok := strings.Cut(value, "="); ok && slices.Contains([]string{"sources", "mixtures", "components", "history"}, kind) {
		return kind, path
	}
	return "sources", value
}

func (o *outputs) plotsHistory() bool {
	return slices.ContainsFunc(o.plots, func(value string) bool {
		kind, _ := parsePlot(value)
		return kind == "history"
	})
}

// check finds what is wrong with the flags before a fit is spent on them.
func (o *outputs) check(env Env, inputs []string) error {
	switch {
	case len(o.exclude) > 0 && len(o.keep) > 0:
		return usagef("give either --exclude or --keep, not both")
	case o.reconstructs() && len(o.components) > 0:
		return usagef("--components picks sources, while --exclude and --keep write the cleaned recording; give one of them")
	case o.reconstructs() && strings.Contains(o.signals.path, eachComponent):
		return usagef("%s in the output's name writes each source, while --exclude and --keep write one cleaned recording", eachComponent)
	}
	for _, value := range o.plots {
		_, path := parsePlot(value)
		if !slices.Contains(namesOf(plot.Formats()), extension(path)) {
			return usagef("--plot %s: end the name in .png or .svg", value)
		}
	}
	if o.signals != (destination{}) || o.reconstructs() || len(o.plots) == 0 && o.model == "" && o.summary == "" {
		if err := o.signals.resolve(env, "csv"); err != nil {
			return err
		}
	}
	return checkFiles(env, inputs, o.files(nil))
}

// checkAgainst finds what is wrong with the flags for this recording, still before the fit.
func (o *outputs) checkAgainst(samples int, sampleRate float64) error {
	if _, _, err := o.window.Rows(samples); err != nil || o.signals.path == "" {
		return err
	}
	trial := format.Table{Signal: signal.Dense[float64]{Channels: 1, Data: []float64{0, 1}}, Names: []string{"trial"}, SampleRate: sampleRate}
	return format.Write(io.Discard, o.signals.format, trial)
}

// A file is one output and the way to write it.
type file struct {
	path  string
	write func(context.Context, io.Writer, fitted) error
}

// files lists the outputs of a model with these components. The model is first, so that a fault in
// another output does not lose the fit.
func (o *outputs) files(components []int) []file {
	files := []file{
		{o.model, func(ctx context.Context, w io.Writer, f fitted) error { return f.writeModel(ctx, w) }},
		{o.summary, func(ctx context.Context, w io.Writer, f fitted) error { return f.writeSummary(ctx, w) }},
	}
	addSignals := func(path string, p picks) {
		files = append(files, file{path, func(ctx context.Context, w io.Writer, f fitted) error {
			return f.writeSignals(ctx, w, o.signals.format, p)
		}})
	}
	if components == nil || !strings.Contains(o.signals.path, eachComponent) {
		addSignals(o.signals.path, o.picks)
	} else {
		for _, k := range components {
			addSignals(strings.ReplaceAll(o.signals.path, eachComponent, strconv.Itoa(k)), picks{components: []int{k}, window: o.window})
		}
	}
	for _, value := range o.plots {
		kind, path := parsePlot(value)
		files = append(files, file{path, func(ctx context.Context, w io.Writer, f fitted) error {
			return f.writePlot(ctx, w, kind, extension(path), o.picks)
		}})
	}
	return slices.DeleteFunc(files, func(f file) bool { return f.path == "" })
}

func checkFiles(env Env, inputs []string, files []file) error {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.path)
	}
	return checkTargets(env, inputs, paths)
}

func (o *outputs) write(ctx context.Context, env Env, inputs []string, f fitted) error {
	components := o.components
	if len(components) == 0 {
		for k := range f.components() {
			components = append(components, k)
		}
	}
	files := o.files(components)
	if err := checkFiles(env, inputs, files); err != nil {
		return err
	}
	for _, file := range files {
		if err := save(ctx, env, file.path, func(w io.Writer) error { return file.write(ctx, w, f) }); err != nil {
			return err
		}
	}
	return nil
}
