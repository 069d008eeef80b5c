package reach

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/enidrift/enidrift/internal/inventory"
)

var (
	everyone = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	private  = SetOf(netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
		netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("fc00::/7"))
)

// IsPublic reports whether a range holds no private address.
func IsPublic(p netip.Prefix) bool { return !private.OverlapsPrefix(p) }

func build(edit func(*netipx.IPSetBuilder)) *netipx.IPSet {
	var b netipx.IPSetBuilder
	edit(&b)
	// It reports only ranges that are not valid, and leaves those out.
	set, _ := b.IPSet()
	return set
}

// SetOf returns the addresses of some ranges.
func SetOf(ranges ...netip.Prefix) *netipx.IPSet {
	return build(func(b *netipx.IPSetBuilder) {
		for _, p := range ranges {
			if p.IsValid() {
				b.AddPrefix(p)
			}
		}
	})
}

// Clients is a set of clients: those with some addresses, and the members of some security groups or the consumers of an endpoint service.
type Clients struct {
	Addresses *netipx.IPSet
	Groups    []string
}

// Nobody is the empty set of clients.
var Nobody = Clients{Addresses: SetOf()}

// Internet holds every public IPv4 address.
var Internet = Clients{Addresses: SetOf(everyone[0])}.OnInternet()

// Empty reports whether there is no client.
func (c Clients) Empty() bool { return len(c.Groups) == 0 && c.Addresses.Equal(Nobody.Addresses) }

// And returns the clients of both sets.
func (c Clients) And(other Clients) Clients {
	return Clients{build(func(b *netipx.IPSetBuilder) { b.AddSet(c.Addresses); b.AddSet(other.Addresses) }), inventory.AppendNew(slices.Clone(c.Groups), other.Groups...)}
}

// Without returns the clients that are not in another set.
func (c Clients) Without(other Clients) Clients {
	return Clients{build(func(b *netipx.IPSetBuilder) { b.AddSet(c.Addresses); b.RemoveSet(other.Addresses) }), inventory.Without(c.Groups, other.Groups)}
}

// OnInternet returns those that have public addresses.
func (c Clients) OnInternet() Clients {
	return Clients{Addresses: c.Addresses}.Without(Clients{Addresses: private})
}

// Entrance is a host that clients connect to.
type Entrance struct {
	Host
	// InternetFacing is set if clients can come through an internet gateway, and IPv6 if they can use that.
	InternetFacing, IPv6 bool
	// Relayed is set if a load balancer brings it the clients' packets and takes the replies, so that its own routes do not matter.
	Relayed bool
}

// Admission is who can connect to an entrance.
type Admission struct {
	Clients
	// Gates holds each thing that they must pass, with those that it admits. Its Verdict is Unknown, or else of no use.
	Gates []Gate
	// Neighbours holds the ranges of the entrance's own subnet.
	Neighbours []netip.Prefix
}

// Gate is a step of the way in.
type Gate struct {
	Step
	Admits Clients
}

// Unknown reports whether more clients may be admitted than are known to be.
func (a Admission) Unknown() bool {
	return slices.ContainsFunc(a.Gates, func(g Gate) bool { return g.Verdict == Unknown })
}

// Admitted returns whoever can connect to an entrance and get a reply, as far as its own subnet and security groups decide.
func (e Evaluator) Admitted(in Entrance, service inventory.Service) Admission {
	families := everyone[:1]
	if in.IPv6 {
		families = everyone
	}
	subnets, _ := e.Subnets(in.VPC)
	var own, vpc []netip.Prefix
	for _, s := range subnets {
		if vpc = append(vpc, s.CIDR); s.ID == in.Subnet {
			own = append(own, s.CIDR, s.IPv6CIDR)
		}
	}
	a := Admission{Neighbours: own}
	// gate asks a firewall about every address. Clients in the entrance's own subnet pass no ACL.
	gate := func(t Traffic, reply bool, exempt []netip.Prefix, ask func(Traffic) (Step, Decision)) {
		var g Gate
		g.Admits.Addresses = build(func(b *netipx.IPSetBuilder) {
			b.AddSet(SetOf(exempt...))
			for _, t.Peer = range families {
				step, decision := ask(t)
				if g.Kind == "" || step.Verdict == Unknown {
					g.Step, g.Reply = step, reply
				}
				for _, r := range decision.allowed {
					b.AddRange(r)
				}
			}
		})
		a.Gates = append(a.Gates, g)
	}
	if !e.NoRoutes && !in.Relayed {
		a.Gates = append(a.Gates, e.replyRoutes(in))
	}
	var groups []string
	if !e.NoFirewalls {
		acl := func(t Traffic) (Step, Decision) { return e.aclStep(in.VPC, in.Subnet, t) }
		gate(Traffic{Service: service}, false, own, acl)
		gate(Traffic{Egress: true, Service: repliesTo(&Host{}, service)}, true, own, acl)
		if len(in.Groups) > 0 {
			groups = e.namedGroups(&in.Host, Traffic{Service: service})
			gate(Traffic{Service: service}, false, nil, func(t Traffic) (Step, Decision) {
				step, decision := e.groupStep(&in.Host, t)
				step.IDs = in.Groups
				return step, decision
			})
		}
	}

	// A group's members can be anywhere in the VPC, so they are shut out only where all its other subnets are.
	elsewhere := Clients{Addresses: SetOf(vpc...)}.Without(Clients{Addresses: SetOf(own...)})
	a.Groups = groups
	a.Addresses = build(func(b *netipx.IPSetBuilder) {
		b.AddSet(SetOf(families...))
		for i := range a.Gates {
			g := &a.Gates[i]
			if b.Intersect(g.Admits.Addresses); g.Kind == SecurityGroup || elsewhere.Empty() || g.Admits.Addresses.Overlaps(elsewhere.Addresses) {
				g.Admits.Groups = groups
			} else {
				a.Groups = nil
			}
		}
	})
	return a
}

// namedGroups returns the security groups whose members a host's rules admit.
func (e Evaluator) namedGroups(h *Host, t Traffic) (groups []string) {
	for rule := range e.Groups(h.Scope, h.Groups, t) {
		if rule.Group != "" {
			groups = append(groups, rule.Group)
		}
	}
	return inventory.Sorted(groups)
}

// replyRoutes returns the gate of the routes by which replies leave an entrance's subnet.
func (e Evaluator) replyRoutes(in Entrance) Gate {
	table := e.RouteTable(in.VPC, in.Subnet)
	if table == nil {
		return Gate{Step{Kind: Route, IDs: []string{in.Subnet}, Verdict: Unknown}, Nobody}
	}
	// carried holds, by prefix length, the ranges to which replies get through, and routed all that have a route.
	routed, carried := map[int][]netip.Prefix{}, map[int][]netip.Prefix{}
	known := true
	for route, cidr := range e.ranges(in.VPC.Scope, table, everyone[0], &known) {
		carries, sure := e.carriesReplies(in, route, cidr)
		routed[cidr.Bits()], carried[cidr.Bits()], known = append(routed[cidr.Bits()], cidr), append(carried[cidr.Bits()], carries...), known && sure
	}
	gate := Gate{Step: Step{Kind: Route, IDs: []string{table.ID, in.Subnet}, Reply: true, Fault: "has no route that carries replies to them"}}
	gate.Admits.Addresses = build(func(b *netipx.IPSetBuilder) {
		// A narrower route overrides a wider one.
		for _, bits := range slices.Sorted(maps.Keys(routed)) {
			for _, cidr := range routed[bits] {
				b.RemovePrefix(cidr)
			}
			for _, cidr := range carried[bits] {
				b.AddPrefix(cidr)
			}
		}
	})
	if !known {
		gate.Verdict = Unknown
	}
	return gate
}

// Enter follows a connection from a client that is in no VPC which can be seen, from the edge of an entrance's subnet on.
func (e Evaluator) Enter(client netip.Prefix, in Entrance, service inventory.Service) *Trace {
	t, client := &Trace{Reached: &in.Host}, sample(client)
	in.IPv6 = client.Addr().Is6()
	gates := e.Admitted(in, service).Gates
	slices.SortStableFunc(gates, func(a, b Gate) int { return cmp.Compare(a.order(), b.order()) })
	for _, g := range gates {
		step := g.Step
		if step.Entry, step.Traffic.Peer = nil, client; step.Verdict != Unknown {
			step.Verdict = None
		}
		if g.Admits.Addresses.ContainsPrefix(client) {
			step.Verdict, step.Fault = All, ""
		}
		t.Add(step)
	}
	return t
}

// order puts the way there before the way back.
func (g Gate) order() int {
	switch {
	case g.Kind == Route:
		return 2
	case g.Reply:
		return 1
	}
	return 0
}

// carriesReplies returns the parts of a route's range to which it takes an entrance's replies.
func (e Evaluator) carriesReplies(in Entrance, route *inventory.LiveRoute, cidr netip.Prefix) (_ []netip.Prefix, known bool) {
	hop := route.NextHop
	switch {
	case route.Blackhole, strings.HasPrefix(hop, "nat-"), strings.HasPrefix(hop, "eigw-"), strings.HasPrefix(hop, "igw-") && !in.InternetFacing:
		return nil, true
	case strings.HasPrefix(hop, "igw-"):
		gateway, presence := e.Gateway(in.VPC.Scope, hop)
		if gateway == nil || gateway.Down != "" {
			return nil, presence.Known()
		}
		return Clients{Addresses: SetOf(cidr)}.OnInternet().Addresses.Prefixes(), true
	case in.InternetFacing && strings.HasPrefix(hop, "tgw-"):
		// A reply from a public address must leave by the way that the request came.
		within := Clients{Addresses: SetOf(cidr)}
		return within.Without(within.OnInternet()).Addresses.Prefixes(), true
	}
	return []netip.Prefix{cidr}, true
}
