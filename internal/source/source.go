// Package source finds, opens and reads the locks of Terraform states, wherever
// they are kept: in S3, in files, on standard input, in HCP Terraform, or behind
// the http backend. It does not look at what a state says.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Source is one place that holds states. Its methods are safe for concurrent use.
type Source interface {
	// Name is the location as reports show it. It holds no secret.
	Name() string
	// Server is the same for the sources that one bucket, host or disk serves, and that are slow together.
	Server() string
	// Covers reports whether the source would find a state of this name.
	Covers(state string) bool
	// ProvesDeleted reports whether a state that once had this Entry.Place is
	// gone, given that a complete listing lacks it.
	ProvesDeleted(place string) bool
	// Advice says what to check when the source holds no state.
	Advice() string

	// List finds what may be states.
	List(ctx context.Context, s *Session) Listing
	// Open passes an entry's content to read, with its size or UnknownSize. It calls
	// read again if a download has to start again. If the content still has the
	// version known, it returns ErrNotModified, and may give a new Version for that content.
	Open(ctx context.Context, s *Session, e *Entry, known string, read func(body io.Reader, size int64)) (Opened, error)
	// Lock reads the lock of an entry whose MayBeLocked is set. It returns nil if there is none.
	Lock(ctx context.Context, s *Session, e *Entry) (*Lock, error)
}

// TableLocker is a Source with locks that its listing does not show. Reading
// them uses capacity that Terraform needs, so ask only for those that matter.
type TableLocker interface {
	// TableLocks returns, by name, the lock of each entry that it could look up:
	// nil if there is none. The error explains the entries that are missing.
	TableLocks(ctx context.Context, s *Session, entries []*Entry) (map[string]*Lock, error)
}

// UnknownSize stands for a size that was not given.
const UnknownSize = -1

// Entry is an object, file, workspace or URL that may be a state.
type Entry struct {
	Name string
	// Place is the name in a form that does not depend on the working directory.
	Place string
	// Ambiguous is set if another state can have the same Place in another run.
	Ambiguous bool
	// Canonical, unless empty, is the same for all names of one file.
	Canonical string
	// Version changes whenever the content does. It is empty if only Open can tell.
	Version string
	Size    int64
	// Named is set if the user or the service says that this is a state, which a folder or prefix does not.
	Named bool
	// Reopens is set if it can be opened twice, as a pipe cannot.
	Reopens bool
	// Unwritten is set if only its lock exists, as during its first apply.
	Unwritten bool
	// MayBeLocked is set if Source.Lock needs to be asked, and LockInTable if TableLocker does.
	MayBeLocked, LockInTable bool

	Modified time.Time
	// Workspace and Dir are what the location tells of how the state is applied.
	Workspace, Dir string
	Runs           inventory.Runs

	// key and lock are what the source needs to open the state and its lock.
	key  string
	lock lockRef
}

// Opened describes the content that Open read.
type Opened struct {
	Version string
	// Modified is zero unless opening told more than listing did.
	Modified time.Time
	// Unexpected, if not nil, is the error to report if the content proves to be no state.
	// The content is not what was listed, so it may be a proxy's page in place of a state.
	Unexpected error
}

// ErrNotModified is Open's error for content that has not changed.
var ErrNotModified = awsread.ErrNotModified

// Spec is a source as the user gave it.
type Spec struct {
	Location string
	// UsernameEnv and PasswordEnv name the variables that hold the http backend's credentials.
	UsernameEnv, PasswordEnv string
}

// Options holds what sources need of their surroundings. The zero value is usable.
type Options struct {
	Stdin io.Reader
	// Getenv replaces os.Getenv.
	Getenv  func(string) string
	Buckets map[string]awsread.Bucket
	// HTTPClient replaces the default one for HCP Terraform and the http backend.
	HTTPClient *http.Client
	// CallTimeout is how long such a call may stay silent; 0 means 15 seconds.
	CallTimeout time.Duration
	// Shards is how many runs read these sources at once, and so share a rate limit.
	Shards int
}

// New returns a Source for each spec, in order. It reads nothing yet.
func New(specs []Spec, opts Options) ([]Source, error) {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	web := newWebClient(opts.HTTPClient, cmp.Or(opts.CallTimeout, 15*time.Second))
	buckets, hosts := map[string]*bucket{}, map[string]*hcpHost{}
	var backends []*httpSource
	var sources []Source
	for _, spec := range specs {
		location, err := Parse(spec.Location)
		if err != nil {
			return nil, err
		}
		if location.Kind != HTTP && spec.UsernameEnv+spec.PasswordEnv != "" {
			return nil, fmt.Errorf("%s: username_env and password_env are only for https:// sources", location.Name)
		}
		switch location.Kind {
		case Stdin:
			sources = append(sources, &stdinSource{input: opts.Stdin})
		case Local:
			sources = append(sources, &localSource{pattern: pattern(location.Path)})
		case S3:
			if buckets[location.Bucket] == nil {
				buckets[location.Bucket] = &bucket{name: location.Bucket, Bucket: opts.Buckets[location.Bucket]}
			}
			sources = append(sources, buckets[location.Bucket].source(location))
		case HCP:
			if hosts[location.Host] == nil {
				hosts[location.Host] = newHCPHost(location.Host, web, opts)
			}
			sources = append(sources, &hcpSource{host: hosts[location.Host], location: location})
		case HTTP:
			backend := &httpSource{web: web, name: location.Name, url: location.url, spec: spec, getenv: opts.Getenv}
			backends, sources = append(backends, backend), append(sources, backend)
		}
	}
	shareDefaultCredentials(backends)
	tellApart(backends)
	return sources, nil
}

// Session is one audit's use of its sources.
type Session struct {
	AWS *awsread.Session
	// Exclude holds globs over the names of states to leave out.
	Exclude []string

	// listed holds the listings that several sources share, for one call of ListAll.
	listed sync.Map
	// outages holds an *outage for each host.
	outages sync.Map
}

// shared computes a value once for each key within one call of ListAll.
func shared[V any](s *Session, key string, compute func() (V, error)) (V, error) {
	once, _ := s.listed.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// WithShare returns a context that ends when the given share of the time that ctx
// has left is over. Under it, a slow server leaves time for the rest of the audit.
func WithShare(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	deadline, bounded := ctx.Deadline()
	if !bounded {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
}

// GapOf returns the gap that an error leaves for a state or a source.
func GapOf(name string, err error) results.Gap {
	if f, ok := errors.AsType[*awsread.Failure](err); ok {
		return results.Gap{Reason: f.Reason, State: name, Call: f.Call, Message: f.Message}
	}
	if f, ok := errors.AsType[*webFailure](err); ok {
		return results.Gap{Reason: f.reason, State: name, Call: f.call, Message: f.message}
	}
	if errors.Is(err, ErrOutOfTime) {
		return results.Gap{Reason: results.GapTimeout, State: name, Message: sentence(err.Error())}
	}
	return results.Gap{Reason: results.GapStateUnreadable, State: name, Message: sentence(err.Error())}
}
