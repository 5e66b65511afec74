// Package storagetest gives tests an empty store on each back end.
package storagetest

import (
	"database/sql"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/unmix-dev/unmix/storage"
)

// Each runs a test on SQLite with a folder, and on PostgreSQL with S3.
func Each(t *testing.T, test func(*testing.T, storage.Config)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		test(t, Embedded(t))
	})
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		test(t, Cluster(t))
	})
}

// Embedded configures SQLite and a folder.
func Embedded(t testing.TB) storage.Config {
	return storage.Config{Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

// Cluster configures a schema of its own in $UNMIX_TEST_DATABASE and a prefix of its own in
// $UNMIX_TEST_BLOBS, or skips the test.
func Cluster(t testing.TB) storage.Config {
	database, blobs := os.Getenv("UNMIX_TEST_DATABASE"), os.Getenv("UNMIX_TEST_BLOBS")
	if database == "" || blobs == "" {
		t.Skip("needs PostgreSQL and S3: set UNMIX_TEST_DATABASE and UNMIX_TEST_BLOBS, as .ci/run does")
	}
	name := "test_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	Exec(t, storage.Config{Database: database}, "CREATE SCHEMA "+name)
	t.Cleanup(func() { Exec(t, storage.Config{Database: database}, "DROP SCHEMA "+name+" CASCADE") })

	databaseURL, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	query := databaseURL.Query()
	query.Set("search_path", name)
	databaseURL.RawQuery = query.Encode()
	blobsURL, err := url.Parse(blobs)
	if err != nil {
		t.Fatal(err)
	}
	return storage.Config{Database: databaseURL.String(), Blobs: blobsURL.JoinPath(name).String(), Log: slog.New(slog.DiscardHandler)}
}

// DB connects to a store's database behind its back, until the test ends.
func DB(t testing.TB, c storage.Config) *sql.DB {
	db := connect(t, c)
	t.Cleanup(func() { db.Close() })
	return db
}

// Exec runs SQL on a store's database behind its back.
func Exec(t testing.TB, c storage.Config, statement string, args ...any) {
	t.Helper()
	db := connect(t, c)
	defer db.Close()
	if _, err := db.Exec(statement, args...); err != nil {
		t.Fatal(err)
	}
}

func connect(t testing.TB, c storage.Config) *sql.DB {
	driver, source := "pgx", c.Database
	if source == "" {
		driver, source = "sqlite", filepath.Join(c.Dir, "unmix.db")+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	return db
}
