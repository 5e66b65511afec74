package lanes

import (
	"math"
	"math/cmplx"

	"github.com/unmix-dev/unmix/separation/internal/isa"
)

// An FFT is the discrete Fourier transform of one length, a power of two from 256 up. Value i of a
// sequence is lane i%16 of element i/16. It is safe for concurrent use.
//
// It is the four-step algorithm: a transform down each lane, a turn of each value, a transposition, and
// a transform of length 16. Both transforms are Stockham's, in which no pass moves a value between lanes.
type FFT struct {
	down, across []pass
	turns        []Complex
}

// A pass holds the conjugate twiddle factors of each of its radix-4 butterflies.
type pass [][3][2]float32

// NewFFT prepares the transform of length n.
func NewFFT(n int) *FFT {
	f := &FFT{down: passes(n / Width), across: passes(Width), turns: make([]Complex, n/Width)}
	for k := range f.turns {
		step, turn := cmplx.Rect(1, 2*math.Pi*float64(k)/float64(n)), complex128(1)
		for l := range Width {
			f.turns[k].Set(l, complex64(turn))
			turn *= step
		}
	}
	return f
}

func passes(n int) (all []pass) {
	for ; n >= 4; n /= 4 {
		twiddles := make(pass, n/4)
		for p := range twiddles {
			for j := range 3 {
				sin, cos := math.Sincos(2 * math.Pi * float64(p*(j+1)) / float64(n))
				twiddles[p][j] = [2]float32{float32(cos), float32(sin)}
			}
		}
		all = append(all, twiddles)
	}
	return all
}

// Transform returns the transform of x, in the memory of x or of spare. It overwrites both.
func (f *FFT) Transform(x, spare []Complex) []Complex {
	run := 1
	for _, twiddles := range f.down {
		butterflies(spare, x, twiddles, run)
		x, spare, run = spare, x, 4*run
	}
	if run < len(x) { // a last pass of radix 2
		Combine(spare[:run], []Complex{{Re: ones}, {Re: ones}}, x)
		Combine(spare[run:], []Complex{{Re: ones}, {Re: Splat(-1)}}, x)
		x, spare = spare, x
	}
	run = len(x) / Width
	for k := range run {
		block := x[k*Width:][:Width]
		MulConj(block, block, f.turns[k*Width:])
		transpose(spare[k:], block, run)
	}
	butterflies(x, spare, f.across[0], run)
	butterflies(spare, x, f.across[1], 4*run)
	return spare
}

// butterflies is one pass, in which each set of twiddle factors serves a run of elements.
func butterflies(dst, x []Complex, twiddles pass, run int) {
	quarter := len(twiddles) * run
	if isa.Current != isa.Go {
		butterfliesVector(first(dst, 4*quarter), first(x, 4*quarter), &twiddles[0][0][0], len(twiddles), run, quarter*complexBytes)
		return
	}
	for i := range quarter {
		w, out := twiddles[i/run], i/run*3*run+i
		a, b, c, d := &x[i], &x[i+quarter], &x[i+2*quarter], &x[i+3*quarter]
		p, q, r, s := &dst[out], &dst[out+run], &dst[out+2*run], &dst[out+3*run]
		for l := range Width {
			sumRe, sumIm, evenRe, evenIm := a.Re[l]+c.Re[l], a.Im[l]+c.Im[l], a.Re[l]-c.Re[l], a.Im[l]-c.Im[l]
			otherRe, otherIm, oddRe, oddIm := b.Re[l]+d.Re[l], b.Im[l]+d.Im[l], b.Re[l]-d.Re[l], b.Im[l]-d.Im[l]
			p.Re[l], p.Im[l] = sumRe+otherRe, sumIm+otherIm
			q.Re[l], q.Im[l] = timesConj(evenRe+oddIm, evenIm-oddRe, w[0])
			r.Re[l], r.Im[l] = timesConj(sumRe-otherRe, sumIm-otherIm, w[1])
			s.Re[l], s.Im[l] = timesConj(evenRe-oddIm, evenIm+oddRe, w[2])
		}
	}
}

func timesConj(re, im float32, w [2]float32) (float32, float32) {
	return re*w[0] + im*w[1], im*w[0] - re*w[1]
}

// transpose makes lane l of x[k] lane k of dst[l·stride], for 16 elements.
func transpose(dst, x []Complex, stride int) {
	if isa.Current != isa.Go {
		transposeVector(first(dst, (Width-1)*stride+1), first(x, Width), stride*complexBytes)
		return
	}
	for l := range Width {
		for k := range Width {
			dst[l*stride].Set(k, x[k].At(l))
		}
	}
}

// Taper sets dst to the real sequence x[i]·window[i].
func Taper(dst []Complex, x, window []float32) {
	if isa.Current != isa.Go {
		taperVector(first(dst, len(window)/Width), x[:len(window)], window)
		return
	}
	for i, w := range window {
		dst[i/Width].Set(i%Width, complex(x[i]*w, 0))
	}
}

// TaperReal sets dst[i] to window[i] times the real part of the sequence x.
func TaperReal(dst []float32, x []Complex, window []float32) {
	if isa.Current != isa.Go {
		taperRealVector(dst[:len(window)], first(x, len(window)/Width), window)
		return
	}
	for i, w := range window {
		dst[i] = x[i/Width].Re[i%Width] * w
	}
}
