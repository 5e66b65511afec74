package example

import (
	"bytes"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

func column(x signal.Signal, c int) []float64 {
	return signal.Collect(signal.Columns(x, []int{c})).Data
}

func TestEachExampleSeparatesByDefault(t *testing.T) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			e, _ := Get(name)
			var saved bytes.Buffer
			if err := format.Write(&saved, e.Format, e.Table); err != nil {
				t.Fatal(err)
			}
			file, err := format.Read("", format.Limits{}, format.Input{Data: saved.Bytes()})
			if err != nil {
				t.Fatal(err)
			}
			plan, err := separation.Prepare(file.Recording, nil)
			if err != nil {
				t.Fatal(err)
			}
			result, err := plan.Fit(t.Context(), file.Recording, separation.Run{})
			if err != nil || !result.Converged || len(result.Warnings) > 0 || plan.Selection.SampleRate != e.Table.SampleRate {
				t.Fatalf("%+v at %v Hz, %v", result, plan.Selection.SampleRate, err)
			}
			steady, _ := plan.Selection.ForFit(t.Context(), file.Recording)
			truth := &signal.Recording{Signal: e.Sources}
			alike, _ := screen.Select(truth, screen.Options{SampleRate: e.Table.SampleRate, Highpass: &plan.Selection.Highpass})
			steadyTruth, _ := alike.ForFit(t.Context(), truth)
			found := signal.Collect(result.Model.Transform(steady.Signal))
			for source := range e.Sources.Channels {
				var best float64
				for k := range found.Channels {
					best = max(best, math.Abs(stat.Correlation(column(steadyTruth.Signal, source), column(found, k), nil)))
				}
				if best < 0.95 {
					t.Errorf("source %d is found with correlation %.3f", source, best)
				}
			}
		})
	}
}
