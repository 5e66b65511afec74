package storage

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const postgresConnections = 8

func openPostgres(ctx context.Context, address string) (database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return database{}, err
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	listeners, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return database{}, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)

	return database{
		writer:  db,
		reader:  db,
		driver:  riverdatabasesql.NewWithPgxListener(db, listeners),
		dialect: goose.DialectPostgres,
		// Otherwise a process frozen in mid-transaction would keep its job locked against a takeover.
		begin: `SET LOCAL idle_in_transaction_session_timeout = '5s'`,
		alone: func(ctx context.Context, f func() error) error {
			holder, err := db.BeginTx(ctx, nil)
			if err != nil {
				return err
			}
			defer holder.Rollback()
			if _, err := holder.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('unmix ' || current_schema()))`); err != nil {
				return err
			}
			return f()
		},
		// River's own announcement skips an entry that closely follows another. If this one is lost,
		// the workers' next poll finds the entry.
		wake: func(ctx context.Context, queue Queue) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_, _ = db.ExecContext(ctx, `SELECT pg_notify(current_schema() || '.' || $1, $2)`, insertTopic, queue.announcement())
		},
		poll: time.Second,
		close: func() {
			db.Close()
			listeners.Close()
		},
	}, nil
}

func postgresFull(err error) bool {
	const diskFull = "53100"
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == diskFull
}
