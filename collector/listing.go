package collector

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

const maxStates = 100_000

// errTooMany ends a listing early.
var errTooMany = errors.New("the sources hold more than the limit of 100,000 states for one audit; give narrower prefixes, in several runs")

// candidate is an object or file that may be a state.
type candidate struct {
	name string
	src  *source
	// store is nil for a local file; key is its key or path.
	store *awsread.Store
	key   string
	// version changes whenever the content does.
	version string
	size    int64
	info    inventory.StateInfo
	// named is set if the user named it, rather than a folder or prefix above it.
	named bool

	// unwritten is set if only its lock exists, as during its first apply.
	unwritten bool
	// lockFile is the key or path of its lock, if the listing saw one or there was no listing.
	lockFile string
	lockTime time.Time

	*content
	// held is the gap that keeps a readable state from being audited.
	held *inventory.Gap
}

func (c *candidate) hold(gap inventory.Gap) {
	gap.State = c.name
	c.held = &gap
}

// listing is what the sources hold at one moment.
type listing struct {
	byName  map[string]*candidate
	gaps    []inventory.Gap
	notices []inventory.Notice
	// searched holds the sources that were listed in full.
	searched             []*source
	excluded, passedOver map[string]bool
	// aliased holds the sources that found a file which another had found under another path.
	aliased map[*source]bool
	// incomplete is set if some source could not be listed.
	incomplete bool
}

func (l *listing) sorted() []*candidate {
	return slices.SortedFunc(maps.Values(l.byName), func(a, b *candidate) int { return strings.Compare(a.name, b.name) })
}

// add takes a candidate in, unless it is to be left out.
func (l *listing) add(c *candidate, exclude []string) error {
	switch first := l.byName[c.name]; {
	case !c.named && plainlyNoState(c.key):
		l.passedOver[c.name] = true
	case excluded(exclude, c.name):
		l.excluded[c.name] = true
	case first != nil:
		first.named = first.named || c.named
		if first.src.fallback == (inventory.Scope{}) {
			first.src = c.src
		}
	case len(l.byName) == maxStates:
		return errTooMany
	default:
		l.byName[c.name] = c
	}
	return nil
}

func (l *listing) fail(name string, err error) {
	failure := awsread.AsFailure(err)
	gap := inventory.Gap{Reason: failure.Reason, Message: failure.Message, State: name, Call: failure.Call}
	if failure.Call == "" && failure.Reason == awsread.ReasonAWS {
		gap.Reason = reasonUnreadable
	}
	l.gaps, l.incomplete = append(l.gaps, gap), true
}

// list finds the candidates of every source. Its only error is errTooMany.
func (c *collection) list(ctx context.Context) (*listing, error) {
	l := &listing{byName: map[string]*candidate{}, excluded: map[string]bool{}, passedOver: map[string]bool{}, aliased: map[*source]bool{}}
	buckets := &bucketLister{collection: c, listing: l, workspaces: map[string]*objects{}}
	files := &fileLister{collection: c, listing: l, seen: map[string]bool{}}
	for _, src := range c.sources {
		gaps := len(l.gaps)
		var err error
		if src.bucket != "" {
			err = buckets.list(ctx, src)
		} else {
			err = files.list(src)
		}
		if err != nil {
			return nil, err
		}
		if len(l.gaps) == gaps {
			l.searched = append(l.searched, src)
		}
	}
	return l, nil
}
