package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/smi"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// escape leaves local minima, in which mixtures of sources pass for Gaussian ones. It
// tries every turn of each pair of the most Gaussian components, and keeps the one of least entropy.
func escape(scorer *smi.Scorer, w *mat.Dense) *mat.Dense {
	const candidates, samples, sweeps = 12, 4096, 4
	order := make([]int, w.RawMatrix().Rows)
	floats.Argsort(scorer.Entropies(w), order)
	order = order[max(0, len(order)-candidates):]

	w = mat.DenseCopyOf(w)
	search := newTurnSearch(scorer.Sample.Subsample(samples))
	settled := map[[2]int]bool{} // pairs that have not changed since they were tried
	for range sweeps {
		for a, i := range order {
			for _, j := range order[:a] {
				if settled[[2]int{i, j}] {
					continue
				}
				if angle := search.best(w.RawRowView(i), w.RawRowView(j)); angle != 0 {
					linalg.Rotate(w, i, j, angle)
					for pair := range settled {
						if pair[0] == i || pair[0] == j || pair[1] == i || pair[1] == j {
							delete(settled, pair)
						}
					}
				}
				settled[[2]int{i, j}] = true
			}
		}
	}
	return w
}

// A turnSearch scores the turns of a pair of components.
type turnSearch struct {
	data       *tiles.Data
	pair       kernel.Mat[float32]
	turned     []kernel.Mat[float32] // by thread
	estimators []*smi.Estimator      // by thread
}

func newTurnSearch(data *tiles.Data) *turnSearch {
	s := &turnSearch{data: data, pair: kernel.New[float32](2, data.Samples)}
	for range data.Team.Threads() {
		s.turned = append(s.turned, kernel.New[float32](2, data.Samples))
		s.estimators = append(s.estimators, smi.NewEstimator(data.Samples, 512))
	}
	return s
}

// best is the angle by which to turn the components with these weights.
func (s *turnSearch) best(first, second []float64) float64 {
	const turns = 12
	s.data.Project(s.pair, linalg.Narrow(linalg.FromRows([][]float64{first, second})))
	angle := func(k int) float64 { return float64(k) * math.Pi / 2 / turns }
	aa, ab, bb := floats.Dot(first, first), floats.Dot(first, second), floats.Dot(second, second)
	unit := func(a, b float64) []float32 { // weights for a component of unit variance
		length := math.Sqrt(a*a*aa + 2*a*b*ab + b*b*bb)
		return []float32{float32(a / length), float32(b / length)}
	}
	var entropies [turns]float64
	s.data.Team.For(turns, func(k, thread int) {
		sin, cos := math.Sincos(angle(k))
		y, estimator := s.turned[thread], s.estimators[thread]
		kernel.Mul(y, kernel.Shape(append(unit(cos, sin), unit(-sin, cos)...), 2), s.pair)
		entropies[k] = estimator.Entropy(y.Row(0)) + estimator.Entropy(y.Row(1))
	})
	entropies[0] -= 10 / float64(s.data.Samples) // what chance alone could gain
	return angle(floats.MinIdx(entropies[:]))
}
