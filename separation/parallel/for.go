// Package parallel spreads numbered tasks over cores. Callers fix the tasks, whatever the number of
// threads, and combine their results in order, so that every run gives the same bits.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads is the most threads that run tasks at once.
func Threads() int { return runtime.GOMAXPROCS(0) }

// For calls body for each task from 0 to tasks-1, on every core. No two calls overlap with the same
// thread, which is below Threads() and so can index scratch space. A panic in body becomes the caller's.
func For(tasks int, body func(task, thread int)) {
	b := &batch{tasks: int64(tasks), body: body, ctx: context.Background()}
	var helpers sync.WaitGroup
	for thread := 1; thread < min(Threads(), tasks); thread++ {
		helpers.Go(func() { b.work(thread) })
	}
	b.work(0)
	helpers.Wait()
	b.repanic()
}

// A batch is a set of tasks that threads claim one at a time.
type batch struct {
	ctx           context.Context // once it ends, tasks are skipped
	tasks         int64
	body          func(task, thread int)
	claimed, done atomic.Int64
	panicked      atomic.Pointer[any]
}

func (b *batch) work(thread int) {
	for task := b.claimed.Add(1) - 1; task < b.tasks; task = b.claimed.Add(1) - 1 {
		b.run(int(task), thread)
	}
}

func (b *batch) run(task, thread int) {
	defer func() {
		if recovered := recover(); recovered != nil {
			cause := recovered // a copy, so that only a panic allocates
			b.panicked.CompareAndSwap(nil, &cause)
		}
		b.done.Add(1)
	}()
	if b.ctx.Err() == nil {
		b.body(task, thread)
	}
}

func (b *batch) repanic() {
	if cause := b.panicked.Load(); cause != nil {
		panic(*cause)
	}
}
