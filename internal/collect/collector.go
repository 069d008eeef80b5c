// Package collect finds and reads Terraform states, places what they record in accounts and
// regions, and runs the only loop that asks AWS what others want to know. It compares nothing.
package collect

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
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/internal/topology"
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
	// TagKeys names the tags to keep from states, besides Name.
	TagKeys []string

	// LockMaxAge is the age past which a lock is taken to be abandoned; 0 means two hours.
	LockMaxAge time.Duration
	// ConfirmAfter, unless 0, is how long to wait before reading again what findings rest on.
	ConfirmAfter time.Duration
	// Once says that there will be no second audit, so that the states need not be kept for one.
	Once bool
	// Progress, if not nil, is told how far a stage has come. Calls do not overlap.
	Progress func(stage string, done, total int)
}

// Collector gathers snapshots. Between them it keeps credentials and the
// states that have not changed. It is not safe for concurrent use.
type Collector struct {
	Confirming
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
func (c *Collector) Collect(ctx context.Context, remembered ...inventory.Sighting) (*topology.Index, error) {
	run := c.start()
	run.remembered = remembered
	firstLook, endFirstLook := c.boundFirstLook(ctx)
	defer endFirstLook()
	if err := run.readStates(firstLook); err != nil {
		return nil, err
	}
	needs := run.settle(firstLook, run.answer(firstLook))

	if run.wantsConfirming(needs) && run.pause(ctx) {
		run.firstSeen = needs.Seen
		run.refresh(ctx)
		needs = run.settle(ctx, run.askAgain(ctx, needs))
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err := run.session.Fatal(); err != nil {
		return nil, err
	}
	run.watchNext(needs)
	if c.opts.Once {
		c.cache = nil
	}
	return run.snapshot(), nil
}

// States reads the states alone, and asks AWS about nothing that they record.
// A plan check needs no more; an audit of such a snapshot would check nothing.
func (c *Collector) States(ctx context.Context) (*topology.Index, error) {
	run := c.start()
	if err := run.readStates(ctx); err != nil {
		return nil, err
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

	states *listing
	facts  *inventory.Facts
	// index joins the facts' records. It is built once for each set of states.
	index     *topology.Index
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

func (c *collection) snapshot() *topology.Index {
	c.facts.Checks = c.opts.Checks
	c.facts.Live, c.facts.FirstSeen, c.facts.APICalls = c.live, c.firstSeen, c.session.Calls()
	if c.index == nil {
		c.index = topology.NewIndex(c.facts)
	}
	return c.index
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
