package network

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// journeys is the outcome of sending each of some services from each of some subnets. The first service of each is reach.Anything.
type journeys []traces

func (js journeys) worseThan(other journeys) bool {
	for i := range js {
		if len(lostIn(js[i], other[i])) > 0 {
			return true
		}
	}
	return false
}

func (js journeys) closed() bool {
	return !slices.ContainsFunc(js, func(ts traces) bool { return ts[0].Verdict != reach.None && (len(ts) == 1 || !ts[1:].closed()) })
}

func lostIn(live, recorded traces) (lost traces) {
	for i := range live {
		if live[i : i+1].worseThan(recorded[i : i+1]) {
			lost = append(lost, live[i])
		}
	}
	return lost
}

// sender is any host in a subnet that uses a recorded route.
func (n *Network) sender(r topology.Route, subnet *inventory.LiveSubnet, to netip.Prefix) *reach.Host {
	host := &reach.Host{VPC: n.PlaceOfVPC(subnet.VPC, r.Record.Scope), Subnet: subnet.ID, Range: subnet.CIDR, Public: !strings.HasPrefix(r.Record.NextHop, "nat-")}
	if to.Addr().Is6() {
		host.Range = subnet.IPv6CIDR
	}
	return host
}

// Onward judges the way from some subnets through a live route, which is r's or has taken its place, to as far as can be seen.
func (n *Network) Onward(r topology.Route, subnets []string) *Way {
	to, err := netip.ParsePrefix(r.Record.Destination)
	if err != nil {
		cidrs, _ := evidence.Ask(n.AWS, inventory.PrefixLists, r.Record.Scope, r.Record.Destination)
		to = cmp.Or(cidrs...)
	}
	vpc := n.PlaceOfVPC(n.VPCOfRoute(r), r.Record.Scope)
	if !to.IsValid() || len(subnets) == 0 {
		return open
	}
	all, presence := n.Live().Subnets(vpc)
	var hosts []*reach.Host
	for _, id := range subnets {
		if s := subnetIn(all, id); s != nil && n.sender(r, s, to).Range.IsValid() {
			hosts = append(hosts, n.sender(r, s, to))
		}
	}
	if !presence.Known() {
		return &Way{Status: results.StatusUnknown}
	}
	services := n.servicesAlong(vpc, hosts)
	return judgeJourneys(hosts, contrastOf(n, func(v *View) (js journeys) {
		for _, host := range hosts {
			var ts traces
			for _, service := range services {
				ts = append(ts, v.Evaluator().Connect(host, reach.Target{Range: to, Via: r.Live}, service))
			}
			js = append(js, ts)
		}
		return js
	}))
}

// servicesAlong returns what to try along a route. Nothing says what it is meant to carry, so as a rule it is enough that
// anything passes. Where an ACL has changed, each thing that the subnets' ACLs let out as recorded is tried too.
func (n *Network) servicesAlong(vpc inventory.VPCPlace, hosts []*reach.Host) []inventory.Service {
	services := []inventory.Service{reach.Anything}
	if n.Live().Evaluator().NoFirewalls || !n.aclsDiffer(vpc) {
		return services
	}
	services = append(services, inventory.Port("tcp", 443))
	for _, host := range hosts {
		for _, e := range cmp.Or(n.AsRecorded().ACL(vpc, host.Subnet), &inventory.LiveNetworkACL{}).Entries {
			if e.Egress && !e.Deny && (e.Protocol == "tcp" || e.Protocol == "udp") && e.FromPort == e.ToPort {
				services = inventory.AppendNew(services, e.Service)
			}
		}
	}
	return services
}

func (n *Network) aclsDiffer(vpc inventory.VPCPlace) bool {
	return n.aclDrift.Get(n.AWS, vpc, func() bool {
		view := n.AsRecorded()
		subnets, _ := view.Subnets(vpc)
		for _, s := range subnets {
			view.ACL(vpc, s.ID)
		}
		return len(view.met) > 0
	})
}

func judgeJourneys(hosts []*reach.Host, c contrast[journeys]) *Way {
	way := &Way{Causes: c.causes}
	closed, partly, clients := 0, 0, 0
	var from []string
	var unknown traces
	isShutIn := func(ts traces) bool {
		o := ts[:1].obstacle()
		return o.Verdict == reach.None && o.Kind == reach.NetworkACL && len(ts[0].Steps) > 0 && slices.Equal(o.IDs, ts[0].Steps[0].IDs)
	}
	anyClient := slices.ContainsFunc(c.recorded, func(ts traces) bool { return !isShutIn(ts) })
	for i, live := range c.live {
		if anyClient && isShutIn(c.recorded[i]) && isShutIn(live) {
			// Its own ACL is recorded as keeping it from this route, so it is no client.
			continue
		}
		clients++
		lost := lostIn(live, c.recorded[i])
		switch {
		case live[0].Verdict == reach.None, len(lost) > 0 && live[1:].closed():
			closed, way.CutsOff, lost = closed+1, way.CutsOff || len(lost) > 0, append(lost, live[0])
		case len(lost) > 0:
			partly++
		case live[0].Verdict == reach.Unknown:
			unknown = append(unknown, live[0])
			continue
		default:
			way.End = cmp.Or(way.End, live[0].End)
			continue
		}
		if from = append(from, hosts[i].Subnet); way.Obstacle.Kind == "" {
			way.Obstacle = lost.obstacle()
		}
	}
	if way.Status = share(closed, partly, clients); way.Status != results.StatusOK {
		way.From = words.Few(from)
	} else if len(unknown) > 0 {
		way.Status, way.Obstacle = results.StatusUnknown, unknown.obstacle()
	}
	return way
}

// Works reports whether a route that differs from its record still delivers the traffic of some subnets:
// through another next hop, as after a failover, or through the recorded one by a wider route.
func (n *Network) Works(r topology.Route, subnets []string) bool {
	if r.Live == nil || r.Live.Blackhole || r.State == topology.RouteGone && r.Live.NextHop != r.Record.NextHop && !r.Live.Propagated {
		return false
	}
	return !n.Routing.NextHop(r.Record.Scope, r.Live).Down() && (r.Live.NextHop == r.Record.NextHop || n.Onward(r, subnets).Status != results.StatusBroken)
}

// Diverts reports whether a table treats the traffic of a recorded route otherwise than recorded.
func (n *Network) Diverts(r topology.Route) bool {
	return r.State != topology.RouteAsRecorded && (!n.Works(r, nil) || r.Live.NextHop != r.Record.NextHop)
}
