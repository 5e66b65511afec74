// Package service runs separations as jobs: it admits uploads, queues them, works them and hands out
// their results. Any number of processes can share one store, and they meet only there.
package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/unmix-dev/unmix/separation/parallel"
	"github.com/unmix-dev/unmix/storage"
)

// Errors that callers tell apart, beside refusals and those of storage.
var (
	ErrNoResult = errors.New("the job has no result")
	ErrBusy     = errors.New("other work holds the server's memory")
	ErrDraining = errors.New("the server is shutting down")
)

// Config holds the settings of one process.
type Config struct {
	Storage storage.Config
	Workers int // jobs at once from each queue; 0 leaves them to other processes

	MaxMemory   int64 // bytes, for all jobs and uploads together
	MaxDecoded  int64 // bytes, for one recording
	MaxChannels int
	MaxQueue    int
	MaxJobTime  time.Duration

	Retention time.Duration // how long a job is kept after its end; 0 is for ever
	DrainTime time.Duration // how long running jobs may go on after the order to stop
	// Silence is how long a worker may go without a heartbeat before its job is taken over.
	// It is 15 s if zero, and the other intervals of recovery follow from it.
	Silence time.Duration

	Log      *slog.Logger
	Registry prometheus.Registerer
}

// A Service is one process's part in the work.
type Service struct {
	config   Config
	log      *slog.Logger
	store    *storage.Store
	metrics  *metrics
	memory   *budget
	cores    *parallel.Cores
	suspects *semaphore.Weighted
	changes  changes

	lastFitted atomic.Pointer[fitted]

	draining atomic.Bool
	drained  chan struct{}
}

// Open opens the store and starts the workers. When ctx ends the service drains: it takes no more jobs,
// and those that outlast the drain time go back to the queue. Close it after that.
func Open(ctx context.Context, c Config) (*Service, error) {
	c.Silence = cmp.Or(c.Silence, 15*time.Second)
	s := &Service{
		config:   c,
		log:      c.Log,
		memory:   newBudget(c.MaxMemory),
		cores:    parallel.NewCores(runtime.GOMAXPROCS(0)),
		suspects: semaphore.NewWeighted(1),
		drained:  make(chan struct{}),
	}
	s.metrics = newMetrics(c.Registry, c.Workers, s.memory)
	c.Storage.Log, c.Storage.Around = c.Log, s.metrics.countFailures(c.Storage.Around)
	var err error
	if s.store, err = storage.Open(ctx, c.Storage); err != nil {
		return nil, err
	}
	c.Registry.MustRegister(newBacklogCollector(s.store))
	if err := s.start(ctx); err != nil {
		s.store.Close()
		return nil, err
	}
	return s, nil
}

func (s *Service) start(ctx context.Context) error {
	if s.store.Exclusive() {
		s.recoverAll(ctx)
	}
	var background sync.WaitGroup
	if n := s.config.Workers; n > 0 {
		stopped, err := s.store.Work(ctx, map[storage.Queue]int{smallJobs: n, largeJobs: n}, s.config.DrainTime, s.work)
		if err != nil {
			return err
		}
		background.Go(func() { <-stopped })
	}
	background.Go(func() { s.watchPulses(ctx) })
	background.Go(func() { s.keepTidy(ctx) })
	context.AfterFunc(ctx, func() {
		s.draining.Store(true)
		background.Wait()
		close(s.drained)
	})
	return nil
}

// Drained is closed when the last worker has stopped. Results can still be read.
func (s *Service) Drained() <-chan struct{} { return s.drained }

// Close waits for the drain and releases the store.
func (s *Service) Close() {
	<-s.drained
	s.store.Close()
}

// Ready returns the reason, if any, why the service cannot take jobs.
func (s *Service) Ready(ctx context.Context) error {
	if s.draining.Load() {
		return ErrDraining
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return s.store.Ping(ctx)
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
