package mine

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// The full batch is taken in blocks, a round of them at a time, so that the critic's memory and the
// wait for a cancel do not grow with the recording.
const (
	block = nn.MaxPart
	round = 16
)

// A critic is the paper's network M, which gives every component's bound
//
//	Lᵢ = E M(yᵢ, y₋ᵢ) − log E exp M(yᵢ permuted, y₋ᵢ)
type critic struct {
	*nn.Network
	team    *parallel.Team
	workers []worker // by thread

	slots        nn.Mat // the gradient from each block of a round
	tallies      [round]tally
	joint, apart []float32 // gradients
}

type worker struct {
	pass          *nn.Pass
	input, dInput nn.Mat
}

func newCritic(team *parallel.Team, network *nn.Network) *critic {
	c := &critic{Network: network, team: team, workers: make([]worker, team.Threads())}
	size := len(c.Weights)
	c.slots, c.joint, c.apart = kernel.New[float32](round, size), make([]float32, size), make([]float32, size)
	return c
}

func newNetwork(n int, random *rand.Rand) *nn.Network {
	return nn.NewNetwork(random, n, 64, 64, 64, 64, 64, 64, 1)
}

// A tally is Σ exp of some scores, held as sum·exp(top) so that it cannot overflow.
type tally struct {
	top float32
	sum float64
}

// add takes in another tally, and gives the factors by which the terms of each were scaled.
func (t *tally) add(other tally) (own, others float32) {
	if t.sum == 0 {
		t.top = other.top
	}
	top := max(t.top, other.top)
	scale := func(from float32) float64 { return math.Exp(max(float64(from-top), -30)) }
	a, b := scale(t.top), scale(other.top)
	*t = tally{top, a*t.sum + b*other.sum}
	return float32(a), float32(b)
}

// gradient gives that of −Σ Lᵢ with respect to the weights. It is valid until the next call.
func (c *critic) gradient(y nn.Mat, order []uint32) []float32 {
	clear(c.joint)
	for i := range y.Rows {
		c.sweep(y, i, nil, func(b scored) {
			nn.Affine(b.scores, 0, b.scores, -1/float32(y.Cols))
			b.pass.Backward(c.cleared(b.slot))
		}, func(slot int) { nn.Add(c.joint, c.slots.Row(slot)) })

		var total tally
		clear(c.apart)
		c.sweep(y, i, order, func(b scored) {
			c.tallies[b.slot] = exponentiate(b.scores)
			b.pass.Backward(c.cleared(b.slot))
		}, func(slot int) {
			own, others := total.add(c.tallies[slot])
			nn.Combine(c.apart, own, c.apart, others, c.slots.Row(slot), 0)
		})
		nn.Combine(c.joint, 1, c.joint, float32(1/total.sum), c.apart, 0)
	}
	return c.joint
}

func (c *critic) cleared(slot int) []float32 {
	clear(c.slots.Row(slot))
	return c.slots.Row(slot)
}

// bound gives Σ Lᵢ, and sets dy to its gradient.
func (c *critic) bound(dy, y nn.Mat, order []uint32) (sum float64) {
	clear(dy.Data)
	count := float64(y.Cols)
	for i := range y.Rows {
		c.sweep(y, i, nil, func(b scored) {
			scores, _ := nn.Moments(b.scores, b.scores)
			c.tallies[b.slot].sum = float64(scores)
			nn.Affine(b.scores, 0, b.scores, float32(1/count))
			b.addTo(dy, i, nil)
		}, func(slot int) { sum += c.tallies[slot].sum / count })

		var total tally
		c.sweep(y, i, order, func(b scored) { c.tallies[b.slot] = exponentiate(b.scores) }, func(slot int) { total.add(c.tallies[slot]) })
		sum -= float64(total.top) + math.Log(total.sum/count)
		c.sweep(y, i, order, func(b scored) {
			share := math.Exp(max(float64(exponentiate(b.scores).top-total.top), -30)) / total.sum
			nn.Affine(b.scores, float32(-share), b.scores, 0)
			b.addTo(dy, i, order)
		}, func(int) {})
	}
	return sum
}

// A scored is a block that has gone forward through the critic.
type scored struct {
	slot, start int
	scores      []float32
	worker
}

// sweep scores every sample with yᵢ first, in the given order unless that is nil. It calls work on the
// blocks of a round at once, and then merge on each in turn.
func (c *critic) sweep(y nn.Mat, i int, order []uint32, work func(scored), merge func(slot int)) {
	inRounds(c.team, y.Cols, func(slot, thread, start, cols int) {
		w := &c.workers[thread]
		if w.pass == nil {
			*w = worker{c.NewPass(block), nn.WithOnes(y.Rows, block), kernel.New[float32](y.Rows, block)}
		}
		w.input.Cols, w.dInput.Cols = cols, cols
		x := w.input
		for j := range y.Rows {
			copy(x.Row(position(j, i)), y.Row(j)[start:])
		}
		for k := 0; k < cols && order != nil; k++ {
			x.Data[k] = y.Row(i)[order[start+k]]
		}
		work(scored{slot, start, w.pass.Forward(x), *w})
	}, merge)
}

// addTo takes the derivatives that replaced the scores back to the samples, and adds them to dy.
func (b scored) addTo(dy nn.Mat, i int, order []uint32) {
	b.pass.Backward(nil)
	b.pass.InputGradient(b.dInput)
	for j := range dy.Rows {
		row, d := dy.Row(j), b.dInput.Row(position(j, i))
		if j != i || order == nil {
			nn.Add(row[b.start:][:len(d)], d)
			continue
		}
		for k, v := range d {
			row[order[b.start+k]] += v
		}
	}
}

// position is the input that takes component j, when component i comes first.
func position(j, i int) int {
	switch {
	case j == i:
		return 0
	case j < i:
		return j + 1
	}
	return j
}

// inRounds calls work on each block of so many samples, and merge after each round on the slots it used.
func inRounds(team *parallel.Team, samples int, work func(slot, thread, start, cols int), merge func(slot int)) {
	for first := 0; first < samples; first += round * block {
		slots := min(round, (samples-first+block-1)/block)
		team.For(slots, func(slot, thread int) {
			start := first + slot*block
			work(slot, thread, start, min(block, samples-start))
		})
		for slot := range slots {
			merge(slot)
		}
	}
}

// exponentiate replaces scores by the terms of their tally.
func exponentiate(scores []float32) tally {
	top := nn.Greatest(scores)
	nn.Affine(scores, 1, scores, -top)
	kernel.Exp(scores)
	sum, _ := nn.Moments(scores, scores)
	return tally{top, float64(sum)}
}
