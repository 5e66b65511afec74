package format

import (
	"fmt"
	"math"
	"strconv"
	"testing"
)

// The step is right if step²/12 is the variance of the error that saving really made.
func TestStepPredictsTheRoundingError(t *testing.T) {
	printed := func(verb string) func(float64) string {
		return func(v float64) string { return fmt.Sprintf(verb, v) }
	}
	for name, save := range map[string]func(float64) string{
		"fixed decimals":     printed("%.2f"),
		"integers":           printed("%.0f"),
		"significant digits": printed("%.4g"),
		"seven digits":       printed("%.7g"),
		"exponents":          printed("%.4e"),
		"tenths at length":   func(v float64) string { return fmt.Sprintf("%.18e", math.Round(v*10)/10) },
		"padded digits": func(v float64) string {
			v, _ = strconv.ParseFloat(fmt.Sprintf("%.4e", v), 64)
			return fmt.Sprintf("%.7e", v)
		},
		"binary steps":         func(v float64) string { return fmt.Sprint(math.Round(v*64) / 64) },
		"float32 at length":    func(v float64) string { return fmt.Sprintf("%.18e", float32(v)) },
		"float32, nine digits": func(v float64) string { return fmt.Sprintf("%.9g", float32(v)) },
		"float32, shortest":    func(v float64) string { return fmt.Sprint(float32(v)) },
	} {
		for _, offset := range []float64{0, 4000} {
			var text []byte
			exact := noise(5000, 1).Data
			for i := range exact {
				exact[i] = 37*exact[i] + offset
				text = append(append(text, save(exact[i])...), '\n')
			}
			f := read(t, text)
			var squares float64
			for i, v := range values(f) {
				squares += (v - exact[i]) * (v - exact[i])
			}
			if ratio := math.Sqrt(12*squares/5000) / f.Channels[0].Step; ratio < 0.6 || ratio > 1.5 {
				t.Errorf("%s around %g: the error is %.2f times what step %g predicts", name, offset, ratio, f.Channels[0].Step)
			}
		}
	}
}

func TestStepOfArrays(t *testing.T) {
	tenths, levels, tiny := make([]float32, 500), make([]float64, 500), noise(500, 1).Data
	for i, v := range tiny {
		tenths[i], levels[i], tiny[i] = float32(math.Round(300*v)/10), 1000*float64(i%2), 1e-200*v
	}
	step := func(descr string, body any) float64 {
		return read(t, npyFile(descr, "False", "(500,)", body)).Channels[0].Step
	}
	if got := step("'<f4'", tenths); got != 0.1 {
		t.Errorf("tenths in float32 have step %g", got)
	}
	for i := 0; i < len(tenths); i += 50 {
		tenths[i] = 9.9e37
	}
	if got := step("'<f4'", tenths); got != 0.1 {
		t.Errorf("tenths with glitches have step %g", got)
	}
	if got := step("'<f8'", levels); got != 0 {
		t.Errorf("two exact levels have step %g", got)
	}
	if got := step("'<f8'", tiny); got <= 0 || got > 1e-215 {
		t.Errorf("full precision near 1e-200 has step %g", got)
	}
	if got := step("'<i2'", make([]int16, 500)); got != 1 {
		t.Errorf("integers have step %g", got)
	}
}
