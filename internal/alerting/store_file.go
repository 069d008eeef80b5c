package alerting

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	lockPoll        = 10 * time.Millisecond
	temporarySuffix = ".enidrift-tmp"
	probePrefix     = ".enidrift-check-"
)

type file struct{ path string }

// NewFile returns a store that replaces a file atomically. Writers take turns
// through a lock on path + ".lock", which the system frees if one is killed.
func NewFile(path string) Store { return file{path} }

func (f file) Load(context.Context) (*Memory, error) {
	data, err := readFile(f.path)
	if err != nil {
		return nil, describe(f.path, err)
	}
	m, err := decode(data)
	return m, describe(f.path, err)
}

func (f file) Update(ctx context.Context, change func(*Memory)) error {
	return describe(f.path, f.update(ctx, change))
}

func (f file) update(ctx context.Context, change func(*Memory)) error {
	path := f.target()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return unwritable(err)
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("gave up waiting for %s (%w); look for a run that hangs", lock.Path(), err)
		}
		return unwritable(err)
	}
	defer func() { _ = lock.Close() }()

	data, err := readFile(path)
	if err != nil {
		return err
	}
	changed, err := apply(data, change)
	if err != nil {
		return err
	}
	removeLeftovers(path)
	if changed == nil {
		return nil
	}
	return unwritable(replace(path, changed))
}

// replace writes under a fixed temporary name, so that the next run knows what a kill left behind.
func replace(path string, data []byte) error {
	temporary, err := os.OpenFile(path+temporarySuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = temporary.Write(data)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, temporary.Chmod(old.Mode()))
	}
	if err = errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(temporary.Name(), path)
}

// removeLeftovers deletes the temporary files of runs that were killed. The caller holds the lock, so no write is in progress.
func removeLeftovers(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if entry.Type().IsRegular() && isLeftover(entry, filepath.Base(path)) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// isLeftover reports whether a file is a temporary copy of the named memory, or a probe that Check made long ago.
func isLeftover(entry fs.DirEntry, memory string) bool {
	if strings.HasPrefix(entry.Name(), probePrefix) {
		info, err := entry.Info()
		return err == nil && time.Since(info.ModTime()) > time.Hour
	}
	// Releases that wrote format 1 appended a random 32-bit number. One of fewer than nine digits could be a backup's count or date.
	suffix, found := strings.CutPrefix(entry.Name(), memory)
	_, err := strconv.ParseUint(suffix, 10, 32)
	return found && (suffix == temporarySuffix || err == nil && len(suffix) >= 9)
}

func (f file) Check(ctx context.Context) error {
	if _, err := f.Load(ctx); err != nil {
		return err
	}
	// Update creates missing folders, so the nearest one that exists decides.
	for dir := filepath.Dir(f.target()); ; dir = filepath.Dir(dir) {
		probe, err := os.CreateTemp(dir, probePrefix)
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return describe(f.path, unwritable(err))
		}
	}
}

// target follows symbolic links, which a rename would replace.
func (f file) target() string {
	if resolved, err := filepath.EvalSymlinks(f.path); err == nil {
		return resolved
	}
	return f.path
}

// readFile returns nil if there is no file, and never for an empty one.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file; give --memory a file's path or s3://bucket/key")
	}
	var r *os.File
	if err == nil {
		r, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read it (%w); fix its permissions, or choose another --memory", err)
	}
	defer func() { _ = r.Close() }()
	return readAll(r, info.Size())
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write it (%w); make its folder writable, or choose another --memory", err)
}
