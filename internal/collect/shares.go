package collect

import (
	"context"
	"time"
)

// Each stage of an audit may take a share of the time that is left when it starts,
// so that the stages after it always run. What it has not done by then is a gap.
const (
	// readingShare is for listing and reading the states. AWS has the rest.
	readingShare = 0.5
	// rereadingShare is for doing that again, after which AWS is asked only about what changed.
	rereadingShare = 0.7
	// downloadShare is the part of either that downloads may take. The rest is for the states' locks.
	downloadShare = 0.9
	// askingShare is for asking AWS. No finding can be trusted until the locks and the states have been read again.
	askingShare = 0.8
)

// patience is how long a round of questions waits for its slowest call before the
// next round starts. Each round runs all rules, so they should not be many.
func patience(ctx context.Context) time.Duration {
	const longest = time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		return max(min(time.Until(deadline)/10, longest), 100*time.Millisecond)
	}
	return longest
}
