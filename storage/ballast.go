package storage

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"sync"
)

// ballastBytes is room for SQLite's log to fill once and be copied into the database.
const ballastBytes = 8 << 20

// A ballast is a file that is thrown away when the disk is full. SQLite needs room even to delete, so
// without it no accepted job could end and no one could make room. Uploads are refused until it is back.
// A nil ballast does nothing.
type ballast struct {
	path string
	mu   sync.Mutex
}

func (b *ballast) restore() error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if info, err := os.Stat(b.path); err == nil && info.Size() == ballastBytes {
		return nil
	}
	file, err := os.Create(b.path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), ballastBytes) // zeros would take no room where files are compressed
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(b.path)
	}
	return err
}

// drop reports whether there was a file to throw away.
func (b *ballast) drop() bool {
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return os.Remove(b.path) == nil
}
