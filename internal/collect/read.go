package collect

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// readStates lists and reads the sources. It fails if that leaves nothing to audit.
func (c *collection) readStates(ctx context.Context) error {
	ctx, cancel := source.WithShare(ctx, readingShare)
	defer cancel()
	c.opts.Progress("Listing states", 0, 0)
	l, err := c.list(ctx)
	if err != nil {
		return err
	}
	c.read(ctx, l)
	c.states = l
	c.applyLocks()
	c.assemble()

	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if slices.ContainsFunc(l.sorted(), func(state *candidate) bool { return state.state != nil && !state.isPlaceholder() }) {
		return nil
	}
	if err := c.session.Fatal(); err != nil {
		return err
	}
	return nothingRead(c.facts)
}

func nothingRead(facts *inventory.Facts) error {
	const shown = 5
	var messages, causes []string
	states := map[string][]string{}
	for _, gap := range facts.Gaps {
		if states[gap.Message] == nil {
			messages = append(messages, gap.Message)
		}
		states[gap.Message] = append(states[gap.Message], gap.State)
	}
	for _, message := range messages {
		where := states[message][0]
		if others := len(states[message]) - 1; others > 0 {
			where += fmt.Sprintf(" and %d more", others)
		}
		if !strings.Contains(message, " on "+where+" ") {
			message = where + ": " + message
		}
		causes = append(causes, message)
	}
	switch n := len(causes); {
	case n == 0:
		return fmt.Errorf("no state is left to audit: --exclude leaves out all %d", facts.StatesExcluded)
	case n == 1:
		return errors.New(causes[0])
	case n > shown:
		causes = append(causes[:shown], fmt.Sprintf("There are %d more causes.", n-shown))
	}
	return errors.New("no state could be read. " + strings.Join(causes, " "))
}

// read gives each candidate its content, drops those that are no states, and reads the locks that were listed.
func (c *collection) read(ctx context.Context, l *listing) {
	var stale []*candidate
	for _, cand := range l.sorted() {
		if cand.content = c.knownContent(cand); cand.content == nil {
			stale = append(stale, cand)
		}
	}

	c.fetchAll(ctx, stale)

	c.cache = make(map[string]*content, len(l.byName))
	for _, cand := range l.sorted() {
		c.cache[cand.name] = cand.content
		if !cand.isUnrelatedFile() {
			continue
		}
		l.passedOver[cand.name] = true
		delete(l.byName, cand.name)
		if cand.claimed() && !cand.entry.Ambiguous {
			l.notices = append(l.notices, results.Notice{Reason: results.NoticeStateEmpty, State: cand.name,
				Message: "The object is empty, which Terraform takes as no state. If it held one, restore an earlier version."})
		}
	}
	c.readListedLocks(ctx, l)
}

// knownContent returns what a candidate holds if that is known without opening it, and otherwise nil.
func (c *collection) knownContent(cand *candidate) *content {
	var before *candidate
	if c.states != nil {
		before = c.states.byName[cand.name]
	}
	switch cached, version := c.cache[cand.name], cand.entry.Version; {
	case cand.entry.Unwritten:
		return noContent
	case before != nil && !before.entry.Unwritten && before.entry.Version == version && (version != "" || before.err != nil || cand.notRelisted != nil):
		// Within one audit, even a download that failed is not tried again.
		return before.content
	case cached != nil && cached.version != "" && cached.version == version:
		return cached
	}
	return nil
}

// isUnrelatedFile reports whether a candidate proved to be no state, and neither the user nor its name said that it was.
func (c *candidate) isUnrelatedFile() bool {
	return errors.Is(c.err, tfstate.ErrNotState) && !c.claimed() || errors.Is(c.err, tfstate.ErrEmpty) && !c.named
}

// claimed reports whether the user or the candidate's name says that it is a state.
func (c *candidate) claimed() bool { return c.named || strings.Contains(path.Base(c.name), ".tfstate") }

// isPlaceholder reports whether a candidate has no state yet, and no apply that is writing one.
func (c *candidate) isPlaceholder() bool { return c.entry.Unwritten && c.held == nil }
