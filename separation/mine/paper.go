package mine

import (
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/method"
)

// The paper's recipe.
const (
	criticSteps = 7
	rate        = 0.005
	penalty     = 0.001 // on the squares of the critic's weights
)

// paper trains the encoder h = W·z, y = C^(−1/2)·h against the critic, on the full batch.
type paper struct {
	*nn.Input
	w         nn.Mat
	whitening whitening
	critic    *critic

	encoderOpt, criticOpt *nn.Optimiser

	deck   *nn.Deck
	order  []uint32 // in which yᵢ is set apart
	y, dy  nn.Mat
	blocks [round]blockOf
}

// A blockOf holds one block of the encoder's input and of its code, and a sum over it.
type blockOf struct{ z, h, sum nn.Mat }

func newPaper(input *nn.Input) *paper {
	n, samples := input.Data.Components, input.Data.Samples
	p := &paper{
		Input: input, w: linalg.Narrow(linalg.RandomOrthogonal(n, input.Random)), critic: newCritic(input.Data.Team, newNetwork(n, input.Random)),
		encoderOpt: nn.Nadam(rate), criticOpt: nn.Nadam(rate),
		deck: nn.NewDeck(samples, input.Random), order: make([]uint32, samples),
		y: kernel.New[float32](n, samples), dy: kernel.New[float32](n, samples),
	}
	for slot := range p.blocks {
		p.blocks[slot] = blockOf{kernel.New[float32](n, block), kernel.New[float32](n, block), kernel.Shape(make([]float32, n*n), n)}
	}
	input.Learn(nn.Nadam(rate), round)
	p.encode()
	return p
}

// Stage waits for the descent, which begins only once the critic has learnt.
func (p *paper) Stage() method.Stage {
	return method.Stage{Patience: p.Params.Int("patience"), Fall: 0.005, Wait: 250}
}

func (*paper) Advance(nn.Estimate, float64) bool { return false }

func (p *paper) Step() method.Epoch[nn.Estimate] {
	if p.Params.Bool("restart_critic") {
		copy(p.critic.Weights, newNetwork(p.w.Rows, p.Random).Weights)
		p.criticOpt = nn.Nadam(rate)
	}
	for range criticSteps {
		p.deck.Deal(p.order)
		gradient := p.critic.gradient(p.y, p.order)
		p.critic.Penalise(gradient, penalty)
		p.criticOpt.Step(p.critic.Weights, gradient)
	}
	p.deck.Deal(p.order)
	bound := p.critic.bound(p.dy, p.y, p.order)
	p.encoderOpt.Step(p.w.Data, linalg.Narrow(p.backward()).Data)
	p.Update(1)
	p.encode()
	return method.Epoch[nn.Estimate]{Estimate: nn.Estimate{Shape: p.Shape, W: linalg.Product(p.whitening.matrix, nn.Widen(p.w))}, Losses: losses(bound)}
}

// encode sets the whitening and y.
func (p *paper) encode() {
	c := p.sum(func(b blockOf, _, _ int) { kernel.AddDots(b.sum, b.h, b.h) })
	c.Scale(1/float64(p.y.Cols), c)
	p.whitening = newWhitening(c)
	matrix := linalg.Narrow(p.whitening.matrix)
	p.sum(func(b blockOf, _, start int) { kernel.Mul(b.of(p.y, start), matrix, b.h) })
}

// backward takes dy through the whitening, and gives the gradient with respect to W.
func (p *paper) backward() *mat.Dense {
	dC := p.whitening.backward(p.sum(func(b blockOf, _, start int) { kernel.AddDots(b.sum, b.of(p.dy, start), b.h) }))
	dC.Add(dC, linalg.Transpose(dC))
	dC.Scale(1/float64(p.y.Cols), dC)
	direct, throughC := linalg.Narrow(p.whitening.matrix), linalg.Narrow(dC)
	return p.sum(func(b blockOf, slot, start int) {
		dh := b.of(p.y, start) // which encode sets again
		kernel.Mul(dh, direct, b.of(p.dy, start))
		kernel.AddMul(dh, throughC, b.h)
		kernel.AddDots(b.sum, dh, b.z)
		p.Backward(slot, p.w, dh)
	})
}

// sum calls add with each block's z and h, and returns the total of what that adds to the block's sum.
func (p *paper) sum(add func(b blockOf, slot, start int)) *mat.Dense {
	total := mat.NewDense(p.w.Rows, p.w.Rows, nil)
	inRounds(p.Data.Team, p.y.Cols, func(slot, _, start, cols int) {
		b := p.blocks[slot]
		b.z.Cols, b.h.Cols = cols, cols
		var samples [block]uint32
		for k := range cols {
			samples[k] = uint32(start + k)
		}
		p.Select(b.z, slot, samples[:cols])
		kernel.Mul(b.h, p.w, b.z)
		clear(b.sum.Data)
		add(b, slot, start)
	}, func(slot int) { kernel.AddWidened(total.RawMatrix().Data, p.blocks[slot].sum.Data) })
	return total
}

// of is the block's part of a matrix of all samples.
func (b blockOf) of(m nn.Mat, start int) nn.Mat { return m.Part(0, start, m.Rows, b.z.Cols) }
