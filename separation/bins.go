package separation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Bins holds a complex matrix for each frequency from 0 to half the sample rate, as bin × row × column ×
// real and imaginary part.
type Bins [][][][2]float32

// binsOf takes the bins out of the lanes of each group.
func binsOf(groups []lanes.Matrix, window int) Bins {
	rows, cols := groups[0].Rows(), groups[0].Cols
	values := make([][2]float32, 0, (window/2+1)*rows*cols)
	for bin := range window/2 + 1 {
		elements, lane := groups[bin/lanes.Width].Data, bin%lanes.Width
		for i := range elements {
			values = append(values, [2]float32{elements[i].Re[lane], elements[i].Im[lane]})
		}
	}
	return slices.Collect(slices.Chunk(slices.Collect(slices.Chunk(values, cols)), rows))
}

// groups is b as the kernels take it.
func (b Bins) groups() []lanes.Matrix {
	groups := lanes.NewMatrices(len(b)/lanes.Width+1, len(b[0]), len(b[0][0]))
	for bin, matrix := range b {
		for i, row := range matrix {
			for j, v := range row {
				groups[bin/lanes.Width].At(i, j).Set(bin%lanes.Width, complex(v[0], v[1]))
			}
		}
	}
	return groups
}

// has reports whether b is finite and of this shape.
func (b Bins) has(bins, rows, cols int) bool {
	badValue := func(v [2]float32) bool { return math.IsNaN(float64(v[0]+v[1]) * 0) }
	badRow := func(row [][2]float32) bool { return len(row) != cols || slices.ContainsFunc(row, badValue) }
	badMatrix := func(m [][][2]float32) bool { return len(m) != rows || slices.ContainsFunc(m, badRow) }
	return len(b) == bins && !slices.ContainsFunc(b, badMatrix)
}

func (m *Model) validConvolutive() bool {
	channels, n, bins := len(m.ChannelNames), m.Components(), m.Window/2+1
	return stft.IsWindow(m.Window) && m.Hop == m.Window/stft.Overlap && m.Reference != nil && *m.Reference >= 0 && *m.Reference < channels &&
		m.Bins.has(bins, n, channels) && (m.Patterns == nil && n == channels || m.Patterns.has(bins, channels, n)) && isMatrix(m.Gains, channels, n)
}

// filter gives x − mean with each bin multiplied by its matrix.
func (m *Model) filter(x signal.Signal, matrices []lanes.Matrix) signal.Signal {
	// A power of two brings any unit into the range of float32, and changes no digit.
	size := 0.0
	for row := range slices.Chunk(whiten.Sample(x, 64).Data, len(m.Mean)) {
		size = max(size, floats.Distance(row, m.Mean, math.Inf(1)))
	}
	_, exponent := math.Frexp(size)
	source := stft.FromSignal(x, m.Mean, slices.Repeat([]float64{math.Ldexp(1, -exponent)}, len(m.Mean)))
	return stft.ToSignal(stft.Filter(source, m.Window, m.Hop, matrices), math.Ldexp(1, exponent))
}

// filterSources is Transform for a convolutive model.
func (m *Model) filterSources(x signal.Signal) signal.Signal {
	return joinedRows{m.filter(x, m.Bins.groups()), x, func(sources, _ []float64, gap bool) {
		if gap {
			floats.AddConst(math.NaN(), sources)
		}
	}}
}

// filterOut is Reconstruct for a convolutive model.
func (m *Model) filterOut(x signal.Signal, exclude []int) signal.Signal {
	unmixing, channels := m.Bins.groups(), len(m.Mean)
	var patterns []lanes.Matrix
	if m.Patterns != nil {
		patterns = m.Patterns.groups()
	} else {
		patterns = lanes.Inverses(unmixing)
	}
	images := lanes.NewMatrices(len(unmixing), channels, channels)
	for g, image := range images {
		for j := range channels {
			for _, k := range exclude {
				lanes.AddScaled(image.Row(j), patterns[g].At(j, k), unmixing[g].Row(k))
			}
		}
	}
	return joinedRows{m.filter(x, images), x, func(excluded, row []float64, gap bool) {
		for j, v := range row {
			if !gap {
				v -= excluded[j]
			}
			excluded[j] = v
		}
	}}
}

// joinedRows is a signal in which join has changed each row, given the same row of x.
type joinedRows struct {
	signal.Signal
	x    signal.Signal
	join func(row, ofX []float64, gap bool)
}

func (j joinedRows) ReadRows(dst []float64, start int) {
	const run = 1024
	j.Signal.ReadRows(dst, start)
	_, n := j.Dims()
	_, channels := j.x.Dims()
	buffer := make([]float64, min(run, len(dst)/n)*channels)
	for part := range slices.Chunk(dst, run*n) {
		rows := buffer[:len(part)/n*channels]
		j.x.ReadRows(rows, start)
		gaps := math.IsNaN(floats.Sum(rows))
		for ; len(part) > 0; part, rows = part[n:], rows[channels:] {
			j.join(part[:n], rows[:channels], gaps && floats.HasNaN(rows[:channels]))
		}
		start += run
	}
}
