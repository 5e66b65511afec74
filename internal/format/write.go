package format

import (
	"io"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/decimal"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/separation/signal"
)

// A Table is a signal to write, with what an output format may say about it.
type Table struct {
	signal.Signal
	Names      []string // one for each column
	SampleRate float64  // 0 if unknown

	// Origin, if set, is the file whose rows these line up with from its row Start on. Its text
	// columns go into CSV, and its annotations into EDF.
	Origin *File
	Start  int
	// SameChannels says that the columns are all of Origin's channels, as in a reconstruction.
	SameChannels bool
	// Carry, when they are not, lists channels of Origin that CSV puts in front, such as a clock.
	Carry []int

	rounded bool // whether the table that this one was thinned from prints nine digits
}

// Thinned is t with fewer rows over the same time, which no longer line up with its origin.
func (t Table) Thinned(rows signal.Signal) Table {
	before, _ := t.Dims()
	after, _ := rows.Dims()
	return Table{Signal: rows, Names: t.Names, SampleRate: t.SampleRate * float64(after) / float64(before), rounded: t.printsRounded()}
}

// An Output is a format that Write writes. Its name is also its usual extension.
type Output struct {
	Name, MediaType string

	write     func(io.Writer, Table) error
	needsRate bool
}

// Outputs lists the formats that Write writes.
func Outputs() []Output {
	return []Output{
		{"csv", "text/csv", writeCSV, false},
		{"json", "application/json", writeJSON, false},
		{"npy", "application/x-npy", writeNPY, false},
		{"wav", "audio/wav", writeWAV, true},
		{"edf", "application/edf", writeEDF, true},
		{"bdf", "application/bdf", writeBDF, true},
	}
}

// Write streams t in the named format. A refusal comes before the first byte. If w has a method
// Expect(bytes int), NPY and WAV then call it with their size.
func Write(w io.Writer, name string, t Table) error {
	var names []string
	for _, output := range Outputs() {
		switch {
		case output.Name != name:
			names = append(names, output.Name)
		case output.needsRate && t.SampleRate == 0:
			return notice.Unusable.Errorf("%s needs a sample rate, and this recording states none; give sample_rate with it, or ask for CSV, JSON or NPY", strings.ToUpper(name))
		default:
			return output.write(w, t)
		}
	}
	return notice.Unusable.Errorf("unmix does not write %.40q; choose one of %s", name, strings.Join(names, ", "))
}

// begin writes the header of a file whose size is known.
func begin(w io.Writer, header []byte, bodySize int) error {
	if sized, ok := w.(interface{ Expect(bytes int) }); ok {
		sized.Expect(len(header) + bodySize)
	}
	_, err := w.Write(header)
	return err
}

// runRows is how many rows of s make a task: enough to be worth a thread, and few enough for its cache.
func runRows(s signal.Signal) int {
	const values = 1 << 15
	_, channels := s.Dims()
	return max(1, values/channels)
}

// A runs reads a signal a run of rows at a time, with scratch space for each thread.
type runs struct {
	signal.Signal
	length, count int
	scratch       [][]float64
}

func newRuns(s signal.Signal, length int) runs {
	samples, _ := s.Dims()
	return runs{s, length, (samples + length - 1) / length, make([][]float64, parallel.Threads())}
}

func (r runs) read(run, thread int) []float64 {
	samples, channels := r.Dims()
	if r.scratch[thread] == nil {
		r.scratch[thread] = make([]float64, min(r.length, samples)*channels)
	}
	rows := r.scratch[thread][:min(r.length, samples-run*r.length)*channels]
	r.ReadRows(rows, run*r.length)
	return rows
}

// stream encodes runs of s on every core and writes them in order. Each batch of runs is written
// while the next is encoded.
func stream(w io.Writer, s signal.Signal, length int, encode func(dst []byte, rows []float64, start int) []byte) error {
	r := newRuns(s, length)
	batch := 4 * parallel.Threads()
	ready, spare := make([][]byte, 0, batch), make([][]byte, 0, batch)
	var err error
	for next := 0; err == nil && (next < r.count || len(ready) > 0); next += len(ready) {
		spare = spare[:min(batch, r.count-next)]
		parallel.For(1+len(spare), func(task, thread int) {
			if task > 0 {
				run := next + task - 1
				spare[task-1] = encode(spare[task-1][:0], r.read(run, thread), run*length)
				return
			}
			for i := 0; i < len(ready) && err == nil; i++ {
				_, err = w.Write(ready[i])
			}
		})
		ready, spare = spare, ready
	}
	return err
}

// printsRounded reports whether nine digits do. They do for sources, which have unit variance and no
// offset, and for the user's own channels if the file had no more.
func (t Table) printsRounded() bool {
	o := t.Origin
	return t.rounded || o != nil && (!t.SameChannels || o.edf != nil || o.fitsFloat32())
}

func (t Table) printer() func([]byte, float64) []byte {
	if t.printsRounded() {
		return decimal.AppendRounded
	}
	return decimal.AppendExact
}
