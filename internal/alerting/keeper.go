package alerting

import (
	"cmp"
	"context"
	"time"
)

const (
	// memoryTimeout bounds one use of the store, so that a hung one leaves time to post.
	memoryTimeout = 30 * time.Second
	// stopTimeout is how long recording goes on once the run is told to stop. With the 15 seconds
	// that Slack has to reply, it fits into a pod's default grace period of 30.
	stopTimeout = 5 * time.Second
)

// source says which memory a change is applied to.
type source int

const (
	// stored is the store's, and the change will be saved.
	stored source = iota
	// storedUnsaved is the store's, but the store does not take the change.
	storedUnsaved
	// processOnly is what this process knows, since the store cannot be read or there is none.
	processOnly
)

// keeper holds the alert memory for one process. While the store fails, changes go to a copy in the process,
// so that a daemon does not repeat itself on every run. They are merged into the store once it works again.
type keeper struct {
	// store is nil without memory.
	store Store
	// readOnly is set in a dry run.
	readOnly bool
	// known is the memory as last read, with this process's changes.
	known *Memory
	// base is known without the changes that have not been saved. It is nil if there are none.
	base *Memory
}

// load brings known up to date with the store. After an error, known is as it was.
func (k *keeper) load(ctx context.Context) error {
	if k.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, memoryTimeout)
	defer cancel()
	m, err := k.store.Load(ctx)
	if err != nil {
		return err
	}
	if k.base != nil {
		base := m.Clone()
		m.Merge(k.base, k.known)
		k.base = base
	}
	k.known = m
	return nil
}

// update applies a change, perhaps several times. Even after an error, the last call was on known.
func (k *keeper) update(ctx context.Context, change func(*Memory, source)) error {
	if k.store == nil {
		change(&Memory{}, processOnly)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, memoryTimeout)
	defer cancel()
	var err error
	if !k.readOnly {
		var result *Memory
		err = k.store.Update(ctx, func(m *Memory) {
			if result = m; k.base != nil {
				m.Merge(k.base, k.known)
			}
			change(m, stored)
		})
		if err == nil {
			k.known, k.base = result, nil
			return nil
		}
	}
	// A memory that cannot be locked or written can still be read.
	loadErr := k.load(ctx)
	from := processOnly
	if loadErr == nil && k.readOnly {
		from = stored
	} else if loadErr == nil {
		from = storedUnsaved
	}
	k.updateInProcess(func(m *Memory) { change(m, from) })
	return cmp.Or(err, loadErr)
}

// updateInProcess applies a change to known without trying the store.
func (k *keeper) updateInProcess(change func(*Memory)) {
	if k.base == nil && !k.readOnly {
		k.base = k.known.Clone()
	}
	change(k.known)
}

// outlast returns a context that ends after timeout, or stopTimeout after ctx if that is sooner.
func outlast(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(stopTimeout):
			cancel()
		case <-longer.Done():
		}
	})
	return longer, func() { stop(); cancel() }
}
