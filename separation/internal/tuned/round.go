package tuned

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn"
)

//go:generate go run -C ../_gen . tuned

// Sizes.
const (
	Hidden = 32         // ReLU units in a critic
	Part   = nn.MaxPart // samples that one thread takes at a time
)

// A Game is what Anica and MINE differ in: the critic's network, and the loss.
type Game interface {
	// Weights are the network's, which the trainer changes between rounds.
	Weights() []float32
	// Player makes one thread's function for playing a round.
	Player() func(*Round)
	// Losses names the mean of the rounds' losses.
	Losses(loss [2]float64) map[string]float64
}

// Rules describe a method to the trainer.
type Rules struct {
	// NewGame starts a critic of n components.
	NewGame func(n int, random *rand.Rand) Game
	// EachAlone says that samples are set apart one component at a time, not all at once. Each
	// component's term is then differentiated through that component only.
	EachAlone bool
	// Blind is the loss's derivative by the score of a sample set apart, while all scores are zero.
	Blind float32
}

// A Round is Part samples for a Game to play. Its matrices have twice as many columns: the samples as
// they are, and then set apart by a cyclic shift of each component.
type Round struct {
	// The trainer sets these.
	X     nn.Mat // the components, then their energies, then a row of ones
	Edges nn.Mat // the edge branch's term for each component

	// The player sets these to the gradients of the critic's loss, whose opposite is the encoder's.
	DX, DEdges nn.Mat
	DWeights   []float32 // added to
	Loss       [2]float32

	rules        Rules
	player       func(*Round)
	y, dy, slope nn.Mat // the joint components, their gradient, and their energies' slopes
	others       nn.Mat // what each component is set apart from
	edge         *edgePass
}

// Joint is the first half of one of a Round's matrices.
func Joint(m nn.Mat) nn.Mat { return m.Part(0, 0, m.Rows, Part) }

// Apart is the second half.
func Apart(m nn.Mat) nn.Mat { return m.Part(0, Part, m.Rows, Part) }

func newRound(n int, rules Rules, game Game) *Round {
	r := &Round{
		X: nn.WithOnes(2*n, 2*Part), DX: kernel.New[float32](2*n, 2*Part), DEdges: kernel.New[float32](n, 2*Part),
		rules: rules, player: game.Player(), dy: kernel.New[float32](n, Part), slope: kernel.New[float32](n, Part), edge: newEdgePass(n, 2*Part),
	}
	r.Edges, r.y, r.others = r.edge.value, r.X.Part(0, 0, n, Part), r.X.Part(0, 0, n, 2*Part)
	if rules.EachAlone {
		r.others = kernel.New[float32](n, 2*Part)
	}
	return r
}

// play plays the samples in y, and adds the gradient of the edges' weights to dEdges.
func (r *Round) play(shifts []int, e *edges, dEdges []float32) {
	n, joint, apart := r.y.Rows, Joint(r.X), Apart(r.X)
	for i, shift := range shifts {
		energy(joint.Row(n+i), r.slope.Row(i), joint.Row(i))
		nn.Rotate(apart.Row(i), joint.Row(i), shift)
		nn.Rotate(apart.Row(n+i), joint.Row(n+i), shift)
		if r.rules.EachAlone {
			copy(Joint(r.others).Row(i), joint.Row(i))
			copy(Apart(r.others).Row(i), joint.Row(i))
		}
	}
	r.edge.forward(e, r.X.Part(0, 0, n, 2*Part), r.others)
	r.player(r)
	for i := range n {
		// Set apart, the edges' mean is zero whatever the weights. So its multiple by Blind adds only
		// noise to the gradients, and it is most of their noise.
		nn.Affine(Apart(r.DEdges).Row(i), 1, Apart(r.DEdges).Row(i), -r.rules.Blind)
	}
	r.edge.backward(e, dEdges, r.DEdges, r.others)
}

// throughEdges follows play, and adds the edge branch's exact share to DX.
func (r *Round) throughEdges(e *edges) {
	for i := range r.y.Rows {
		kernel.Multiply(r.edge.slope.Row(i), r.edge.slope.Row(i), r.DEdges.Row(i))
		nn.Add(r.DX.Row(i), r.edge.slope.Row(i))
	}
	if !r.rules.EachAlone {
		r.edge.across(e, r.DX.Part(0, 0, r.y.Rows, 2*Part), r.DEdges)
	}
}

// addEdgesApart is the alternative to throughEdges. It adds the edge branch's share of the relative
// gradient to dW, with the branch's slopes taken on the samples set apart, and not the joint ones.
//
// Near independence the two agree. Far from it, the exact gradient also moves dependence to where the
// branch cannot see it, and stalls there. This one has the mean E[fᵢⱼ′(yᵢ) − yᵢ·fᵢⱼ(yᵢ)], which for a
// branch that has learnt fᵢⱼ = E[yⱼ | yᵢ] is the gradient of the mutual information, less the
// correlation of yᵢ and yⱼ.
func (r *Round) addEdgesApart(dW nn.Mat) {
	value, slope := Apart(r.edge.value), Apart(r.edge.slope)
	for i := range value.Rows {
		kernel.Multiply(value.Row(i), value.Row(i), Apart(r.X).Row(i))
		nn.Combine(slope.Row(i), -r.rules.Blind, slope.Row(i), r.rules.Blind, value.Row(i), 0)
	}
	kernel.AddDots(dW, slope, Apart(r.others))
}

// gather takes DX back through the shifts and the energies, and gives the gradient with respect to y.
func (r *Round) gather(shifts []int) nn.Mat {
	n, joint, apart := r.y.Rows, Joint(r.DX), Apart(r.DX)
	for i, shift := range shifts {
		dy := r.dy.Row(i)
		for _, row := range [...]int{i, n + i} {
			nn.Rotate(dy, apart.Row(row), Part-shift)
			nn.Add(joint.Row(row), dy)
		}
		kernel.Multiply(dy, joint.Row(n+i), r.slope.Row(i))
		nn.Add(dy, joint.Row(i))
	}
	return r.dy
}

// energy sets e = 3.6·√(4 + y²) − 8, which has about zero mean and unit variance, and its slope.
func energy(e, slope, y []float32) {
	if isa.Current != isa.Go {
		energyVector(e, slope, y)
		return
	}
	for i, v := range y {
		root := float32(math.Sqrt(float64(4 + v*v)))
		e[i], slope[i] = 3.6*root-8, 3.6*v/root
	}
}
