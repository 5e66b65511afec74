package nn

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// An Optimiser is Adam or one of its kin, for one slice of weights.
type Optimiser struct {
	Rate  float64
	Decay float64 // each step shrinks the weights by Rate·Decay

	beta1, beta2, epsilon float64
	corrected, nesterov   bool
	power1, power2        float64 // the betas, to the power of the steps so far
	mean, square          []float32
}

// RMSProp has a decay of 0.9 and an ε of 1e-7.
func RMSProp(rate float64) *Optimiser { return &Optimiser{Rate: rate, beta2: 0.9, epsilon: 1e-7} }

// Adam corrects its two running means for their start at zero.
func Adam(rate, beta1, beta2 float64) *Optimiser {
	return &Optimiser{Rate: rate, beta1: beta1, beta2: beta2, epsilon: 1e-8, corrected: true, power1: 1, power2: 1}
}

// Nadam is Adam (0.9, 0.999) with Nesterov's momentum.
func Nadam(rate float64) *Optimiser {
	o := Adam(rate, 0.9, 0.999)
	o.nesterov = true
	return o
}

// Step moves the weights against the gradient.
func (o *Optimiser) Step(weights, gradient []float32) {
	if o.mean == nil {
		o.mean, o.square = make([]float32, len(weights)), make([]float32, len(weights))
	}
	ofMean, ofGradient, ofRoot := 1.0, 0.0, 1.0
	if o.corrected {
		o.power1, o.power2 = max(o.power1*o.beta1, 1e-30), max(o.power2*o.beta2, 1e-30)
		ofMean, ofRoot = 1/(1-o.power1), 1/math.Sqrt(1-o.power2)
	}
	if o.nesterov {
		ofMean, ofGradient = o.beta1/(1-o.power1*o.beta1), (1-o.beta1)/(1-o.power1)
	}
	descend(weights, gradient, o.mean, o.square, &[7]float32{
		float32(1 - o.beta1), float32(1 - o.beta2), float32(o.Rate * ofMean), float32(o.Rate * ofGradient),
		float32(ofRoot), float32(o.epsilon), float32(1 - o.Rate*o.Decay),
	})
}

// descend keeps denormals out, which would slow a converged network many times: the running means
// of a dead unit stop short of them, and a weight that has all but decayed becomes zero.
func descend(weights, gradient, mean, square []float32, c *[7]float32) {
	n := isa.Whole(len(weights))
	if n > 0 {
		descendVector(weights[:n], gradient[:n], mean[:n], square[:n], c)
	}
	for i := n; i < len(weights); i++ {
		g := gradient[i] + 1e-15
		mean[i] += c[0] * (g - mean[i])
		square[i] += c[1] * (g*g - square[i])
		w := c[6]*weights[i] - (c[2]*mean[i]+c[3]*g)/(c[4]*float32(math.Sqrt(float64(square[i])))+c[5])
		weights[i] = WherePositive(max(w, -w)-1e-7, w)
	}
}
