package analysis

import (
	"context"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Spectrum is a one-sided power density. Without a sample rate, frequencies are in cycles a sample.
type Spectrum struct {
	Frequencies []float64 `json:"frequencies"`
	Power       []float64 `json:"power"`
}

// segmentLength resolves half a hertz if it can, while leaving several segments to average.
func segmentLength(samples int, rate float64) int {
	const shortest, longest = 1024, 4096
	wanted := min(max(int(min(4*rate, longest)), shortest), max(samples/4, min(samples, 16)))
	return 1 << (bits.Len(uint(wanted)) - 1)
}

// spectraOf estimates each channel's spectrum by Welch's method. Segments overlap by half, or are
// spread evenly through a long recording.
func spectraOf(ctx context.Context, x signal.Signal, rate float64) []Spectrum {
	const mostSegments, mostTasks = 128, 8
	samples, channels := x.Dims()
	length := segmentLength(samples, rate)
	bins := length/2 + 1
	segments := min(mostSegments, 2*samples/length-1)
	taper := window.Hann(slices.Repeat([]float64{1}, length+1))[:length]

	sums := make([][]float64, min(segments, mostTasks))
	parallel.For(len(sums), func(task, _ int) {
		sums[task] = make([]float64, channels*bins)
		fft := fourier.NewFFT(length)
		rows, segment, coefficients := make([]float64, length*channels), make([]float64, length), make([]complex128, bins)
		for i := task; i < segments && ctx.Err() == nil; i += len(sums) {
			x.ReadRows(rows, i*(samples-length)/max(1, segments-1))
			for c := range channels {
				for t := range segment {
					segment[t] = rows[t*channels+c]
				}
				floats.AddConst(-floats.Sum(segment)/float64(length), segment)
				floats.Mul(segment, taper)
				for f, z := range fft.Coefficients(coefficients, segment) {
					sums[task][c*bins+f] += real(z)*real(z) + imag(z)*imag(z)
				}
			}
		}
	})

	if rate == 0 {
		rate = 1
	}
	power := make([]float64, channels*bins)
	for _, sum := range sums {
		floats.AddScaled(power, 2/(rate*floats.Dot(taper, taper)*float64(segments)), sum)
	}
	frequencies := floats.Span(make([]float64, bins), 0, rate/2)
	spectra := make([]Spectrum, channels)
	for c := range spectra {
		spectra[c] = Spectrum{frequencies, power[c*bins:][:bins]}
		// The two end bins have no mirror image to fold in.
		spectra[c].Power[0] /= 2
		spectra[c].Power[bins-1] /= 2
	}
	return spectra
}
