package kernel

import "github.com/unmix-dev/unmix/separation/internal/isa"

// Widen copies x to dst.
func Widen(dst []float64, x []float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		widenVector(dst[:n], x[:n])
	}
	for i := n; i < len(x); i++ {
		dst[i] = float64(x[i])
	}
}

// AddWidened adds x to dst.
func AddWidened(dst []float64, x []float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		addWidenedVector(dst[:n], x[:n])
	}
	for i := n; i < len(x); i++ {
		dst[i] += float64(x[i])
	}
}

// Standardize sets x[i] = (x[i] − centre[i])·scale[i].
func Standardize(x, centre, scale []float64) {
	n := isa.Whole(len(x))
	if n > 0 {
		standardizeVector(x[:n], centre[:n], scale[:n])
	}
	for i := n; i < len(x); i++ {
		x[i] = (x[i] - centre[i]) * scale[i]
	}
}

// Rotate sets x[i], y[i] = cos·x[i] + sin·y[i], cos·y[i] − sin·x[i].
func Rotate(x, y []float64, cos, sin float64) {
	n := isa.Whole(len(x))
	if n > 0 {
		rotateVector(x[:n], y[:n], cos, sin)
	}
	for i := n; i < len(x); i++ {
		x[i], y[i] = cos*x[i]+sin*y[i], cos*y[i]-sin*x[i]
	}
}

// Multiply sets dst[i] = x[i]·y[i].
func Multiply(dst, x, y []float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		multiplyVector(dst[:n], x[:n], y[:n])
	}
	for i := n; i < len(x); i++ {
		dst[i] = x[i] * y[i]
	}
}

// Square sets each element of dst to the square of x's.
func Square(dst, x Mat[float32]) {
	for i := range x.Rows {
		Multiply(dst.Row(i), x.Row(i), x.Row(i))
	}
}

// Exp replaces x by its exponential, with x held between −43 and 88.
func Exp(x []float32) {
	n := isa.Whole(len(x))
	if n > 0 {
		expVector(x[:n])
	}
	for i := n; i < len(x); i++ {
		x[i] = exp(x[i])
	}
}

// Entropy is −Σ p log p, for p ≥ 0.
func Entropy(p []float32) (sum float64) {
	n := isa.Whole(len(p))
	if n > 0 {
		sum = float64(entropyVector(p[:n]))
	}
	for _, v := range p[n:] {
		if v > 1e-30 {
			sum -= float64(v * log(v))
		}
	}
	return sum
}

// Tanh replaces x by tanh x, and returns the sum of the slopes there.
func Tanh(x []float32) (slopes float64) {
	n := isa.Whole(len(x))
	if n > 0 {
		slopes = float64(tanhVector(x[:n]))
	}
	for i := n; i < len(x); i++ {
		t, _ := tanhGo(x[i])
		x[i] = t
		slopes += float64(1 - t*t)
	}
	return slopes
}

// tanhGo gives tanh x and 1 + exp(−2|x|).
func tanhGo(x float32) (tanh, denominator float32) {
	e := exp(-2 * abs(x))
	return signed((1-e)/(1+e), x), 1 + e
}

// Bell replaces x by x·exp(−x²/2), and returns the sum of the slopes there.
func Bell(x []float32) (slopes float64) {
	n := isa.Whole(len(x))
	if n > 0 {
		slopes = float64(bellVector(x[:n]))
	}
	for i := n; i < len(x); i++ {
		v := x[i]
		e := exp(-v * v / 2)
		x[i] = v * e
		slopes += float64((1 - v*v) * e)
	}
	return slopes
}

// LogCosh returns Σ log cosh x. It sets tanh and slope to that function's first and second
// derivative, and returns the sum of the second too.
func LogCosh(tanh, slope, x []float32) (sum, slopes float64) {
	n := isa.Whole(len(x))
	if n > 0 {
		a, b := logCoshVector(tanh[:n], slope[:n], x[:n])
		sum, slopes = float64(a), float64(b)
	}
	for i := n; i < len(x); i++ {
		v := x[i]
		t, denominator := tanhGo(v)
		tanh[i], slope[i] = t, 1-t*t
		sum += float64(abs(v) + log(denominator/2))
		slopes += float64(1 - t*t)
	}
	return sum, slopes
}
