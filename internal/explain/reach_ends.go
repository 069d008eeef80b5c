package explain

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// place gives a host as a view has it, or nil if it is not known.
type place func(*network.View) *reach.Host

// source is where the traffic starts: at a host, or at an address outside the known VPCs. It is neither if that is not known.
type source struct {
	name    string
	host    place
	outside netip.Prefix
}

func (w walk) findSource(q Query) (source, error) {
	from := source{name: q.text}
	if !q.addr.IsValid() {
		var known bool
		if from.host, known = w.findHost(q); from.host == nil && known {
			return from, fmt.Errorf("%s is in none of the accounts and regions that the states show", q.text)
		}
		return from, nil
	}
	held, known := w.holdersOf(q.addr)
	switch {
	case len(held) > 1:
		return from, fmt.Errorf("%s is used in several VPCs, so give the ID of its ENI or instance, or narrow the search with --account or --region", q.text)
	case len(held) == 1:
		from.host = held[0]
	case !known:
	case len(w.vpcsFor(q.addr)) > 0:
		return from, fmt.Errorf("no ENI has %s; to ask about any host there, give the ID of its subnet", q.text)
	default:
		from.outside = reach.Single(q.addr)
	}
	return from, nil
}

// holdersOf returns the host that has an address in each VPC that can hold it, and whether all could be looked into.
func (w walk) holdersOf(addr netip.Addr) (held []place, known bool) {
	known = true
	for vpc, scope := range w.vpcsFor(addr) {
		holder, presence := w.Owners.Holder(scope, vpc, addr)
		if known = known && presence.Known(); holder.ENI != nil {
			held = append(held, func(v *network.View) *reach.Host { return v.HostOfENI(holder.ENI, holder.Scope, addr) })
		}
	}
	return held, known
}

// locate looks for an ID where it is recorded, or else everywhere.
func locate[V any](w walk, topic inventory.Topic[*V], q Query) (live *V, at inventory.Scope, known bool) {
	scopes := w.Home(q.text).Candidates
	if recorded := cmp.Or(q.scope, w.ScopeOfInstance(q.text)); recorded.Complete() {
		scopes = []inventory.Scope{recorded}
	} else if len(scopes) == 0 {
		scopes = w.allScopes()
	}
	known = true
	for _, scope := range scopes {
		// All are asked at once, and a participant's own view of its ENI is the fuller one.
		found, presence := evidence.Ask(w.AWS, topic, scope, q.text)
		if known = known && presence.Known(); live == nil && found != nil {
			live, at = found, scope
		}
	}
	return live, at, known
}

// findHost returns the host that the ID of an ENI, instance or subnet means.
func (w walk) findHost(q Query) (_ place, known bool) {
	switch idPrefix(q.text) {
	case "eni":
		eni, scope, known := locate(w, inventory.ENIs, q)
		if eni == nil {
			return nil, known
		}
		return w.atENI(eni, scope), true
	case "i":
		instance, scope, known := locate(w, inventory.Instances, q)
		if instance == nil {
			return nil, known
		}
		return func(v *network.View) *reach.Host {
			return v.HostOfInstance(topology.Resource{ID: q.text, Scope: scope})
		}, true
	}
	subnet, scope, known := locate(w, inventory.Subnets, q)
	if subnet == nil {
		return nil, known
	}
	return func(*network.View) *reach.Host {
		return &reach.Host{ID: subnet.ID, VPC: w.PlaceOfVPC(subnet.VPC, scope), Subnet: subnet.ID, Range: cmp.Or(subnet.CIDR, subnet.IPv6CIDR), Public: subnet.PublicIP}
	}, true
}

func (w walk) atENI(eni *inventory.LiveENI, scope inventory.Scope) place {
	addr := eni.Primary
	if w.to.addr.Is6() || !addr.IsValid() {
		addr = cmp.Or(append(slices.Clone(eni.IPv6), addr)...)
	}
	return func(v *network.View) *reach.Host { return v.HostOfENI(eni, scope, addr) }
}

// toQuery follows the traffic to whatever a destination means. aliases counts the names that have led here.
func (w walk) toQuery(q Query, aliases int) leg {
	_, isBalancerName := inventory.ParseBalancerDNSName(q.text)
	switch {
	case q.addr.IsValid():
		return w.toAddress(q.addr)
	case q.isName:
		return w.toName(q.text, aliases)
	case isBalancerName:
		return w.toBalancer(w.balancerByDNSName(q.text).ID)
	case inventory.IsBalancerARN(q.text):
		return w.toBalancer(q.text)
	case q.isOneOf("vpce"):
		return w.toEndpoint(q)
	}
	host, known := w.findHost(q)
	if host == nil {
		return missing(results.StageENI, q.text, known)
	}
	return w.toHost(host)
}

func missing(kind results.StageKind, id string, known bool) leg {
	if known {
		return hop(kind, id, id, results.StatusBroken, "is gone, or is in no account that the states show")
	}
	return hop(kind, id, id, results.StatusUnknown, "not checked")
}

func (w walk) toAddress(addr netip.Addr) leg {
	if w.from.host != nil {
		return w.connect(func(*network.View) reach.Target { return reach.Target{Range: reach.Single(addr)} }).toward(addr.String())
	}
	held, known := w.holdersOf(addr)
	if len(held) != 1 {
		return missing(results.StageAddress, addr.String(), known && len(held) == 0 && len(w.vpcsFor(addr)) > 0)
	}
	return w.toHost(held[0])
}

func (w walk) toHost(to place) leg {
	host := to(w.net.Live())
	if host == nil {
		return w.followed(nil)
	}
	where := host.Range.String()
	if host.Range.IsSingleIP() {
		where = host.Range.Addr().String()
	} else if inventory.IsBalancerARN(host.ID) {
		where = "load balancer " + inventory.BalancerName(host.ID) + " in " + where
	}
	return w.connect(func(v *network.View) reach.Target { return reach.Target{Range: host.Range, Host: to(v)} }).toward(where)
}

// connect follows the traffic to a host, and on through it if it is a load balancer or an endpoint.
func (w walk) connect(target func(*network.View) reach.Target) leg {
	f := w.net.Follow(func(v *network.View) []*reach.Trace {
		to := target(v)
		if w.from.host == nil {
			return []*reach.Trace{v.Evaluator().Enter(w.from.outside, reach.Entrance{Host: *to.Host, InternetFacing: to.Host.Public}, w.service)}
		}
		if from := w.from.host(v); from != nil && from.Range.Addr().Is6() == to.Range.Addr().Is6() {
			return []*reach.Trace{v.Evaluator().Connect(from, to, w.service)}
		}
		return nil
	})
	if f == nil || f.Reached == nil {
		return w.followed(f)
	}
	return w.followed(f).then(func() leg { return w.within(f.Reached) })
}

// within says what a host does with the traffic, as far as AWS shows that.
func (w walk) within(host *reach.Host) leg {
	owner := inventory.Owner{Kind: inventory.OwnerInstance, ID: host.ID}
	switch {
	case inventory.IsBalancerARN(host.ID):
		return w.throughBalancer(host.ID, host)
	case strings.HasPrefix(host.ID, "subnet-"):
		return leg{status: results.StatusOK}
	case strings.HasPrefix(host.ID, "eni-"):
		owner = host.Owner
	}
	switch owner.Kind {
	case inventory.OwnerEndpoint:
		return w.throughEndpoint(topology.Resource{ID: owner.ID, Scope: host.Scope}, w.service.FromPort)
	case inventory.OwnerBalancer:
		if strings.Count(owner.ID, "/") == 2 && w.service.Protocol != "icmp" {
			return w.throughBalancer(inventory.BalancerARN(host.Scope, owner.ID), host)
		}
	case inventory.OwnerInstance:
		if live, _ := evidence.Ask(w.AWS, inventory.Instances, host.Scope, owner.ID); live != nil && strings.HasPrefix(live.State, "stop") {
			return hop(results.StageOwner, owner.ID, owner.String(), results.StatusBroken, "is "+live.State)
		}
	default:
	}
	return hop(results.StageOwner, cmp.Or(owner.ID, host.ID), cmp.Or(owner.String(), host.ID), results.StatusOK, "gets the traffic")
}

func (w walk) toEndpoint(q Query) leg {
	live, scope, known := locate(w, inventory.Endpoints, q)
	if live == nil {
		return missing(results.StageEndpoint, q.text, known)
	}
	endpoint := topology.Resource{ID: q.text, Scope: scope}
	if len(live.ENIs) == 0 {
		if live.Gateway {
			return hop(results.StageEndpoint, q.text, q.text, results.StatusUnknown, "is a gateway endpoint, so give an address of its service")
		}
		return w.throughEndpoint(endpoint, w.service.FromPort)
	}
	var legs []leg
	for _, id := range live.ENIs {
		if eni, _ := w.PrivateLink.ENI(endpoint, id); eni != nil {
			legs = append(legs, w.toHost(w.atENI(eni, scope)))
		} else {
			legs = append(legs, missing(results.StageENI, id, false))
		}
	}
	return either(legs)
}

// throughEndpoint gives the rest of the way as the audit's own path has it.
func (w walk) throughEndpoint(endpoint topology.Resource, port int) leg {
	return stagesOf(paths.NewBuilder(w.net).FromEndpoint(endpoint, port))
}

func stagesOf(p *paths.Path) leg {
	l := leg{status: p.Status, end: p.End}
	for _, n := range p.Nodes {
		h := hop(n.Kind, n.ID, n.Name, n.Status, n.Detail, n.Origins...).asRecorded(n.Faulty() && !n.AsRecorded && len(n.Also) > 0).hops[0]
		h.ClosedAsRecorded = n.AsRecorded
		l.hops = append(l.hops, h)
	}
	return l
}
