package collect

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

var errTooMany = errors.New("the sources hold more than the limit of 100,000 states for one audit; give narrower prefixes, in several runs")

// candidate is something in a source that may be a state.
type candidate struct {
	name  string
	entry *source.Entry
	// from is the source that listed it first, and src what the sources that list it say of it.
	from source.Source
	src  *settings
	// named is set if the user or the service says that it is a state.
	named bool
	// notRelisted is the gap of its source, if that could be listed earlier in this audit but not this time.
	notRelisted *results.Gap

	*content
	lock lockReading
	lockVerdict
}

// lockVerdict is what a state's locks mean for the audit.
type lockVerdict struct {
	// held is the gap that keeps a readable state from being audited.
	held *results.Gap
	// lockedSince is when the apply that holds it began, and staleSince when a lock that is ignored for its age was taken.
	lockedSince, staleSince time.Time
}

func (c *candidate) source() source.Source { return c.from }

func (c *candidate) hold(gap results.Gap) {
	gap.State = c.name
	c.held = &gap
}

// listing is what all sources hold at one moment.
type listing struct {
	// bySource holds what each source gave, in their order.
	bySource []source.Listing
	byName   map[string]*candidate
	notices  []results.Notice

	excluded, passedOver map[string]bool
	// aliased holds the sources that found a file which another had found under another path.
	aliased map[source.Source]bool
	// carried holds the sources for which an earlier listing stands in.
	carried map[source.Source]bool
}

func (l *listing) sorted() []*candidate {
	return slices.SortedFunc(maps.Values(l.byName), func(a, b *candidate) int { return strings.Compare(a.name, b.name) })
}

func (l *listing) gaps() (gaps []results.Gap) {
	for _, found := range l.bySource {
		gaps = append(gaps, found.Gaps...)
	}
	return gaps
}

// list finds the candidates of every source. Its only error is errTooMany.
func (c *collection) list(ctx context.Context) (*listing, error) {
	l := &listing{bySource: c.reading.ListAll(ctx, c.sources), byName: map[string]*candidate{},
		excluded: map[string]bool{}, passedOver: map[string]bool{}, aliased: map[source.Source]bool{}, carried: map[source.Source]bool{}}
	files := map[string]bool{}
	for i, from := range c.sources {
		found := &l.bySource[i]
		var notRelisted *results.Gap
		if c.states != nil && len(found.Gaps) > 0 && (len(c.states.bySource[i].Gaps) == 0 || c.states.carried[from]) {
			// The earlier listing stands, with the gap.
			gaps := found.Gaps
			*found = c.states.bySource[i]
			found.Gaps, notRelisted, l.carried[from] = gaps, &gaps[0], true
		}
		for _, name := range found.Excluded {
			l.excluded[name] = true
		}
		for _, name := range found.PassedOver {
			l.passedOver[name] = true
		}
		for _, e := range found.Entries {
			switch first := l.byName[e.Name]; {
			case first != nil:
				first.named, first.src = first.named || e.Named, first.src.or(c.settings[i])
				if first.entry.Unwritten || first.notRelisted != nil && notRelisted == nil {
					first.entry, first.from, first.notRelisted = e, from, notRelisted
				}
			case files[e.Canonical]:
				l.aliased[from] = true
			default:
				l.byName[e.Name] = &candidate{name: e.Name, entry: e, from: from, src: c.settings[i], named: e.Named, notRelisted: notRelisted}
				files[e.Canonical] = e.Canonical != ""
			}
		}
		if found.TooMany() || len(l.byName) > source.MaxStates {
			return nil, errTooMany
		}
	}
	return l, nil
}
