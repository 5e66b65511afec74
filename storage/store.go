// Package storage keeps jobs and their queue in SQL (SQLite or PostgreSQL), and uploads as blobs (in a
// folder or S3). It knows a job's states, and treats what the job says as opaque JSON.
package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/riverqueue/river"
)

// Errors that callers tell apart.
var (
	ErrNotFound  = errors.New("no such job")
	ErrDuplicate = errors.New("a job has this idempotency key")
	ErrQueueFull = errors.New("the queue is full")
	ErrFenced    = errors.New("the job has ended or passed to another worker")
	ErrDamaged   = errors.New("the stored upload is damaged or missing")
	ErrNewer     = errors.New("the data was written by a newer version of unmix; upgrade this one")
	ErrFull      = errors.New("the disk is full")
	ErrFailed    = errors.New("storage failed") // any other failure; trying again may work
)

// Config says where to store things.
type Config struct {
	Dir      string // holds whichever of the next two is empty
	Database string // a postgres:// URL
	Blobs    string // an s3:// URL, or a folder
	Log      *slog.Logger
	// Around, if set, is given every operation to run. It can count failures, or cause them.
	Around func(operation string, run func() error) error
}

// A Store is safe for concurrent use, and on PostgreSQL by many processes.
type Store struct {
	database
	blobs   bucket
	prefix  string // of the names of this installation's blobs
	queue   *river.Client[*sql.Tx]
	writing sync.Map // the names of new blobs that are still open
	recent  recent
	config  Config
}

// Open creates or upgrades the store. It refuses one that a newer version wrote, and leaves it untouched.
func Open(ctx context.Context, c Config) (_ *Store, err error) {
	if c.Around == nil {
		c.Around = func(_ string, run func() error) error { return run() }
	}
	s := &Store{config: c}
	switch {
	case c.Database == "":
		s.database, err = openSQLite(c.Dir)
	case c.Blobs == "":
		err = errors.New("processes that share a database must share their blobs too: give an s3:// URL, or a folder that all of them see")
	default:
		s.database, err = openPostgres(ctx, c.Database)
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.prefix, err = s.migrate(ctx); err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	switch {
	case strings.Contains(c.Blobs, "://"):
		s.blobs, err = openS3(ctx, c.Blobs)
	case c.Blobs != "":
		s.blobs, err = openFolder(c.Blobs)
	default:
		s.blobs, err = openFolder(filepath.Join(c.Dir, "blobs"))
	}
	if err != nil {
		return nil, fmt.Errorf("opening the blobs: %w", err)
	}
	s.queue, err = river.NewClient(s.driver, &river.Config{Logger: s.riverLog()})
	return s, err
}

// Exclusive reports whether no other process can be using the store.
func (s *Store) Exclusive() bool { return s.config.Database == "" }

// Close releases the database.
func (s *Store) Close() {
	s.recent.drop(func(*Blob) bool { return true })
	s.close()
}

// Ping checks that the database and the blobs can be reached.
func (s *Store) Ping(ctx context.Context) error {
	return s.do("ping", func() error {
		return errors.Join(s.reader.PingContext(ctx), s.blobs.ping(ctx))
	})
}

// do runs one operation, and makes any error one of this package's or a context's.
func (s *Store) do(operation string, run func() error) error {
	return s.config.Around(operation, func() error { return classify(operation, run()) })
}

func classify(operation string, err error) error {
	if err == nil {
		return nil
	}
	for _, known := range []error{ErrNotFound, ErrDuplicate, ErrQueueFull, ErrFenced, ErrDamaged, ErrNewer, context.Canceled} {
		if errors.Is(err, known) {
			return err
		}
	}
	kind := ErrFailed
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || sqliteFull(err) || postgresFull(err) || s3Full(err) {
		kind = ErrFull
	}
	return fmt.Errorf("%w: %s: %w", kind, operation, err)
}

// makeFolder makes a private folder whose own entry survives a power cut.
func makeFolder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}
