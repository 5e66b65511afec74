package example

import (
	"math"
	"math/rand/v2"
)

// eeg is in microvolts. Its first source is the blinks.
func eeg(rng *rand.Rand) scene {
	const rate, samples = 250, 60 * 250
	blink := func(t float64) float64 { return bump(t, 0, 0.05) + 0.4*bump(t, 0.1, 0.08) }
	clench := func(t float64) float64 { return bump(t, 0, 0.25) * rng.NormFloat64() }
	s := scene{rate: rate,
		sources: [][]float64{
			events(rng, samples, rate, 2, 6, blink),
			rhythm(rng, samples, rate, 10, 1.5),
			rhythm(rng, samples, rate, 6, 2),
			events(rng, samples, rate, 8, 16, clench),
			rhythm(rng, samples, rate, 20, 5),
			rhythm(rng, samples, rate, 12, 2),
			sampled(samples, rate, func(t float64) float64 { return sine(50, t) + 0.1*rng.NormFloat64() }),
			events(rng, samples, rate, 0.8, 0.9, heartbeat(1, 0.2)),
		},
		sensors: []sensor{
			{name: "Fp1", gains: []float64{38, 2, 7, 2, 3, 1, 2, 0.5}},
			{name: "Fp2", gains: []float64{36, 2, 8, 3, -2, 2, 3, -0.5}},
			{name: "Fz", gains: []float64{18, 4, 12, 1, 1, 2, 1, 0}},
			{name: "C3", gains: []float64{9, 6, 4, 3, 7, 2, 1, 1}},
			{name: "C4", gains: []float64{9, 6, 4, 4, 1, 8, 1, -1}},
			{name: "T8", gains: []float64{6, 4, 1, 11, 0, 3, 2, -2}},
			{name: "O1", gains: []float64{3, 16, -2, 1, 2, 0, 1, 3}},
			{name: "O2", gains: []float64{3, 15, -2, 2, -1, 2, 4, -1}},
		},
	}
	for i := range s.sensors {
		hertz, shift := between(rng, 0.01, 0.04), between(rng, 0, 100)
		s.sensors[i].drift = sampled(samples, rate, func(t float64) float64 { return 2 * sine(hertz, t+shift) })
	}
	return s
}

// ecg is in microvolts. A heart is a turning dipole, so the mother's fills two sources. The third is the fetus.
func ecg(rng *rand.Rand) scene {
	const rate, samples = 500, 10 * 500
	const mother, fetus = 60.0 / 78, 60.0 / 140 // seconds a beat
	sideways := func(t float64) float64 { return bump(t, -0.014, 0.008) - bump(t, 0.014, 0.008) }
	return scene{rate: rate, timed: true,
		sources: [][]float64{
			events(rng, samples, rate, mother, mother, heartbeat(1, 0.25)),
			events(rng, samples, rate, mother, mother, sideways),
			events(rng, samples, rate, 0.99*fetus, 1.01*fetus, heartbeat(0.5, 0.08)),
			sampled(samples, rate, func(t float64) float64 { return sine(0.3, t) + 0.05*rng.NormFloat64() }),
			sampled(samples, rate, func(t float64) float64 { return sine(50, t) + 0.1*rng.NormFloat64() }),
			sampled(samples, rate, func(float64) float64 { return rng.NormFloat64() }),
		},
		sensors: []sensor{
			{name: "chest1", gains: []float64{180, 60, 0.3, 25, 2, 1}},
			{name: "chest2", gains: []float64{-110, 120, 0.2, -30, 1, 1.5}},
			{name: "belly1", gains: []float64{60, -25, 5, 22, 3, 2}},
			{name: "belly2", gains: []float64{45, 30, -4, 35, -2, 2}},
			{name: "belly3", gains: []float64{-50, 15, 6, 18, -3, -1}},
			{name: "belly4", gains: []float64{35, -40, 3, -26, 3, -2}},
		},
	}
}

// heartbeat is the P, Q, R, S and T waves, at a share of an adult's duration.
func heartbeat(duration, tWave float64) func(float64) float64 {
	return func(t float64) float64 {
		t /= duration
		return 0.1*bump(t, -0.16, 0.025) - 0.12*bump(t, -0.025, 0.008) + bump(t, 0, 0.01) - 0.22*bump(t, 0.028, 0.009) + tWave*bump(t, 0.24, 0.045)
	}
}

// events repeats a shape, which fades within a second of time 0, at intervals within a range, over faint noise.
func events(rng *rand.Rand, samples int, rate, least, most float64, shape func(t float64) float64) []float64 {
	out := sampled(samples, rate, func(float64) float64 { return 0.01 * rng.NormFloat64() })
	for at := least / 2; at*rate < float64(samples); at += between(rng, least, most) {
		for i := max(0, int((at-1)*rate)); i < min(samples, int((at+1)*rate)); i++ {
			out[i] += shape(float64(i)/rate - at)
		}
	}
	return out
}

// rhythm is noise in one band that waxes and wanes, as the brain's rhythms do.
func rhythm(rng *rand.Rand, samples int, rate, hertz, bandwidth float64) []float64 {
	var band resonator
	band.tune(hertz, bandwidth, rate)
	slow, shift := between(rng, 0.1, 0.3), between(rng, 0, 10)
	return sampled(samples, rate, func(t float64) float64 {
		return math.Exp(sine(slow, t+shift)) * band.next(rng.NormFloat64())
	})
}
