package tuned

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
)

const (
	steps    = 32 // in an epoch, however long the recording
	maxParts = 4  // in a step's batch
)

// A trainer plays the encoder against the critic.
type trainer struct {
	input *nn.Input
	deck  *nn.Deck
	rules Rules
	stage stage

	w     nn.Mat
	game  Game
	edges *edges

	encoderOpt, criticOpt, edgeOpt *nn.Optimiser

	samples       []uint32
	shifts        []int
	rounds        []*Round // by thread
	z             []nn.Mat // likewise
	factor, moved nn.Mat   // like w

	// These hold a row for each part of the batch. dW is the relative gradient, Σ dy·yᵀ.
	dW, dCritic, dEdges, losses nn.Mat
}

func newTrainer(input *nn.Input, rules Rules) *trainer {
	n, threads := input.Data.Components, input.Data.Team.Threads()
	t := &trainer{
		input: input, deck: nn.NewDeck(input.Data.Samples, input.Random), rules: rules, game: rules.NewGame(n, input.Random),
		samples: make([]uint32, maxParts*Part), shifts: make([]int, n), rounds: make([]*Round, threads), z: make([]nn.Mat, threads),
		factor: kernel.Shape(make([]float32, n*n), n), moved: kernel.Shape(make([]float32, n*n), n),
		dW: kernel.New[float32](maxParts, n*n), losses: kernel.New[float32](maxParts, 2),
	}
	t.dCritic = kernel.New[float32](maxParts, len(t.game.Weights()))
	return t
}

// begin starts a stage from an encoder. The ReLU units go on as they are, and so does the edge branch
// unless its knots change.
func (t *trainer) begin(s stage, from nn.Estimate) {
	if s.intervals != t.stage.intervals {
		t.edges = newEdges(len(t.shifts), s.intervals)
		t.dEdges = kernel.New[float32](maxParts, len(t.edges.weights.Data))
		t.encoderOpt, t.criticOpt, t.edgeOpt = adam(0), adam(0.01), adam(0)
	}
	t.stage, t.w = s, linalg.Narrow(from.W)
	t.encoderOpt.Rate, t.edgeOpt.Rate, t.criticOpt.Decay = s.rate, s.edgeRate, s.decay
	if s.mapRate > 0 {
		t.input.Shape = from.Shape
		t.input.Learn(adam(s.mapRate), s.parts)
	}
}

// adam has no momentum, which would make the two players circle each other.
func adam(rate float64) *nn.Optimiser { return nn.Adam(rate, 0, 0.99) }

// epoch gives the mean of the encoder, which is steadier than its last value, and the mean losses.
func (t *trainer) epoch() (*mat.Dense, map[string]float64) {
	sum := kernel.Shape(make([]float32, len(t.w.Data)), t.w.Cols)
	var loss [2]float64
	for range steps {
		t.deck.Deal(t.samples[:t.stage.parts*Part])
		nn.Shifts(t.shifts, Part, t.input.Random)
		t.input.Data.Team.For(t.stage.parts, t.play)
		t.updateCritic()
		t.updateEncoder()
		nn.Add(sum.Data, t.w.Data)
		for k, v := range t.total(t.losses) {
			loss[k] += float64(v) / float64(steps*t.stage.parts)
		}
	}
	if t.stage.correlation == 0 {
		return linalg.Polar(nn.Widen(sum)), t.game.Losses(loss)
	}
	return linalg.UnitRows(nn.Widen(sum)), t.game.Losses(loss)
}

// play sets the gradients of the critic's loss on part k of the batch. The data is white and w's rows
// have unit length, so the batch needs no normalising, whose noise would blur a density's sharp edges.
func (t *trainer) play(k, thread int) {
	n := t.w.Rows
	if t.rounds[thread] == nil {
		t.rounds[thread], t.z[thread] = newRound(n, t.rules, t.game), kernel.New[float32](t.w.Cols, Part)
	}
	r, z := t.rounds[thread], t.z[thread]
	t.input.Select(z, k, t.samples[k*Part:][:Part])
	kernel.Mul(r.y, t.w, z)
	for _, gradient := range [...]nn.Mat{t.dCritic, t.dEdges, t.dW} {
		clear(gradient.Row(k))
	}
	r.DWeights = t.dCritic.Row(k)
	r.play(t.shifts, t.edges, t.dEdges.Row(k))
	dW := kernel.Shape(t.dW.Row(k), n)
	if t.stage.exact {
		r.throughEdges(t.edges)
	} else {
		r.addEdgesApart(dW)
	}
	dy := r.gather(t.shifts)
	kernel.AddDots(dW, dy, r.y)
	t.input.Backward(k, t.w, dy)
	copy(t.losses.Row(k), r.Loss[:])
}

func (t *trainer) updateCritic() {
	t.criticOpt.Step(t.game.Weights(), t.total(t.dCritic))
	t.edgeOpt.Step(t.edges.weights.Data, t.total(t.dEdges))
	t.edges.publish()
}

// updateEncoder moves up the critic's loss.
func (t *trainer) updateEncoder() {
	t.input.Update(-1)
	n, g := t.w.Rows, t.total(t.dW)
	if !t.stage.exact && t.stage.correlation > 0 { // the part that addEdgesApart leaves out
		nn.Combine(g, 1, g, -t.rules.Blind*float32(t.stage.parts*Part), t.correlations().Data, 0)
	}
	for i := range n {
		g[i*n+i] = 0                                         // rows keep their length
		for j := 0; j < i && t.stage.correlation == 0; j++ { // and here their angles
			g[i*n+j] -= g[j*n+i]
			g[j*n+i] = -g[i*n+j]
		}
	}
	clear(t.factor.Data)
	t.encoderOpt.Step(t.factor.Data, g)
	t.move(-1)

	// A step of Newton and Schulz's iteration leads back to unit variance and the correlation allowed.
	c, limit := t.correlations(), float32(t.stage.correlation)
	for i := range n {
		row := c.Row(i)
		excess := row[i] - 1
		for j := 0; j < n && limit > 0; j++ {
			row[j] -= min(max(row[j], -limit), limit)
		}
		row[i] = excess
	}
	t.move(-0.5)
}

// correlations sets factor to the components' covariance, and gives it.
func (t *trainer) correlations() nn.Mat {
	clear(t.factor.Data)
	kernel.AddDots(t.factor, t.w, t.w)
	return t.factor
}

// move adds scale·factor·w to w.
func (t *trainer) move(scale float32) {
	kernel.Mul(t.moved, t.factor, t.w)
	nn.Combine(t.w.Data, 1, t.w.Data, scale, t.moved.Data, 0)
}

func (t *trainer) total(m nn.Mat) []float32 { return nn.Total(m.Part(0, 0, t.stage.parts, m.Cols)) }
