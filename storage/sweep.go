package storage

import (
	"context"
	"time"
)

// use counts a new job among the users of its blobs.
func (t tx) use(blobs []BlobRef, shared bool) error {
	query := `INSERT INTO blobs VALUES ($1, 1) RETURNING jobs`
	if shared {
		query = `UPDATE blobs SET jobs = jobs + 1 WHERE name = $1 RETURNING jobs`
	}
	for _, blob := range blobs {
		if err := t.scan(ErrNotFound, []any{new(int)}, query, blob.Name); err != nil {
			return err
		}
	}
	return nil
}

// release undoes use, and returns the blobs that no job uses any more.
func (t tx) release(refs []BlobRef) (unused []string, err error) {
	for _, ref := range refs {
		var users int
		if err := t.scan(nil, []any{&users}, `UPDATE blobs SET jobs = jobs - 1 WHERE name = $1 RETURNING jobs`, ref.Name); err != nil {
			return nil, err
		}
		if users == 0 {
			unused = append(unused, ref.Name)
			if err := t.exec(`DELETE FROM blobs WHERE name = $1`, ref.Name); err != nil {
				return nil, err
			}
		}
	}
	return unused, nil
}

// discard removes a blob that no job uses, or leaves it to Sweep.
func (s *Store) discard(ctx context.Context, name string) {
	s.recent.drop(func(b *Blob) bool { return b.Name == name })
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if err := s.do("remove blob", func() error { return s.blobs.remove(ctx, name) }); err != nil {
		s.config.Log.WarnContext(ctx, "left a blob for the next sweep", "blob", name, "error", err)
	}
}

// Sweep removes the blobs that no job uses and that were last written before then, which must be before
// any upload now under way in another process. It sees only blobs named for this database, so a process
// that is started with the wrong one, or an empty one, removes nothing.
func (s *Store) Sweep(ctx context.Context, then time.Time) (removed int, err error) {
	orphans := map[string]bool{}
	err = s.do("list blobs", func() error {
		return s.blobs.list(ctx, s.prefix+"-", func(name string, modified time.Time) {
			// A blob is closed after its job is inserted, so one that is not open now is in the table below or never will be.
			if _, open := s.writing.Load(name); !open && modified.Before(then) {
				orphans[name] = true
			}
		})
	})
	if err != nil || len(orphans) == 0 {
		return 0, err
	}
	used, err := read(ctx, s, "used blobs", column[string], `SELECT name FROM blobs`)
	if err != nil {
		return 0, err
	}
	for _, name := range used {
		delete(orphans, name)
	}
	for name := range orphans {
		s.discard(ctx, name)
	}
	return len(orphans), nil
}
