package network

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// entry is a port of a load balancer, an endpoint or a target.
type entry struct {
	id string
	inventory.Service
}

// door is one service of one entrance, with whoever it admits.
type door struct {
	reach.Entrance
	reach.Admission
	service inventory.Service
}

// doors is the outcome of asking who can connect. Both views have the same doors, in the same order.
type doors []door

func (ds doors) worseThan(other doors) bool {
	for i := range min(len(ds), len(other)) {
		if !other[i].Without(ds[i].Clients).Empty() {
			return true
		}
	}
	return false
}

// closed reports whether the doors admit nobody but their neighbours.
func (ds doors) closed() bool {
	return !slices.ContainsFunc(ds, func(d door) bool { return !d.Without(ds.neighbours()).Empty() && !d.lacksInternet() })
}

// neighbours returns the clients in the entrances' own subnets, who pass no ACL.
func (ds doors) neighbours() reach.Clients {
	var ranges []netip.Prefix
	for _, d := range ds {
		ranges = append(ranges, d.Neighbours...)
	}
	return reach.Clients{Addresses: reach.SetOf(ranges...)}
}

func (d door) lacksInternet() bool { return d.InternetFacing && d.OnInternet().Empty() }

// wantsInternet reports whether an internet-facing entrance's own security groups would let the internet in.
func (d door) wantsInternet() bool {
	return d.InternetFacing && !d.Relayed &&
		!slices.ContainsFunc(d.Gates, func(g reach.Gate) bool { return g.Kind == reach.SecurityGroup && g.Admits.OnInternet().Empty() })
}

func admit(v *View, entrances []reach.Entrance, services ...inventory.Service) (ds doors) {
	for _, in := range entrances {
		for _, service := range services {
			ds = append(ds, door{in, v.Evaluator().Admitted(in, service), service})
		}
	}
	return ds
}

// wayIn judges some doors. The clients are whoever they admit as recorded.
func (n *Network) wayIn(ask func(*View) doors) *Way {
	c := contrastOf(n, ask)
	if len(c.live) == 0 || len(c.live) != len(c.recorded) {
		return &Way{Status: results.StatusUnknown}
	}
	way, lost := &Way{Causes: c.causes}, reach.Nobody
	closed, partly, counted := 0, 0, 0
	anyWorked := slices.ContainsFunc(c.recorded, func(d door) bool { return !d.Empty() })
	for i, live := range c.live {
		recorded := c.recorded[i]
		if live.Unknown() || recorded.Unknown() {
			return &Way{Status: results.StatusUnknown, Obstacle: firstGate(slices.Concat(live.Gates, recorded.Gates), func(g reach.Gate) bool { return g.Verdict == reach.Unknown })}
		}
		missing := reach.Nobody
		if len(c.causes) > 0 {
			missing = recorded.Without(live.Clients)
		}
		switch drifted := !missing.Empty(); {
		case recorded.Empty() && anyWorked && live.service != c.live[0].service:
			continue
		case live.lacksInternet() && (live.wantsInternet() || !recorded.OnInternet().Empty()):
			if closed, missing = closed+1, missing.OnInternet(); missing.Empty() {
				missing = reach.Internet
			}
		case live.Empty(), drifted && live.Without(c.live.neighbours()).Empty():
			closed++
		case drifted:
			partly++
		default:
			counted++
			continue
		}
		if counted, lost = counted+1, lost.And(missing); way.Obstacle.Kind == "" {
			way.Obstacle = firstGate(live.Gates, func(g reach.Gate) bool { return g.Admits.Empty() || !missing.Without(g.Admits).Empty() })
		}
	}
	if way.Status = share(closed, partly, counted); way.Status == results.StatusOK {
		return open
	}
	way.From, way.Peer = "its clients", "any client"
	if !lost.Empty() && !way.Secret() {
		way.From, way.Peer = lost.String(), lost.String()
	}
	way.CutsOff = len(c.causes) > 0 && n.HoldsNetwork(lost.Addresses.ContainsPrefix)
	return way
}

// firstGate returns the first gate that passes a test, or else the last.
func firstGate(gates []reach.Gate, test func(reach.Gate) bool) reach.Step {
	i := slices.IndexFunc(gates, test)
	if i < 0 {
		i = len(gates) - 1
	}
	step := gates[i].Step
	if step.Verdict != reach.Unknown {
		step.Verdict = reach.None
	}
	return step
}

// ServicesOf returns what a listener or a group of some protocol takes on a port.
func ServicesOf(protocol string, port int) []inventory.Service {
	switch protocol {
	case "udp", "quic", "geneve":
		return []inventory.Service{inventory.Port("udp", port)}
	case "tcp_udp", "tcp_quic":
		return []inventory.Service{inventory.Port("tcp", port), inventory.Port("udp", port)}
	}
	return []inventory.Service{inventory.Port("tcp", port)}
}

// IntoBalancer judges the way from clients to one port of a load balancer.
func (n *Network) IntoBalancer(arn, protocol string, port int) *Way {
	live := n.Live().Balancer(arn)
	if live == nil || live.Type == "gateway" || port == 0 {
		// The load balancer's own stage says that it is gone or not known.
		return open
	}
	services := ServicesOf(protocol, port)
	return n.waysIn.Get(n.AWS, entry{arn, services[0]}, func() *Way {
		service := n.ServiceOfBalancer(arn)
		return n.wayIn(func(v *View) doors {
			lb := *v.Balancer(arn)
			lb.Subnets = live.Subnets
			var entrances []reach.Entrance
			for _, node := range v.NodesOf(&lb) {
				entrances = append(entrances, reach.Entrance{Host: *node, InternetFacing: lb.InternetFacing && service == "", IPv6: lb.IPv6, Relayed: service != ""})
			}
			ds := admit(v, entrances, services...)
			for i := range ds {
				if service != "" && lb.Enforcement == "off" {
					ds[i].Admission.Groups = append(slices.Clip(ds[i].Admission.Groups), service)
				}
			}
			return ds
		})
	})
}

// IntoEndpoint judges the way from clients to an interface endpoint. ports holds those of its provider's listeners, if a state records them.
func (n *Network) IntoEndpoint(endpoint topology.Resource, ports []inventory.Service) *Way {
	live, _ := n.PrivateLink.Endpoint(endpoint)
	if live == nil || len(live.ENIs) == 0 || live.Balancing {
		return open
	}
	return n.waysIn.Get(n.AWS, entry{id: endpoint.ID}, func() *Way {
		entrancesIn := func(v *View) (entrances []reach.Entrance) {
			for _, subnet := range live.Subnets {
				entrances = append(entrances, reach.Entrance{Host: reach.Host{ID: live.ID, VPC: n.PlaceOfVPC(live.VPC, endpoint.Scope), Subnet: subnet,
					Groups: v.groupsOfEndpoint(live, endpoint.Scope), Scope: endpoint.Scope}})
			}
			return entrances
		}
		if len(ports) == 0 {
			ports = n.likelyPorts(live, endpoint.Scope)
		}
		return n.wayIn(func(v *View) doors { return admit(v, entrancesIn(v), ports...) })
	})
}

// likelyPorts returns the ports that an endpoint is used on: 443 if its recorded rules admit anyone to that, and otherwise whatever they open.
func (n *Network) likelyPorts(live *inventory.LiveEndpoint, scope inventory.Scope) (ports []inventory.Service) {
	https := inventory.Port("tcp", 443)
	if n.Live().Evaluator().NoFirewalls {
		return []inventory.Service{https}
	}
	view := n.viewWith(func(*Difference) bool { return true })
	for _, id := range view.groupsOfEndpoint(live, scope) {
		group, _ := view.SecurityGroup(scope, id)
		for _, r := range cmp.Or(group, &inventory.LiveSecurityGroup{}).Rules {
			switch {
			case r.Egress || strings.HasPrefix(r.Protocol, "icmp"):
			case r.Protocol == inventory.AnyProtocol || r.Protocol == https.Protocol && r.FromPort <= https.FromPort && https.FromPort <= r.ToPort:
				// Only AWS's own services are sure to use it.
				if ports = inventory.AppendNew(ports, https); inventory.ServiceOfName(live.Service) == "" {
					return []inventory.Service{https}
				}
			default:
				ports = inventory.AppendNew(ports, r.Service)
			}
		}
	}
	if len(ports) == 0 {
		return []inventory.Service{https}
	}
	return ports
}
