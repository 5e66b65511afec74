package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
)

// A bucket is where blobs are kept. They come and go as local files.
type bucket interface {
	// create makes the file that a new blob is written to.
	create(name string) (*os.File, error)
	// flush starts on the work of save, while the file is still being written.
	flush(file *os.File) error
	save(ctx context.Context, name string, file *os.File, size int64) error
	open(ctx context.Context, name string) (*os.File, error)
	// release closes a file from create or open, and removes it unless it is the saved blob.
	release(file *os.File, saved bool)
	remove(ctx context.Context, name string) error
	list(ctx context.Context, prefix string, each func(name string, modified time.Time)) error
	ping(ctx context.Context) error
}

// A BlobRef names a blob and says what it must hold.
type BlobRef struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	Sum  string `json:"xxh3"` // 128 bits, in hexadecimal
}

// A Blob is a file mapped into memory, so that it is read without a copy and the system can page it out.
// A new one is written, sealed and then, if it is to last, saved. Every Blob must be closed.
type Blob struct {
	BlobRef
	store   *Store
	file    *os.File
	mapped  mmap.MMap
	saved   bool
	sharers atomic.Int64 // holders beside the last, who does the closing

	// While it is written:
	hash     *xxh3.Hasher
	lasting  bool
	flushed  int64      // the size when the last flush began
	flushing sync.Mutex // held by the flush, and guards flushErr
	flushErr error
}

// flushBytes is how much is written between flushes.
const flushBytes = 4 << 20

// NewBlob starts a blob. One that is meant to last goes to the disk while it is written.
func (s *Store) NewBlob(lasting bool) (*Blob, error) {
	b := &Blob{BlobRef: BlobRef{Name: s.prefix + "-" + uuid.NewString()}, store: s, hash: xxh3.New(), lasting: lasting}
	s.writing.Store(b.Name, true)
	err := s.do("create blob", func() (err error) {
		if err = s.ballast.restore(); err == nil {
			b.file, err = s.blobs.create(b.Name)
		}
		return err
	})
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Blob) Write(p []byte) (n int, err error) {
	err = b.store.do("write blob", func() error {
		n, err = b.file.Write(p)
		return err
	})
	_, _ = b.hash.Write(p[:n]) // never fails
	b.Size += int64(n)
	if b.lasting && b.Size-b.flushed >= flushBytes && b.flushing.TryLock() {
		b.flushed = b.Size
		go func() {
			defer b.flushing.Unlock()
			// The system reports a failed write to one sync only.
			b.flushErr = errors.Join(b.flushErr, b.store.blobs.flush(b.file))
		}()
	}
	return n, err
}

// Seal ends the writing, and makes Bytes and Sum valid.
func (b *Blob) Seal() error {
	b.Sum = hexadecimal(b.hash.Sum128())
	return b.store.do("map blob", b.mapFile)
}

func hexadecimal(sum xxh3.Uint128) string { return fmt.Sprintf("%x", sum.Bytes()) }

func (b *Blob) mapFile() (err error) {
	if b.Size > 0 {
		b.mapped, err = mmap.Map(b.file, mmap.RDONLY, 0)
	}
	return err
}

// Bytes is the content. It must not be changed, nor touched after Close.
func (b *Blob) Bytes() []byte { return b.mapped }

// Save makes a sealed blob survive a crash. Until a job uses it, it is an orphan.
func (b *Blob) Save(ctx context.Context) error {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	return b.store.do("save blob", func() error {
		if b.flushErr != nil {
			return b.flushErr
		}
		err := b.store.blobs.save(ctx, b.Name, b.file, b.Size)
		b.saved = err == nil
		return err
	})
}

// Close frees the blob's memory, and removes it if it was never saved.
func (b *Blob) Close() {
	if b.sharers.Add(-1) >= 0 {
		return
	}
	b.flushing.Lock()
	defer b.flushing.Unlock()
	if b.mapped != nil {
		_ = b.mapped.Unmap() // fails only for an address that is not mapped
	}
	if b.file != nil {
		b.store.blobs.release(b.file, b.saved)
		b.file = nil
	}
	if b.hash != nil {
		b.store.writing.Delete(b.Name)
	}
}

// Discard closes a new blob that no job came to use, and removes it.
func (b *Blob) Discard(ctx context.Context) {
	b.Close()
	if b.saved {
		b.store.discard(ctx, b.Name)
	}
}

// OpenBlob maps a job's blob, after checking that it is as it was written.
func (s *Store) OpenBlob(ctx context.Context, ref BlobRef) (*Blob, error) {
	if b := s.recent.find(ref.Name); b != nil {
		return b, nil
	}
	b := &Blob{BlobRef: ref, store: s, saved: true}
	err := s.do("open blob", func() error {
		err := b.openAndCheck(ctx)
		if errors.Is(err, ErrDamaged) && errors.Is(s.reader.QueryRowContext(ctx, `SELECT 1 FROM blobs WHERE name = $1`, ref.Name).Scan(new(int)), sql.ErrNoRows) {
			return ErrNotFound // its job has just been deleted
		}
		return err
	})
	if err != nil {
		b.Close()
		return nil, err
	}
	if _, remote := s.blobs.(*s3); remote {
		s.recent.add(b)
	}
	return b, nil
}

func (b *Blob) openAndCheck(ctx context.Context) (err error) {
	if b.file, err = b.store.blobs.open(ctx, b.Name); err != nil {
		return err
	}
	size, err := b.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size != b.Size {
		return fmt.Errorf("%w: %s has %d bytes of %d", ErrDamaged, b.Name, size, b.Size)
	}
	if err := b.mapFile(); err != nil {
		return err
	}
	if hexadecimal(xxh3.Hash128(b.mapped)) != b.Sum {
		return fmt.Errorf("%w: %s fails its checksum", ErrDamaged, b.Name)
	}
	return nil
}
