// Package jacobi finds the rotation that makes a set of symmetric matrices as diagonal as they can be
// together, by Jacobi angles (Cardoso and Souloumiac, 1996).
package jacobi

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// Tolerance declares the parameter that a Solver stops by.
var Tolerance = method.Tolerance(1e-4, "the largest turn of a sweep, in radians,")

// A Solver holds the matrices element by element, so that a rotation works on long vectors.
type Solver struct {
	elements  kernel.Mat[float64] // a row for each element of the lower triangle, a column for each matrix
	w         *mat.Dense
	tolerance float64
	team      *parallel.Team
}

// New makes a Solver for count matrices of zeros, of the problem's size.
func New(p method.Problem, count int) *Solver {
	n := p.Data.Components
	return &Solver{kernel.New[float64](n*(n+1)/2, count), linalg.Identity(n), p.Params.Float(Tolerance.Name), p.Data.Team}
}

// Bytes is the memory of a Solver.
func Bytes(n, count int) int64 { return 4 * int64(n*(n+1)) * int64(count+16) }

// At is element i, j of every matrix, which is also element j, i.
func (s *Solver) At(i, j int) []float64 {
	i, j = max(i, j), min(i, j)
	return s.elements.Row(i*(i+1)/2 + j)
}

// Step turns each pair of components once.
func (s *Solver) Step() method.Epoch[*mat.Dense] {
	s.w = mat.DenseCopyOf(s.w)
	n, _ := s.w.Dims()
	gap, largest := make([]float64, s.elements.Cols), 0.0
	for p := range n {
		s.team.Check()
		for q := p + 1; q < n; q++ {
			off := s.At(p, q)
			floats.SubTo(gap, s.At(p, p), s.At(q, q))
			angle := math.Atan2(4*floats.Dot(gap, off), floats.Dot(gap, gap)-4*floats.Dot(off, off)) / 4
			if largest = max(largest, math.Abs(angle)); math.Abs(angle) >= s.tolerance {
				s.rotate(n, p, q, angle)
			}
		}
	}
	return method.Epoch[*mat.Dense]{Estimate: s.w, Losses: map[string]float64{"change": largest}, Converged: largest < s.tolerance}
}

func (s *Solver) rotate(n, p, q int, angle float64) {
	sin, cos := math.Sincos(angle)
	kernel.Rotate(s.w.RawRowView(p), s.w.RawRowView(q), cos, sin)
	for r := range n {
		if r != p && r != q {
			kernel.Rotate(s.At(p, r), s.At(q, r), cos, sin)
		}
	}
	pp, qq, pq := s.At(p, p), s.At(q, q), s.At(p, q)
	sin, cos = math.Sincos(2 * angle)
	for k := range pq {
		mean, half := (pp[k]+qq[k])/2, (pp[k]-qq[k])/2
		half, pq[k] = cos*half+sin*pq[k], cos*pq[k]-sin*half
		pp[k], qq[k] = mean+half, mean-half
	}
}
