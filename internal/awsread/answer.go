package awsread

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"golang.org/x/sync/errgroup"

	"github.com/enidrift/enidrift/internal/inventory"
)

// source is how one kind of question is answered.
type source struct {
	// action is the call that it rests on.
	action string
	fetch  func(*batch, context.Context)
	// probe is a question about something that does not exist, to try the permission.
	probe func(inventory.Scope) (within, key string)
}

const (
	describeEndpoints      = "ec2:DescribeVpcEndpoints"
	describeENIs           = "ec2:DescribeNetworkInterfaces"
	describeSubnets        = "ec2:DescribeSubnets"
	describeVPCs           = "ec2:DescribeVpcs"
	describeInstances      = "ec2:DescribeInstances"
	describeGateways       = "ec2:DescribeTransitGateways"
	describeRouteTables    = "ec2:DescribeTransitGatewayRouteTables"
	describeAttachments    = "ec2:DescribeTransitGatewayAttachments"
	describeVPCAttachments = "ec2:DescribeTransitGatewayVpcAttachments"
	searchRoutes           = "ec2:SearchTransitGatewayRoutes"
	describeGroups         = "elasticloadbalancing:DescribeTargetGroups"
	describeHealth         = "elasticloadbalancing:DescribeTargetHealth"
	describeTags           = "elasticloadbalancing:DescribeTags"
	describeBalancers      = "elasticloadbalancing:DescribeLoadBalancers"
)

var sources = map[inventory.Kind]source{
	inventory.Endpoints.Kind:          {describeEndpoints, (*batch).endpoints, probeID("vpce-")},
	inventory.ENIs.Kind:               {describeENIs, (*batch).enis, probeID("eni-")},
	inventory.Holders.Kind:            {describeENIs, (*batch).holders, nil},
	inventory.Subnets.Kind:            {describeSubnets, (*batch).subnets, probeID("subnet-")},
	inventory.SubnetSearches.Kind:     {describeSubnets, (*batch).subnetSearches, nil},
	inventory.VPCs.Kind:               {describeVPCs, (*batch).vpcs, probeID("vpc-")},
	inventory.Instances.Kind:          {describeInstances, (*batch).instances, probeID("i-")},
	inventory.GatewayOwners.Kind:      {describeGateways, (*batch).gateways, probeID("tgw-")},
	inventory.TransitRouteTables.Kind: {describeRouteTables, (*batch).routeTables, probeID("tgw-rtb-")},
	inventory.TGWAttachments.Kind:     {describeAttachments, (*batch).attachments, probeID("tgw-attach-")},
	inventory.VPCAttachments.Kind:     {describeVPCAttachments, (*batch).vpcAttachments, probeID("tgw-attach-")},
	inventory.TransitRoutes.Kind:      {searchRoutes, (*batch).routes, probeRoute},
	inventory.TargetGroups.Kind:       {describeGroups, (*batch).groups, probeARN("targetgroup")},
	inventory.Health.Kind:             {describeHealth, (*batch).health, probeARN("targetgroup")},
	inventory.TagKeys.Kind:            {describeTags, (*batch).tagKeys, probeARN("targetgroup")},
	inventory.BalancerZones.Kind:      {describeBalancers, (*batch).balancerZones, probeARN("loadbalancer/net")},
}

// Actions lists the IAM actions that auditing an account takes.
func Actions() []string {
	var actions []string
	for _, s := range sources {
		actions = append(actions, s.action)
	}
	return inventory.Sorted(actions)
}

// scoped holds the clients of one account and region.
type scoped struct {
	*Session
	scope       inventory.Scope
	ec2         *ec2.Client
	elb         *elb.Client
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
		return &scoped{Session: s, scope: scope, ec2: ec2.NewFromConfig(cfg), elb: elb.NewFromConfig(cfg),
			credentials: cfg.Credentials, breakers: map[string]*breaker{}}, nil
	})
}

// batch is the questions of one kind in one scope. Its fetch must settle each.
type batch struct {
	*scoped
	questions []inventory.Question
	record    func(inventory.Question, inventory.Answer)
}

// Answer asks AWS every question, in as few calls as the APIs allow, and stores
// the answers in live. It calls progress with the number answered so far.
func (s *Session) Answer(ctx context.Context, questions []inventory.Question, live inventory.Live, progress func(done int)) {
	var mu sync.Mutex
	done := 0
	record := func(q inventory.Question, a inventory.Answer) {
		mu.Lock()
		defer mu.Unlock()
		a.Call = sources[q.Kind].action
		live[q] = a
		done++
		progress(done)
	}

	batches := map[inventory.Question][]inventory.Question{}
	for _, q := range questions {
		key := inventory.Question{Kind: q.Kind, Scope: q.Scope}
		batches[key] = append(batches[key], q)
	}
	Parallel(len(batches), slices.Collect(maps.Values(batches)), func(questions []inventory.Question) {
		b := &batch{questions: questions, record: record}
		var err error
		if b.scoped, err = s.scoped(ctx, questions[0].Scope); err != nil {
			b.fail(questions, err)
			return
		}
		sources[questions[0].Kind].fetch(b, ctx)
	})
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

// callsPerBatch is enough to keep a rate limit busy.
const callsPerBatch = 8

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
	failure, scope := AsFailure(err), questions[0].Scope
	if failure.Reason == ReasonUnreachable {
		scope.Region = ""
	}
	gap := &inventory.Gap{Reason: failure.Reason, Message: failure.Message, Call: failure.Call, Account: scope.Account, Region: scope.Region}
	for _, q := range questions {
		b.record(q, inventory.Answer{Presence: inventory.Unknown, Gap: gap})
	}
}

// settle answers questions from what a listing found by key. What it did not
// find is absent only if the listing ran to its end.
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

// byWithin splits questions by what they are within.
func byWithin(questions []inventory.Question) [][]inventory.Question {
	groups := map[string][]inventory.Question{}
	for _, q := range questions {
		groups[q.Within] = append(groups[q.Within], q)
	}
	return slices.Collect(maps.Values(groups))
}

// pages fetches pages until the token runs out. A page can be empty and still carry one.
func pages(action string, page func(token *string) (next *string, err error)) error {
	seen := map[string]bool{}
	for token := (*string)(nil); ; {
		next, err := page(token)
		if err != nil || aws.ToString(next) == "" {
			return err
		}
		if seen[*next] {
			return &Failure{Reason: ReasonAWS, Call: action, Message: action + " failed: it gave the same page token twice."}
		}
		token, seen[*next] = next, true
	}
}
