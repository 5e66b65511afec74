package mine

import (
	"math"
	"math/rand/v2"

	"github.com/unmix-dev/unmix/separation/internal/isa"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
)

var rules = tuned.Rules{NewGame: newGame, EachAlone: true, Blind: 1.0 / tuned.Part}

// game is the tuned recipe's critic. The n bounds share one hidden layer, so a sample in which yᵢ is
// set apart differs from the joint one by a change of two inputs: yᵢ and its energy.
type game struct {
	n       int
	weights nn.Mat // a column for each unit, and a row for each input, for the bias and for the output
}

func newGame(n int, random *rand.Rand) tuned.Game {
	g := game{n, kernel.Shape(make([]float32, (2*n+2)*tuned.Hidden), tuned.Hidden)}
	nn.Xavier(g.weights.Data[:2*n*tuned.Hidden], 2*n+tuned.Hidden, random)
	nn.Xavier(g.weights.Row(2*n+1), tuned.Hidden+1, random)
	return g
}

func (g game) Weights() []float32 { return g.weights.Data }

func (game) Losses(loss [2]float64) map[string]float64 { return losses(-loss[0]) }

func (g game) Player() func(*tuned.Round) {
	p := &player{game: g, a: kernel.New[float32](tuned.Hidden, tuned.Part), da: kernel.New[float32](tuned.Hidden, tuned.Part), change: kernel.New[float32](2, 2*tuned.Part)}
	return p.play
}

type player struct {
	game
	a, da  nn.Mat // the units' input on the joint samples, and its gradient
	change nn.Mat // of yᵢ and of its energy from the joint sample, which is zero in the first half
}

// play takes −Σ Lᵢ as the critic's loss, and differentiates Lᵢ through yᵢ alone.
func (p *player) play(r *tuned.Round) {
	n, joint, apart := p.n, tuned.Joint(r.X), tuned.Apart(r.X)
	gradient := kernel.Shape(r.DWeights, tuned.Hidden)
	kernel.TransposedMul(p.a, p.weights.Part(0, 0, 2*n+1, tuned.Hidden), joint)
	clear(p.da.Data)
	r.Loss[0] = 0
	for i := range n {
		for k, row := range [...]int{i, n + i} {
			nn.Combine(tuned.Apart(p.change).Row(k), 1, apart.Row(row), -1, joint.Row(row), 0)
			clear(r.DX.Row(row))
		}
		out := r.DEdges.Row(i)
		w, dw := p.rows(p.weights, i), p.rows(gradient, i)
		for half := 0; half < 2*tuned.Part; half += tuned.Part {
			vary(out[half:][:tuned.Part], p.a, p.change.Row(0)[half:], p.change.Row(1)[half:], w)
		}
		nn.Add(out, r.Edges.Row(i))
		r.Loss[0] -= bound(out[:tuned.Part], out[tuned.Part:])
		for half := 0; half < 2*tuned.Part; half += tuned.Part {
			varyBack(r.DX.Row(i)[half:], r.DX.Row(n + i)[half:], p.da, dw, out[half:][:tuned.Part], p.a, p.change.Row(0)[half:], p.change.Row(1)[half:], w)
		}
	}
	kernel.AddDots(gradient.Part(0, 0, 2*n+1, tuned.Hidden), joint, p.da)
}

// bound gives E joint − log E exp apart, and replaces the scores by the gradient of its opposite.
func bound(joint, apart []float32) float32 {
	count := float32(len(joint))
	sum, _ := nn.Moments(joint, joint)
	nn.Affine(joint, 0, joint, -1/count)
	total := exponentiate(apart)
	nn.Affine(apart, float32(1/total.sum), apart, 0)
	return sum/count - total.top - float32(math.Log(total.sum/float64(count)))
}

// unitRows are the weights that one bound needs of its own: those of yᵢ, of its energy and of the output.
type unitRows struct{ y, e, out []float32 }

func (g game) rows(m nn.Mat, i int) unitRows {
	return unitRows{m.Row(i), m.Row(g.n + i), m.Row(2*g.n + 1)}
}

// vary sets out to the critic's score once y and its energy have changed by dy and de.
func vary(out []float32, a nn.Mat, dy, de []float32, w unitRows) {
	if isa.Current != isa.Go {
		varyVector(out, a.Data, dy, de, w.y, w.e, w.out, 4*a.Stride)
		return
	}
	clear(out)
	for h, v := range w.out {
		for s, before := range a.Row(h) {
			out[s] += v * max(before+w.y[h]*dy[s]+w.e[h]*de[s], 0)
		}
	}
}

// varyBack adds the gradients of Σ g·out, with respect to dy, de, a and w.
func varyBack(gy, ge []float32, da nn.Mat, dw unitRows, g []float32, a nn.Mat, dy, de []float32, w unitRows) {
	if isa.Current != isa.Go {
		varyBackVector(gy, ge, da.Data, dw.y, dw.e, dw.out, g, a.Data, dy, de, w.y, w.e, w.out, 4*a.Stride)
		return
	}
	for h, v := range w.out {
		var ofY, ofE, ofOut float32
		wy, we, daRow := w.y[h], w.e[h], da.Row(h)
		for s, before := range a.Row(h) {
			unit := before + wy*dy[s] + we*de[s]
			passed := nn.WherePositive(unit, g[s])
			d := passed * v
			ofY, ofE, ofOut = ofY+d*dy[s], ofE+d*de[s], ofOut+passed*unit
			daRow[s], gy[s], ge[s] = daRow[s]+d, gy[s]+d*wy, ge[s]+d*we
		}
		dw.y[h], dw.e[h], dw.out[h] = dw.y[h]+ofY, dw.e[h]+ofE, dw.out[h]+ofOut
	}
}
