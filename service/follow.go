package service

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"
)

// Follow yields a job at once and again whenever it may have changed, until it ends. It stops early
// after an error, when ctx ends, and when the service has drained.
func (s *Service) Follow(ctx context.Context, owner, id string) iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		changed, stop := s.changes.watch(id)
		defer stop()
		for began := time.Now(); ; {
			job, err := s.Job(ctx, owner, id)
			if ctx.Err() != nil || !yield(job, err) || err != nil || job.Status.Ended() {
				return
			}
			// Only asking reveals what another process has done. Short jobs are asked after often.
			again := min(5*time.Millisecond+time.Since(began)/16, beatInterval)
			if s.store.Exclusive() {
				again = s.config.Silence // only to let the caller show that it is alive
			}
			select {
			case <-changed:
			case <-time.After(again):
			case <-ctx.Done():
				return
			case <-s.drained:
				if job, err := s.Job(ctx, owner, id); err == nil {
					yield(job, nil)
				}
				return
			}
		}
	}
}

// changes tells those who follow a job that this process has written to it.
type changes struct {
	mu       sync.Mutex
	watchers map[string][]chan struct{}
}

func (c *changes) watch(id string) (changed <-chan struct{}, stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watchers == nil {
		c.watchers = map[string][]chan struct{}{}
	}
	watcher := make(chan struct{}, 1)
	c.watchers[id] = append(c.watchers[id], watcher)
	return watcher, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watchers[id] = slices.DeleteFunc(c.watchers[id], func(other chan struct{}) bool { return other == watcher })
		if len(c.watchers[id]) == 0 {
			delete(c.watchers, id)
		}
	}
}

func (c *changes) announce(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, watcher := range c.watchers[id] {
		select {
		case watcher <- struct{}{}:
		default: // it has yet to look at the last change
		}
	}
}
