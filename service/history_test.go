package service

import (
	"math"
	"testing"

	"github.com/unmix-dev/unmix/separation"
)

func TestRecorderKeepsEpochsThatCameDuringAWrite(t *testing.T) {
	var r recorder
	r.record(separation.Progress{Epoch: 1, SMI: 2})
	written := r.report()
	r.record(separation.Progress{Epoch: 2, SMI: math.NaN(), Losses: map[string]float64{"b": math.Inf(1), "a": 1e-9}})
	r.stored(written)

	const want = `{"epoch":2,"smi":null,"a":1e-09,"b":null}` + "\n"
	if rest := r.report().Epochs; rest.First != 2 || rest.Last != 2 || string(rest.Lines) != want {
		t.Errorf("epochs %d to %d: %s", rest.First, rest.Last, rest.Lines)
	}
}

func BenchmarkRecord(b *testing.B) {
	var r recorder
	p := separation.Progress{SMI: math.Pi, Losses: map[string]float64{"discriminator_loss": math.Ln2, "adversarial_loss": math.E, "reconstruction_loss": math.Phi}}
	for b.Loop() {
		if r.record(p); len(r.pending.Lines) > 1<<16 {
			r.stored(r.report())
		}
	}
}
