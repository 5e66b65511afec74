package separation

import (
	"testing"

	"github.com/unmix-dev/unmix/separation/method"
)

func TestPlateau(t *testing.T) {
	stage := method.Stage{Patience: 3, Fall: 0.1, Wait: 6}
	for name, c := range map[string]struct {
		smi       []float64 // the stage levels off at the last
		bestEpoch int
	}{
		"a fall, then a rise":          {[]float64{9, 7, 8, 8, 8}, 2},
		"falls too small to count":     {[]float64{9, 7, 6.97, 6.94, 6.91}, 5},
		"small falls that add up":      {[]float64{9, 7, 6.94, 6.88, 6.88, 6.88, 6.88}, 4},
		"a flat start, then a descent": {[]float64{9, 9, 9, 9, 9, 9, 7, 7, 7, 7}, 7},
		"flat for longer than Wait":    {[]float64{9, 9, 8.5, 9, 9, 9, 9}, 3},
	} {
		var p plateau[int]
		for i, smi := range c.smi {
			if got, want := p.reached(scored[int]{epoch: i + 1, smi: smi}, stage), i == len(c.smi)-1; got != want {
				t.Errorf("%s: levelled off is %v after epoch %d", name, got, i+1)
			}
		}
		if p.best.epoch != c.bestEpoch {
			t.Errorf("%s: the best epoch is %d, want %d", name, p.best.epoch, c.bestEpoch)
		}
	}
}
