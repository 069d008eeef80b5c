// Package collector finds and reads Terraform states, places what they record
// in accounts and regions, and reads from AWS what the rules ask about. It
// compares nothing: pass its snapshots to reconcile.Audit.
package collector

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/encryption"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/reconcile"
)

type (
	// AWS says how to reach AWS, in the fields Config (an *aws.Config to use in
	// place of the environment's), RoleName, ExternalID, Accounts, Buckets,
	// Budget and CallTimeout. They mean what their keys in the config file do.
	AWS = awsread.Options
	// Access names an identity in the fields RoleARN, ExternalID and Profile.
	Access = awsread.Access
	// Bucket is an Access with the fields Region, LockTable and WorkspaceKeyPrefix.
	Bucket = awsread.Bucket
	// Network says, in the fields CIDR, VPC, Account and Region, which VPC holds some addresses.
	Network = inventory.Network
	// Checks maps a check such as "dns" to "auto", "required" or "off", as the config key of that name does.
	Checks = inventory.Checks
)

// Options configures a Collector. Only Sources is required.
type Options struct {
	Sources []Source
	// Stdin is what the source "-" reads.
	Stdin io.Reader
	// Getenv, if not nil, replaces os.Getenv for the tokens, passwords and passphrases of sources.
	Getenv func(string) string
	// HTTPClient, if not nil, makes the requests to HCP Terraform and http backends.
	HTTPClient *http.Client
	// Exclude holds globs over the names of states to leave out.
	Exclude []string
	// Accounts and Regions, unless empty, are the only ones to read.
	Accounts, Regions []string
	// Shard of Shards, counted from 0, audits its share of the pairs of account and region.
	Shard, Shards int

	AWS AWS
	// Checks holds the mode of each optional check. One that it lacks is "auto".
	Checks Checks

	// ManagedGroups holds globs over the names or ARNs of target groups that a controller fills.
	ManagedGroups []string
	Networks      []Network

	// LockMaxAge is the age past which a lock is taken to be abandoned; 0 means two hours.
	LockMaxAge time.Duration
	// ConfirmAfter, unless 0, is how long to wait before reading again what findings rest on.
	ConfirmAfter time.Duration
	// ConfirmIf, if not nil, is shown a first look that has findings, and says whether to wait and look again.
	// It must not keep the snapshot.
	ConfirmIf func(reconcile.Snapshot) bool
	// FirstLookTimeout, unless 0, bounds all that comes before the wait, so that the rest of the context's time is left for confirming.
	FirstLookTimeout time.Duration
	// Once says that there will be no second audit, so that the states need not be kept for one.
	Once bool
	// Progress, if not nil, is told how far a stage has come. Calls do not overlap.
	Progress func(stage string, done, total int)
}

// Collector gathers snapshots. Between them it keeps credentials and the
// states that have not changed. It is not safe for concurrent use.
type Collector struct {
	opts    Options
	sources []source.Source
	// settings holds those of each source.
	settings []*settings
	keyring  *encryption.Keyring
	reader   *awsread.Reader
	// cache holds what the last listing's objects decoded to, by name.
	cache map[string]*content
	// watched holds the states behind findings that earlier audits left open.
	watched map[string]bool
}

// New checks the options and returns a Collector. It reads nothing yet.
func New(opts Options) (*Collector, error) {
	if len(opts.Sources) == 0 {
		return nil, errors.New("no state was given")
	}
	if opts.Shards = max(opts.Shards, 1); opts.Shard < 0 || opts.Shard >= opts.Shards {
		return nil, fmt.Errorf("there is no shard %d of %d: they count from 0", opts.Shard, opts.Shards)
	}
	opts.LockMaxAge = cmp.Or(opts.LockMaxAge, 2*time.Hour)
	if opts.Progress == nil {
		opts.Progress = func(string, int, int) {}
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	sources, settings, err := openSources(opts)
	if err != nil {
		return nil, err
	}
	reader := awsread.New(opts.AWS)
	reader.ShareAccountLimits(opts.Shards)
	return &Collector{opts: opts, sources: sources, settings: settings, reader: reader, keyring: encryption.NewKeyring(), watched: map[string]bool{}}, nil
}

// Watch names, for the next call of Collect, the states behind findings that are still
// open, each by its name or its Coverage.Identity. Their DynamoDB locks are then read even
// if they have no finding now, so that a half-written state does not pass as fixed.
// A Collector watches the states behind its own last findings without being told.
func (c *Collector) Watch(states ...string) {
	for _, state := range states {
		place, _, _ := strings.Cut(state, inventory.LineageMark)
		c.watched[place] = true
	}
}

// Collect reads the states and AWS. remembered is what earlier reports'
// Coverage.Addresses gave, if anything.
//
// What cannot be read becomes a gap in the snapshot, as does what is left when
// the context's deadline passes. Collect fails only if no state can be read,
// there are no credentials, a limit is passed, or the context is cancelled.
func (c *Collector) Collect(ctx context.Context, remembered ...reconcile.EndpointAddress) (reconcile.Snapshot, error) {
	run := c.start()
	run.remembered = make([]inventory.Sighting, len(remembered))
	for i, address := range remembered {
		run.remembered[i] = inventory.Sighting(address)
	}
	firstLook, endFirstLook := c.boundFirstLook(ctx)
	defer endFirstLook()
	if err := run.readStates(firstLook); err != nil {
		return reconcile.Snapshot{}, err
	}
	needs := run.settle(firstLook, run.answer(firstLook))

	if run.wantsConfirming(needs) && run.pause(ctx) {
		run.firstSeen = needs.Seen
		run.refresh(ctx)
		needs = run.settle(ctx, run.askAgain(ctx, needs))
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return reconcile.Snapshot{}, ctx.Err()
	}
	if err := run.session.Fatal(); err != nil {
		return reconcile.Snapshot{}, err
	}
	run.watchNext(needs)
	if c.opts.Once {
		c.cache = nil
	}
	return run.snapshot(), nil
}

// States reads the states alone, and asks AWS about nothing that they record.
// A plan check needs no more; an audit of such a snapshot would check nothing.
func (c *Collector) States(ctx context.Context) (reconcile.Snapshot, error) {
	run := c.start()
	if err := run.readStates(ctx); err != nil {
		return reconcile.Snapshot{}, err
	}
	return run.snapshot(), nil
}

// collection is one call of Collect.
type collection struct {
	*Collector
	session *awsread.Session
	reading *source.Session
	kms     *awsread.KMS
	// memory holds the memoryBudget, and deriving a place for each download that may wait for a key ahead of the others.
	memory, deriving *semaphore.Weighted
	remembered       []inventory.Sighting

	states    *listing
	facts     *inventory.Facts
	live      inventory.Live
	firstSeen map[string]bool

	// copies holds, for each old copy of a state, the state that is audited in its place.
	copies map[string]*candidate
	// suspects holds the states in which an apply could explain a finding, or hide one.
	suspects map[string]bool
	// tableLocks holds the DynamoDB locks that were read, and tableLockIsFresh those read since AWS was.
	tableLocks       map[string]lockReading
	tableLockIsFresh map[string]bool
}

func (c *Collector) start() *collection {
	session := c.reader.Session()
	return &collection{Collector: c, session: session, reading: &source.Session{AWS: session, Exclude: c.opts.Exclude},
		kms: session.KMS(), memory: semaphore.NewWeighted(memoryBudget), deriving: semaphore.NewWeighted(earlyDerivations), live: inventory.Live{},
		suspects: map[string]bool{}, tableLocks: map[string]lockReading{}, tableLockIsFresh: map[string]bool{}}
}

func (c *collection) snapshot() reconcile.Snapshot {
	c.facts.Checks = c.opts.Checks
	c.facts.Live, c.facts.FirstSeen, c.facts.APICalls = c.live, c.firstSeen, c.session.Calls()
	return inventory.Seal(c.facts)
}

// answer asks AWS what the rules want to know, until they want nothing more.
func (c *collection) answer(ctx context.Context) inventory.Needs {
	ctx, cancel := source.WithShare(ctx, askingShare)
	defer cancel()
	if len(c.facts.DNSRecords) > 0 && c.opts.Checks.Mode(inventory.CheckDNS) != inventory.Off {
		// Credentials that are no good show in whatever needs them.
		arn, _ := c.session.Caller(ctx)
		c.facts.Caller = inventory.ScopeOfARN(arn).Account
	}
	inquiry := c.session.Inquire(c.live, func(done, total int) { c.opts.Progress("Reading AWS", done, total) })
	for {
		needs := rules.Needs(inventory.Open(c.snapshot()))
		if len(needs.Open) == 0 && inquiry.Idle() {
			return needs
		}
		open := len(needs.Open)
		questions := slices.DeleteFunc(needs.Open, func(q inventory.Question) bool {
			if c.permits(q.Scope) {
				return false
			}
			c.live.Put(q, inventory.Answer{Presence: inventory.Unknown})
			return true
		})
		// If all were out of scope, the rules may have more to ask before it is time to wait.
		if len(questions) > 0 || open == 0 {
			inquiry.Round(ctx, questions, time.After(patience(ctx)))
		}
	}
}

// askAgain forgets the answers that findings rest on, and gets new ones.
func (c *collection) askAgain(ctx context.Context, needs inventory.Needs) inventory.Needs {
	for _, q := range needs.Evidence {
		c.live.Forget(q)
	}
	return c.answer(ctx)
}

// pause waits for ConfirmAfter. It reports false if the deadline would not leave time to confirm.
func (c *collection) pause(ctx context.Context) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < c.opts.ConfirmAfter {
		c.facts.Notices = append(c.facts.Notices, inventory.Notice{Reason: inventory.NoticeNotConfirmed,
			Message: "The findings were not read a second time, since --timeout would have passed first."})
		return false
	}
	c.opts.Progress("Waiting to confirm findings", 0, 0)
	select {
	case <-time.After(c.opts.ConfirmAfter):
		return true
	case <-ctx.Done():
		return false
	}
}

// permits reports whether the audit may read a scope. What is unknown of it counts in its favour.
func (c *Collector) permits(scope inventory.Scope) bool {
	allows := func(only []string, value string) bool {
		return len(only) == 0 || value == "" || slices.Contains(only, value)
	}
	return allows(c.opts.Accounts, scope.Account) && allows(c.opts.Regions, scope.Region)
}

// inScope reports whether a scope is this run's to audit. A shard still reads
// other shards' scopes where its own verdicts need them.
func (c *Collector) inScope(scope inventory.Scope) bool {
	if c.opts.Shards > 1 {
		sum := sha256.Sum256([]byte(scope.Account + "/" + scope.Region))
		if int(binary.BigEndian.Uint16(sum[:]))%c.opts.Shards != c.opts.Shard {
			return false
		}
	}
	return c.permits(scope)
}
