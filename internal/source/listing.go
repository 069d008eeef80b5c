package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// MaxStates is how many states one audit can have.
const MaxStates = 100_000

// Listing is what a source holds at one moment.
type Listing struct {
	Entries []*Entry
	// PassedOver names what is plainly no state, and Excluded what the user leaves out.
	PassedOver, Excluded []string
	// Gaps says what could not be listed.
	Gaps []results.Gap
	// Incomplete is set if states may be missing from Entries.
	Incomplete bool
}

// TooMany reports whether listing stopped early because it passed MaxStates.
func (l *Listing) TooMany() bool { return len(l.Entries) > MaxStates }

// add takes an entry in, unless it is to be left out.
func (l *Listing) add(s *Session, e *Entry) {
	switch {
	case !e.Named && plainlyNoState(e.key):
		l.PassedOver = append(l.PassedOver, e.Name)
	case Excluded(s.Exclude, e.Name):
		l.Excluded = append(l.Excluded, e.Name)
	default:
		l.Entries = append(l.Entries, e)
	}
}

func (l *Listing) fail(source Source, err error) {
	l.Gaps, l.Incomplete = append(l.Gaps, GapOf(source.Name(), err)), true
}

const listingsAtOnce = 16

// ListAll lists sources side by side, so that a slow one holds up no other. The result is in their order.
func (s *Session) ListAll(ctx context.Context, sources []Source) []Listing {
	defer s.listed.Clear()
	listings, places := make([]Listing, len(sources)), make([]int, len(sources))
	for i := range places {
		places[i] = i
	}
	Fairly(listingsAtOnce, places, func(i int) Source { return sources[i] }, func(i int) {
		ctx, cancel := WithShare(ctx, 0.5)
		defer cancel()
		listings[i] = sources[i].List(ctx, s)
	})
	return listings
}

// Excluded reports whether any of the globs leaves out the state of this name.
func Excluded(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return inventory.MatchState(glob, name) })
}

// otherFiles holds the endings of locks, backups, documents and artefacts. Those
// of code are not here, since backend keys such as "network.tf" are in use.
var otherFiles = strings.Fields(`.tflock .lock .backup .bak .old .orig .md5 .tfplan .md .txt .log .csv
	.html .css .gz .tgz .tar .zip .jar .png .jpg .jpeg .gif .svg .pdf .parquet .pem .exe`)

// plainlyNoState reports whether a key or path alone shows that it is not worth reading.
func plainlyNoState(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "/") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".lock.info") ||
		strings.Contains(name, ".tfstate.backup") ||
		slices.Contains(otherFiles, path.Ext(name)) || slices.ContainsFunc(strings.Split(name, "/"), isToolFolder)
}

func isToolFolder(name string) bool { return name == ".terraform" || name == ".git" }

// sentence turns an error's text, which starts with an ASCII word, into a sentence.
func sentence(text string) string {
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}
