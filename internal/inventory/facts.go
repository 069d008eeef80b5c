package inventory

import (
	"net/netip"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// Facts is all that one audit has read.
type Facts struct {
	// Records holds every state's records, placed.
	Records
	// Homes places the IDs that Refs hold.
	Homes Homes
	Live  Live
	// Caller is the account of the caller's own credentials. It is read only if a hosted zone may have to be looked for there.
	Caller string
	// OwnAccounts holds the accounts in which some state manages something.
	OwnAccounts map[string]bool

	// Sources holds the places where states were looked for, in the order given.
	Sources []Source
	// States holds every state that was found and not excluded, by name.
	States map[string]StateInfo
	// Gaps holds what went wrong in finding and reading states. Answers carry their own.
	Gaps    []results.Gap
	Notices []results.Notice
	// NotVerified holds what was found in reading states that cannot be judged.
	NotVerified []Unverified
	Checks      Checks

	// InScope reports whether a scope is this run's to audit, and Permits whether it may be read at all.
	InScope, Permits func(Scope) bool
	// Focus, unless nil, narrows the audit to the records that it accepts, each given with the ID that it is about.
	// All other records still count as evidence.
	Focus func(o *Origin, id string) bool
	// Searched reports whether a name is that of a source that was listed in
	// full and held states, or the name or place of a state that such a source would have found.
	Searched func(name string) bool
	// Partial is set if a state that could declare something was not read.
	Partial bool
	// Narrowed is set if the run was told to leave out some scopes.
	Narrowed bool
	// FirstSeen, if not nil, holds the fingerprints and incident IDs of an
	// earlier pass. Only what that pass saw too is confirmed.
	FirstSeen map[string]bool

	Hints

	StatesExcluded, PassedOver, APICalls int
}

// Source is a place where states were looked for.
type Source struct {
	// Name is the State of the gaps that its listing left.
	Name string
	// Covers reports whether a state of this name lies in it. Sources can overlap.
	Covers func(state string) bool
}

// Hints is what the user, or an earlier audit, knows and states do not.
type Hints struct {
	// ManagedGroups holds globs over the names or ARNs of groups that a controller fills.
	ManagedGroups []string
	Networks      []Network
	Remembered    []Sighting
}

// LineageMark cannot be part of a path.
const LineageMark = "\x00"

// StateInfo describes one state.
type StateInfo struct {
	// Audited is false for a state that is locked or could not be read.
	Audited  bool
	Modified time.Time
	Lineage  string
	// Identity tells the state from any other of its name that another run could
	// read. It is the state's place, which for a local one is absolute and
	// followed by LineageMark and its lineage.
	Identity string
	// LockedSince is when the apply that holds the state's lock took it, or the zero time.
	LockedSince time.Time
	// LockOverdue is set if that lock is too old to excuse an outage. The state's records are then not Locked.
	LockOverdue bool
	// Workspace, Dir and Command are what the state and its location tell of how it is applied.
	Workspace, Dir, Command string
	Runs                    Runs
}

// Runs says where a state's plans and applies run.
type Runs int

// A workspace of HCP Terraform can run them itself, on a command from a shell or only on what is in version control.
const (
	RunsLocally Runs = iota
	RunsRemotely
	RunsFromVCS
)

// Unverified is something that the audit has no means to judge.
type Unverified struct {
	// Resource is its AWS ID, address or DNS name.
	Resource string
	// Message says what it is and why it cannot be judged. Advice names the setting that would verify it.
	Message, Advice string
	Scope           Scope
	// State and Address say where Terraform records it.
	State, Address string
}

// Network says which VPC holds the addresses of a CIDR.
type Network struct {
	CIDR                 netip.Prefix
	VPC, Account, Region string
	// OnPremises is set, in place of VPC, if none does.
	OnPremises bool
}
