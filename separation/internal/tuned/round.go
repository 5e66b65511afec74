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
}

// A Round is Part samples for a Game to play. Its matrices have twice as many columns: the samples as
// they are, and then set apart by a cyclic shift of each component.
type Round struct {
	// The trainer sets these.
	X     nn.Mat // the components, then their energies, then a row of ones
	Edges nn.Mat // the edge branch's term for each component; no rows while the branch is off

	// The player sets these to the gradients of the critic's loss, whose opposite is the encoder's.
	DX, DEdges nn.Mat
	DWeights   []float32 // added to
	Loss       [2]float32
	Blind      float32 // what DEdges would be on the samples set apart, if the critic gave 0 everywhere

	y, dy, slope nn.Mat // the joint components, their gradient, and their energies' slopes
	others       nn.Mat // what each component is set apart from
	eachAlone    bool
	edge         *edgePass
	play         func(*Round)
}

// Joint is the first half of one of a Round's matrices.
func Joint(m nn.Mat) nn.Mat { return m.Part(0, 0, m.Rows, Part) }

// Apart is the second half.
func Apart(m nn.Mat) nn.Mat { return m.Part(0, Part, m.Rows, Part) }

func newRound(n int, game Game, eachAlone bool) *Round {
	r := &Round{
		X: nn.WithOnes(2*n, 2*Part), DX: kernel.New[float32](2*n, 2*Part), DEdges: kernel.New[float32](n, 2*Part),
		dy: kernel.New[float32](n, Part), slope: kernel.New[float32](n, Part), edge: newEdgePass(n, 2*Part), play: game.Player(),
		eachAlone: eachAlone,
	}
	r.y, r.others = r.X.Part(0, 0, n, Part), r.X.Part(0, 0, n, 2*Part)
	if eachAlone {
		r.others = kernel.New[float32](n, 2*Part)
	}
	return r
}

// run plays the samples in y. It sets dy to the gradient of the critic's loss, and adds that of the
// edges, which may be nil, to dEdges.
func (r *Round) run(shifts []int, e *edges, dEdges []float32) {
	n, joint, apart := r.y.Rows, Joint(r.X), Apart(r.X)
	for i, shift := range shifts {
		energy(joint.Row(n+i), r.slope.Row(i), joint.Row(i))
		nn.Rotate(apart.Row(i), joint.Row(i), shift)
		nn.Rotate(apart.Row(n+i), joint.Row(n+i), shift)
		if e != nil && r.eachAlone {
			copy(r.others.Row(i)[copy(r.others.Row(i), joint.Row(i)):], joint.Row(i))
		}
	}
	if r.Edges = (nn.Mat{}); e != nil {
		r.edge.forward(e, r.X.Part(0, 0, n, 2*Part), r.others)
		r.Edges = r.edge.value
	}

	r.play(r)

	if e != nil {
		for i := range n {
			// Set apart, the edges' mean is zero whatever the weights. So its multiple by Blind adds
			// only noise to the gradients, and it is most of their noise.
			nn.Affine(Apart(r.DEdges).Row(i), 1, Apart(r.DEdges).Row(i), -r.Blind)
			kernel.Multiply(r.edge.slope.Row(i), r.edge.slope.Row(i), r.DEdges.Row(i))
			nn.Add(r.DX.Row(i), r.edge.slope.Row(i))
		}
		r.edge.backward(e, dEdges, r.DEdges, r.others)
		if !r.eachAlone {
			r.edge.across(e, r.DX.Part(0, 0, n, 2*Part), r.DEdges)
		}
	}
	joint, apart = Joint(r.DX), Apart(r.DX)
	for i, shift := range shifts {
		dy := r.dy.Row(i)
		for _, row := range [...]int{i, n + i} {
			nn.Rotate(dy, apart.Row(row), Part-shift)
			nn.Add(joint.Row(row), dy)
		}
		kernel.Multiply(dy, joint.Row(n+i), r.slope.Row(i))
		nn.Add(dy, joint.Row(i))
	}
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
