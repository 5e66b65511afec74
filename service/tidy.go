package service

import (
	"context"
	"time"
)

const (
	sweepInterval = time.Hour
	// orphanAge is far longer than an upload can take from its last byte to its job.
	orphanAge = time.Hour
)

// keepTidy sweeps orphaned blobs, and deletes jobs if there is a retention time.
func (s *Service) keepTidy(ctx context.Context) {
	interval := sweepInterval
	if s.config.Retention > 0 {
		interval = min(s.config.Retention/2, time.Minute)
	}
	var swept time.Time
	for alive := true; alive; alive = pause(ctx, interval) {
		if s.config.Retention > 0 {
			s.warn(ctx, s.expire(ctx), "could not delete old jobs")
		}
		if time.Since(swept) < sweepInterval {
			continue
		}
		before := time.Now().Add(-orphanAge)
		if s.store.Exclusive() {
			before = time.Now()
		}
		swept = time.Now()
		removed, err := s.store.Sweep(ctx, before)
		s.warn(ctx, err, "could not sweep the blobs")
		if removed > 0 {
			s.log.InfoContext(ctx, "orphaned blobs removed", "count", removed)
		}
	}
}

func (s *Service) expire(ctx context.Context) error {
	for {
		ids, err := s.store.EndedBefore(ctx, time.Now().Add(-s.config.Retention), 100)
		if len(ids) == 0 {
			return err
		}
		for _, id := range ids {
			if err := s.store.Delete(ctx, id); err != nil && !superseded(err) {
				return err
			}
			s.log.InfoContext(ctx, "job expired", "job_id", id)
		}
	}
}
