package stft

import (
	"slices"
	"sync"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/lanes"
	"github.com/unmix-dev/unmix/separation/parallel"
)

// Filter gives source with each bin multiplied by its matrix, outputs × channels, for each group of
// bins. The hop is a half or a quarter of the window. The result is computed as it is read, and a sample
// has the same bits however it is read.
func Filter(source Source, window, hop int, matrices []lanes.Matrix) Source {
	f := &filter{transform: newTransform(window), hop: hop, source: source, matrices: matrices, gains: make([]lanes.Complex, len(matrices))}
	// Only the positive frequencies are transformed back, so they count twice, and the windows' squares add up to window/2/hop.
	for bin := range window/2 + 1 {
		f.gains[bin/lanes.Width].Re[bin%lanes.Width] = 4 * float32(hop) / float32(window) / float32(window)
	}
	f.gains[0].Re[0] /= 2
	f.gains[len(f.gains)-1].Re[0] /= 2
	f.scratch.New = func() any {
		return &filterSpace{f.newWorkspace(source.Channels), lanes.NewMatrix(len(matrices), source.Channels)}
	}
	return Source{matrices[0].Rows(), source.Samples, f.read, source.Spread}
}

// A filter keeps its latest frames, since each serves several hops and a reader may want less than one.
type filter struct {
	transform
	hop      int
	source   Source
	matrices []lanes.Matrix
	gains    []lanes.Complex
	scratch  sync.Pool

	mutex  sync.Mutex
	recent []*frame // the least recently used first
}

type filterSpace struct {
	*workspace
	spectra lanes.Matrix // groups × channels
}

// A frame is filtered and tapered, ready to be added to its neighbours. Frame i ends with hop i.
type frame struct {
	index   int
	mutex   sync.Mutex
	samples kernel.Mat[float32]
}

func (f *filter) read(dst kernel.Mat[float32], start int) {
	hop, one := f.hop, kernel.Shape([]float32{1}, 1)
	for done := 0; done < dst.Cols; {
		offset := (start + done) % hop
		count := min(hop-offset, dst.Cols-done)
		for i, frame := range f.frames((start + done) / hop) {
			for row := range dst.Rows {
				sum, part := dst.Part(row, done, 1, count), frame.samples.Part(row, len(f.window)-(i+1)*hop+offset, 1, count)
				if i == 0 {
					copy(sum.Row(0), part.Row(0))
				} else {
					kernel.AddMul(sum, one, part)
				}
			}
		}
		done += count
	}
}

// frames gives those that hold a hop. It waits for a frame that another reader is computing only once
// it has nothing else to compute.
func (f *filter) frames(hop int) []*frame {
	frames := make([]*frame, len(f.window)/f.hop)
	for i := range frames {
		if frames[i] = f.find(hop + i); frames[i].mutex.TryLock() {
			f.complete(frames[i])
		}
	}
	for _, frame := range frames {
		frame.mutex.Lock()
		f.complete(frame)
	}
	return frames
}

func (f *filter) find(index int) *frame {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	found := &frame{index: index}
	if i := slices.IndexFunc(f.recent, func(r *frame) bool { return r.index == index }); i >= 0 {
		found = f.recent[i]
		f.recent = slices.Delete(f.recent, i, i+1)
	} else if len(f.recent) >= Kept() {
		f.recent = slices.Delete(f.recent, 0, 1)
	}
	f.recent = append(f.recent, found)
	return found
}

// Kept is the most frames that a Filter holds.
func Kept() int { return Overlap * (parallel.Threads() + 2) }

// complete computes a locked frame, if that has not been done, and unlocks it.
func (f *filter) complete(frame *frame) {
	defer frame.mutex.Unlock()
	if frame.samples.Data != nil {
		return
	}
	w := f.scratch.Get().(*filterSpace)
	defer f.scratch.Put(w)
	window, groups := len(f.window), len(f.matrices)
	f.analyse(w.workspace, f.source, (frame.index+1)*f.hop-window, func(channel int, spectrum []lanes.Complex) {
		for g := range spectrum {
			*w.spectra.At(g, channel) = spectrum[g]
		}
	})
	samples := kernel.New[float32](f.matrices[0].Rows(), window)
	for row := range samples.Rows {
		for g, matrix := range f.matrices {
			lanes.Combine(w.x[g:g+1], matrix.Row(row), w.spectra.Row(g))
		}
		lanes.MulConj(w.x[:groups], f.gains, w.x) // the conjugate makes the transform an inverse
		clear(w.x[groups:])
		lanes.TaperReal(samples.Row(row), f.fft.Transform(w.x, w.spare), f.window)
	}
	frame.samples = samples
}
