// Package nntest holds what the tests of the neural methods share.
package nntest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
)

// Gaussian makes a matrix of values with this deviation.
func Gaussian(random *rand.Rand, rows, cols int, deviation float64) kernel.Mat[float32] {
	m := kernel.New[float32](rows, cols)
	for i := range rows {
		Fill(m.Row(i), random, deviation)
	}
	return m
}

// Fill sets x to Gaussian values.
func Fill(x []float32, random *rand.Rand, deviation float64) {
	for k := range x {
		x[k] = float32(deviation * random.NormFloat64())
	}
}

// CheckGradient compares a gradient with central differences of loss, at some 30 of the values. The
// tolerance leaves room for float32, and for the kinks that a step of h crosses.
func CheckGradient(t *testing.T, name string, values, gradient []float32, h float32, loss func() float64) {
	t.Helper()
	gradient = slices.Clone(gradient)
	var miss, size float64
	for k := 0; k < len(values); k += len(values)/30 | 1 {
		value := values[k]
		values[k] = value + h
		above := loss()
		values[k] = value - h
		slope := (above - loss()) / float64(2*h)
		values[k] = value
		miss, size = math.Hypot(miss, slope-float64(gradient[k])), math.Hypot(size, slope)
	}
	if !(miss < 0.03*size) {
		t.Errorf("%s on %v: the gradient is %.3g away from differences of size %.3g", name, isa.Current, miss, size)
	}
}

// MatchGo checks that run gives the same values on every instruction set as in plain Go.
func MatchGo(t *testing.T, name string, run func(*rand.Rand) [][]float32) {
	t.Helper()
	var want []float32
	for set := range isa.Each {
		got := slices.Concat(run(rand.New(rand.NewPCG(1, 2)))...)
		if set == isa.Go {
			want = got
		}
		for k := range want {
			g, w := float64(got[k]), float64(want[k])
			if math.IsNaN(g) != math.IsNaN(w) || math.Abs(g-w) > 1e-4*(1+math.Abs(w)) {
				t.Fatalf("%s on %v: value %d is %g, want %g", name, set, k, g, w)
			}
		}
	}
}

// Measure reports the GFLOP/s of run on each instruction set.
func Measure(b *testing.B, name string, operations int, run func()) {
	for set := range isa.Each {
		b.Run(fmt.Sprintf("%s/%v", name, set), func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(operations)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
