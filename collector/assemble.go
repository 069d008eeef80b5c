package collector

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// assemble joins the listing's states into facts.
func (c *collection) assemble() {
	l := c.states
	facts := &inventory.Facts{
		States: make(map[string]inventory.StateInfo, len(l.byName)),
		Gaps:   slices.Clone(l.gaps), Notices: slices.Clone(l.notices),
		InScope:        c.judges,
		Partial:        l.incomplete,
		Narrowed:       len(c.opts.Accounts)+len(c.opts.Regions) > 0 || c.opts.Shards > 1,
		Hints:          inventory.Hints{ManagedGroups: c.opts.ManagedGroups, Networks: c.opts.Networks, Remembered: c.remembered},
		StatesExcluded: len(l.excluded), PassedOver: len(l.passedOver),
	}

	for _, src := range c.sources {
		facts.Sources = append(facts.Sources, inventory.Source{Name: src.name, Covers: src.covers})
	}

	var readable []*candidate
	for _, state := range l.sorted() {
		info := state.info
		switch {
		case state.state == nil:
			facts.Gaps, facts.Partial = append(facts.Gaps, state.unreadable()), true
		case state.held != nil:
			facts.Gaps = append(facts.Gaps, *state.held)
		default:
			info.Audited = true
		}
		if state.state != nil {
			info.Lineage, readable = state.state.Lineage, append(readable, state)
			for provider := range state.state.Providers {
				if strings.Contains(provider, "registry.opentofu.org/") {
					info.Command = "tofu"
				}
			}
		}
		if info.Identity = state.name; state.store == nil {
			info.Identity = absolute(state.name) + inventory.LineageMark + info.Lineage
		}
		facts.States[state.name] = info
		facts.Partial = facts.Partial || state.unwritten
	}
	var searched []*source
	for _, src := range l.searched {
		if l.yielded(src) {
			searched = append(searched, src)
		} else {
			facts.Gaps = append(facts.Gaps, inventory.Gap{Reason: inventory.GapNoStates, State: src.name, Message: l.nothingIn(src)})
		}
	}
	facts.Searched = vouch(searched, l.passedOver, c.opts.Exclude)

	place(facts, readable, c.permits)
	c.facts = facts
}

// vouch returns the test for states that are known not to exist. What is still
// there, but excluded or no longer a state, is not among them.
func vouch(searched []*source, passedOver map[string]bool, exclude []string) func(string) bool {
	here := absolute(".") + "/"
	return func(place string) bool {
		for _, name := range []string{place, strings.TrimPrefix(place, here)} {
			if passedOver[name] || excluded(exclude, name) {
				return false
			}
		}
		return slices.ContainsFunc(searched, func(s *source) bool {
			return s.covers(place) || s.bucket == "" && (&source{path: absolute(s.path)}).covers(place)
		})
	}
}

// absolute returns a local path from the root, with slashes.
func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil && name != stdinName {
		return filepath.ToSlash(full)
	}
	return name
}

// yielded reports whether a source found any state, even one that is left out.
func (l *listing) yielded(src *source) bool {
	for name := range l.byName {
		if src.covers(name) {
			return true
		}
	}
	for name := range l.excluded {
		if src.covers(name) {
			return true
		}
	}
	return l.aliased[src]
}

func (l *listing) nothingIn(src *source) string {
	others := 0
	for name := range l.passedOver {
		if src.covers(name) {
			others++
		}
	}
	advice := "Check the path. For a remote backend, give its s3:// key, or run `terraform state pull | enidrift --state -`."
	if src.bucket != "" {
		advice = fmt.Sprintf("Check the prefix, as with `aws s3 ls s3://%s/`.", src.bucket)
	}
	if others > 0 {
		return fmt.Sprintf("No Terraform state was found there, only locks, backups or other files (%d). %s", others, advice)
	}
	return "No Terraform state was found there. " + advice
}
