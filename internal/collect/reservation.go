package collect

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/enidrift/enidrift/internal/source"
)

// memoryBudget is shared by what cannot be streamed: a large value in a state, and an
// encrypted state, which AES-GCM checks as a whole. A state that needs more is read alone.
const memoryBudget = 32 << 20

// errBusy ends a download that would have to wait. Waiting would leave it idle until it timed out.
var errBusy = errors.New("other states are using the memory or the cores that it needs")

// reservation is one state's part of the budget.
type reservation struct {
	budget       *semaphore.Weighted
	held, wanted int64
}

// grow is a tfstate.Room. It returns errBusy if the budget has too little left.
func (r *reservation) grow(size int64) error {
	r.wanted = max(r.wanted, min(size, memoryBudget))
	if r.wanted > r.held && !r.budget.TryAcquire(r.wanted-r.held) {
		return errBusy
	}
	r.held = r.wanted
	return nil
}

// wait takes the room that grow found lacking. It holds none meanwhile, so that two states cannot wait for each other.
func (r *reservation) wait(ctx context.Context) error {
	r.release()
	if r.wanted > 0 && r.budget.Acquire(ctx, r.wanted) != nil {
		return source.ErrOutOfTime
	}
	r.held = r.wanted
	return nil
}

func (r *reservation) release() {
	r.budget.Release(r.held)
	r.held = 0
}
