package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const sqliteReaders = 4

// openSQLite locks the folder for as long as the database is open.
func openSQLite(dir string) (database, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return database{}, err
	}
	if err := makeFolder(dir); err != nil {
		return database{}, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return database{}, err
	} else if !locked {
		return database{}, fmt.Errorf("another unmix is using %s: stop it, choose another folder, or share a PostgreSQL database", dir)
	}

	// SQLite would make the file readable by all. Its other files copy this one's permissions.
	file, err := os.OpenFile(filepath.Join(dir, "unmix.db"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return database{}, errors.Join(err, lock.Close())
	}
	file.Close()

	path := "/" + strings.TrimPrefix(filepath.ToSlash(file.Name()), "/")
	open := func(connections int, options string) (*sql.DB, error) {
		source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(10000)&" + options}
		db, err := sql.Open("sqlite", source.String())
		if err == nil {
			db.SetMaxOpenConns(connections)
			db.SetMaxIdleConns(connections)
		}
		return db, err
	}
	writer, writerErr := open(1, "_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_txlock=immediate")
	reader, readerErr := open(sqliteReaders, "_pragma=query_only(on)")
	if err := errors.Join(writerErr, readerErr); err != nil {
		return database{}, errors.Join(err, lock.Close())
	}

	driver := wakeableDriver{riversqlite.New(writer), make(chan Queue, 64)}
	return database{
		writer:  writer,
		reader:  reader,
		driver:  driver,
		dialect: goose.DialectSQLite3,
		ballast: &ballast{path: filepath.Join(dir, "ballast")},
		alone:   func(_ context.Context, f func() error) error { return f() },
		wake: func(_ context.Context, queue Queue) {
			select {
			case driver.woken <- queue:
			default: // no one is listening
			}
		},
		poll: 10 * time.Second,
		close: func() {
			reader.Close()
			writer.Close()
			lock.Close()
		},
	}, nil
}

func sqliteFull(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code() == sqlite3.SQLITE_FULL
}

// wakeableDriver tells River of new entries through a channel. Its own SQLite listener reads a table
// every 50 ms, which delays each job and keeps an idle server busy.
type wakeableDriver struct {
	*riversqlite.Driver
	woken chan Queue
}

func (wakeableDriver) SupportsListenNotify() bool { return false }

func (d wakeableDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return wakeableListener{d.Driver.GetListener(params), d.woken}
}

type wakeableListener struct {
	riverdriver.Listener
	woken <-chan Queue
}

func (l wakeableListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l.woken:
		return &riverdriver.Notification{Topic: insertTopic, Payload: queue.announcement()}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
