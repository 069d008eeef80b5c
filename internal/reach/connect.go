package reach

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Target is where a connection goes.
type Target struct {
	// Range is an address, or the destination of a route.
	Range netip.Prefix
	// Host is what is meant to have the address, if the caller knows.
	Host *Host
	// Via, if set, is the route by which traffic leaves its subnet.
	Via *inventory.LiveRoute
	// Sees, if valid, is the source that the destination sees, since a load balancer preserves the client's address.
	Sees netip.Prefix
}

// somewhere holds an address of each family that stands for the internet. No rule is likely to name either.
var somewhere = map[bool]netip.Prefix{false: netip.MustParsePrefix("192.88.99.1/32"), true: netip.MustParsePrefix("2001:2::1/128")}

// sample returns a range itself, or one address for the whole internet, since blocking part of that is no outage.
func sample(p netip.Prefix) netip.Prefix {
	if p.Bits() == 0 {
		return somewhere[p.Addr().Is6()]
	}
	return p
}

// Connect follows a connection from a host to a target and back.
func (e Evaluator) Connect(from *Host, to Target, service inventory.Service) *Trace {
	t := &Trace{}
	e.connect(t, from, to, service, nil)
	return t
}

// connect adds to a trace. passed holds the NAT gateways that the traffic has been through.
func (e Evaluator) connect(t *Trace, from *Host, to Target, service inventory.Service, passed []string) {
	// The source's groups come first, but a rule can name the destination's groups, which only the routes reveal.
	way := &Trace{}
	out := journey{Evaluator: e, trace: way, source: from.Range, to: to.Range, service: service, public: from.Public, via: to.Via, aim: to.Host}
	if to.Sees.IsValid() {
		out.source = sample(to.Sees)
	}
	end := out.travel(from.VPC, from.Subnet)
	peer := e.hostAt(way, end, to)
	references := peer != nil && (!out.transit || peer.Owner.Kind != inventory.OwnerEndpoint)

	if len(from.Groups) > 0 && !e.NoFirewalls {
		traffic := Traffic{Egress: true, Service: service, Peer: sample(to.Range)}
		if references && !out.transit {
			traffic.PeerGroups = peer.Groups
		}
		step, _ := e.groupStep(from, traffic)
		if step.Verdict == None && peer == nil && way.Verdict != All {
			// Its rules may well name the groups of a host that was not reached.
			step.Verdict = All
		} else {
			t.Add(step)
		}
	}
	for _, s := range way.Steps {
		t.Add(s)
	}
	if t.End = way.End; t.Verdict == None {
		return
	}

	back := journey{Evaluator: e, trace: t, source: sample(to.Range), to: out.source, service: repliesTo(from, service), reply: true, aim: from}
	switch {
	case end.nat != nil && slices.Contains(passed, end.nat.ID):
		t.Add(Step{Kind: Gateway, IDs: []string{end.nat.ID}, Verdict: None, Fault: "gets its own traffic back, since its subnet's route leads to it"})
		return
	case end.nat != nil:
		e.connect(t, end.nat, Target{Range: to.Range}, service, append(passed, end.nat.ID))
		peer = end.nat
	case peer != nil:
		if t.Reached = peer; len(peer.Groups) > 0 && !e.NoFirewalls {
			traffic := Traffic{Service: service, Peer: out.source}
			if references {
				traffic.PeerGroups = from.Groups
			}
			step, _ := e.groupStep(peer, traffic)
			t.Add(step)
		}
	}
	switch {
	case t.Verdict == None:
	case peer == nil || end.vpc.ID == "":
		// Only the last part of the way back can be seen.
		back.acl(from.VPC, from.Subnet, false)
	case to.Sees.IsValid():
		// Replies go back through the load balancer, whatever the routes say.
		if peer.Subnet != from.Subnet {
			back.acl(peer.VPC, peer.Subnet, true)
			back.acl(from.VPC, from.Subnet, false)
		}
	default:
		sight := t.End
		if home := back.travel(peer.VPC, peer.Subnet); home.nat != nil || home.vpc.ID != "" && home.vpc.ID != from.VPC.ID {
			t.Add(Step{Kind: Destination, IDs: []string{cmp.Or(home.vpc.ID, peer.VPC.ID)}, Verdict: None, Reply: true, Fault: "gets the replies, which do not return to " + from.VPC.ID})
		}
		t.End = cmp.Or(sight, t.End)
	}
}

// hostAt returns the host at the end of a journey, or nil if there is none or it is not known.
func (e Evaluator) hostAt(t *Trace, end arrival, to Target) *Host {
	switch {
	case t.Verdict == None || end.nat != nil:
		return nil
	case to.Host != nil && (end.vpc.ID == "" || end.vpc.ID == to.Host.VPC.ID):
		return to.Host
	case to.Host != nil:
		t.Add(Step{Kind: Destination, IDs: []string{end.vpc.ID}, Verdict: None, Fault: "gets the traffic, which is meant for " + to.Host.VPC.ID})
		return nil
	case end.vpc.ID == "" || !to.Range.IsSingleIP() || to.Via != nil:
		return nil
	}
	step := Step{Kind: Destination, IDs: []string{to.Range.Addr().String()}, Verdict: Unknown}
	host, presence := e.HostAt(end.vpc, to.Range.Addr())
	switch presence {
	case inventory.Present:
		return &host
	case inventory.Absent:
		step.Verdict, step.Fault = None, "belongs to nothing in "+end.vpc.ID
	case inventory.Unasked, inventory.Unknown:
	}
	t.Add(step)
	return nil
}
