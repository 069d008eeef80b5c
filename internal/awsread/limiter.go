package awsread

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/enidrift/enidrift/internal/inventory"
)

// tokenBucket is one of AWS's published rate limits.
type tokenBucket struct {
	burst, refill float64
	// accountWide is set if all regions draw on one bucket. Otherwise each region of an account has its own.
	accountWide bool
}

var (
	// EC2 now has a bucket for each action, but once had one for all describes; this fits both.
	ec2Bucket = tokenBucket{burst: 100, refill: 20}
	// Every ELBv2 action draws on one bucket.
	elbBucket     = tokenBucket{burst: 40, refill: 10}
	route53Bucket = tokenBucket{burst: 50, refill: 10, accountWide: true}
	// AWS publishes no bucket for these two, so they are cautious.
	resolverBucket   = tokenBucket{burst: 5, refill: 5}
	scalingBucket    = tokenBucket{burst: 10, refill: 5}
	cloudTrailBucket = tokenBucket{burst: 2, refill: 2}
)

type limiterKey struct {
	scope  inventory.Scope
	bucket tokenBucket
}

// ShareAccountLimits gives this Reader one part in shards of each limit that
// holds for a whole account, since every shard may be reading the same account.
// Call it before the first Session.
func (r *Reader) ShareAccountLimits(shards int) { r.shards = shards }

func (r *Reader) limiter(scope inventory.Scope, bucket tokenBucket) *limiter {
	share := r.opts.Budget
	if bucket == cloudTrailBucket {
		// People need the other half: they search the same events during an incident.
		share = min(share, 0.5)
	}
	if bucket.accountWide {
		scope.Region, share = "", share/float64(max(r.shards, 1))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := limiterKey{scope, bucket}
	if r.limiters[key] == nil {
		full, burst := rate.Limit(bucket.refill*share), max(1, int(bucket.burst*share))
		r.limiters[key] = &limiter{tokens: rate.NewLimiter(full, burst), full: full, tick: time.Duration(float64(time.Second) / bucket.refill)}
	}
	return r.limiters[key]
}

// limiter keeps calls within the budget. When AWS throttles all the same,
// someone else needs the bucket: it halves its pace, and regains it slowly.
// A nil limiter does not limit.
type limiter struct {
	tokens *rate.Limiter
	full   rate.Limit
	// tick is the time in which AWS's bucket gains a token.
	tick time.Duration

	mu     sync.Mutex
	slowed time.Time
}

func (l *limiter) wait(ctx context.Context) error {
	if l == nil {
		return nil
	}
	paced := l.tokens.Tokens() < 1
	if err := l.tokens.Wait(ctx); err != nil {
		// Wait gives up early when the turn would come after the deadline.
		<-ctx.Done()
		return err
	}
	// With one call at a time, a delay would bring it too close to the next.
	if paced && l.tokens.Burst() > 1 {
		// An even pace can fall into step with an empty bucket's refill. It would
		// then win every token, and never learn that others are being refused.
		time.Sleep(rand.N(l.tick))
	}
	return nil
}

func (l *limiter) throttled() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Calls that were in flight together report one event.
	if time.Since(l.slowed) > time.Second {
		l.slowed = time.Now()
		l.tokens.SetLimit(max(l.tokens.Limit()/2, l.full/8))
	}
}

func (l *limiter) succeeded() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if pace := l.tokens.Limit(); pace < l.full {
		l.tokens.SetLimit(min(pace+l.full/100, l.full))
	}
}
