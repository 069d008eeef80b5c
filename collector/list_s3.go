package collector

import (
	"context"
	"errors"
	"strings"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

const lockSuffix = ".tflock"

// objects is the outcome of listing one prefix.
type objects struct {
	found []awsread.Object
	err   error
}

// bucketLister lists S3 sources.
type bucketLister struct {
	*collection
	listing *listing
	// workspaces holds each bucket's workspace listing, which all its sources share.
	workspaces map[string]*objects
}

func (b *bucketLister) list(ctx context.Context, src *source) error {
	store, err := b.session.Store(ctx, src.bucket)
	if err != nil {
		b.listing.fail(src.name, err)
		return nil
	}

	own := b.objects(ctx, store, src.root(), func(key string) bool { m, _ := src.matchKey(key); return m != noMatch })
	found := own.found
	switch failure := awsread.AsFailure(own.err); {
	case errors.Is(own.err, errTooMany):
		return errTooMany
	case failure == nil:
	case failure.Reason == awsread.ReasonDenied && src.root() == src.path && src.path != "" && !strings.HasSuffix(src.path, "/"):
		// One key can be read without listing, though its workspaces cannot be found.
		b.listing.gaps = append(b.listing.gaps, inventory.Gap{Reason: failure.Reason, Call: failure.Call, State: src.name,
			Message: "It was tried as one key, and its workspaces were not looked for. " + failure.Message})
		return b.add(src, store, []awsread.Object{{Key: src.path}, {Key: src.path + lockSuffix}})
	default:
		b.listing.fail(src.name, own.err)
		return b.add(src, store, found)
	}

	if !strings.HasPrefix(src.workspaces, src.root()) && (src.workspaces == "" || !strings.HasPrefix(src.root(), src.workspaces)) {
		if b.workspaces[src.bucket] == nil {
			b.workspaces[src.bucket] = b.objects(ctx, store, src.workspaces, b.wantedIn(src.bucket))
		}
		others := b.workspaces[src.bucket]
		if errors.Is(others.err, errTooMany) {
			return errTooMany
		} else if others.err != nil {
			b.listing.fail(src.name, others.err)
		}
		found = append(found, others.found...)
	}
	return b.add(src, store, found)
}

// wantedIn returns a test for the keys that any source in a bucket matches.
func (b *bucketLister) wantedIn(bucket string) func(string) bool {
	return func(key string) bool {
		for _, src := range b.sources {
			if m, _ := src.matchKey(key); m != noMatch && src.bucket == bucket {
				return true
			}
		}
		return false
	}
}

// objects lists the wanted keys under a prefix, with their locks.
func (b *bucketLister) objects(ctx context.Context, store *awsread.Store, prefix string, wanted func(key string) bool) *objects {
	listed, states := &objects{}, 0
	listed.err = store.List(ctx, prefix, func(o awsread.Object) bool {
		if wanted(strings.TrimSuffix(o.Key, lockSuffix)) {
			listed.found = append(listed.found, o)
			if !plainlyNoState(o.Key) && !excluded(b.opts.Exclude, store.URL(o.Key)) {
				states++
			}
		}
		return states <= maxStates
	})
	if states > maxStates {
		listed.err = errTooMany
	}
	return listed
}

func (b *bucketLister) add(src *source, store *awsread.Store, found []awsread.Object) error {
	for _, o := range found {
		if m, workspace := src.matchKey(o.Key); m != noMatch {
			err := b.listing.add(&candidate{name: store.URL(o.Key), src: src, store: store, key: o.Key, version: o.ETag, size: o.Size,
				named: m == exact && !strings.HasSuffix(o.Key, "/"), info: inventory.StateInfo{Modified: o.Modified, Workspace: workspace}}, b.opts.Exclude)
			if err != nil {
				return err
			}
		}
	}
	for _, o := range found {
		key, isLock := strings.CutSuffix(o.Key, lockSuffix)
		name := store.URL(key)
		if m, _ := src.matchKey(key); !isLock || m == noMatch {
			continue
		}
		if b.listing.byName[name] == nil && !excluded(b.opts.Exclude, name) {
			b.listing.byName[name] = &candidate{name: name, src: src, store: store, key: key, unwritten: true}
		}
		if state := b.listing.byName[name]; state != nil {
			state.lockFile, state.lockTime = o.Key, o.Modified
		}
	}
	return nil
}
