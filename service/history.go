package service

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/storage"
)

// Progress is how far a fit has come.
type Progress struct {
	Epoch     int     `json:"epoch"`
	MaxEpochs int     `json:"max_epochs"`
	BestEpoch int     `json:"best_epoch"`
	SMI       float64 `json:"smi"`
}

// A recorder gathers epochs in memory between heartbeats, so that a fit never waits for the database.
type recorder struct {
	mu       sync.Mutex
	progress Progress
	pending  storage.Epochs
	losses   []string // scratch space
}

func (r *recorder) record(p separation.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = Progress{p.Epoch, p.MaxEpochs, p.BestEpoch, finite(p.SMI)}
	if len(r.pending.Lines) == 0 {
		r.pending.First = p.Epoch
	}
	r.pending.Last = p.Epoch

	r.losses = r.losses[:0]
	for name := range p.Losses {
		r.losses = append(r.losses, name)
	}
	slices.Sort(r.losses)
	line := strconv.AppendInt(append(r.pending.Lines, `{"epoch":`...), int64(p.Epoch), 10)
	line = appendMember(line, "smi", p.SMI)
	for _, name := range r.losses {
		line = appendMember(line, name, p.Losses[name])
	}
	r.pending.Lines = append(line, "}\n"...)
}

func appendMember(line []byte, name string, value float64) []byte {
	line = append(strconv.AppendQuote(append(line, ','), name), ':')
	if finite(value) != value {
		return append(line, "null"...)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}

// finite replaces what JSON cannot hold by 0.
func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

// report returns what has not been stored yet.
func (r *recorder) report() storage.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending.Lines) == 0 {
		return storage.Report{}
	}
	progress, _ := json.Marshal(r.progress) // its numbers are finite
	return storage.Report{Progress: progress, Epochs: r.pending}
}

// stored forgets the epochs of a report.
func (r *recorder) stored(report storage.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(report.Epochs.Lines); n > 0 {
		r.pending.First, r.pending.Lines = report.Epochs.Last+1, r.pending.Lines[n:]
	}
}

// History yields the JSON of each epoch that the job had reached, after the given one. With points above
// zero it yields about that many, evenly spaced, with the first, the best and the last among them.
func (s *Service) History(ctx context.Context, job Job, after, points int) iter.Seq2[json.RawMessage, error] {
	first, last, stride := after+1, job.Progress.Epoch, 1
	if points > 0 && last > after {
		stride = (last-first)/points + 1
	}
	wanted := func(epoch int) bool {
		return epoch >= first && epoch <= last && ((epoch-first)%stride == 0 || epoch == last || epoch == job.Progress.BestEpoch)
	}
	return func(yield func(json.RawMessage, error) bool) {
		for epoch := after; epoch < last; {
			runs, err := s.store.History(ctx, job.ID, epoch)
			if err != nil {
				yield(nil, err)
			}
			if err != nil || len(runs) == 0 {
				return
			}
			for _, run := range runs {
				epoch = run.First
				for line := range bytes.Lines(run.Lines) {
					if wanted(epoch) && !yield(line[:len(line)-1], nil) {
						return
					}
					epoch++
				}
				epoch = run.Last
			}
		}
	}
}
