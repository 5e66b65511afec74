package tuned

import (
	"math"

	"github.com/unmix-dev/unmix/separation/method"
)

// A stage is a stretch of training with fixed settings.
type stage struct {
	method.Stage
	parts       int     // of a batch
	averaged    int     // epochs whose mean is the estimate
	intervals   int     // of the edge branch's splines; 0 turns the branch off
	correlation float64 // the most that two components may have
	rate        float64 // of the matrix
	mapRate     float64 // of the post-nonlinear maps; 0 leaves them as they are
}

// rough finds n sources roughly, with ReLU units alone. The edge branch is content at any stationary
// point of the mutual information, so this early it would hold the encoder at a saddle.
func rough(n int) stage {
	return stage{Stage: method.Stage{Patience: 20, Fall: 0.01, Wait: 8 * n}, parts: 2, averaged: 1, rate: 0.01}
}

// retry is the rough stage of a restart, which is quicker to give up.
func retry(n int) stage {
	s := rough(n)
	s.Stage = method.Stage{Patience: 10, Fall: 0.005, Wait: 4 * n}
	return s
}

// fine gives the stages that follow the rough ones.
func fine(n, samples int, postNonlinear bool) []stage {
	// An odd number has no knot at zero, where the score of a peaked density jumps.
	intervals := min(max(4*int(math.Round(0.16*math.Cbrt(float64(samples)))), 8), maxKnots) - 1
	rate := min(0.01, 0.3/(float64(intervals)*math.Sqrt(float64(n))))
	until := func(patience int) method.Stage { return method.Stage{Patience: patience, Fall: 0.001} }
	if postNonlinear { // the maps change the channels' covariance, so the matrix must be free
		return []stage{
			{until(10), 2, 1, intervals, 0, rate, 0},
			{until(20), 2, 1, intervals, 1, rate / 2, 0.01},
			{until(10), 4, 4, intervals, 1, rate / 4, 0.005},
			{until(10), 4, 4, intervals, 1, rate / 8, 0.0025},
		}
	}
	// Samples of independent sources are a little correlated. With no cap, a weak source such as a
	// fetus's heart is lost to a second copy of a strong one.
	return []stage{
		{until(10), 2, 1, intervals, 0, rate, 0},
		{until(10), 2, 1, intervals, 0, rate / 2, 0},
		{until(4), 4, 4, intervals, 0.1, rate / 4, 0},
		{until(4), 4, 4, intervals, 0.1, rate / 8, 0},
	}
}
