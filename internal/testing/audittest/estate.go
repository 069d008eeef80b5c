package audittest

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// Estate is a generated set of healthy stacks, in several accounts and regions and all with the same CIDR.
type Estate struct {
	*World
	draw    *rapid.T
	Stacks  []*Stack
	Records []fakeaws.Resource
}

// Stack has one of everything that the rules look at.
type Stack struct {
	*Network
	*Link
	Transit
	routing  Routing
	names    Names
	instance *fakeaws.Instance
	eni      *fakeaws.ENI
	service  *fakeaws.EndpointService
	list     *fakeaws.PrefixList
	nat      *fakeaws.NextHop
	resolver *fakeaws.ResolverRule
}

func NewEstate(t *rapid.T) *Estate {
	e := &Estate{World: NewWorld(t), draw: t}
	e.Other()
	e.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = rapid.SampledFrom([]int{0, 2}).Draw(t, "page size") })
	for i := range rapid.IntRange(1, 3).Draw(t, "stacks") {
		n := NewNetwork(e.Cloud.Region(rapid.SampledFrom([]string{HomeAccount, OtherAccount}).Draw(t, "account"),
			rapid.SampledFrom([]string{HomeRegion, OtherRegion}).Draw(t, "region")), "10.0")
		hub := n
		if rapid.Bool().Draw(t, "central endpoint") {
			hub = NewNetwork(e.Cloud.Region(HomeAccount, HomeRegion), fmt.Sprintf("10.%d", i+1))
		}
		// The spare subnets are where the endpoint can move to.
		n.A2, n.B2 = hub.A2, hub.B2
		endpoint := hub.VPC.Endpoint("sqs", []*fakeaws.Subnet{hub.A, hub.B}[:rapid.IntRange(1, 2).Draw(t, "zones")]...)
		s := &Stack{Network: n, Link: n.LinkTo(endpoint), Transit: n.Transit(n.VPC.Owner), instance: n.A.Instance()}
		s.eni = n.A.ENI().Attach(s.instance, 1)
		s.routing, s.names = n.Routing(s.eni, s.Gateway), n.Names(s.Link)
		s.service = n.VPC.Owner.EndpointService(n.VPC.LoadBalancer("provider", n.A))
		s.list, s.nat = n.VPC.Owner.PrefixList("offices", "198.51.100.0/24"), n.B.NATGateway()
		s.resolver = n.VPC.ResolverEndpoint(n.B).Rule("corp.example", "198.51.100.2").Associate(n.VPC)
		e.Stacks = append(e.Stacks, s)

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
			e.Records = append(e.Records, r)
		}
	}
	return e
}

func (s *Stack) record() []fakeaws.Resource {
	// The group is recorded as preserving client addresses, which was then turned off by hand.
	s.Group.PreserveClientIP(true)
	defer s.Group.PreserveClientIP(false)
	return slices.Concat(s.Upstream(), s.Downstream(), s.Front(), s.routing.Records(), s.names.DNS(), s.names.Rules(), []fakeaws.Resource{
		s.A.Record("aws_subnet.a"), s.B.Record("aws_subnet.b"), s.C.Record("data.aws_subnet.c"), Holding("random_shuffle.c", "result", []string{s.C.ID}),
		s.service.Record("aws_vpc_endpoint_service.x"), s.VPC.Record("aws_vpc.x"), s.VPC.DefaultACL().Record("aws_default_network_acl.x"),
		s.list.Record("aws_ec2_managed_prefix_list.x"), s.nat.Record("aws_nat_gateway.x"), s.resolver.RecordAssociation("aws_route53_resolver_rule_association.x", s.VPC),
		s.instance.Record("aws_instance.x"), s.eni.Record("aws_network_interface.x"), s.eni.RecordAttachment("aws_network_interface_attachment.x"),
		s.Gateway.Record(GatewayAddress), s.Attachment.Record(AttachmentAddress), s.Table.Record(TableLookup), s.Route.Record(RouteAddress),
		s.Attachment.RecordAssociation(AssociationAddress, s.Table), s.Attachment.RecordAssociation(PropagationAddress, s.Table),
	})
}

// Scatter deals the records out among new states.
func (e *Estate) Scatter() {
	for _, key := range e.Bucket.Keys() {
		e.Bucket.Delete(key)
	}
	states := make([][]fakeaws.Resource, rapid.IntRange(1, 5).Draw(e.draw, "states"))
	for _, r := range e.Records {
		i := rapid.IntRange(0, len(states)-1).Draw(e.draw, "state of "+r.Address)
		states[i] = append(states[i], r)
	}
	for i, records := range states {
		e.Store(fmt.Sprint("state", i), records...)
	}
}

// Drifts holds, by rule, a change that makes it fire. Each returns the resource that the finding is about.
var Drifts = map[string]func(*Stack) string{
	"endpoint-missing":          func(s *Stack) string { s.Endpoint.Delete(); return s.Endpoint.ID },
	"endpoint-unavailable":      func(s *Stack) string { return s.Endpoint.SetState("rejected").ID },
	"endpoint-subnets-mismatch": func(s *Stack) string { return s.Endpoint.Move(s.A2, s.B2).ID },
	"endpoint-enis-mismatch":    func(s *Stack) string { return s.Endpoint.SetIP(s.Endpoint.ENIs()[0].Subnet, s.IPs[0]+"0").ID },
	"endpoint-eni-unregistered": func(s *Stack) string { s.Group.Deregister(s.IPs[0]); return s.ENIs[0] },
	"balancer-missing":          func(s *Stack) string { s.Balancer.Delete(); return s.Balancer.ARN },
	"listener-mismatch":         func(s *Stack) string { return s.Balancer.Listeners()[0].Forward().ARN },
	"address-dangling":          func(s *Stack) string { s.Endpoint.Move(s.A2); return s.IPs[0] },
	"address-reassigned":        takeEndpointAddress,
	"dns-alias-dangling":        func(s *Stack) string { s.Balancer.Delete(); return AliasName },
	"dns-record-mismatch":       func(s *Stack) string { s.names.Alias.Delete(); return AliasName },
	"eni-dangling":              func(s *Stack) string { s.eni.Delete(); return s.eni.ID },
	"eni-mismatch":              func(s *Stack) string { return s.eni.AddIP("10.0.1.200").ID },
	"eni-attachment-mismatch":   func(s *Stack) string { s.eni.Detach(); return s.eni.ID },
	"subnet-missing":            func(s *Stack) string { s.C.Delete(); return s.C.ID },
	"subnet-mismatch": func(s *Stack) string {
		return s.A.Set(func(c *fakeaws.SubnetSettings) { c.MapPublicIPOnLaunch = true }).ID
	},
	"subnet-lookup-stale":        func(s *Stack) string { s.C.Delete(); s.VPC.Subnet(s.C.CIDR, "c"); return s.C.ID },
	"target-group-missing":       func(s *Stack) string { s.Group.Delete(); return s.Group.ID },
	"target-missing":             func(s *Stack) string { s.Group.Deregister(s.IPs[0]); return s.IPs[0] },
	"target-unmanaged":           func(s *Stack) string { s.Group.Register(s.instance.IP); return s.instance.IP },
	"target-dangling":            func(s *Stack) string { s.Endpoint.Move(s.A2); return s.IPs[0] },
	"target-reassigned":          takeEndpointAddress,
	"service-mismatch":           func(s *Stack) string { s.service.Delete(); return s.service.ID },
	"endpoint-settings-mismatch": func(s *Stack) string { return s.Endpoint.SetPrivateDNS(true).ID },
	"target-client-ip":           func(s *Stack) string { return s.Group.PreserveClientIP(true).ID },
	"target-blocked": func(s *Stack) string {
		s.Endpoint.ENIs()[0].SetSecurityGroups(s.Endpoint.VPC.SecurityGroup("closed"))
		return s.Group.SetHealth("unhealthy", s.IPs[0]).ID
	},
	"target-group-down":        func(s *Stack) string { return s.Group.SetHealth("unhealthy").ID },
	"tgw-lookup-stale":         func(s *Stack) string { s.Gateway.SetDefaultTables(nil, nil); return s.Table.ID },
	"tgw-attachment-mismatch":  func(s *Stack) string { s.Attachment.Delete(); return s.Attachment.ID },
	"tgw-route-mismatch":       func(s *Stack) string { s.Route.Delete(); return s.Table.ID },
	"tgw-association-mismatch": func(s *Stack) string { return s.Attachment.Associate(nil).ID },
	"route-mismatch":           func(s *Stack) string { s.routing.Default.Delete(); return s.routing.Table.ID },
	"security-group-mismatch":  func(s *Stack) string { return s.names.Firewall.SetEgress().ID },
	"network-acl-mismatch":     func(s *Stack) string { return s.VPC.DefaultACL().Remove(100, true).ID },
	"prefix-list-mismatch":     func(s *Stack) string { return s.list.SetEntries().ID },
	"balancer-mismatch":        func(s *Stack) string { return s.Balancer.Move(s.A, s.B, s.C).ARN },
	"target-group-mismatch":    func(s *Stack) string { return s.Group.SetHealthCheck("HTTP", "/up", "200").ID },
	"vpc-mismatch":             func(s *Stack) string { return s.VPC.SetDNS(false, true).ID },
	"dns-zone-mismatch":        func(s *Stack) string { return s.names.Zone.SetVPCs(s.VPC.Owner.VPC("10.99.0.0/16")).ID },
	"resolver-mismatch":        func(s *Stack) string { return s.resolver.Disassociate(s.VPC).ID },
	"gateway-missing":          func(s *Stack) string { s.nat.Delete(); return s.nat.ID },
	"path-broken":              func(s *Stack) string { s.Balancer.SetState("failed"); return s.Group.ID },
	"pinned-ip-taken":          func(s *Stack) string { s.instance.Terminate(); s.A.ENI(s.instance.IP); return s.instance.ID },
}

func takeEndpointAddress(s *Stack) string {
	subnet := s.Endpoint.ENIs()[0].Subnet
	s.Endpoint.Move(s.A2)
	return subnet.ENI(s.IPs[0]).IP
}

// DriftAll changes something in every stack.
func (e *Estate) DriftAll() {
	var rules []string
	for rule := range Drifts {
		rules = append(rules, rule)
	}
	for _, s := range e.Stacks {
		Drifts[rapid.SampledFrom(Sorted(rules)).Draw(e.draw, "drift")](s)
	}
}
