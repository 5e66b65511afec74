package plot

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

// History draws SMI and each loss against the epoch, and marks the best epoch unless that is 0.
// Each of epochs holds "epoch", "smi" and the losses.
func History(epochs []map[string]float64, best int) (*Figure, error) {
	const left, right, heading = 70, width - 24, 28
	if len(epochs) == 0 {
		return nil, notice.Unusable.Errorf("there is no history to draw until the first epoch has ended")
	}
	names := map[string]bool{}
	for _, epoch := range epochs {
		for name := range epoch {
			names[name] = true
		}
	}
	delete(names, "epoch")
	delete(names, "smi")
	order := append([]string{"smi"}, slices.Sorted(maps.Keys(names))...)
	panelHeight := float64(max(150, 340/len(order)))
	numbers := series(epochs, "epoch")

	return &Figure{"Training", titleHeight + float64(len(order))*panelHeight + axisHeight, func(p pen) {
		for i, name := range order {
			values := series(epochs, name)
			top := titleHeight + float64(i)*panelHeight
			a := panel{box{left, top + heading, right, top + panelHeight}, cover(numbers), cover(values).padded()}
			title, axis := strings.ReplaceAll(name, "_", " "), ""
			if name == "smi" {
				title = "SMI in nats (lower is more independent)"
			}
			if i == len(order)-1 {
				axis = "epoch"
			}
			p.text(title, left, a.top-9, style{size: 11, colour: ink})
			p.xAxis(a, axis, 1)
			for _, v := range a.y.ticks(5, 0) {
				y := a.place(0, v).y
				p.line(rule, 0.5, point{left, y}, point{right, y})
				p.text(label(v), left-8, y, small(1))
			}
			p.curve(a, numbers, values, hue(i), 1.3)

			if at := slices.Index(numbers, float64(best)); at >= 0 && finite(values[at]) {
				p.dot(a.place(numbers[at], values[at]), 3.5, ink)
				if name == "smi" {
					p.text(fmt.Sprintf("● returned: epoch %d, SMI %.4g", best, values[at]), right, a.top-9, style{size: 9.5, colour: ink, anchor: 1})
				}
			}
		}
	}}, nil
}

func series(epochs []map[string]float64, name string) []float64 {
	values := make([]float64, len(epochs))
	for i, epoch := range epochs {
		v, ok := epoch[name]
		if !ok {
			v = math.NaN()
		}
		values[i] = v
	}
	return values
}

func (in interval) padded() interval {
	pad := (in.high - in.low) / 20
	return interval{in.low - pad, in.high + pad}
}
