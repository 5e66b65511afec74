package example

import (
	"math"
	"math/rand/v2"
)

const voiceRate = 16000

func voices(rng *rand.Rand) scene {
	const samples = 5 * voiceRate
	return scene{rate: voiceRate,
		sources: [][]float64{voice(rng, samples, 105, 0.95), voice(rng, samples, 175, 1.1), voice(rng, samples, 260, 1.25)},
		sensors: []sensor{
			{name: "left", gains: []float64{0.070, 0.045, 0.025}},
			{name: "middle", gains: []float64{0.045, 0.065, 0.040}},
			{name: "right", gains: []float64{0.035, 0.030, 0.060}},
		},
	}
}

// voice babbles: a buzz at about the given pitch passes through the resonances of one vowel after
// another. A shorter throat scales the resonances up.
func voice(rng *rand.Rand, samples int, pitch, throat float64) []float64 {
	vowels := [][3]float64{{730, 1090, 2440}, {530, 1840, 2480}, {270, 2290, 3010}, {570, 840, 2410}, {300, 870, 2240}}
	out := make([]float64, samples)
	for start := rng.IntN(voiceRate / 4); start < samples; {
		syllable := out[start:min(samples, start+int(between(rng, 0.14, 0.32)*voiceRate))]
		var formants [3]resonator
		for i, hertz := range vowels[rng.IntN(len(vowels))] {
			formants[i].tune(hertz*throat, 90, voiceRate)
		}
		from, to, loudness := between(rng, 0.9, 1.2), between(rng, 0.8, 1.1), between(rng, 0.6, 1)
		var phase float64
		for i := range syllable {
			along := float64(i) / float64(len(syllable))
			phase = math.Mod(phase+pitch*(from+(to-from)*along)/voiceRate, 1)
			v := 2*phase - 1 + 0.05*rng.NormFloat64()
			for f := range formants {
				v = formants[f].next(v)
			}
			syllable[i] = loudness * math.Sin(math.Pi*along) * v
		}
		start += len(syllable)
		if rng.IntN(3) == 0 {
			start += int(between(rng, 0.1, 0.4) * voiceRate)
		}
	}
	for i := range out {
		out[i] += 0.002 * rng.NormFloat64() // no room is silent
	}
	return out
}
