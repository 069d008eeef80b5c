package collector

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// fileLister lists local sources.
type fileLister struct {
	*collection
	listing *listing
	// seen holds the real paths listed so far, since one file can go by several.
	seen map[string]bool
}

func (f *fileLister) list(src *source) error {
	if src.path == stdinName {
		return f.listing.add(&candidate{name: stdinName, src: src, version: "once", named: true}, nil)
	}
	root := src.path
	info, err := os.Stat(root)
	switch {
	case err == nil && !info.IsDir():
		return f.add(src, root, info, true)
	case err != nil && src.root() != src.path:
		root = path.Dir(src.root() + "x")
	case errors.Is(err, fs.ErrNotExist):
		f.listing.fail(src.name, errors.New("no such file or folder; check the path, and write a bucket as s3://bucket/prefix/"))
		return nil
	}

	// Walking the folder as a file system follows the root if that is a link.
	return fs.WalkDir(os.DirFS(root), ".", func(rel string, entry fs.DirEntry, err error) error {
		name := path.Join(root, rel)
		switch {
		case err != nil:
			f.listing.fail(src.name, fmt.Errorf("%s could not be listed: %w", name, errors.Unwrap(err)))
		case entry.IsDir() && rel != "." && isToolFolder(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && src.matchPath(name) != noMatch:
			// A link that leads nowhere, or a pipe, is no state.
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				return f.add(src, name, info, false)
			}
		}
		return nil
	})
}

func (f *fileLister) add(src *source, name string, info fs.FileInfo, named bool) error {
	if resolved, err := filepath.EvalSymlinks(name); err == nil && f.listing.byName[name] == nil {
		resolved, _ = filepath.Abs(resolved)
		if f.seen[resolved] {
			f.listing.aliased[src] = true
			return nil
		}
		f.seen[resolved] = true
	}

	c := &candidate{name: name, src: src, key: name, named: named, size: info.Size(), version: "once"}
	if info.Mode().IsRegular() {
		c.version = fmt.Sprint(info.ModTime().UnixNano(), info.Size())
		c.info = localInfo(name)
		c.info.Modified = info.ModTime()
	}
	lock := path.Join(path.Dir(name), "."+path.Base(name)+".lock.info")
	if info, err := os.Stat(lock); err == nil {
		c.lockFile, c.lockTime = lock, info.ModTime()
	}
	return f.listing.add(c, f.opts.Exclude)
}

// localInfo finds the folder and workspace of a state that the local backend wrote.
func localInfo(name string) inventory.StateInfo {
	if path.Base(name) != "terraform.tfstate" {
		return inventory.StateInfo{}
	}
	dir, err := filepath.Abs(path.Dir(name))
	if err != nil {
		return inventory.StateInfo{}
	}
	if parent := filepath.Dir(dir); strings.HasSuffix(parent, "terraform.tfstate.d") {
		return inventory.StateInfo{Dir: filepath.Dir(parent), Workspace: filepath.Base(dir)}
	}
	return inventory.StateInfo{Dir: dir}
}
