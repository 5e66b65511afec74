// Package sobi is second-order blind identification (Belouchrani, Abed-Meraim, Cardoso and Moulines,
// 1997). The sources are the rotation that makes the lagged covariances E z(t)·z(t+τ)ᵀ, for τ from 1
// to lags, most nearly diagonal. The one pass over the data costs 2n² operations a sample and lag.
// It separates Gaussian sources too, but not sources with the same spectrum, such as white ones.
package sobi

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/jacobi"
	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

// Method is SOBI's entry in the catalogue.
var Method = method.Method{
	Name:    "sobi",
	Summary: "Separates sources by their spectra, even Gaussian ones",
	Params: []method.Param{
		{Name: "lags", Type: method.Integer, Default: 100, Min: new(1.0), Max: new(1000.0), Help: "The longest lag, in samples; at most a third of the recording is used"},
		jacobi.Tolerance,
	},
	Defaults: method.Params{"max_epochs": 500},
	Temporal: true,
	Memory: func(n, samples int, p method.Params) int64 {
		return jacobi.Bytes(n, p.Int("lags")) + tiles.SumBytes(samples, n*n*p.Int("lags")) + tiles.ScratchBytes(5*n)
	},
	Instantaneous: start,
}

type solver struct {
	*jacobi.Solver
	components, samples, lags int
}

func start(p method.Problem) method.Solver[*mat.Dense] {
	n, samples := p.Data.Components, p.Data.Samples
	lags := min(p.Params.Int("lags"), samples/3)
	s, covariances := solver{jacobi.New(p, lags), n, samples, lags}, laggedCovariances(p.Data, lags)
	for lag := range lags {
		c := covariances[lag*n*n:]
		for i := range n {
			for j := range i + 1 {
				s.At(i, j)[lag] = (c[i*n+j] + c[j*n+i]) / 2
			}
		}
	}
	return s
}

// laggedCovariances gives an n × n matrix for each lag from 1 on.
func laggedCovariances(data *tiles.Data, lags int) []float64 {
	n, windows := data.Components, make([]kernel.Mat[float32], data.Team.Threads())
	return data.Mean(nil, lags*n*n, func(t *tiles.Tile, sums []float64) {
		if windows[t.Thread].Rows == 0 {
			windows[t.Thread] = kernel.New[float32](n, data.Width()+lags)
		}
		window := windows[t.Thread]
		clear(window.Data)
		data.Read(window.Part(0, 0, n, min(window.Cols, data.Samples-t.Start)), t.Start)
		for lag := range lags {
			t.AddDots(sums[lag*n*n:], t.Z, window.Part(0, lag+1, n, t.Z.Cols))
		}
	})
}

// Review warns if two components' autocorrelations differ by no more than those of white noise would.
func (s solver) Review() []notice.Warning {
	chance := 4 * math.Sqrt(float64(s.lags+s.components+4)/float64(s.samples))
	for i := range s.components {
		for j := range i {
			if floats.Distance(s.At(i, i), s.At(j, j), 2) < chance {
				return []notice.Warning{notice.Warn("not_identifiable",
					"Some components have nearly the same spectrum, so sobi cannot identify them. If they are not Gaussian, algorithm=auto can.")}
			}
		}
	}
	return nil
}
