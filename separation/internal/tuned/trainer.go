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

// A trainer plays some rows of the encoder against a critic of their own.
type trainer struct {
	input *nn.Input
	deck  *nn.Deck
	rules Rules
	stage stage

	w     nn.Mat // its components × the data's
	game  Game
	edges *edges // nil while that branch is off

	encoderOpt, criticOpt, edgeOpt *nn.Optimiser

	samples []uint32
	shifts  []int
	rounds  []*Round // by thread
	z       []nn.Mat // likewise
	factor  nn.Mat   // components × components
	moved   nn.Mat   // like w

	// These hold a row for each part of the batch. dW is the relative gradient, Σ dy·yᵀ.
	dW, dCritic, dEdges, losses nn.Mat
}

func newTrainer(input *nn.Input, deck *nn.Deck, rules Rules, n int) *trainer {
	threads, width := input.Data.Team.Threads(), input.Data.Components
	t := &trainer{
		input: input, deck: deck, rules: rules, game: rules.NewGame(n, input.Random),
		encoderOpt: adam(0, 0), criticOpt: adam(0.012, 0.05),
		samples: make([]uint32, maxParts*Part), shifts: make([]int, n), rounds: make([]*Round, threads), z: make([]nn.Mat, threads),
		factor: kernel.Shape(make([]float32, n*n), n), moved: kernel.Shape(make([]float32, n*width), width),
		dW: kernel.New[float32](maxParts, n*n), losses: kernel.New[float32](maxParts, 2),
	}
	t.dCritic = kernel.New[float32](maxParts, len(t.game.Weights()))
	return t
}

// adam has no momentum, which would make the two players circle each other.
func adam(rate, decay float64) *nn.Optimiser {
	o := nn.Adam(rate, 0, 0.99)
	o.Decay = decay
	return o
}

// begin starts a stage from w.
func (t *trainer) begin(s stage, w *mat.Dense) {
	if t.edges == nil && s.intervals > 0 {
		t.edges = newEdges(len(t.shifts), s.intervals)
		t.dEdges = kernel.New[float32](maxParts, len(t.edges.weights.Data))
		t.encoderOpt, t.criticOpt, t.edgeOpt = adam(0, 0), adam(0.01, 0.3), adam(0.03, 0)
	}
	t.stage, t.w, t.encoderOpt.Rate = s, linalg.Narrow(w), s.rate
}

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
		t.rounds[thread], t.z[thread] = newRound(n, t.game, t.rules.EachAlone), kernel.New[float32](t.w.Cols, Part)
	}
	r, z := t.rounds[thread], t.z[thread]
	t.input.Select(z, k, t.samples[k*Part:][:Part])
	kernel.Mul(r.y, t.w, z)
	var dEdges []float32
	if t.edges != nil {
		dEdges = t.dEdges.Row(k)
	}
	r.DWeights = t.dCritic.Row(k)
	clear(dEdges)
	clear(r.DWeights)
	clear(t.dW.Row(k))
	r.run(t.shifts, t.edges, dEdges)
	kernel.AddDots(kernel.Shape(t.dW.Row(k), n), r.dy, r.y)
	t.input.Backward(k, t.w, r.dy)
	copy(t.losses.Row(k), r.Loss[:])
}

func (t *trainer) updateCritic() {
	t.criticOpt.Step(t.game.Weights(), t.total(t.dCritic))
	if t.edges != nil {
		t.edgeOpt.Step(t.edges.weights.Data, t.total(t.dEdges))
		t.edges.publish()
	}
}

// updateEncoder moves up the critic's loss.
func (t *trainer) updateEncoder() {
	t.input.Update(-1)
	n, g := t.w.Rows, t.total(t.dW)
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
	clear(t.factor.Data)
	kernel.AddDots(t.factor, t.w, t.w)
	limit := float32(t.stage.correlation)
	for i := range n {
		row := t.factor.Row(i)
		excess := row[i] - 1
		for j := 0; j < n && limit > 0; j++ {
			row[j] -= min(max(row[j], -limit), limit)
		}
		row[i] = excess
	}
	t.move(-0.5)
}

// move adds scale·factor·w to w.
func (t *trainer) move(scale float32) {
	kernel.Mul(t.moved, t.factor, t.w)
	nn.Combine(t.w.Data, 1, t.w.Data, scale, t.moved.Data, 0)
}

func (t *trainer) total(m nn.Mat) []float32 { return nn.Total(m.Part(0, 0, t.stage.parts, m.Cols)) }
