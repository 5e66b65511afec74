package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// A folder keeps each blob as a file. A blob is written under its final name: no job refers to it
// until it is whole and synced, and one that a crash cuts short is an orphan like any other.
type folder string

func openFolder(path string) (folder, error) { return folder(path), makeFolder(path) }

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) create(name string) (*os.File, error) {
	return os.OpenFile(f.path(name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

func (folder) flush(file *os.File) error { return file.Sync() }

func (f folder) save(_ context.Context, _ string, file *os.File, _ int64) error {
	if err := file.Sync(); err != nil {
		return err
	}
	return syncFolder(string(f))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // it cannot, and its file system logs new names itself
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (f folder) open(_ context.Context, name string) (*os.File, error) {
	file, err := os.Open(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s is missing", ErrDamaged, name)
	}
	return file, err
}

func (folder) release(file *os.File, saved bool) {
	file.Close()
	if !saved {
		os.Remove(file.Name())
	}
}

func (f folder) remove(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) list(ctx context.Context, prefix string, each func(string, time.Time)) error {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) {
			each(entry.Name(), info.ModTime())
		}
	}
	return err
}

func (f folder) ping(context.Context) error {
	_, err := os.Stat(string(f))
	return err
}
