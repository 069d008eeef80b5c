package awsread

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"golang.org/x/sync/errgroup"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// scoped holds the clients of one account and region.
type scoped struct {
	*Session
	scope       inventory.Scope
	ec2         ec2Client
	elb         *elb.Client
	route53     *route53.Client
	cloudtrail  *cloudtrail.Client
	config      aws.Config
	credentials aws.CredentialsProvider
	breakers    map[string]*breaker
}

func (s *Session) scoped(ctx context.Context, scope inventory.Scope) (*scoped, error) {
	return s.scopes.get(scope, func() (*scoped, error) {
		cfg, err := s.account(ctx, scope)
		if err != nil {
			return nil, err
		}
		cfg.Region = scope.Region
		return &scoped{Session: s, scope: scope, ec2: newEC2Client(cfg), elb: elb.NewFromConfig(cfg), route53: route53.NewFromConfig(cfg),
			cloudtrail: cloudtrail.NewFromConfig(cfg),
			config:     cfg, credentials: cfg.Credentials, breakers: map[string]*breaker{}}, nil
	})
}

// batch is the questions of one kind in one scope or, for a global service, in one account.
// Its fetch must settle each.
type batch struct {
	*scoped
	questions []inventory.Question
	record    func(inventory.Question, inventory.Answer)
	// probing is set if the questions are about made-up IDs.
	probing bool
}

// run connects a batch to its account and region, and settles its questions.
func (s *Session) run(ctx context.Context, b *batch) {
	topic := topicOf(b.questions[0].Kind)
	record := b.record
	b.record = func(q inventory.Question, a inventory.Answer) {
		a.Call = topic.action
		record(q, a)
	}
	var err error
	if b.scoped, err = s.scoped(ctx, b.questions[0].Scope); err != nil {
		b.fail(b.questions, err)
		return
	}
	topic.fetch(b, ctx)
}

// Parallel calls do for each item, at most limit at a time. A panic in one is
// raised again in the caller, where the daemon can recover from it.
func Parallel[T any](limit int, items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	var once sync.Once
	var panicked any
	for _, item := range items {
		group.Go(func() error {
			defer func() {
				if p := recover(); p != nil {
					once.Do(func() { panicked = p })
				}
			}()
			do(item)
			return nil
		})
	}
	_ = group.Wait()
	if panicked != nil {
		panic(panicked)
	}
}

// callsPerBatch keeps a rate limit of ten calls a second busy while replies take up to 400 ms.
// More would only wait for their turn, and hundreds of accounts are read at once.
const callsPerBatch = 4

func (s *scoped) request(action string, bucket tokenBucket) request {
	limiter := s.limiter(s.scope, bucket)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.breakers[action] == nil {
		s.breakers[action] = &breaker{}
	}
	return request{action: action, limiter: limiter, breaker: s.breakers[action], credentials: s.credentials}
}

func (b *batch) fail(questions []inventory.Question, err error) {
	// AWS objects to the form of an ID only once it has let the caller in.
	if b.probing && strings.HasSuffix(AsFailure(err).code, ".Malformed") {
		b.settle(questions, nil, nil)
		return
	}
	gap := gapOf(err, questions[0].Scope)
	for _, q := range questions {
		b.record(q, inventory.Answer{Presence: inventory.Unknown, Gap: gap})
	}
}

// gapOf leaves out the region where a failure is the whole account's, so that it makes one gap.
func gapOf(err error, scope inventory.Scope) *results.Gap {
	failure := AsFailure(err)
	if failure.Reason == ReasonUnreachable || isGlobal(failure.Call) {
		scope.Region = ""
	}
	return &results.Gap{Reason: failure.Reason, Message: failure.Message, Call: failure.Call, Account: scope.Account, Region: scope.Region}
}

// isGlobal reports whether an action's service has no regions.
func isGlobal(action string) bool { return strings.HasPrefix(action, "route53:") }

// settle answers questions from a listing's results, by key. A key that is
// not among them is absent if the listing finished, and unknown if it failed.
func (b *batch) settle(questions []inventory.Question, found map[string]inventory.Answer, err error) {
	for _, q := range questions {
		switch answer, ok := found[q.Key]; {
		case ok:
			b.record(q, answer)
		case err != nil:
			b.fail([]inventory.Question{q}, err)
		default:
			b.record(q, inventory.Answer{Presence: inventory.Absent})
		}
	}
}

func keys(questions []inventory.Question) []string {
	all := make([]string, len(questions))
	for i, q := range questions {
		all[i] = q.Key
	}
	return all
}

func allFound(questions []inventory.Question, found answers) bool {
	return !slices.ContainsFunc(questions, func(q inventory.Question) bool { return found[q.Key].Presence == inventory.Unasked })
}

func groupBy(questions []inventory.Question, key func(inventory.Question) string) [][]inventory.Question {
	groups := map[string][]inventory.Question{}
	for _, q := range questions {
		groups[key(q)] = append(groups[key(q)], q)
	}
	return slices.Collect(maps.Values(groups))
}

// oneByOne answers a topic whose API takes one key at a time. A key that AWS does not find is absent.
func oneByOne[V any](b *batch, topic inventory.Topic[V], fetch func(key string) (V, error)) {
	Parallel(callsPerBatch, groupBy(b.questions, func(q inventory.Question) string { return q.Key }), func(same []inventory.Question) {
		found := answers{}
		value, err := fetch(same[0].Key)
		if err == nil {
			found[same[0].Key] = topic.Found(value)
		}
		b.settle(same, found, unlessNotFound(err))
	})
}

func unlessNotFound(err error) error {
	if AsFailure(err).NotFound() {
		return nil
	}
	return err
}
