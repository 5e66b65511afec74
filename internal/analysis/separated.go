package analysis

import (
	"context"
	"slices"
	"strconv"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Separated is data with a model whose channels are those of Selection.Used, in that order.
type Separated struct {
	Data
	Model *separation.Model
}

// SourceName is the name of a component in every output.
func SourceName(component int) string { return "source_" + strconv.Itoa(component) }

func (s Separated) used() signal.Signal {
	if s.Model.Spreads() {
		return s.Selection.Mended(s.File.Recording)
	}
	return signal.Columns(s.File.Signal, s.Selection.Used)
}

// Sources gives the picked components in the order picked, or all of them if none is.
func (s Separated) Sources(ctx context.Context, components []int, w Window) (format.Table, error) {
	return s.sourcesOf(ctx, s.used(), components, w)
}

func (s Separated) sourcesOf(ctx context.Context, x signal.Signal, components []int, w Window) (format.Table, error) {
	components, err := s.Pick(components)
	if err != nil {
		return format.Table{}, err
	}
	t := format.Table{
		Signal:     signal.Columns(s.Model.Transform(x), components),
		SampleRate: s.Selection.SampleRate,
		Origin:     s.File,
	}
	for _, component := range components {
		t.Names = append(t.Names, SourceName(component))
	}
	for _, aside := range s.Selection.SetAside {
		if aside.LabelsRows() {
			t.Carry = append(t.Carry, aside.Channel)
		}
	}
	return w.apply(ctx, t)
}

// Pick checks a choice of components, and turns an empty one into all of them.
func (s Separated) Pick(components []int) ([]int, error) {
	if len(components) == 0 {
		return s.others(nil), nil
	}
	return components, s.check("components", components)
}

// Reconstruction gives every column of the input, less the components in exclude or less those not in keep.
func (s Separated) Reconstruction(ctx context.Context, exclude, keep []int, w Window) (format.Table, error) {
	if len(exclude) > 0 && len(keep) > 0 {
		return format.Table{}, notice.Unusable.Errorf("give either exclude or keep, not both")
	}
	if err := s.check("exclude", exclude); err != nil {
		return format.Table{}, err
	}
	if err := s.check("keep", keep); err != nil {
		return format.Table{}, err
	}
	if len(keep) > 0 {
		exclude = s.others(keep)
	}
	if len(exclude) == 0 {
		return s.Mixtures(ctx, w)
	}
	cleaned := s.Model.Reconstruct(s.used(), exclude)
	if _, channels := s.File.Dims(); len(s.Selection.Used) < channels || !slices.IsSorted(s.Selection.Used) {
		cleaned = overlay{s.File.Signal, cleaned, s.Selection.Used}
	}
	return w.apply(ctx, s.inPlaceOfInput(cleaned))
}

func (s Separated) check(parameter string, components []int) error {
	n := s.Model.Components()
	for i, component := range components {
		if component < 0 || component >= n {
			return notice.Unusable.Errorf("%s: there is no component %d; the model has components 0 to %d", parameter, component, n-1)
		}
		if slices.Contains(components[:i], component) {
			return notice.Unusable.Errorf("%s: component %d is listed twice", parameter, component)
		}
	}
	return nil
}

func (s Separated) others(components []int) []int {
	var others []int
	for component := range s.Model.Components() {
		if !slices.Contains(components, component) {
			others = append(others, component)
		}
	}
	return others
}

// overlay is a view of a signal with some of its columns replaced.
type overlay struct {
	signal.Signal
	top     signal.Signal
	columns []int // where each channel of top goes
}

func (o overlay) ReadRows(dst []float64, start int) {
	o.Signal.ReadRows(dst, start)
	_, width := o.Dims()
	top := make([]float64, len(dst)/width*len(o.columns))
	o.top.ReadRows(top, start)
	for ; len(dst) > 0; dst, top = dst[width:], top[len(o.columns):] {
		for i, column := range o.columns {
			dst[column] = top[i]
		}
	}
}
