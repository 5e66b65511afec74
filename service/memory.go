package service

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/unmix-dev/unmix/separation/notice"
)

// collectBytes is the size of reservation whose garbage is collected as it is released. Otherwise the
// next job would allocate beside that garbage, and not in its place.
const collectBytes = 32 << 20

// A budget shares out memory. Large reservations are served in order and leave a sixteenth free; small
// ones pass them, so neither kind starves.
type budget struct {
	total int64

	mu      sync.Mutex
	used    int64
	line    []*reservation // those that wait for a large share
	growing bool           // one of them holds memory already
	changed chan struct{}  // closed and replaced at each change
}

func newBudget(total int64) *budget {
	return &budget{total: total, changed: make(chan struct{})}
}

func (b *budget) small() int64 { return b.total / 64 }
func (b *budget) most() int64  { return b.total - b.total/16 }

func (b *budget) reserved() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// admits refuses what no amount of waiting would make room for.
func (b *budget) admits(bytes int64) error {
	if bytes > b.most() {
		return notice.TooLarge.Errorf("this needs %s of memory and the server can give it %s: send fewer samples or channels, or raise --max-memory",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(b.most())))
	}
	return nil
}

func (b *budget) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// A reservation is what one job or request holds of a budget.
type reservation struct {
	budget *budget
	bytes  int64
}

// grow waits its turn for more memory. Only one reservation at a time may wait while it holds some,
// or two could wait for each other: a second gets ErrBusy.
func (r *reservation) grow(ctx context.Context, bytes int64) error {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.admits(r.bytes + bytes); err != nil {
		return err
	}
	holds, small := r.bytes > 0, r.bytes+bytes <= b.small()
	mayTake := func() bool {
		if small {
			return b.used+bytes <= b.total
		}
		return b.used+bytes <= b.most() && (holds || b.line[0] == r)
	}
	if holds && !mayTake() {
		if b.growing {
			return ErrBusy
		}
		b.growing = true
		defer func() { b.growing = false }()
	}
	if !small {
		b.line = append(b.line, r)
		defer func() {
			b.line = slices.DeleteFunc(b.line, func(other *reservation) bool { return other == r })
			b.announce()
		}()
	}
	for !mayTake() {
		changed := b.changed
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		b.mu.Lock()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	b.used, r.bytes = b.used+bytes, r.bytes+bytes
	return nil
}

// release gives back everything. The caller must have let go of the memory itself.
func (r *reservation) release() {
	if r.bytes >= collectBytes {
		runtime.GC()
	}
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used, r.bytes = b.used-r.bytes, 0
	b.announce()
}
