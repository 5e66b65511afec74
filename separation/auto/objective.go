package auto

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/logspline"
	"github.com/unmix-dev/unmix/separation/internal/tiles"
)

// An objective computes SMI with learned densities, and its gradient.
type objective struct {
	data       *tiles.Data
	histograms [][]kernel.Histogram // by component, then by thread
}

// A point is a matrix of unit rows, with the densities that fit its components best.
type point struct {
	w         *mat.Dense
	densities []logspline.Density
	smi       float64
}

func newObjective(data *tiles.Data) *objective {
	o := &objective{data, make([][]kernel.Histogram, data.Components)}
	for i := range o.histograms {
		for range data.Team.Threads() {
			o.histograms[i] = append(o.histograms[i], make(kernel.Histogram, logspline.Nodes))
		}
	}
	return o
}

// first makes a point that has seen its components roughly, and needs a refresh.
func (o *objective) first(w *mat.Dense) point {
	p := point{w: w, densities: slices.Repeat([]logspline.Density{logspline.New(o.data.Samples)}, o.data.Components)}
	o.observe(p, func(int) {})
	return p
}

// refresh lays new grids under p's densities, and adapts their smoothness for so many rounds.
func (o *objective) refresh(p point, rounds int) point {
	o.data.Team.For(len(p.densities), func(i, _ int) { p.densities[i].Regrid() })
	return o.fit(p, rounds)
}

// move goes to w, with the grids and the smoothness of p.
func (o *objective) move(p point, w *mat.Dense) point {
	return o.fit(point{w: linalg.UnitRows(w), densities: slices.Clone(p.densities)}, 0)
}

func (o *objective) fit(p point, rounds int) point {
	entropies := make([]float64, len(p.densities))
	o.observe(p, func(i int) { entropies[i] = p.densities[i].Fit(rounds) })
	p.smi = floats.Sum(entropies) - linalg.LogDet(p.w)
	return p
}

// observe shows each density its component, and then calls next for it.
func (o *objective) observe(p point, next func(component int)) {
	o.data.Mean(p.w, 0, func(t *tiles.Tile, _ []float64) {
		for i := range p.densities {
			p.densities[i].Grid.Count(o.histograms[i][t.Thread], t.Y.Row(i))
		}
	})
	o.data.Team.For(len(p.densities), func(i, _ int) {
		p.densities[i].Observe(o.histograms[i]...)
		next(i)
	})
}

// derivatives gives the relative gradient at p, the curvatures hᵢⱼ = E ψᵢ²·yⱼ², and each component's
// Fisher information E ψᵢ². The densities are at their best, so how they would change adds nothing.
func (o *objective) derivatives(p point) (gradient, h, information []float64) {
	n, scores := len(p.densities), make([]func([]float32) float64, len(p.densities))
	for i := range scores {
		scores[i] = p.densities[i].Score()
	}
	every := max(1, o.data.Tiles()/64) // curvatures only guide the search, so some tiles will do
	means := o.data.Mean(p.w, 2*n*n+n+1, func(t *tiles.Tile, sums []float64) {
		squares, curving := t.Spare(0), t.Start/o.data.Width()%every == 0
		if curving {
			kernel.Square(squares, t.Y)
		}
		for i, score := range scores {
			sums[2*n*n+i] += score(t.Y.Row(i))
		}
		if t.AddDots(sums, t.Y, t.Z); curving {
			kernel.Square(t.Y, t.Y)
			t.AddDots(sums[n*n:], t.Y, squares)
			sums[2*n*n+n] += float64(t.Y.Cols)
		}
	})
	h = means[n*n:][:n*n]
	floats.Scale(1/means[2*n*n+n], h)
	transposed := linalg.Transpose(p.w)
	g, covariance := linalg.Product(mat.NewDense(n, n, means[:n*n]), transposed), linalg.Product(p.w, transposed)
	for i, row := range linalg.Rows(g) { // less the part that scaling the row back to unit length undoes
		floats.AddScaled(row, 1-row[i], covariance.RawRowView(i))
		row[i] = 0
	}
	return g.RawMatrix().Data, h, means[2*n*n:][:n]
}
