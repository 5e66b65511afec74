package separation

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/separation/internal/demix"
	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/internal/whiten"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

const (
	// audioRate is the least at which delays are taken for a room. A heart's leads show them too.
	audioRate = 8000
	// maxMicrophones is where a convolutive fit's cost, which grows as their fourth power, becomes absurd.
	maxMicrophones = 16
)

// mixings lists the kinds of mixing that m can undo, its default first.
func mixings(m method.Method) (kinds []string) {
	if m.Instantaneous != nil {
		kinds = append(kinds, Instantaneous)
	}
	if m.Convolutive != nil {
		kinds = append(kinds, Convolutive)
	}
	if m.PostNonlinear != nil {
		kinds = append(kinds, PostNonlinear)
	}
	return kinds
}

// settleMixing sets the plan's kind of mixing, and checks and completes the parameters that go with it.
func (plan *Plan) settleMixing(m method.Method, rec *signal.Recording) error {
	p, s := plan.Params, plan.Selection
	chosen := p["mixing"] != nil
	if !chosen {
		p["mixing"] = mixings(m)[0]
		if m.Convolutive != nil && (p["window"] != nil || p["reference"] != nil) {
			p["mixing"], chosen = Convolutive, true
		}
	}
	mixing := p.Text("mixing")
	switch {
	case !slices.Contains(mixings(m), mixing):
		able := namesOf(func(m method.Method) bool { return slices.Contains(mixings(m), mixing) })
		return notice.Unusable.Errorf("%s cannot undo %s mixing: choose one of %s", m.Name, mixing, strings.Join(able, ", "))
	case mixing != Convolutive && (p["window"] != nil || p["reference"] != nil):
		return notice.Unusable.Errorf("window and reference belong to convolutive mixing: leave them out, or choose mixing=convolutive with auto, auxiva or ilrma")
	case mixing == PostNonlinear && s.Highpass > 0:
		return notice.Unusable.Errorf("a filter would hide how the sensors bend their signals: leave out highpass, or mixing=post-nonlinear")
	case mixing != Convolutive && s.SampleRate < audioRate:
		return nil
	}

	found, err := survey(rec, s)
	if err != nil {
		return err
	}
	switch misfit := checkRoom(p, s); {
	case mixing == Convolutive:
	case !found.Delayed:
		// Alone is not enough here: one matrix can leave the channels of like sources uncorrelated.
		plan.warnOfUnrelated(found.dead)
		return nil
	case !chosen && m.Convolutive != nil && misfit == nil:
		p["mixing"] = Convolutive
		plan.warn("convolutive_mixing", "The channels hear the sources with delays or echoes, so each frequency is separated by itself. "+
			"mixing=instantaneous would use one matrix.")
	default:
		cure := "Choose algorithm=auto with mixing=convolutive."
		if misfit != nil {
			cure = "That takes mixing=convolutive, but " + misfit.Error() + "."
		}
		plan.warn("delayed_audio", "The channels hear the sources with delays or echoes, which one matrix cannot undo, so the results will still be mixed. %s", cure)
		return nil
	}
	return plan.settleRoom(m, found)
}

func (plan *Plan) warn(code, format string, args ...any) {
	plan.Selection.Warnings = append(plan.Selection.Warnings, notice.Warn(code, format, args...))
}

// setAside leaves dead microphones out of the fit.
func (plan *Plan) setAside(columns []int) {
	s := &plan.Selection
	for _, column := range columns {
		j := slices.Index(s.Used, column)
		plan.warn("set_aside", "%q is left out as a dead microphone: it is faint, and no other hears what it does. Name it in channels to fit it all the same.", s.Names[j])
		s.SetAside = append(s.SetAside, screen.SetAside{Channel: column, Name: s.Names[j], Reason: "dead microphone"})
		s.Used, s.Names, s.Steps = slices.Delete(s.Used, j, j+1), slices.Delete(s.Names, j, j+1), slices.Delete(s.Steps, j, j+1)
	}
	slices.SortFunc(s.SetAside, func(a, b screen.SetAside) int { return a.Channel - b.Channel })
}

// warnOfUnrelated names those of the columns that are still used.
func (plan *Plan) warnOfUnrelated(columns []int) {
	var names []string
	for j, column := range plan.Selection.Used {
		if slices.Contains(columns, column) {
			names = append(names, strconv.Quote(plan.Selection.Names[j]))
		}
	}
	if names != nil {
		plan.warn("unrelated_channels", "No other channel hears what is in %s. If a microphone was dead, one of the results is only its noise, "+
			"and the others may still be mixed: each source needs a working microphone.", strings.Join(names, ", "))
	}
}

// checkRoom refuses a convolutive fit that the recording is too wide or too short for.
func checkRoom(p Params, s screen.Selection) error {
	window, channels := p.Int("window"), len(s.Used)
	switch {
	case channels > maxMicrophones:
		return notice.Unusable.Errorf("a convolutive fit takes at most %d channels, and this job has %d: pick some with channels", maxMicrophones, channels)
	case window != 0 && !stft.IsWindow(window):
		return notice.Unusable.Errorf("window must be a power of two, such as 4096, not %d", window)
	case demix.LongestWindow(channels, s.Samples) < stft.MinWindow:
		return notice.Unusable.Errorf("%d samples are too few to separate each frequency of %d channels: send a longer recording", s.Samples, channels)
	case demix.LongestWindow(channels, s.Samples) < window:
		return notice.Unusable.Errorf("a window of %d is too long for %d samples of %d channels: choose at most %d", window, s.Samples, channels, demix.LongestWindow(channels, s.Samples))
	}
	return nil
}

// settleRoom chooses the microphones and the reference, and the window unless the method does.
func (plan *Plan) settleRoom(m method.Method, found findings) error {
	p, s := plan.Params, &plan.Selection
	if err := checkRoom(p, *s); err != nil {
		return err
	}
	if p["channels"] == nil && len(s.Used)-len(found.dead) >= max(2, p.Int("n_components")) {
		plan.setAside(found.dead)
	}
	plan.warnOfUnrelated(found.alone)
	if p["window"] == nil && !m.ChoosesWindow {
		p["window"] = float64(usualWindow(*s))
	}
	if p["reference"] == nil {
		related := slices.IndexFunc(s.Used, func(column int) bool { return !slices.Contains(found.alone, column) })
		p["reference"] = float64(s.Used[max(0, related)])
	}
	if !slices.Contains(s.Used, p.Int("reference")) {
		return notice.Unusable.Errorf("reference is channel %d, which is not among those fitted: choose one of %v", p.Int("reference"), s.Used)
	}
	return nil
}

// usualWindow is the one nearest to a quarter of a second of audio, or shorter if a bin would have too
// few frames to be separated by itself.
func usualWindow(s screen.Selection) int {
	window := 4096
	if s.SampleRate >= audioRate {
		window = 1 << int(math.Round(math.Log2(min(s.SampleRate, 192000)/4)))
	}
	return max(stft.MinWindow, min(window, demix.LongestWindow(len(s.Used), s.Samples)/2))
}

// findings are a Survey, with the columns of the recording that are alone, and those of them that are faint too.
type findings struct {
	demix.Survey
	alone, dead []int
}

// survey looks for delays and dead microphones, in the first channels if there are very many.
func survey(rec *signal.Recording, s screen.Selection) (found findings, err error) {
	s.Highpass = 0
	screened, err := s.ForFit(context.Background(), rec)
	if err != nil {
		return found, err
	}
	first := make([]int, min(len(s.Used), maxMicrophones))
	for j := range first {
		first[j] = j
	}
	x := signal.Columns(screened.Continuous, first)
	sample := whiten.Sample(x, 1024)
	rows, n := sample.Dims()
	centre, scale, levels := make([]float64, n), slices.Repeat([]float64{1}, n), make([]float64, n)
	for j := range n {
		column := mat.Col(nil, j, mat.NewDense(rows, n, sample.Data))
		centre[j] = stat.Mean(column, nil)
		floats.AddConst(-centre[j], column)
		if levels[j] = floats.Norm(column, 2) / math.Sqrt(float64(rows)); levels[j] > 0 {
			scale[j] = 1 / levels[j]
		}
	}
	aside(func(team *parallel.Team) {
		found.Survey = demix.NewSurvey(team, stft.FromSignal(x, centre, scale), max(stft.MinWindow, usualWindow(s)/8))
	})
	for j, alone := range found.Alone {
		if alone {
			found.alone = append(found.alone, s.Used[j])
		}
		if alone && levels[j] < slices.Max(levels)/10 {
			found.dead = append(found.dead, s.Used[j])
		}
	}
	return found, nil
}

// aside runs a short job on a team of its own, which nothing can stop.
func aside(job func(*parallel.Team)) {
	_ = parallel.NewCores(0).Run(context.Background(), job) // the context never ends
}
