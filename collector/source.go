package collector

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/inventory"
)

// source is a parsed Source.
type source struct {
	// name is the location as reports show it.
	name     string
	fallback inventory.Scope
	// bucket is empty for a local source. path is the key, prefix, glob or local path, with slashes.
	bucket, path string
	// workspaces is the bucket's workspace key prefix.
	workspaces string
}

const stdinName = "-"

var bucketName = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)

func parseSource(given Source, buckets map[string]Bucket) (*source, error) {
	src := &source{name: given.Location, fallback: inventory.Scope{Account: given.Account, Region: given.Region}}
	scheme, rest, isURL := strings.Cut(given.Location, "://")
	switch {
	case given.Location == "":
		return nil, fmt.Errorf("a state source is empty: give s3://bucket/prefix/, a file, a folder or %s", stdinName)
	case !isURL:
		src.path = filepath.ToSlash(filepath.Clean(given.Location))
		src.name = src.path
	case !strings.EqualFold(scheme, "s3"):
		// The rest of such a URL can hold a signature or a password.
		return nil, fmt.Errorf("%s:// sources are not supported: give s3://bucket/prefix/, or pipe `terraform state pull` into --state -", scheme)
	default:
		src.bucket, src.path, _ = strings.Cut(rest, "/")
		if !bucketName.MatchString(src.bucket) {
			return nil, fmt.Errorf("%q does not name a bucket: write s3://bucket/prefix/, one source for each bucket", given.Location)
		}
		src.name, src.workspaces = "s3://"+rest, buckets[src.bucket].WorkspacePrefix()
	}
	return src, nil
}

// root returns the part of the path before any wildcard.
func (s *source) root() string {
	if i := strings.IndexAny(s.path, `*?[{\`); i >= 0 {
		return s.path[:i]
	}
	return s.path
}

// match is how a source relates to a key or path.
type match int

const (
	noMatch match = iota
	// beneath is under a prefix, in a folder, or matched by a glob.
	beneath
	exact
)

func (s *source) matchPath(name string) match {
	switch folder := strings.TrimSuffix(s.path, "/"); {
	case name == s.path:
		return exact
	case folder == "" && s.bucket != "", strings.HasPrefix(name, folder+"/"), folder == "." && filepath.IsLocal(name):
		return beneath
	case s.root() != s.path && (doublestar.MatchUnvalidated(folder, name) || doublestar.MatchUnvalidated(folder+"/**", name)):
		return beneath
	}
	return noMatch
}

// matchKey is matchPath for a bucket, where a workspace's state has its own name in front of the key.
func (s *source) matchKey(key string) (m match, workspace string) {
	rest, ok := strings.CutPrefix(key, s.workspaces)
	workspace, inner, nested := strings.Cut(rest, "/")
	if !ok || !nested {
		return s.matchPath(key), ""
	}
	m = s.matchPath(key)
	// With an empty prefix, a workspace looks like any other folder.
	if m != noMatch && s.workspaces == "" {
		return m, ""
	}
	return max(m, s.matchPath(inner)), workspace
}

// covers reports whether the source would have found a state of this name.
func (s *source) covers(name string) bool {
	if s.bucket == "" {
		return !strings.HasPrefix(name, "s3://") && s.matchPath(name) != noMatch
	}
	key, ok := strings.CutPrefix(name, "s3://"+s.bucket+"/")
	m, _ := s.matchKey(key)
	return name == s.name || ok && m != noMatch
}

// otherFiles holds the endings of locks, backups, documents and artefacts. Those
// of code are not here, since backend keys such as "network.tf" are in use.
var otherFiles = strings.Fields(`.tflock .lock .backup .bak .old .orig .md5 .tfplan .md .txt .log .csv
	.html .css .gz .tgz .tar .zip .jar .png .jpg .jpeg .gif .svg .pdf .parquet .pem .exe`)

// plainlyNoState reports whether a name alone shows that it is not worth reading.
func plainlyNoState(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "/") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".lock.info") ||
		strings.Contains(name, ".tfstate.backup") ||
		slices.Contains(otherFiles, path.Ext(name)) || slices.ContainsFunc(strings.Split(name, "/"), isToolFolder)
}

func isToolFolder(name string) bool { return name == ".terraform" || name == ".git" }

func excluded(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return inventory.MatchState(glob, name) })
}
