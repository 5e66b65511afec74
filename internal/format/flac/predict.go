package flac

// maxOrder is the most samples that a predictor looks back.
const maxOrder = 32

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
	last := block[maxOrder-1] // kept in a register, because each sample waits for it
	switch {
	case order <= 5:
		for ; len(block) > maxOrder; block = block[1:] {
			last = block[32] + (four(w, block, 27)+w[31]*last)>>shift
			block[32] = last
		}
	case order <= 9:
		for ; len(block) > maxOrder; block = block[1:] {
			last = block[32] + (four(w, block, 23)+four(w, block, 27)+w[31]*last)>>shift
			block[32] = last
		}
	default:
		for ; len(block) > maxOrder; block = block[1:] {
			sum := four(w, block, 19) + four(w, block, 23) + four(w, block, 27)
			for j := maxOrder - order; j < 19; j++ {
				sum += w[j] * block[j]
			}
			last = block[32] + (sum+w[31]*last)>>shift
			block[32] = last
		}
	}
}

func four(w *[maxOrder]int64, x []int64, j int) int64 {
	return w[j]*x[j] + w[j+1]*x[j+1] + w[j+2]*x[j+2] + w[j+3]*x[j+3]
}
