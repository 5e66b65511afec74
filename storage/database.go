package storage

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// Version is the stored format that this build writes, and the number of its last migration. Any change
// to the tables, to the JSON in them or to the blobs needs a new migration and a new fixture.
const Version = 1

// writeTimeout ends a transaction on a connection that has gone silent.
const writeTimeout = 30 * time.Second

//go:embed migrations/*.sql
var migrations embed.FS

// A database holds all that differs between SQLite and PostgreSQL.
type database struct {
	writer, reader *sql.DB
	driver         riverdriver.Driver[*sql.Tx]
	dialect        goose.Dialect
	begin          string   // a statement for the start of each transaction, if any
	ballast        *ballast // nil if the database is not on our disk
	// alone runs f while no other process does the same.
	alone func(ctx context.Context, f func() error) error
	// wake tells idle workers that a queue has a new entry.
	wake  func(ctx context.Context, queue Queue)
	poll  time.Duration // between looks at the queue, in case a wake is lost
	close func()
}

// migrate brings the tables up to date, and returns the id of the installation.
func (d database) migrate(ctx context.Context) (id string, err error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return "", err
	}
	ours, err := goose.NewProvider(d.dialect, d.writer, files, goose.WithTableName("unmix_versions"))
	if err != nil {
		return "", err
	}
	rivers, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return "", err
	}
	err = d.alone(ctx, func() error {
		stored, err := ours.GetDBVersion(ctx)
		if err != nil {
			return err
		}
		if stored > Version {
			return fmt.Errorf("format %d is past %d: %w", stored, Version, ErrNewer)
		}
		if _, err := rivers.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
		if _, err := ours.Up(ctx); err != nil {
			return err
		}
		err = d.writer.QueryRowContext(ctx, `SELECT id FROM installation`).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			id = uuid.NewString()[:8]
			_, err = d.writer.ExecContext(ctx, `INSERT INTO installation VALUES ($1)`, id)
		}
		return err
	})
	return id, err
}

// A tx is a transaction with its context.
type tx struct {
	*sql.Tx
	ctx context.Context
}

func (t tx) exec(query string, args ...any) error {
	_, err := t.ExecContext(t.ctx, query, args...)
	return err
}

// scan reads the one row of a query into dst, and returns missing if there is none.
func (t tx) scan(missing error, dst []any, query string, args ...any) error {
	err := t.QueryRowContext(t.ctx, query, args...).Scan(dst...)
	if errors.Is(err, sql.ErrNoRows) {
		return missing
	}
	return err
}

// write runs an operation in one transaction. A caller that hangs up does not interrupt it, since
// nobody would know whether it had been committed.
func (s *Store) write(ctx context.Context, operation string, body func(tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return s.do(operation, func() error {
		err := s.transact(ctx, body)
		if sqliteFull(err) && s.ballast.drop() {
			err = s.transact(ctx, body)
		}
		return err
	})
}

func (d database) transact(ctx context.Context, body func(tx) error) error {
	t, err := d.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer t.Rollback()
	if d.begin != "" {
		if _, err := t.ExecContext(ctx, d.begin); err != nil {
			return err
		}
	}
	if err := body(tx{t, ctx}); err != nil {
		return err
	}
	return t.Commit()
}

type scanner interface{ Scan(dst ...any) error }

// read runs an operation that is one query, and scans each of its rows.
func read[T any](ctx context.Context, s *Store, operation string, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := s.do(operation, func() error {
		rows, err := s.reader.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			one, err := scan(rows)
			if err != nil {
				return err
			}
			all = append(all, one)
		}
		return rows.Err()
	})
	return all, err
}

func column[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// only returns the result of a read that finds one row or none.
func only[T any](all []T, err error) (one T, _ error) {
	if err != nil {
		return one, err
	}
	if len(all) == 0 {
		return one, ErrNotFound
	}
	return all[0], nil
}
