package awsread

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/enidrift/enidrift/internal/retry"
)

// Throttling is temporary, so a throttled call gets more attempts than a failed one.
const (
	maxAttempts          = 3
	maxThrottledAttempts = 8
)

var errSilent = errors.New("no answer in time")

// request describes a call for pacing and for messages.
type request struct {
	// action is the call, such as "ec2:DescribeSubnets". needs is the IAM permission, if that has another name.
	action, needs string
	// on names what it is about, if that helps to fix a failure.
	on          string
	limiter     *limiter
	breaker     *breaker
	credentials aws.CredentialsProvider
	// large marks a call whose reply can run to a megabyte.
	large bool
}

func (r request) permission() string { return cmp.Or(r.needs, r.action) }

// invoke calls one SDK operation through Session.call.
func invoke[In, Out, Opt any](ctx context.Context, s *Session, req request, operation func(context.Context, In, ...Opt) (Out, error), in In) (Out, error) {
	var out Out
	err := s.call(ctx, req, func(ctx context.Context) (err error) {
		out, err = operation(ctx, in)
		return err
	})
	return out, err
}

// call runs send, paced, bounded in time and retried. Its error is a *Failure.
func (s *Session) call(ctx context.Context, req request, send func(context.Context) error) error {
	return s.stream(ctx, req, func(ctx context.Context, _ func()) error { return send(ctx) })
}

// stream is call for long replies: each time send calls alive, its time starts again.
func (s *Session) stream(ctx context.Context, req request, send func(ctx context.Context, alive func()) error) error {
	var failure *Failure
	renewed := false
	finished := retry.Do(ctx, retry.Pauses{First: s.opts.CallTimeout / 60, Longest: s.opts.CallTimeout / 4}, func(attempt int) retry.Verdict {
		if failure = req.breaker.tripped(); failure != nil {
			return retry.Verdict{}
		}
		err := s.attempt(ctx, req, send)
		if err == nil {
			req.limiter.succeeded()
			req.breaker.note(nil)
			return retry.Verdict{}
		}

		failure = classify(ctx, req, err)
		again := failure.retryable && attempt < maxAttempts
		if failure.Reason == ReasonThrottled {
			req.limiter.throttled()
			// At one call a second or less, more tries would outlast the search for events.
			again = attempt < maxThrottledAttempts && (req.action != LookupEvents || attempt < maxAttempts)
		}
		if cache, ok := req.credentials.(*aws.CredentialsCache); ok && !renewed && slices.Contains(expiredCodes, failure.code) {
			cache.Invalidate()
			renewed, again = true, true
		}
		if !again {
			req.breaker.note(failure)
			s.noteRefusal(failure)
		}
		return retry.Verdict{Again: again}
	})
	switch {
	case !finished:
		return classify(ctx, req, ctx.Err())
	case failure != nil:
		return failure
	}
	return nil
}

func (r *Reader) noteRefusal(failure *Failure) {
	if failure.Reason == ReasonCredentials {
		r.refused.Store(true)
	}
}

func (s *Session) attempt(ctx context.Context, req request, send func(context.Context, func()) error) error {
	if err := req.limiter.wait(ctx); err != nil {
		return err
	}
	slots := s.inFlight
	if req.large {
		slots = s.largeInFlight
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(s.opts.CallTimeout, func() { cancel(errSilent) })
	defer timer.Stop()

	s.calls.Add(1)
	err := send(ctx, func() { timer.Reset(s.opts.CallTimeout) })
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return errSilent
	}
	return err
}

// breaker stops an action that keeps failing in one place, so that a hundred
// groups do not each wait out the same outage. A nil breaker never trips.
type breaker struct {
	// faultsOnly keeps denied calls and bad credentials from tripping it.
	faultsOnly bool

	mu       sync.Mutex
	inARow   int
	lastFail *Failure
}

const failuresToTrip = 5

func (b *breaker) tripped() *Failure {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inARow < failuresToTrip {
		return nil
	}
	return b.lastFail
}

func (b *breaker) note(failure *Failure) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case failure == nil:
		b.inARow = 0
	case failure.retryable, !b.faultsOnly && (failure.Reason == ReasonDenied || failure.Reason == ReasonCredentials):
		b.inARow++
		b.lastFail = failure
	}
}
