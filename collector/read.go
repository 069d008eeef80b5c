package collector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const (
	reasonUnreadable = inventory.GapStateUnreadable
	// downloads is enough to hide S3's latency. Each takes little memory, since states are streamed.
	downloads = 48
)

// content is what one version of a candidate decoded to.
type content struct {
	// of is the version, or "" if it must be read again in the next audit.
	of    string
	state *inventory.State
	err   error
}

// noContent stands for a state that has not been written yet.
var noContent = &content{state: &inventory.State{}}

// readStates lists and reads the sources. It fails if that leaves nothing to audit.
func (c *collection) readStates(ctx context.Context) error {
	c.opts.Progress("Listing states", 0, 0)
	l, err := c.list(ctx)
	if err != nil {
		return err
	}
	c.read(ctx, l)
	c.states = l
	c.assemble()

	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if slices.ContainsFunc(l.sorted(), func(state *candidate) bool { return state.state != nil }) {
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

// refresh lists the sources again, reads what has changed, and returns it. If
// the listing fails this time, the first reading stands, except for the suspect
// states: an apply that has begun since could explain their findings.
func (c *collection) refresh(ctx context.Context, suspect map[string]bool) (changed []*candidate) {
	if ctx.Err() != nil {
		// The calls that ran out of time are gaps already.
		return nil
	}
	l, err := c.list(ctx)
	if err != nil {
		return nil
	}
	if lost := inventory.Without(c.states.searched, l.searched); len(lost) > 0 {
		c.states.gaps = inventory.AppendNew(c.states.gaps, l.gaps...)
		for name := range suspect {
			if state := c.states.byName[name]; state != nil && slices.Contains(lost, state.src) {
				cause := l.gaps[slices.IndexFunc(l.gaps, func(g inventory.Gap) bool { return g.State == state.src.name })]
				cause.Message = "Its findings are held back, since an apply may have begun meanwhile. " + cause.Message
				state.hold(cause)
				changed = append(changed, state)
			}
		}
		c.assemble()
		return changed
	}
	c.read(ctx, l)
	for _, now := range l.sorted() {
		if before := c.states.byName[now.name]; before == nil || before.content != now.content || (before.held == nil) != (now.held == nil) {
			changed = append(changed, now)
		}
	}
	for name, before := range c.states.byName {
		if l.byName[name] == nil {
			changed = append(changed, before)
		}
	}
	if c.states = l; len(changed) > 0 {
		c.assemble()
	}
	return changed
}

// read gives each candidate its content and looks at its lock.
func (c *collection) read(ctx context.Context, l *listing) {
	var stale []*candidate
	for _, cand := range l.sorted() {
		switch before, cached := c.previous(cand.name), c.cache[cand.name]; {
		case cand.unwritten:
			cand.content = noContent
		case before != nil && before.version == cand.version && !before.unwritten && (cand.version != "" || before.err != nil):
			// Within one audit, even a download that failed is not tried again.
			cand.content = before.content
		case cached != nil && cached.of != "" && cached.of == cand.version:
			cand.content = cached
		default:
			stale = append(stale, cand)
		}
	}

	var mu sync.Mutex
	done := 0
	awsread.Parallel(downloads, stale, func(cand *candidate) {
		cand.content = c.fetch(ctx, cand)
		mu.Lock()
		defer mu.Unlock()
		done++
		c.opts.Progress("Reading states", done, len(stale))
	})

	c.cache = make(map[string]*content, len(l.byName))
	for name, cand := range l.byName {
		c.cache[name] = cand.content
		if cand.isBystander() {
			l.passedOver[name] = true
			delete(l.byName, name)
			if cand.store != nil && cand.claimed() {
				l.notices = append(l.notices, inventory.Notice{Reason: inventory.NoticeStateEmpty, State: name,
					Message: "The object is empty, which Terraform takes as no state. If it held one, restore an earlier version."})
			}
		}
	}
	c.checkLocks(ctx, l)
	maps.DeleteFunc(l.byName, func(_ string, cand *candidate) bool { return cand.unwritten && cand.held == nil })
}

// isBystander reports whether a candidate proved to be no state, and neither the user nor its name said that it was.
func (c *candidate) isBystander() bool {
	return errors.Is(c.err, tfstate.ErrNotState) && !c.claimed() || errors.Is(c.err, tfstate.ErrEmpty) && !c.named
}

func (c *candidate) claimed() bool { return c.named || strings.Contains(path.Base(c.name), ".tfstate") }

// decode reads content of a known size. Of what is too large, only the start is read, to see if it is a state at all.
func (got *content) decode(r io.Reader, size int64, claimed bool) {
	if size <= tfstate.MaxSize {
		got.state, got.err = tfstate.Decode(r)
		return
	}
	if _, got.err = tfstate.Decode(io.LimitReader(r, 4<<10)); claimed || !errors.Is(got.err, tfstate.ErrNotState) || errors.Is(got.err, tfstate.ErrEmpty) {
		got.err = tfstate.ErrTooLarge
	}
}

func (c *collection) previous(name string) *candidate {
	if c.states == nil {
		return nil
	}
	return c.states.byName[name]
}

func (c *collection) fetch(ctx context.Context, cand *candidate) *content {
	got := &content{of: cand.version}
	decode := func(r io.Reader) { got.decode(r, cand.size, cand.claimed()) }
	switch {
	case cand.size > tfstate.MaxSize && cand.claimed():
		got.err = tfstate.ErrTooLarge
	case cand.store != nil:
		// Where the bucket cannot be listed, only the download can tell whether the state has changed.
		cached, etag := c.cache[cand.name], ""
		if cached != nil {
			etag = cached.of
		}
		err := cand.store.Get(ctx, cand.key, etag, func(o awsread.Object, body io.Reader) {
			got.of = o.ETag
			got.decode(body, o.Size, cand.claimed())
		})
		if errors.Is(err, awsread.ErrNotModified) && cached != nil {
			return cached
		} else if err != nil {
			return &content{err: err}
		}
	case cand.name == stdinName && c.opts.Stdin == nil:
		got.err = errors.New("there is no standard input")
	case cand.name == stdinName:
		decode(c.opts.Stdin)
	default:
		file, err := os.Open(cand.key)
		if err != nil {
			return &content{err: fmt.Errorf("it could not be opened: %w", errors.Unwrap(err))}
		}
		defer func() { _ = file.Close() }()
		if decode(file); errors.As(got.err, new(*tfstate.ReadError)) {
			got.of = ""
		}
	}
	return got
}

// unreadable returns the gap of a state that could not be read.
func (c *candidate) unreadable() inventory.Gap {
	cause := c.err.Error()
	gap := inventory.Gap{Reason: reasonUnreadable, State: c.name, Message: fmt.Sprintf("%s%s.", strings.ToUpper(cause[:1]), cause[1:])}
	if failure, ok := errors.AsType[*awsread.Failure](c.err); ok {
		gap.Reason, gap.Call, gap.Message = failure.Reason, failure.Call, failure.Message
	}
	return gap
}
