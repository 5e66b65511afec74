package storage

import (
	"slices"
	"sync"
	"time"
)

const (
	recentTime  = time.Minute
	recentCount = 16
	recentBytes = 1 << 30 // which the newest blob may pass alone
)

// recent holds the blobs last downloaded open for a while, so that someone who zooms through a long
// recording does not wait for all of it at each step.
type recent struct {
	mu    sync.Mutex
	blobs []*Blob // oldest first
}

// find returns a blob that the caller must close, or nil.
func (r *recent) find(name string) *Blob {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, b := range r.blobs {
		if b.Name == name {
			b.sharers.Add(1)
			return b
		}
	}
	return nil
}

func (r *recent) add(b *Blob) {
	b.sharers.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blobs = append(r.blobs, b)
	var bytes int64
	for _, b := range r.blobs {
		bytes += b.Size
	}
	for len(r.blobs) > recentCount || bytes > recentBytes && len(r.blobs) > 1 {
		bytes -= r.blobs[0].Size
		r.blobs[0].Close()
		r.blobs = r.blobs[1:]
	}
	time.AfterFunc(recentTime, func() { r.drop(func(other *Blob) bool { return other == b }) })
}

func (r *recent) drop(unwanted func(*Blob) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blobs = slices.DeleteFunc(r.blobs, func(b *Blob) bool {
		if unwanted(b) {
			b.Close()
			return true
		}
		return false
	})
}
