package flac

// maxOrder is the most samples that a predictor looks back.
const maxOrder = 32

// recent is a sample with those before it.
type recent [maxOrder + 1]int64

// predict turns errors into samples, in block[maxOrder+order:]:
//
//	block[i] += Σ w[j]·block[i-maxOrder+j] >> shift
//
// Only the last weights, as many as the order, differ from zero. The usual orders are spelled out.
func predict(block []int64, w *[maxOrder]int64, order, shift int) {
	if order == 0 {
		return
	}
	block, shift = block[order:], shift&63
	// Each sample waits for the last two, so they stay in registers and join the sum at its end.
	last, second := block[maxOrder-1], block[maxOrder-2]
	unit := int64(1) << shift
	step := func(x *recent, earlier int64) {
		last, second = (x[32]*unit+earlier+w[28]*x[28]+w[29]*x[29]+w[30]*second+w[31]*last)>>shift, last
		x[32] = last
	}
	switch {
	case order <= 4:
		for i := range len(block) - maxOrder {
			x := (*recent)(block[i : i+maxOrder+1])
			step(x, 0)
		}
	case order <= 8:
		for i := range len(block) - maxOrder {
			x := (*recent)(block[i : i+maxOrder+1])
			step(x, four(w, x, 24))
		}
	default:
		for i := range len(block) - maxOrder {
			x := (*recent)(block[i : i+maxOrder+1])
			earlier := four(w, x, 20) + four(w, x, 24)
			for j := maxOrder - order; j < 20; j++ {
				earlier += w[j] * x[j]
			}
			step(x, earlier)
		}
	}
}

func four(w *[maxOrder]int64, x *recent, j int) int64 {
	return w[j]*x[j] + w[j+1]*x[j+1] + w[j+2]*x[j+2] + w[j+3]*x[j+3]
}
