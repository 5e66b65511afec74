package mine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/internal/nn/nntest"
	"github.com/unmix-dev/unmix/separation/internal/tuned"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mixtures"
)

// withPaper gives a paper whose critic is small, and whose samples take more than one round.
func withPaper(use func(*paper)) {
	mixtures.Draw(1, 3, round*block+300, mixtures.Exponential).Whitened(func(problem method.Problem) {
		p := newPaper(&nn.Input{Problem: problem})
		p.critic = newCritic(problem.Data.Team, nn.NewNetwork(p.Random, 3, 6, 4, 1))
		nntest.Fill(p.critic.Weights, p.Random, 0.6)
		nntest.Fill(p.w.Data, p.Random, 1)
		p.deck.Deal(p.order)
		p.encode()
		use(p)
	})
}

func TestPaperGradients(t *testing.T) {
	withPaper(func(p *paper) {
		bound := func() float64 { p.encode(); return p.critic.bound(p.dy, p.y, p.order) }
		nntest.CheckGradient(t, "critic", p.critic.Weights, p.critic.gradient(p.y, p.order), 1e-3, func() float64 { return -bound() })
		bound()
		nntest.CheckGradient(t, "encoder", p.w.Data, linalg.Narrow(p.backward()).Data, 1e-3, bound)
	})
}

func TestPaperEncoderWhitens(t *testing.T) {
	withPaper(func(p *paper) {
		for k := range 9 {
			want := map[bool]float64{true: 1}[k/3 == k%3]
			if got := kernel.Dot(p.y.Row(k/3), p.y.Row(k%3)) / float64(p.y.Cols); math.Abs(got-want) > 1e-3 {
				t.Errorf("covariance %d is %g, want %g", k, got, want)
			}
		}
	})
}

func TestBoundIgnoresAnOffsetThatExpWouldOverflowOn(t *testing.T) {
	withPaper(func(p *paper) {
		want := p.critic.bound(p.dy, p.y, p.order)
		for _, offset := range []float32{500, -500} {
			p.critic.Weights[len(p.critic.Weights)-1] = offset
			if got := p.critic.bound(p.dy, p.y, p.order); !(math.Abs(got-want) < 1e-2) {
				t.Errorf("an offset of %g turns a bound of %g into %g", offset, want, got)
			}
		}
	})
}

func randomRound(random *rand.Rand, n int) (game, *tuned.Round) {
	const cols = 2 * tuned.Part
	g := newGame(n, random).(game)
	nntest.Fill(g.weights.Data, random, 0.3)
	r := &tuned.Round{
		X: nn.WithOnes(2*n, cols), Edges: nntest.Gaussian(random, n, cols, 0.5),
		DX: kernel.New[float32](2*n, cols), DEdges: kernel.New[float32](n, cols), DWeights: make([]float32, len(g.Weights())),
	}
	for i := range 2 * n {
		nntest.Fill(r.X.Row(i), random, 1)
	}
	return g, r
}

// plainBound is Lᵢ, with every sample taken through the whole network.
func plainBound(g game, r *tuned.Round, i int) float64 {
	score := func(s int) float64 {
		out := float64(r.Edges.Row(i)[s])
		for h, v := range g.weights.Row(2*g.n + 1) {
			unit := 0.0
			for j := range r.X.Rows {
				from := s % tuned.Part
				if j == i || j == g.n+i {
					from = s
				}
				unit += float64(g.weights.Data[j*tuned.Hidden+h]) * float64(r.X.Data[j*r.X.Stride+from])
			}
			out += float64(v) * max(unit, 0)
		}
		return out
	}
	var joint, apart float64
	for s := range tuned.Part {
		joint, apart = joint+score(s), apart+math.Exp(score(tuned.Part+s))
	}
	return joint/tuned.Part - math.Log(apart/tuned.Part)
}

func TestGameGradients(t *testing.T) {
	g, r := randomRound(rand.New(rand.NewPCG(1, 1)), 2)
	g.Player()(r)
	second := func() float64 { return -plainBound(g, r, 1) }
	loss := func() float64 { return second() - plainBound(g, r, 0) }
	if math.Abs(float64(r.Loss[0])-loss()) > 1e-4 {
		t.Errorf("the loss is %g, want %g", r.Loss[0], loss())
	}
	nntest.CheckGradient(t, "weights", g.Weights(), r.DWeights, 1e-3, loss)
	nntest.CheckGradient(t, "component", r.X.Row(1), r.DX.Row(1), 1e-3, second)
	nntest.CheckGradient(t, "energy", r.X.Row(3), r.DX.Row(3), 1e-3, second)
	nntest.CheckGradient(t, "edges", r.Edges.Row(1), r.DEdges.Row(1), 1e-3, second)

	clear(g.Weights())
	clear(r.Edges.Data)
	if g.Player()(r); !slices.Contains(tuned.Apart(r.DEdges).Row(0), rules.Blind) {
		t.Errorf("a blind critic does not give the derivative %g", rules.Blind)
	}
}

func TestGameMatchesPlainGo(t *testing.T) {
	for _, n := range []int{2, 5} {
		nntest.MatchGo(t, "game", func(random *rand.Rand) [][]float32 {
			g, r := randomRound(random, n)
			g.Player()(r)
			for _, m := range []nn.Mat{r.DX, r.DEdges} {
				nn.Affine(m.Data, tuned.Part, m.Data, 0) // from means to terms of about 1
			}
			return [][]float32{r.Loss[:], r.DWeights, r.DX.Data, r.DEdges.Data}
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	g, _ := randomRound(random, 2)
	a, da := nntest.Gaussian(random, tuned.Hidden, tuned.Part, 1), kernel.New[float32](tuned.Hidden, tuned.Part)
	m, w, dw := nntest.Gaussian(random, 6, tuned.Part, 1), g.rows(g.weights, 0), g.rows(kernel.New[float32](6, tuned.Hidden), 0)
	nntest.Measure(b, "vary", 7*tuned.Hidden*tuned.Part, func() { vary(m.Row(0), a, m.Row(1), m.Row(2), w) })
	nntest.Measure(b, "varyBack", 17*tuned.Hidden*tuned.Part, func() { varyBack(m.Row(3), m.Row(4), da, dw, m.Row(5), a, m.Row(1), m.Row(2), w) })
}
