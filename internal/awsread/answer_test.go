package awsread

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

var home = inventory.Scope{Account: fakeaws.DefaultAccount, Region: "us-east-1"}

type rig struct {
	*fakeaws.Cloud
	t      *testing.T
	region *fakeaws.Region
	vpc    *fakeaws.VPC
	reader *Reader
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Cloud: fakeaws.New(), t: t}
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.region = r.Region(home.Account, home.Region)
	r.vpc = r.region.VPC("10.0.0.0/16")
	r.reader = New(Options{Config: Loopback(r.URL), Budget: 100, CallTimeout: 3 * time.Second})
	return r
}

// ask returns the answers in the order of the keys.
func (r *rig) ask(kind inventory.Kind, within string, keys ...string) []inventory.Answer {
	var questions []inventory.Question
	for _, key := range keys {
		questions = append(questions, inventory.Question{Kind: kind, Scope: home, Within: within, Key: key})
	}
	live := inventory.Live{}
	r.reader.Session().Inquire(live, func(int, int) {}).Round(r.t.Context(), questions, nil)
	var all []inventory.Answer
	for _, q := range questions {
		all = append(all, live.Get(q))
	}
	return all
}

func (r *rig) want(all []inventory.Answer, present, absent, unknown int) {
	r.t.Helper()
	got := map[inventory.Presence]int{}
	for _, a := range all {
		got[a.Presence]++
	}
	if got[inventory.Present] != present || got[inventory.Absent] != absent || got[inventory.Unknown] != unknown || got[inventory.Unasked] > 0 {
		r.t.Errorf("got %d present, %d absent and %d unknown of %d; want %d, %d and %d",
			got[inventory.Present], got[inventory.Absent], got[inventory.Unknown], len(all), present, absent, unknown)
	}
}

func (r *rig) wantCalls(action string, want int) {
	r.t.Helper()
	if got := r.Calls(action); got != want {
		r.t.Errorf("%d calls of %s, want %d", got, action, want)
	}
}

func TestIDsAreBatchedWithinTheFilterLimit(t *testing.T) {
	r := newRig(t)
	subnet := r.vpc.Subnet("10.0.0.0/20", "a")
	ids, addresses := []string{"eni-00000000"}, []string{"10.0.15.1"}
	for range 399 {
		eni := subnet.ENI()
		ids, addresses = append(ids, eni.ID), append(addresses, eni.IP)
	}
	r.want(r.ask(inventory.ENIs.Kind, "", ids...), 399, 1, 0)
	r.wantCalls("DescribeNetworkInterfaces", 3)
	r.want(r.ask(inventory.Holders.Kind, r.vpc.ID, addresses...), 399, 1, 0)

	r.Set(func(s *fakeaws.Settings) { s.PageSize, s.EmptyPages = 4, true })
	r.want(r.ask(inventory.ENIs.Kind, "", ids[:10]...), 9, 1, 0)
}

func TestLostPageLeavesTheRestUnknown(t *testing.T) {
	r := newRig(t)
	subnet := r.vpc.Subnet("10.0.0.0/24", "a")
	ids := []string{"eni-00000000", subnet.ENI().ID, subnet.ENI().ID, subnet.ENI().ID}
	r.Set(func(s *fakeaws.Settings) { s.PageSize = 2 })
	r.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost})
	r.want(r.ask(inventory.ENIs.Kind, "", ids...), 2, 0, 2)
}

func TestEndpointThatTheFilterMissesIsFoundByID(t *testing.T) {
	r := newRig(t)
	r.Set(func(s *fakeaws.Settings) { s.FilterMissesGateways = true })
	r.want(r.ask(inventory.Endpoints.Kind, "", r.vpc.GatewayEndpoint("s3").ID, "vpce-00000000"), 1, 1, 0)
}

func TestOneMissingGroupFailsNoOther(t *testing.T) {
	r := newRig(t)
	var arns []string
	for i := range 45 {
		group := r.vpc.TargetGroup(fmt.Sprint("g", i), 80)
		if arns = append(arns, group.ARN); i == 3 {
			group.Delete()
		}
	}
	r.want(r.ask(inventory.TargetGroups.Kind, "", arns...), 44, 1, 0)
	r.wantCalls("DescribeTargetGroups", 2)
	r.want(r.ask(inventory.TargetGroups.Kind, "", arns[:20]...), 19, 1, 0)
	r.want(r.ask(inventory.TagKeys.Kind, "", arns...), 44, 1, 0)
	r.want(r.ask(inventory.Health.Kind, "", arns[:5]...), 4, 1, 0)
}

func TestRoutesPastACutListAreStillFound(t *testing.T) {
	r := newRig(t)
	table := r.region.TransitGateway().DefaultTable()
	destinations := []string{"192.0.2.0/24"}
	for i := range 5 {
		destinations = append(destinations, table.Route(fmt.Sprintf("10.%d.0.0/16", i), nil).CIDR)
	}
	for _, unpaged := range []bool{false, true} {
		r.Set(func(s *fakeaws.Settings) { s.PageSize, s.UnpagedRouteSearch = 2, unpaged })
		r.want(r.ask(inventory.TransitRoutes.Kind, table.ID, destinations...), 5, 1, 0)
	}
}

func TestPlainLookupsShareACallAndAgreeWithAWS(t *testing.T) {
	r := newRig(t)
	for i, tier := range []string{"private", "Private", "public", ""} {
		if subnet := r.vpc.Subnet(fmt.Sprintf("10.0.%d.0/24", i), []string{"a", "b"}[i%2]); tier != "" {
			subnet.Tag("Tier", tier)
		}
	}
	var plain, direct []string
	for _, f := range []inventory.Filter{
		{Name: "tag:Tier", Values: []string{"private"}}, {Name: "tag:Tier", Values: []string{"private", "public"}}, {Name: "tag:Other", Values: []string{"x"}},
		{Name: "cidr-block", Values: []string{"10.0.1.0/24"}}, {Name: "availability-zone", Values: []string{"us-east-1b"}},
	} {
		plain = append(plain, inventory.SearchKey([]inventory.Filter{f, {Name: "vpc-id", Values: []string{r.vpc.ID}}}))
		direct = append(direct, inventory.SearchKey([]inventory.Filter{f, {Name: "vpc-id", Values: []string{"vpc-*"}}}))
	}
	local := r.ask(inventory.SubnetSearches.Kind, "", plain...)
	r.wantCalls("DescribeSubnets", 1)
	for i, remote := range r.ask(inventory.SubnetSearches.Kind, "", direct...) {
		got, want := inventory.SubnetSearches.Value(local[i]), inventory.SubnetSearches.Value(remote)
		if !slices.Equal(got, want) || len(got) != []int{1, 2, 0, 1, 2}[i] {
			t.Errorf("%s: matched %v here, and %v in AWS", plain[i], got, want)
		}
	}
}

func TestFailingActionIsGivenUp(t *testing.T) {
	r := newRig(t)
	var arns []string
	for i := range 100 {
		arns = append(arns, r.vpc.TargetGroup(fmt.Sprint("g", i), 80).ARN)
	}
	r.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "DescribeTargetHealth"})
	r.want(r.ask(inventory.Health.Kind, "", arns...), 0, 0, 100)
	if n, most := r.Calls("DescribeTargetHealth"), (failuresToTrip+callsPerBatch)*maxAttempts; n > most {
		t.Errorf("%d calls, want at most %d", n, most)
	}
}

func TestRoleInTheWrongAccountProvesNothing(t *testing.T) {
	r := newRig(t)
	r.reader.opts.Accounts = map[string]Access{home.Account: {RoleARN: r.AddRole("222222222222", "audit", "")}}
	answer := r.ask(inventory.VPCs.Kind, "", r.vpc.ID)[0]
	if answer.Presence != inventory.Unknown || answer.Gap.Reason != ReasonUnreachable {
		t.Errorf("got %+v, want an unreachable account", answer)
	}
}

func TestRepeatedPageTokenEndsTheListing(t *testing.T) {
	if err := pages("x", func(*string) (*string, error) { return new("again"), nil }); err == nil {
		t.Error("an endless listing passed as complete")
	}
}

func TestLimiterBacksOffAndRecovers(t *testing.T) {
	l := New(Options{}).limiter(home, elbBucket)
	pace := func(want float64) {
		t.Helper()
		if got := float64(l.tokens.Limit()); got != want {
			t.Errorf("%v calls a second, want %v", got, want)
		}
	}
	if pace(5); l.tokens.Burst() != 20 {
		t.Errorf("a burst of %d, want half of 40", l.tokens.Burst())
	}
	l.throttled()
	pace(2.5)
	for range 100 {
		l.succeeded()
	}
	pace(5)
}
