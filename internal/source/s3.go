package source

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/results"
)

const lockSuffix = ".tflock"

// bucket is what the sources in one bucket share.
type bucket struct {
	awsread.Bucket
	name    string
	sources []*s3Source
}

// s3Source is a key, a prefix or a glob of keys, in every workspace.
type s3Source struct {
	bucket  *bucket
	name    string
	pattern pattern
	// workspaces is the bucket's workspace key prefix.
	workspaces string
}

func (b *bucket) source(location Location) *s3Source {
	src := &s3Source{bucket: b, name: location.Name, pattern: pattern(location.Path), workspaces: b.WorkspacePrefix()}
	b.sources = append(b.sources, src)
	return src
}

func (b *bucket) url(key string) string { return "s3://" + b.name + "/" + key }

// wants reports whether any source in the bucket matches a key.
func (b *bucket) wants(key string) bool {
	return slices.ContainsFunc(b.sources, func(src *s3Source) bool { return src.wants(key) })
}

func (src *s3Source) Name() string                    { return src.name }
func (src *s3Source) Server() string                  { return src.bucket.url("") }
func (src *s3Source) ProvesDeleted(place string) bool { return src.Covers(place) }

func (src *s3Source) Covers(state string) bool {
	key, ok := strings.CutPrefix(state, src.bucket.url(""))
	return state == src.name || ok && src.wants(key)
}

func (src *s3Source) Advice() string {
	return fmt.Sprintf("Check the prefix, as with `aws s3 ls s3://%s/`.", src.bucket.name)
}

// match allows for a workspace's state, which has the workspace's name in front of its key.
func (src *s3Source) match(key string) (m match, workspace string) {
	m = src.pattern.match(key)
	rest, ok := strings.CutPrefix(key, src.workspaces)
	workspace, inner, nested := strings.Cut(rest, "/")
	// With an empty prefix, a workspace looks like any other folder.
	if !ok || !nested || m != noMatch && src.workspaces == "" {
		return m, ""
	}
	return max(m, src.pattern.match(inner)), workspace
}

func (src *s3Source) wants(key string) bool {
	m, _ := src.match(key)
	return m != noMatch
}

func (src *s3Source) List(ctx context.Context, s *Session) (found Listing) {
	store, err := s.AWS.Store(ctx, src.bucket.name)
	if err != nil {
		found.fail(src, err)
		return found
	}

	root := src.pattern.root()
	objects, err := src.bucket.list(ctx, s, store, root, src.wants)
	isOneKey := !src.pattern.isGlob() && root != "" && !strings.HasSuffix(root, "/")
	switch {
	case err != nil && isOneKey && awsread.AsFailure(err).Reason == results.GapAccessDenied:
		// One key can be read without listing, though its workspaces cannot be found.
		gap := GapOf(src.name, err)
		gap.Message = "It was tried as one key, and its workspaces were not looked for. " + gap.Message
		found.Gaps = append(found.Gaps, gap)
		objects = []awsread.Object{{Key: root, Size: UnknownSize}, {Key: root + lockSuffix, Size: UnknownSize}}
	case err != nil:
		found.fail(src, err)
	case !strings.HasPrefix(src.workspaces, root) && (src.workspaces == "" || !strings.HasPrefix(root, src.workspaces)):
		others, err := shared(s, src.bucket.url(""), func() ([]awsread.Object, error) {
			return src.bucket.list(ctx, s, store, src.workspaces, src.bucket.wants)
		})
		if err != nil {
			found.fail(src, err)
		}
		objects = append(objects, others...)
	}
	src.addObjects(s, &found, objects)
	return found
}

// list returns the wanted keys under a prefix, with their locks.
func (b *bucket) list(ctx context.Context, s *Session, store *awsread.Store, prefix string, wanted func(key string) bool) ([]awsread.Object, error) {
	var objects []awsread.Object
	states := 0
	err := store.List(ctx, prefix, func(o awsread.Object) bool {
		if wanted(strings.TrimSuffix(o.Key, lockSuffix)) {
			objects = append(objects, o)
			if !plainlyNoState(o.Key) && !Excluded(s.Exclude, b.url(o.Key)) {
				states++
			}
		}
		return states <= MaxStates
	})
	return objects, err
}

func (src *s3Source) addObjects(s *Session, found *Listing, objects []awsread.Object) {
	byKey := map[string]*Entry{}
	entry := func(key string) *Entry {
		m, workspace := src.match(key)
		name := src.bucket.url(key)
		byKey[key] = &Entry{Name: name, Place: name, key: name[len(name)-len(key):], Workspace: workspace, Reopens: true,
			Named: m == exact && !strings.HasSuffix(key, "/"), LockInTable: src.bucket.LockTable != ""}
		return byKey[key]
	}
	for _, o := range objects {
		if src.wants(o.Key) && byKey[o.Key] == nil {
			e := entry(o.Key)
			e.Version, e.Size, e.Modified = o.ETag, o.Size, o.Modified
			found.add(s, e)
		}
	}
	for _, o := range objects {
		key, isLock := strings.CutSuffix(o.Key, lockSuffix)
		if !isLock || !src.wants(key) {
			continue
		}
		if byKey[key] == nil && !Excluded(s.Exclude, src.bucket.url(key)) {
			entry(key).Unwritten = true
			found.Entries = append(found.Entries, byKey[key])
		}
		if e := byKey[key]; e != nil {
			e.MayBeLocked, e.lock = true, lockRef{key: o.Key, modified: o.Modified, size: o.Size}
		}
	}
}

func (src *s3Source) Open(ctx context.Context, s *Session, e *Entry, known string, read func(io.Reader, int64)) (Opened, error) {
	store, err := s.AWS.Store(ctx, src.bucket.name)
	if err != nil {
		return Opened{}, err
	}
	var opened Opened
	// Where the bucket cannot be listed, only the download can tell whether the state has changed.
	err = store.Get(ctx, e.key, known, func(o awsread.Object, body io.Reader) {
		counted := &io.LimitedReader{R: body, N: math.MaxInt64}
		read(counted, o.Size)
		if o.Size == UnknownSize {
			// A proxy has dropped the length. A body that goes on and on is taken to be the object.
			if _, err := io.CopyN(io.Discard, counted, 64<<10); err == nil {
				o.Size = e.Size
			} else {
				o.Size = math.MaxInt64 - counted.N
			}
		}
		opened = Opened{Version: o.ETag, Unexpected: unexpectedSize(e.Size, o.Size)}
	})
	return opened, err
}

// unexpectedSize returns an error if a download does not have the size that was listed.
func unexpectedSize(listed, got int64) error {
	if listed == UnknownSize || listed == got {
		return nil
	}
	return &awsread.Failure{Reason: results.GapConnectionFailed, Call: awsread.GetObject,
		Message: awsread.GetObject + " got a reply that is not the object that was listed. Check for a proxy on the way, and AWS_ENDPOINT_URL if it is set."}
}

func (src *s3Source) Lock(ctx context.Context, s *Session, e *Entry) (*Lock, error) {
	store, err := s.AWS.Store(ctx, src.bucket.name)
	if err != nil {
		return nil, err
	}
	var text []byte
	// Get reports a download that breaks off.
	err = store.Get(ctx, e.lock.key, "", func(_ awsread.Object, body io.Reader) { text, _ = io.ReadAll(io.LimitReader(body, maxLockSize)) })
	switch failure, listed := awsread.AsFailure(err), !e.lock.modified.IsZero(); {
	case failure.NotFound() && listed:
		return &Lock{Released: true}, nil
	case failure.NotFound(), failure != nil && failure.Reason == results.GapAccessDenied && !listed:
		// Without s3:ListBucket, S3 answers "access denied" for a key that does not exist.
		return nil, nil
	case failure != nil:
		return nil, err
	}
	lock, parsed := parseLock(text, e.lock.modified)
	if err := unexpectedSize(min(e.lock.size, maxLockSize), int64(len(text))); err != nil && !parsed {
		return nil, err
	}
	return lock, nil
}

func (src *s3Source) TableLocks(ctx context.Context, s *Session, entries []*Entry) (map[string]*Lock, error) {
	store, err := s.AWS.Store(ctx, src.bucket.name)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(entries))
	for i, e := range entries {
		keys[i] = e.key
	}
	locks := map[string]*Lock{}
	return locks, store.TableLocks(ctx, keys, func(key, info string, locked bool) {
		var lock *Lock
		if locked {
			lock, _ = parseLock([]byte(info), time.Time{})
		}
		locks[src.bucket.url(key)] = lock
	})
}
