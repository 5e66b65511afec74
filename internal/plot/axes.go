package plot

import (
	"image/color"
	"math"
	"slices"
	"strconv"
)

// An interval is the values along one axis.
type interval struct{ low, high float64 }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// cover is the least interval that holds every finite value.
func cover(values []float64) interval {
	in := interval{math.Inf(1), math.Inf(-1)}
	for _, v := range values {
		if finite(v) {
			in = interval{min(in.low, v), max(in.high, v)}
		}
	}
	if in.low > in.high {
		return interval{}
	}
	return in
}

// share is how far along the interval v lies. All of an interval of one value is its middle.
func (in interval) share(v float64) float64 {
	if in.low == in.high {
		return 0.5
	}
	return (v/2 - in.low/2) / (in.high/2 - in.low/2) // halves cannot overflow
}

// ticks are at most about n round values within the interval, no closer together than least.
func (in interval) ticks(n int, least float64) []float64 {
	rough := max((in.high-in.low)/float64(n), least)
	if !(rough > 0) || !finite(rough) {
		return []float64{in.low}
	}
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	var ticks []float64
	for i := range n + 1 {
		if v := (math.Ceil(in.low/step) + float64(i)) * step; v <= in.high+step/1e6 {
			ticks = append(ticks, v)
		}
	}
	return ticks
}

func label(v float64) string { return strconv.FormatFloat(v+0, 'g', 10, 64) } // adding 0 turns −0 into 0

// A panel is a box with an interval along each side.
type panel struct {
	box
	x, y interval
}

func (a panel) place(x, y float64) point {
	return point{a.left + a.x.share(x)*(a.right-a.left), a.bottom - a.y.share(y)*(a.bottom-a.top)}
}

// xAxis draws a rule through the panel at each tick, and labels them below it unless name is empty.
func (p pen) xAxis(a panel, name string, leastStep float64) {
	for _, v := range a.x.ticks(max(5, int((a.right-a.left)/50)), leastStep) {
		x := a.place(v, 0).x
		p.line(rule, 0.5, point{x, a.top}, point{x, a.bottom})
		if name != "" {
			p.text(label(v), x, a.bottom+10, small(0.5))
		}
	}
	if name != "" {
		p.text(name, a.middle().x, a.bottom+26, small(0.5))
	}
}

// piece is the most points in one path. The rasteriser takes time as the square of the number of
// times that a path crosses a row of pixels.
const piece = 64

// pieces calls draw with overlapping runs of the indices below n at which present holds.
func pieces(n int, present func(int) bool, draw func(start, stop int)) {
	for start := 0; start < n; {
		stop := start
		for stop < min(n, start+piece) && present(stop) {
			stop++
		}
		if stop > start {
			draw(start, stop)
		}
		if stop-start == piece {
			start = stop - 2
		} else {
			start = stop + 1
		}
	}
}

// curve joins the points that have a finite value.
func (p pen) curve(a panel, xs, ys []float64, colour color.Color, thickness float64) {
	pieces(len(xs), func(i int) bool { return finite(ys[i]) }, func(start, stop int) {
		var points []point
		for i := start; i < stop; i++ {
			points = append(points, a.place(xs[i], ys[i]))
		}
		if len(points) == 1 {
			p.dot(points[0], thickness, colour)
		} else {
			p.line(colour, thickness, points...)
		}
	})
}

func (p pen) dot(centre point, radius float64, colour color.Color) {
	corners := make([]point, 12)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	p.polygon(colour, corners...)
}

// band fills between the two values that each of some even spans of the panel has in pairs.
func (p pen) band(a panel, pairs []float64, colour color.Color) {
	const thickness = 0.9
	spans := len(pairs) / 2
	present := func(i int) bool { return i < spans && finite(pairs[2*i]) && finite(pairs[2*i+1]) }
	step := (a.right - a.left) / float64(spans)
	pieces(spans, present, func(start, stop int) {
		var upper, lower []point
		for i := start; i < stop; i++ {
			low, high := min(pairs[2*i], pairs[2*i+1]), max(pairs[2*i], pairs[2*i+1])
			if present(i + 1) { // reach the next span, so that a jump is a line
				low, high = min(low, pairs[2*i+2]), max(high, pairs[2*i+2])
			}
			x := a.left + float64(i)*step
			top, bottom := a.place(0, high).y-thickness/2, a.place(0, low).y+thickness/2
			upper = append(upper, point{x, top}, point{x + step, top})
			lower = append(lower, point{x, bottom}, point{x + step, bottom})
		}
		slices.Reverse(lower)
		p.polygon(colour, append(upper, lower...)...)
	})
}

// bars draws a bar from zero for each value, side by side.
func (p pen) bars(b box, y interval, values []float64, gap float64, colour color.Color) {
	a := panel{b, interval{0, float64(len(values))}, y}
	p.line(rule, 0.5, a.place(0, 0), a.place(a.x.high, 0))
	for i, v := range values {
		from, to := a.place(float64(i)+gap/2, v), a.place(float64(i+1)-gap/2, 0)
		if v != 0 {
			p.rectangle(box{from.x, from.y, to.x, to.y}, colour)
		}
	}
}
