package anica

import (
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
)

const weight = 0.5 / tuned.Part // of a sample in J_D

var rules = tuned.Rules{NewGame: newGame, Blind: -weight / 2}

func newGame(n int, random *rand.Rand) tuned.Game {
	return game{nn.NewNetwork(random, 2*n, tuned.Hidden, 1)}
}

// game is the tuned recipe's minimax: the discriminator lowers J_D, and the encoder raises it.
type game struct{ judge *nn.Network }

func (g game) Weights() []float32 { return g.judge.Weights }

func (g game) Player() func(*tuned.Round) {
	pass := g.judge.NewShallowPass()
	return func(r *tuned.Round) {
		logits := pass.Forward(r.X)
		for i := range r.Edges.Rows {
			nn.Add(logits, r.Edges.Row(i))
		}
		joint, apart := logits[:tuned.Part], logits[tuned.Part:]
		sum, _ := nn.Moments(joint, joint)
		mistaken := nn.Softplus(joint, +1, weight)
		r.Loss = [2]float32{weight * (mistaken + nn.Softplus(apart, -1, weight)), (mistaken - sum) / tuned.Part}
		for i := range r.Edges.Rows {
			copy(r.DEdges.Row(i), logits)
		}
		pass.Backward(r.DWeights)
		pass.InputGradient(r.DX)
	}
}

// Losses has no reconstruction loss to give, since the decoder is the encoder's inverse.
func (game) Losses(loss [2]float64) map[string]float64 { return losses(loss[0], loss[1], 0) }
