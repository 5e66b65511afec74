package anica

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/nn/nntest"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

func TestPaperGradients(t *testing.T) {
	for range isa.Each {
		mixtures.Draw(1, 3, 3000, mixtures.Exponential).Whitened(func(problem method.Problem) {
			p := newPaper(&nn.Input{Problem: problem})
			nntest.Fill(p.judge.Weights, p.Random, 1) // so that the adversarial term is as large as the other
			nntest.Fill(p.coder, p.Random, 0.5)
			p.deck.Deal(p.samples)
			nn.Shifts(p.shifts, batch, p.Random)
			coderLoss := func() float64 { return p.encode() + lambda*p.deceive() }
			coderLoss()
			nntest.CheckGradient(t, "autoencoder", p.coder, nn.Total(p.dCoder), 1e-3, coderLoss)
			p.encode()
			p.discriminate()
			nntest.CheckGradient(t, "discriminator", p.judge.Weights, nn.Total(p.dJudge), 3e-3, p.discriminate)
		})
	}
}

func TestPaperLossesAreLog2ForABlindDiscriminator(t *testing.T) {
	mixtures.Draw(1, 3, 3000, mixtures.Uniform).Whitened(func(problem method.Problem) {
		p := newPaper(&nn.Input{Problem: problem})
		clear(p.judge.Weights)
		p.deck.Deal(p.samples)
		p.encode()
		if d, c := p.discriminate(), p.deceive(); math.Abs(d-math.Ln2) > 1e-5 || math.Abs(c-math.Ln2) > 1e-5 {
			t.Errorf("J_D = %g and J_C = %g", d, c)
		}
	})
}

func TestGameGradients(t *testing.T) {
	const n, cols = 3, 2 * tuned.Part
	for range isa.Each {
		random := rand.New(rand.NewPCG(1, 1))
		g := rules.NewGame(n, random)
		nntest.Fill(g.Weights(), random, 0.4)
		r := &tuned.Round{
			X: nn.WithOnes(2*n, cols), Edges: nntest.Gaussian(random, n, cols, 0.5),
			DX: kernel.New[float32](2*n, cols), DEdges: kernel.New[float32](n, cols), DWeights: make([]float32, len(g.Weights())),
		}
		for i := range 2 * n {
			nntest.Fill(r.X.Row(i), random, 1)
		}
		play := g.Player()
		loss := func() float64 { play(r); return float64(r.Loss[0]) }
		loss()
		dx, dEdges := slices.Clone(r.DX.Row(4)), slices.Clone(r.DEdges.Row(1))
		nntest.CheckGradient(t, "weights", g.Weights(), r.DWeights, 3e-3, loss)
		nntest.CheckGradient(t, "input", r.X.Row(4), dx, 1e-2, loss)
		nntest.CheckGradient(t, "edges", r.Edges.Row(1), dEdges, 3e-2, loss)

		clear(g.Weights())
		clear(r.Edges.Data)
		if loss(); r.DEdges.Row(0)[cols-1] != rules.Blind || math.Abs(float64(r.Loss[1])-math.Ln2) > 1e-5 {
			t.Errorf("a blind critic gives the derivative %g, not %g, and J_C = %g", r.DEdges.Row(0)[cols-1], rules.Blind, r.Loss[1])
		}
	}
}
