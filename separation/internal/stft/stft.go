// Package stft is the short-time Fourier transform, with a sine window, and
// filtering by a matrix for each of its bins. Bins come in groups of 16, one to a lane.
package stft

import (
	"math"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// The windows that there are: the powers of two from MinWindow to MaxWindow.
const (
	MinWindow = 256
	MaxWindow = 1 << 18
)

// Overlap is how many frames hold each sample, at most.
const Overlap = 4

// IsWindow reports whether there is a window of this length.
func IsWindow(n int) bool { return n >= MinWindow && n <= MaxWindow && n&(n-1) == 0 }

// Groups is the number of groups that hold a window's bins. The last holds the Nyquist bin, and the
// mirror images of the 15 below it.
func Groups(window int) int { return window/2/lanes.Width + 1 }

// A Source is a signal with a row for each channel.
type Source struct {
	Channels, Samples int
	// Read fills dst with the samples from start on, all of which exist. It is safe for concurrent use.
	Read func(dst kernel.Mat[float32], start int)
	// Spread is nil if frames are taken evenly.
	Spread *Spread
}

// readPadded is like Read, with zeros beyond the ends.
func (s Source) readPadded(dst kernel.Mat[float32], start int) {
	from, to := max(start, 0), min(start+dst.Cols, s.Samples)
	if to-from < dst.Cols {
		clear(dst.Data)
	}
	if from < to {
		s.Read(dst.Part(0, from-start, dst.Rows, to-from), from)
	}
}

// A transform holds what all frames of one window share.
type transform struct {
	fft    *lanes.FFT
	window []float32
}

func newTransform(window int) transform {
	t := transform{lanes.NewFFT(window), make([]float32, window)}
	for i := range window / 2 {
		t.window[i] = float32(math.Sin(math.Pi * (float64(i) + 0.5) / float64(window)))
		t.window[window-1-i] = t.window[i]
	}
	return t
}

// A workspace is what one thread needs for a frame.
type workspace struct {
	samples  kernel.Mat[float32]
	x, spare []lanes.Complex
}

func (t transform) newWorkspace(channels int) *workspace {
	n := len(t.window)
	return &workspace{kernel.New[float32](channels, n), make([]lanes.Complex, n/lanes.Width), make([]lanes.Complex, n/lanes.Width)}
}

// analyse calls use with each channel's spectrum of the frame that starts at this sample.
func (t transform) analyse(w *workspace, source Source, start int, use func(channel int, spectrum []lanes.Complex)) {
	source.readPadded(w.samples, start)
	for channel := range source.Channels {
		lanes.Taper(w.x, w.samples.Row(channel), t.window)
		use(channel, t.fft.Transform(w.x, w.spare)[:Groups(len(t.window))])
	}
}

// An Analyser holds the memory of its last result, which it overwrites with the next. The zero value is ready.
type Analyser struct{ store []lanes.Complex }

// Analyse gives a channels × frames matrix for each group of bins. The frames are spread over
// the source, from one that is a quarter beyond its start to one that is as far beyond its end.
func (a *Analyser) Analyse(team *parallel.Team, source Source, window, frames int) []lanes.Matrix {
	const together = 4 // frames in a task, whose results are neighbours in memory
	if size := Groups(window) * source.Channels * frames; len(a.store) < size {
		a.store = make([]lanes.Complex, size)
	}
	t, spectra := newTransform(window), lanes.Cut(a.store, Groups(window), source.Channels, frames)
	workspaces := make([]*workspace, team.Threads())
	team.For((frames+together-1)/together, func(task, thread int) {
		if workspaces[thread] == nil {
			workspaces[thread] = t.newWorkspace(source.Channels)
		}
		for frame := task * together; frame < min(frames, (task+1)*together); frame++ {
			place := source.Spread.place(float64(frame) / float64(max(1, frames-1)))
			start := int(place*float64(source.Samples-window/2)) - window/4
			t.analyse(workspaces[thread], source, start, func(channel int, spectrum []lanes.Complex) {
				for g := range spectrum {
					*spectra[g].At(channel, frame) = spectrum[g]
				}
			})
		}
	})
	return spectra
}

// Collect reads the whole of s into memory, so many samples at a time.
func Collect(team *parallel.Team, s Source, run int) Source {
	all := kernel.New[float32](s.Channels, s.Samples)
	team.For((s.Samples+run-1)/run, func(task, _ int) {
		s.Read(all.Part(0, task*run, s.Channels, min(run, s.Samples-task*run)), task*run)
	})
	s.Read = func(dst kernel.Mat[float32], start int) {
		for j := range dst.Rows {
			copy(dst.Row(j), all.Row(j)[start:])
		}
	}
	return s
}
