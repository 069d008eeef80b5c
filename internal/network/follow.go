package network

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Followed is a connection as AWS would carry it now.
type Followed struct {
	*reach.Trace
	// Causes holds the differences that make it worse than it is as recorded.
	Causes []*Difference
}

// Follow asks for one connection in both views. connect returns its alternatives, of which the worst is returned. It is nil if there is none.
func (n *Network) Follow(connect func(*View) []*reach.Trace) *Followed {
	c := contrastOf(n, func(v *View) traces { return connect(v) })
	if len(c.live) == 0 {
		return nil
	}
	worst := *slices.MaxFunc(c.live, func(a, b *reach.Trace) int { return cmp.Compare(a.Verdict, b.Verdict) })
	worst.Verdict = c.live.verdict()
	return &Followed{&worst, c.causes}
}

// StatusOf gives a verdict as the status of a stage.
func StatusOf(v reach.Verdict) results.Status {
	return [...]results.Status{reach.All: results.StatusOK, reach.Unknown: results.StatusUnknown, reach.Some: results.StatusDegraded, reach.None: results.StatusBroken}[v]
}

// ZoneOfTarget returns the zone of a target in a load balancer's VPC, or "".
func (n *Network) ZoneOfTarget(g *topology.TargetGroup, t *topology.Target) string {
	host := n.Live().hostOfTarget(g, t)
	if host == nil || host.VPC.ID != g.Live.VPC {
		return ""
	}
	return n.ZoneOfHost(host)
}

// ZoneOfHost returns the zone of a host's subnet, or "".
func (n *Network) ZoneOfHost(host *reach.Host) string {
	subnets, _ := n.Live().Subnets(host.VPC)
	return zoneOf(subnets, host.Subnet)
}
