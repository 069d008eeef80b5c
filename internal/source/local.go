package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// localSource is a file, a folder or a glob of files.
type localSource struct{ pattern pattern }

func (l *localSource) Name() string { return string(l.pattern) }

func (*localSource) Server() string { return "file://" }

func (l *localSource) Covers(state string) bool {
	if state == stdinName || strings.Contains(state, "://") {
		return false
	}
	return l.pattern.match(state) != noMatch || l.pattern == "." && filepath.IsLocal(state)
}

func (l *localSource) ProvesDeleted(place string) bool {
	return l.Covers(place) || pattern(Absolute(l.Name())).match(place) != noMatch
}

func (*localSource) Advice() string {
	return "Check the path. For a remote backend, give its s3://, hcp:// or https:// address, or run `terraform state pull | enidrift --state -`."
}

// Absolute returns a local path from the root, with slashes.
func Absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return filepath.ToSlash(full)
	}
	return name
}

func (l *localSource) List(ctx context.Context, s *Session) (found Listing) {
	root := l.Name()
	info, err := os.Stat(root)
	switch {
	case err == nil && !info.IsDir():
		found.add(s, fileEntry(root, info, true))
		return found
	case err != nil && l.pattern.isGlob():
		root = path.Dir(l.pattern.root() + "x")
	case errors.Is(err, fs.ErrNotExist):
		found.fail(l, errors.New("there is no such file or folder; check the path, and write a bucket as s3://bucket/prefix/"))
		return found
	}

	// Walking the folder as a file system follows the root if that is a link.
	_ = fs.WalkDir(os.DirFS(root), ".", func(rel string, entry fs.DirEntry, err error) error {
		name := path.Join(root, rel)
		switch {
		case found.TooMany():
			return fs.SkipAll
		case ctx.Err() != nil:
			found.fail(l, ErrOutOfTime)
			return fs.SkipAll
		case err != nil:
			found.fail(l, fmt.Errorf("the folder %s could not be listed: %w", name, errors.Unwrap(err)))
		case entry.IsDir() && rel != "." && isToolFolder(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && l.Covers(name):
			// A link that leads nowhere, or a pipe, is no state.
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				found.add(s, fileEntry(name, info, false))
			}
		}
		return nil
	})
	return found
}

func fileEntry(name string, info fs.FileInfo, named bool) *Entry {
	e := &Entry{Name: name, Place: Absolute(name), Ambiguous: true, key: name, Named: named, Size: info.Size(), Version: readOnce}
	if resolved, err := filepath.EvalSymlinks(e.Place); err == nil {
		e.Canonical = resolved
	}
	if info.Mode().IsRegular() {
		e.Version, e.Modified = fmt.Sprint(info.ModTime().UnixNano(), info.Size()), info.ModTime()
		e.Dir, e.Workspace = localBackend(e.Place)
		e.Reopens = true
	}
	lock := path.Join(path.Dir(name), "."+path.Base(name)+".lock.info")
	if info, err := os.Stat(lock); err == nil {
		e.MayBeLocked, e.lock = true, lockRef{key: lock, modified: info.ModTime()}
	}
	return e
}

// localBackend finds the folder and workspace of a state that the local backend wrote.
func localBackend(place string) (dir, workspace string) {
	if path.Base(place) != "terraform.tfstate" {
		return "", ""
	}
	dir = filepath.Dir(filepath.FromSlash(place))
	if parent := filepath.Dir(dir); strings.HasSuffix(parent, "terraform.tfstate.d") {
		return filepath.Dir(parent), filepath.Base(dir)
	}
	return dir, ""
}

func (*localSource) Open(ctx context.Context, _ *Session, e *Entry, _ string, read func(io.Reader, int64)) (Opened, error) {
	file, err := os.Open(e.key)
	if err != nil {
		return Opened{}, fmt.Errorf("it could not be opened: %w", errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	return Opened{Version: e.Version}, readInTime(ctx, file, e.Size, read)
}

func (*localSource) Lock(_ context.Context, _ *Session, e *Entry) (*Lock, error) {
	file, err := os.Open(e.lock.key)
	if errors.Is(err, fs.ErrNotExist) {
		return &Lock{Released: true}, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxLockSize))
	if err != nil {
		return nil, err
	}
	lock, _ := parseLock(text, e.lock.modified)
	return lock, nil
}
