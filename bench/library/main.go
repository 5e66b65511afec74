// Command library times calls of the Go packages for bench/speed. Each line of its input is a request,
// and each line of its output an answer.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/internal/plot"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/parallel"
)

type request struct {
	Do     string            `json:"do"`
	Path   string            `json:"path"` // is read into memory before the clock starts
	Params separation.Params `json:"params"`
	Format string            `json:"format"`
	Points int               `json:"points"`
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var last analysis.Separated
	for in.More() {
		var r request
		var data []byte
		err := in.Decode(&r)
		if err == nil && r.Path != "" {
			data, err = os.ReadFile(r.Path)
		}
		start := time.Now()
		if err == nil {
			err = r.run(context.Background(), data, &last)
		}
		if err := errors.Join(err, out.Encode(time.Since(start).Seconds())); err != nil {
			log.Fatal(err)
		}
	}
}

// run reads or fits data, or computes a result of the last fit.
func (r request) run(ctx context.Context, data []byte, last *analysis.Separated) error {
	var file *format.File
	var table format.Table
	var err error
	if data != nil {
		if file, err = format.Read("", format.Limits{}, format.Input{Data: data}); err != nil {
			return err
		}
	}
	window := analysis.Window{Points: r.Points}
	switch r.Do {
	case "read":
		visit(file)
		return nil
	case "fit":
		return fit(ctx, file, r.Params, last)
	case "components":
		_, err := last.Components(ctx)
		return err
	case "plot":
		figure, err := plot.Sources(ctx, *last, nil, window)
		if err != nil {
			return err
		}
		return figure.Write(io.Discard, r.Format)
	case "mixtures":
		table, err = last.Mixtures(ctx, window)
	case "sources":
		table, err = last.Sources(ctx, nil, window)
	case "reconstruction":
		table, err = last.Reconstruction(ctx, []int{0}, nil, window)
	case "transform":
		var matched analysis.Separated
		if matched, err = analysis.Match(last.Model, file, &last.Selection, nil); err == nil {
			table, err = matched.Sources(ctx, nil, window)
		}
	default:
		err = fmt.Errorf("unknown request %q", r.Do)
	}
	if err != nil {
		return err
	}
	return format.Write(io.Discard, r.Format, table)
}

func fit(ctx context.Context, file *format.File, params separation.Params, last *analysis.Separated) error {
	plan, err := separation.Prepare(file.Recording, params)
	if err != nil {
		return err
	}
	result, err := plan.Fit(ctx, file.Recording, separation.Run{})
	if err == nil {
		*last = analysis.Separated{Data: analysis.Data{File: file, Selection: plan.Selection}, Model: result.Model}
	}
	return err
}

// visit decodes every value, since binary formats are read lazily.
func visit(file *format.File) {
	const run = 256
	samples, channels := file.Dims()
	buffers := make([]float64, parallel.Threads()*run*channels)
	parallel.For((samples+run-1)/run, func(task, thread int) {
		file.ReadRows(buffers[thread*run*channels:][:min(run, samples-task*run)*channels], task*run)
	})
}
