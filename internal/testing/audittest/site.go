package audittest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// Site is a web site: an application load balancer in subnets a and b, and a server in each of the spare subnets.
// Those reach the internet through a NAT gateway in subnet a.
type Site struct {
	*Network
	Balancer        *fakeaws.LoadBalancer
	Listener        *fakeaws.Listener
	Group           *fakeaws.TargetGroup
	Servers         []*fakeaws.Instance
	Front, Back     *fakeaws.SecurityGroup
	ACL             *fakeaws.NetworkACL
	Internet, NAT   *fakeaws.NextHop
	Public, Private *fakeaws.VPCRouteTable
	Out, ViaNAT     *fakeaws.VPCRoute
	Zone            *fakeaws.HostedZone
	Name            *fakeaws.RecordSet
}

// What a site's firewalls allow: clients to its listener, and the load balancer to its servers and back.
var (
	FromAnywhere = fakeaws.TCP(443, "0.0.0.0/0")
	ACLIn        = fakeaws.ACLEntry{Number: 100, CIDR: "0.0.0.0/0"}
	ACLOut       = fakeaws.ACLEntry{Number: 100, Egress: true, CIDR: "0.0.0.0/0"}
)

// Site builds a healthy site. The servers' subnets have an ACL of their own.
func (n *Network) Site() *Site {
	s := &Site{Network: n, Group: n.VPC.TargetGroup("shop", 8080).SetType("instance"), Internet: n.VPC.NextHop("igw"), NAT: n.A.NATGateway(),
		Front: n.VPC.SecurityGroup("front").SetIngress(FromAnywhere), ACL: n.VPC.NetworkACL(n.A2, n.B2).Put(ACLIn, ACLOut),
		Public: n.VPC.RouteTable(n.A, n.B), Private: n.VPC.RouteTable(n.A2, n.B2), Zone: n.VPC.Owner.HostedZone("corp.internal", n.VPC)}
	s.Back = n.VPC.SecurityGroup("back").SetIngress(s.FromFront())
	for _, subnet := range []*fakeaws.Subnet{n.A2, n.B2} {
		server := subnet.Instance()
		server.ENI.SetSecurityGroups(s.Back)
		s.Servers = append(s.Servers, server)
		s.Group.Register(server.ID)
	}
	s.Balancer = n.VPC.ApplicationLoadBalancer("shop", n.A, n.B).SetSecurityGroups(s.Front).SetInternetFacing()
	s.Listener, s.Name = s.Balancer.Listen(443, s.Group), s.Zone.Alias("shop.corp.internal", s.Balancer.DNSName)
	s.Out, s.ViaNAT = s.Public.Route("0.0.0.0/0", s.Internet.ID), s.Private.Route("0.0.0.0/0", s.NAT.ID)
	return s
}

// FromFront is the rule that lets the load balancer reach the servers.
func (s *Site) FromFront() fakeaws.FirewallRule { return fakeaws.TCP(8080, s.Front.ID) }

// Records records all of it, with the firewalls' rules inline.
func (s *Site) Records() []fakeaws.Resource {
	records := []fakeaws.Resource{s.VPC.Record("aws_vpc.main"), s.Balancer.Record("aws_lb.shop"), s.Listener.Record("aws_lb_listener.shop"),
		s.Front.Record("aws_security_group.front"), s.Back.Record("aws_security_group.back"), s.ACL.Record("aws_network_acl.servers"),
		s.Internet.Record("aws_internet_gateway.main"), s.NAT.Record("aws_nat_gateway.main"),
		s.Public.Record("aws_route_table.public"), s.Private.Record("aws_route_table.private"), s.Out.Record("aws_route.out"), s.ViaNAT.Record("aws_route.nat"),
		s.Zone.Record("aws_route53_zone.corp"), s.Name.Record("aws_route53_record.shop")}
	for i, subnet := range []*fakeaws.Subnet{s.A, s.B, s.A2, s.B2} {
		table := []*fakeaws.VPCRouteTable{s.Public, s.Private}[i/2]
		records = append(records, subnet.Record(fmt.Sprintf("aws_subnet.all[%d]", i)), table.RecordAssociation(fmt.Sprintf("aws_route_table_association.all[%d]", i), subnet))
	}
	for i, server := range s.Servers {
		records = append(records, server.Record(fmt.Sprintf("aws_instance.shop[%d]", i)))
	}
	return append(records, Declare(s.Group, s.Servers[0].ID, s.Servers[1].ID)...)
}

// StoreSite builds a site, and records it in the state "site".
func (w *World) StoreSite() *Site {
	s := w.Site()
	w.Store("site", s.Records()...)
	return s
}

// Statuses returns the status of each path that is not ok, after its kind and with the kind of its obstacle, as in "route broken at way-on".
func Statuses(r *judge.Report) (all []string) {
	for _, p := range r.Paths {
		line := fmt.Sprint(p.Kind, " ", p.Status)
		if i := slices.IndexFunc(p.Stages, func(s results.Stage) bool { return s.ID == p.Obstacle && s.Status != results.StatusOK }); i >= 0 {
			line += " at " + string(p.Stages[i].Kind)
		}
		if p.Status != results.StatusOK {
			all = append(all, line)
		}
	}
	return Sorted(all)
}

// Paths fails unless exactly these paths are not ok.
func (w *World) Paths(r *judge.Report, want ...string) *judge.Report {
	w.Helper()
	w.Equal("paths that are not ok", Statuses(r), Sorted(want))
	return r
}

// Remember audits, and gives what that saw to the next audit.
func (w *World) Remember() { w.Remembered = w.Audit().Coverage.Addresses() }

// Mentions fails unless a text holds each of some parts.
func (w *World) Mentions(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from %q", part, text)
		}
	}
}
