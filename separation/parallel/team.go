package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// Cores is a number of cores that jobs share: a lone job has them all.
type Cores struct {
	count int
	jobs  atomic.Int64
}

// NewCores makes a share of n cores, or of all that there are if n is 0.
func NewCores(n int) *Cores {
	if n <= 0 {
		n = Threads()
	}
	return &Cores{count: n}
}

// Run calls job with a Team. If ctx ends first, job is unwound from its next Team.For, and Run returns
// the context's error. So code that computes need not look at a context.
func (c *Cores) Run(ctx context.Context, job func(*Team)) (err error) {
	t := &Team{ctx: ctx, cores: c, awake: make([]atomic.Bool, c.count)}
	c.jobs.Add(1)
	defer func() {
		c.jobs.Add(-1)
		t.over.Store(true)
		switch cause := recover(); cause {
		case nil:
		case stopped{}:
			err = ctx.Err()
		default:
			panic(cause)
		}
	}()
	job(t)
	return nil
}

type stopped struct{}

// A Team runs the loops of one job, one loop at a time. Its helpers spin between loops, so that a
// loop of a few microseconds gains from them, and they leave when other jobs need the cores.
type Team struct {
	ctx     context.Context
	cores   *Cores
	current atomic.Pointer[batch]
	awake   []atomic.Bool // by thread
	over    atomic.Bool
}

// Threads is the bound on the thread numbers that For passes.
func (t *Team) Threads() int { return t.cores.count }

// Check unwinds the job if its context has ended. For does so too.
func (t *Team) Check() {
	if t.ctx.Err() != nil {
		panic(stopped{})
	}
}

// For is like the package's For, on the job's share of the cores.
func (t *Team) For(tasks int, body func(task, thread int)) {
	b := &batch{tasks: int64(tasks), body: body, ctx: t.ctx}
	if threads := min(t.share(), tasks); threads > 1 {
		t.current.Store(b)
		for thread := 1; thread < threads; thread++ {
			if !t.awake[thread].Load() && t.awake[thread].CompareAndSwap(false, true) {
				go t.help(thread)
			}
		}
	}
	b.work(0)
	for spins := 1; b.done.Load() < b.tasks; spins++ {
		if spins > 1<<20 { // a helper has lost its core, or has a long task
			time.Sleep(50 * time.Microsecond)
		} else if spins%(1<<14) == 0 {
			runtime.Gosched()
		}
	}
	b.repanic()
	t.Check()
}

func (t *Team) share() int { return t.cores.count / int(max(1, t.cores.jobs.Load())) }

// help works on each new batch until none has come for a while. If it leaves just as one comes, the
// job's own thread does that batch alone.
func (t *Team) help(thread int) {
	const patience = 500 * time.Microsecond
	defer t.awake[thread].Store(false)
	var last *batch
	for idleSince := time.Now(); !t.over.Load() && thread < t.share() && time.Since(idleSince) < patience; {
		for range 1 << 10 {
			if b := t.current.Load(); b != last {
				last = b
				b.work(thread)
				idleSince = time.Now()
				break
			}
		}
	}
}
