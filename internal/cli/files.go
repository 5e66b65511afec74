package cli

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/unmix-dev/unmix/internal/format"
)

// standardStream stands for standard input or output in place of a path.
const standardStream = "-"

// open opens each input. Closing them is left to the returned function.
func open(env Env, paths []string) (readers []io.Reader, closeAll func(), err error) {
	var files []*os.File
	closeAll = func() {
		for _, file := range files {
			file.Close()
		}
	}
	for _, path := range paths {
		if path == standardStream {
			readers = append(readers, env.Stdin)
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			closeAll()
			return nil, nil, err
		}
		files, readers = append(files, file), append(readers, file)
	}
	return readers, closeAll, nil
}

func readAll(env Env, path string) ([]byte, error) {
	if path == standardStream {
		return io.ReadAll(env.Stdin)
	}
	return os.ReadFile(path)
}

// mapOrRead spares a large file the copy into memory. The mapping lasts as long as the process.
func mapOrRead(env Env, path string) ([]byte, error) {
	const large = 1 << 22
	if info, err := os.Stat(path); path == standardStream || err != nil || info.Size() < large {
		return readAll(env, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

// readRecording decodes one file, or a mono file for each microphone.
func readRecording(ctx context.Context, env Env, paths []string, layout string) (*format.File, error) {
	return interruptible(ctx, func() (*format.File, error) {
		inputs := make([]format.Input, len(paths))
		for i, path := range paths {
			data, err := mapOrRead(env, path)
			if err != nil {
				return nil, err
			}
			inputs[i] = format.Input{Name: filepath.Base(path), Data: data}
		}
		return format.Read(layout, format.Limits{}, inputs...)
	})
}

// interruptible gives up on work that takes no context, such as reading a pipe, when ctx ends.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

func isCompressed(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

// extension is that of a path, in lower case and before any ".gz".
func extension(path string) string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
}

// checkTargets refuses, before any work is done, outputs that cannot or must not be written.
func checkTargets(env Env, inputs, targets []string) error {
	var sources []fs.FileInfo
	for _, path := range inputs {
		info, err := os.Stat(path)
		if stdin, ok := env.Stdin.(*os.File); ok && path == standardStream {
			info, err = stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			sources = append(sources, info)
		}
	}
	seen := map[string]bool{}
	for _, path := range targets {
		key, _ := filepath.Abs(resolved(path))
		if seen[key] {
			return usagef("two outputs would both go to %s; give each its own file", path)
		}
		seen[key] = true
		if path == standardStream {
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err == nil && slices.ContainsFunc(sources, func(source fs.FileInfo) bool { return os.SameFile(source, info) }):
			return usagef("%s is an input, and unmix never overwrites those; choose another output", path)
		case err == nil && info.IsDir():
			return usagef("%s is a folder; name a file in it", path)
		case err != nil || info.Mode().IsRegular():
			probe, err := createBeside(resolved(path))
			if err != nil {
				return err
			}
			probe.Close()
			os.Remove(probe.Name())
		}
	}
	return nil
}

// resolved follows symbolic links, so that a link's target is replaced and the link stays.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func createBeside(path string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".unmix-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return file, nil
}

// save writes an output, compressed if its name ends in ".gz". A file appears whole or not at all.
func save(ctx context.Context, env Env, path string, write func(io.Writer) error) error {
	if isCompressed(path) {
		write = compressed(write)
	}
	if path == standardStream {
		return write(cancellable{ctx, env.Stdout})
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() { // a pipe or a device
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(cancellable{ctx, file}), file.Close())
	}

	path = resolved(path)
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if old != nil {
		// A private file stays private, on file systems that have modes.
		_ = file.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(write(cancellable{ctx, file}), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func compressed(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipped := gzip.NewWriter(w)
		if err := write(zipped); err != nil {
			return err
		}
		return zipped.Close()
	}
}

// A cancellable writer fails once its context has ended.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
