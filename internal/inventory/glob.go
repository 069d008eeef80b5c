package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchState reports whether a glob matches a state's whole name, its key or path
// after the bucket or host, its last element, or a folder above it. Every
// state glob that users write follows this.
func MatchState(glob, name string) bool {
	forms := []string{name, path.Base(name)}
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		_, key, _ := strings.Cut(rest, "/")
		forms = append(forms, key)
	}
	// "prod/*" must not reach into the folders beneath, as "prod" and "prod/*/" do.
	folder := strings.HasSuffix(glob, "/") || !strings.Contains(path.Base(glob), "*")
	glob = strings.TrimPrefix(strings.TrimSuffix(glob, "/"), "./")
	return name != "" && slices.ContainsFunc(forms, func(form string) bool {
		return glob == form || doublestar.MatchUnvalidated(glob, form) || folder && doublestar.MatchUnvalidated(glob+"/**", form)
	})
}
