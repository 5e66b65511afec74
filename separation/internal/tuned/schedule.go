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
	intervals   int     // of the edge branch's splines
	correlation float64 // the most that two components may have
	exact       bool    // whether the encoder's gradient through the edges is: see addEdgesApart

	rate, edgeRate float64 // of the matrix and of the edge branch
	mapRate        float64 // of the post-nonlinear maps; 0 leaves them as they are
	decay          float64 // of the ReLU units
}

// schedule gives the stages for n components. The more there are, the fainter each source shows in a
// random mixture, and the slower and longer the first stage must be.
func schedule(n, samples int, postNonlinear bool) []stage {
	slow := min(1, 3/math.Sqrt(float64(n)))
	rough := stage{
		Stage: method.Stage{Patience: max(10, 2*n/3), Fall: 0.01, Wait: 4 * n},
		parts: 2, averaged: 1, intervals: 7, rate: 0.01 * slow, edgeRate: 0.01 * slow, decay: 0.05,
	}

	// An odd number has no knot at zero, where the score of a peaked density jumps.
	intervals := min(max(4*int(math.Round(math.Sqrt(float64(samples))/22)), 8), maxKnots) - 1
	rate := 0.15 / (float64(intervals) * math.Sqrt(float64(n)))
	fine := func(rate float64) stage {
		return stage{
			Stage: method.Stage{Patience: 6, Fall: 0.001},
			parts: 2, averaged: 1, intervals: intervals, rate: rate, edgeRate: 0.03 * slow, decay: 0.3,
		}
	}
	// Samples of independent sources are a little correlated. With no cap, a weak source such as a
	// fetus's heart is lost to a second copy of a strong one.
	free := func(rate float64, patience int, exact bool) stage {
		s := fine(rate)
		s.Patience, s.parts, s.averaged, s.correlation, s.exact = patience, maxParts, 4, 0.1, exact
		return s
	}
	if !postNonlinear {
		return []stage{rough, fine(rate), fine(rate / 3), free(rate/9, 4, false), free(rate/9, 6, true)}
	}

	// The maps change the channels' covariance, so correlation can no longer be told from the matrix.
	bent := func(rate, mapRate float64, patience int) stage {
		s := free(rate, patience, true)
		s.correlation, s.mapRate = 1, mapRate
		return s
	}
	return []stage{rough, fine(rate), bent(rate/2, 0.01, 10), bent(rate/4, 0.005, 6), bent(rate/8, 0.0025, 6)}
}
