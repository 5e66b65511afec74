package logspline

import "math"

const (
	size   = 64       // cubic B-splines
	pieces = size - 3 // between their knots
	fine   = 8        // nodes in a piece
	// Nodes is the length of the histograms that a Density is fitted to.
	Nodes = pieces*fine + 1
)

type coefficients [size]float64

// basis holds the four B-splines that cover a piece, at each of its nodes and at its end.
var basis = func() (b [fine + 1][4]float64) {
	for k := range b {
		t := float64(k) / fine
		b[k] = [4]float64{(1 - t) * (1 - t) * (1 - t) / 6, (3*t*t*t - 6*t*t + 4) / 6, (-3*t*t*t + 3*t*t + 3*t + 1) / 6, t * t * t / 6}
	}
	return b
}()

// third takes a third difference.
var third = [4]float64{-1, 3, -3, 1}

func dot(a *[4]float64, x []float64) float64 { return a[0]*x[0] + a[1]*x[1] + a[2]*x[2] + a[3]*x[3] }

// A regression fits a spline η to the log of a histogram: it minimises
// Σ (exp η − count·η) + ½ Σ λₖ·dₖ², where d are the third differences of the coefficients β.
type regression struct {
	counts   [Nodes]float64
	β        coefficients
	λ        [pieces]float64
	expected [Nodes]float64 // exp η
	hessian  band           // factored
}

// at gives the first coefficient that a node depends on, and the weights of the four.
func at(node int) (int, *[4]float64) {
	piece := min(node/fine, pieces-1)
	return piece, &basis[node-piece*fine]
}

// evaluate gives the loss at β, and sets expected.
func (r *regression) evaluate(β *coefficients) (loss float64) {
	for node, count := range r.counts {
		k, b := at(node)
		η := dot(b, β[k:])
		if r.expected[node] = 0; η > -30 {
			r.expected[node] = math.Exp(η)
		}
		loss += r.expected[node] - count*η
	}
	for k, λ := range r.λ {
		d := dot(&third, β[k:])
		loss += λ * d * d / 2
	}
	return loss
}

// derivatives gives the gradient where evaluate was last called, and sets hessian.
func (r *regression) derivatives() (gradient coefficients) {
	r.hessian = band{}
	add := func(k int, b *[4]float64, slope, curvature float64) {
		g, h := (*[4]float64)(gradient[k:]), (*[4][4]float64)(r.hessian[k:])
		g[0], g[1], g[2], g[3] = g[0]+slope*b[0], g[1]+slope*b[1], g[2]+slope*b[2], g[3]+slope*b[3]
		c0, c1, c2, c3 := curvature*b[0], curvature*b[1], curvature*b[2], curvature*b[3]
		h[0][0], h[0][1], h[0][2], h[0][3] = h[0][0]+c0*b[0], h[0][1]+c0*b[1], h[0][2]+c0*b[2], h[0][3]+c0*b[3]
		h[1][0], h[1][1], h[1][2] = h[1][0]+c1*b[1], h[1][1]+c1*b[2], h[1][2]+c1*b[3]
		h[2][0], h[2][1], h[3][0] = h[2][0]+c2*b[2], h[2][1]+c2*b[3], h[3][0]+c3*b[3]
	}
	for node, count := range r.counts {
		k, b := at(node)
		add(k, b, r.expected[node]-count, r.expected[node]+1e-9) // never singular, even if one node holds all
	}
	for k, λ := range r.λ {
		add(k, &third, λ*dot(&third, r.β[k:]), λ)
	}
	r.hessian.factor()
	return gradient
}

// fit runs Newton's method from the present β until a step would gain less than tolerance. It returns the loss.
func (r *regression) fit(tolerance float64) float64 {
	loss := r.evaluate(&r.β)
	for range 50 {
		gradient := r.derivatives()
		step, gain := r.hessian.solve(gradient), 0.0
		for k := range step {
			gain += step[k] * gradient[k] / 2
		}
		if !(gain > tolerance) {
			break
		}
		for length := 1.0; ; length /= 3 {
			next := r.β
			for k := range next {
				next[k] -= length * step[k]
			}
			if lower := r.evaluate(&next); lower < loss {
				r.β, loss = next, lower
				break
			}
			if length < 1e-6 {
				return r.evaluate(&r.β)
			}
		}
	}
	return loss
}

// guess starts β at the log of the counts near each knot.
func (r *regression) guess() {
	for k := range r.β {
		near := 0.01
		for node := max(0, (k-2)*fine); node < min(Nodes, k*fine); node++ {
			near += r.counts[node]
		}
		r.β[k] = math.Log(near / (2 * fine))
	}
}

// nearby is a Gaussian of four knots.
var nearby = func() (w [13]float64) {
	for d := range w {
		w[d] = math.Exp(-float64(d*d) / (2 * 4 * 4))
	}
	return w
}()

// adapt sets each λₖ to the degrees of freedom that the fit spends near k, over the roughness that it
// has there. One λ for all could not follow both an edge and a smooth tail.
func (r *regression) adapt() {
	covariance := r.hessian.inverse()
	var freedom, roughness [pieces]float64
	for k, λ := range r.λ {
		variance := 0.0
		for i, a := range third {
			for j, b := range third {
				variance += a * b * covariance.at(k+i, k+j)
			}
		}
		d := dot(&third, r.β[k:])
		freedom[k], roughness[k] = max(0, 1-λ*variance), d*d
	}
	for k := range r.λ {
		e, d := 1e-12, 1e-17
		for j := max(0, k+1-len(nearby)); j < min(pieces, k+len(nearby)); j++ {
			w := nearby[max(j-k, k-j)]
			e, d = e+w*freedom[j], d+w*roughness[j]
		}
		r.λ[k] = min(max(e/d, 1e-3), 1e5)
	}
}
