package reconcile_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// estate is a generated set of healthy stacks, in several accounts and regions and all with the same CIDR.
type estate struct {
	*world
	draw    *rapid.T
	stacks  []*stack
	records []fakeaws.Resource
}

// stack has one of everything that the rules look at.
type stack struct {
	*network
	*link
	transit
	instance *fakeaws.Instance
	eni      *fakeaws.ENI
}

func newEstate(t *rapid.T) *estate {
	e := &estate{world: newWorld(t), draw: t}
	e.other()
	e.cloud.Set(func(s *fakeaws.Settings) { s.PageSize = rapid.SampledFrom([]int{0, 2}).Draw(t, "page size") })
	for i := range rapid.IntRange(1, 3).Draw(t, "stacks") {
		n := newNetwork(e.cloud.Region(rapid.SampledFrom([]string{homeAccount, otherAccount}).Draw(t, "account"),
			rapid.SampledFrom([]string{homeRegion, otherRegion}).Draw(t, "region")), "10.0")
		hub := n
		if rapid.Bool().Draw(t, "central endpoint") {
			hub = newNetwork(e.cloud.Region(homeAccount, homeRegion), fmt.Sprintf("10.%d", i+1))
		}
		// The spare subnets are where the endpoint can move to.
		n.a2, n.b2 = hub.a2, hub.b2
		endpoint := hub.vpc.Endpoint("sqs", []*fakeaws.Subnet{hub.a, hub.b}[:rapid.IntRange(1, 2).Draw(t, "zones")]...)
		s := &stack{network: n, link: n.linkTo(endpoint), transit: n.transit(n.vpc.Owner), instance: n.a.Instance()}
		s.eni = n.a.ENI().Attach(s.instance, 1)
		e.stacks = append(e.stacks, s)

		old := rapid.Bool().Draw(t, "provider 5")
		for _, r := range s.record() {
			if r.Address = fmt.Sprintf("module.stack[%d].%s", i, r.Address); old {
				r = r.Provider5()
			}
			// One provider configuration acts in one account.
			if strings.Contains(r.Address, "aws_vpc_endpoint.") || strings.Contains(r.Address, "data.aws_network_interface.") {
				r = r.Alias(fmt.Sprint("hub", i))
			} else {
				r = r.Alias(fmt.Sprint("stack", i))
			}
			e.records = append(e.records, r)
		}
	}
	return e
}

func (s *stack) record() []fakeaws.Resource {
	return slices.Concat(s.upstream(), s.downstream(), []fakeaws.Resource{
		s.a.Record("aws_subnet.a"), s.b.Record("aws_subnet.b"), s.c.Record("data.aws_subnet.c"), holding("random_shuffle.c", "result", []string{s.c.ID}),
		s.instance.Record("aws_instance.x"), s.eni.Record("aws_network_interface.x"), s.eni.RecordAttachment("aws_network_interface_attachment.x"),
		s.gateway.Record(gatewayAddress), s.attachment.Record(attachmentAddress), s.table.Record(tableLookup), s.route.Record(routeAddress),
	})
}

// scatter deals the records out among new states.
func (e *estate) scatter() {
	for _, key := range e.bucket.Keys() {
		e.bucket.Delete(key)
	}
	states := make([][]fakeaws.Resource, rapid.IntRange(1, 5).Draw(e.draw, "states"))
	for _, r := range e.records {
		i := rapid.IntRange(0, len(states)-1).Draw(e.draw, "state of "+r.Address)
		states[i] = append(states[i], r)
	}
	for i, records := range states {
		e.store(fmt.Sprint("state", i), records...)
	}
}

// drifts holds, by rule, a change that makes it fire. Each returns the resource that the finding is about.
var drifts = map[string]func(*stack) string{
	"endpoint-missing":          func(s *stack) string { s.endpoint.Delete(); return s.endpoint.ID },
	"endpoint-unavailable":      func(s *stack) string { return s.endpoint.SetState("rejected").ID },
	"endpoint-subnets-mismatch": func(s *stack) string { return s.endpoint.Move(s.a2, s.b2).ID },
	"endpoint-enis-mismatch":    func(s *stack) string { return s.endpoint.SetIP(s.endpoint.ENIs()[0].Subnet, s.ips[0]+"0").ID },
	"endpoint-eni-unregistered": func(s *stack) string { s.balancer.Delete(); s.group.Deregister(s.ips[0]); return s.enis[0] },
	"eni-dangling":              func(s *stack) string { s.eni.Delete(); return s.eni.ID },
	"eni-mismatch":              func(s *stack) string { return s.eni.AddIP("10.0.1.200").ID },
	"eni-attachment-mismatch":   func(s *stack) string { s.eni.Detach(); return s.eni.ID },
	"subnet-missing":            func(s *stack) string { s.c.Delete(); return s.c.ID },
	"subnet-mismatch": func(s *stack) string {
		return s.a.Set(func(c *fakeaws.SubnetSettings) { c.MapPublicIPOnLaunch = true }).ID
	},
	"subnet-lookup-stale":  func(s *stack) string { s.c.Delete(); s.vpc.Subnet(s.c.CIDR, "c"); return s.c.ID },
	"target-group-missing": func(s *stack) string { s.group.Delete(); return s.group.ID },
	"target-missing":       func(s *stack) string { s.group.Deregister(s.ips[0]); return s.ips[0] },
	"target-unmanaged":     func(s *stack) string { s.group.Register(s.instance.IP); return s.instance.IP },
	"target-dangling":      func(s *stack) string { s.endpoint.Move(s.a2); return s.ips[0] },
	"target-reassigned": func(s *stack) string {
		subnet := s.endpoint.ENIs()[0].Subnet
		s.endpoint.Move(s.a2)
		return subnet.ENI(s.ips[0]).IP
	},
	"target-group-down":       func(s *stack) string { return s.group.SetHealth("unhealthy").ID },
	"tgw-lookup-stale":        func(s *stack) string { s.gateway.SetDefaultTables(nil, nil); return s.table.ID },
	"tgw-attachment-mismatch": func(s *stack) string { s.attachment.Delete(); return s.attachment.ID },
	"tgw-route-mismatch":      func(s *stack) string { s.route.Delete(); return s.table.ID },
	"pinned-ip-taken":         func(s *stack) string { s.instance.Terminate(); s.a.ENI(s.instance.IP); return s.instance.ID },
}

// driftAll changes something in every stack.
func (e *estate) driftAll() {
	var rules []string
	for rule := range drifts {
		rules = append(rules, rule)
	}
	for _, s := range e.stacks {
		drifts[rapid.SampledFrom(sorted(rules)).Draw(e.draw, "drift")](s)
	}
}
