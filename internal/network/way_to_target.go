package network

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

type targetOf struct {
	group  string
	target *topology.Target
}

// hostOfTarget returns what a target's traffic goes to, or nil if that is no ENI or is not known.
func (v *View) hostOfTarget(g *topology.TargetGroup, t *topology.Target) *reach.Host {
	n := v.net
	switch {
	case g.Live.Type == "instance" && !g.Live.IPv6:
		return v.HostOfInstance(topology.Resource{ID: t.ID, Scope: g.Scope})
	case t.ENI != nil && t.Now != nil:
		return v.HostOfENI(t.ENI, t.Now.Scope.Or(g.Scope), t.Addr)
	case !t.Addr.IsValid() || t.Verdict != topology.NotTraced || t.Declared:
		return nil
	}
	// A controller's target is not traced, so it is looked up here if it lies in the group's VPC.
	subnets, _ := v.Subnets(n.PlaceOfVPC(g.Live.VPC, g.Scope))
	if !slices.ContainsFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.CIDR.Contains(t.Addr) || s.IPv6CIDR.Contains(t.Addr) }) {
		return nil
	}
	if eni, _ := evidence.AskWithin(n.AWS, inventory.Holders, g.Scope, g.Live.VPC, t.Addr.String()); eni != nil {
		return v.HostOfENI(eni, g.Scope, t.Addr)
	}
	return nil
}

// traces is the outcome of following several connections, of which each is an alternative.
type traces []*reach.Trace

func (ts traces) verdict() reach.Verdict {
	counts := map[reach.Verdict]int{}
	for _, t := range ts {
		counts[t.Verdict]++
	}
	switch {
	case counts[reach.None] == len(ts) && len(ts) > 0:
		return reach.None
	case counts[reach.None]+counts[reach.Some] > 0:
		return reach.Some
	case counts[reach.Unknown] > 0 || len(ts) == 0:
		return reach.Unknown
	}
	return reach.All
}

func (ts traces) obstacle() reach.Step {
	if len(ts) == 0 {
		return reach.Step{Verdict: reach.Unknown}
	}
	return *cmp.Or(slices.MaxFunc(ts, func(a, b *reach.Trace) int { return cmp.Compare(a.Verdict, b.Verdict) }).Obstacle(), &reach.Step{})
}

func (ts traces) worseThan(other traces) bool {
	return ts.verdict() > max(other.verdict(), reach.Unknown) && other.verdict() != reach.Unknown
}

func (ts traces) closed() bool { return ts.verdict() == reach.None }

// Sender says how a load balancer sends one client's traffic on. The zero Sender is for any client and node.
type Sender struct {
	// Subnet limits it to the node there, and Client is whom a target sees if the client's address is preserved.
	Subnet string
	Client *reach.Host
}

// FromNodes follows connections to a target from each node of a load balancer that can send it any.
func (v *View) FromNodes(arn string, g *topology.TargetGroup, t *topology.Target, service inventory.Service, by Sender) (ts []*reach.Trace) {
	lb, host := v.Balancer(arn), v.hostOfTarget(g, t)
	if lb == nil || host == nil {
		return nil
	}
	nodes, to := v.NodesOf(lb), reach.Target{Range: host.Range, Host: host}
	if len(nodes) == 0 {
		return nil
	}
	subnets, _ := v.Subnets(nodes[0].VPC)
	if zone := zoneOf(subnets, host.Subnet); zone != "" {
		own := slices.DeleteFunc(slices.Clone(nodes), func(node *reach.Host) bool { return zoneOf(subnets, node.Subnet) != zone })
		if len(own) == 0 {
			return []*reach.Trace{{Verdict: reach.None, Steps: []reach.Step{{Kind: reach.Zone, IDs: []string{arn}, Verdict: reach.None, Fault: "does not serve " + zone}}}}
		}
		if by.Subnet == "" && lb.Type != "application" && len(v.net.recordedSettings(inventory.OfBalancerAttributes, arn)) == 0 {
			nodes = own
		}
	}
	if by.Client != nil {
		to.Sees = by.Client.Range
	}
	for _, node := range nodes {
		if by.Subnet != "" && node.Subnet != by.Subnet {
			continue
		}
		if host.Range.Addr().Is6() {
			node.Range = subnetIn(subnets, node.Subnet).IPv6CIDR
		}
		ts = append(ts, v.fromNode(arn, node, to, service)...)
	}
	return ts
}

// fromNode takes a node to be anywhere in its subnet. Only if that leaves the answer open does it ask for the node's real addresses.
func (v *View) fromNode(arn string, node *reach.Host, to reach.Target, service inventory.Service) (ts traces) {
	trace := v.Evaluator().Connect(node, to, service)
	if trace.Verdict != reach.Some || trace.Obstacle().Traffic.Peer != node.Range {
		return traces{trace}
	}
	enis, _ := evidence.Ask(v.net.AWS, inventory.BalancerNodes, node.Scope, arn)
	for _, eni := range enis {
		if at := *node; eni.Subnet == node.Subnet && node.Range.Contains(eni.Primary) {
			at.Range = reach.Single(eni.Primary)
			ts = append(ts, v.Evaluator().Connect(&at, to, service))
		}
	}
	if len(ts) == 0 {
		trace.Obstacle().Verdict, trace.Verdict = reach.Unknown, reach.Unknown
		return traces{trace}
	}
	return ts
}

// PreservesClients reports whether a group's targets see the addresses of a load balancer's clients, going by its record and AWS's defaults.
func (n *Network) PreservesClients(arn string, g *topology.TargetGroup) bool {
	if !strings.Contains(arn, ":loadbalancer/net/") || n.ServiceOfBalancer(arn) != "" {
		return false
	}
	if recorded := n.RecordedClientIP(g.ARN); recorded != nil && (g.Live.Protocol == "tcp" || g.Live.Protocol == "tls") {
		return *recorded
	}
	return g.Live.Type == "instance" || g.Live.Protocol != "tcp" && g.Live.Protocol != "tls"
}

// ToTarget judges the way to a target from each load balancer of its group, in the order of g.Live.Balancers.
func (n *Network) ToTarget(g *topology.TargetGroup, t *topology.Target) []*Way {
	if !t.Registered() || t.Misdirected() || g.Live.Type != "ip" && g.Live.Type != "instance" {
		return nil
	}
	return n.waysTo.Get(n.AWS, targetOf{g.ARN, t}, func() (ways []*Way) {
		for _, arn := range g.Live.Balancers {
			ways = append(ways, n.toTarget(arn, g, t))
		}
		return ways
	})
}

func (n *Network) toTarget(arn string, g *topology.TargetGroup, t *topology.Target) *Way {
	checks, traffic := inventory.Port("tcp", g.Live.HealthCheck.PortOf(t.Port)), ServicesOf(g.Live.Protocol, t.Port)[0]
	preserved := n.PreservesClients(arn, g) && !t.OnEndpoint()
	// AWS's evidence beats the model: passing health checks show that the way is open for them, unless something has just changed.
	proven := t.State == "healthy"
	if proven && checks == traffic && !preserved && !t.Outside && !n.mayDiffer(g) || n.Live().hostOfTarget(g, t) == nil {
		return open
	}
	judge := func(service inventory.Service) *Way {
		c := contrastOf(n, func(v *View) traces { return v.FromNodes(arn, g, t, service, Sender{}) })
		status := StatusOf(c.live.verdict())
		if status == results.StatusOK || proven && service == checks && len(c.causes) == 0 && (status != results.StatusUnknown || !n.mayDiffer(g)) {
			return open
		}
		return &Way{Status: status, Obstacle: c.live.obstacle(), Causes: c.causes, From: "load balancer " + inventory.BalancerName(arn)}
	}
	way := judge(traffic)
	if preserved {
		// The target's own firewalls are then asked about the clients, and not about the nodes.
		if o := way.Obstacle; o.Kind == reach.NetworkACL || o.Kind == reach.SecurityGroup && !o.Traffic.Egress {
			way = open
		}
		if way.Status == results.StatusOK {
			way = n.clientsOfTarget(arn, g, t, traffic)
		}
	}
	if way.Status == results.StatusOK && g.Live.HealthChecks && (checks != traffic || preserved) {
		if forChecks := *judge(checks); forChecks.Status != results.StatusOK {
			if forChecks.OnlyChecks = true; forChecks.Status == results.StatusBroken {
				forChecks.Status = results.StatusDegraded
			}
			return &forChecks
		}
	}
	return way
}

// ChecksStopped returns what stops the health checks of a target from each node, if they are stopped from all.
func (n *Network) ChecksStopped(g *topology.TargetGroup, t *topology.Target) []reach.Step {
	return n.Live().checksStopped(g, t)
}

// ChecksBlocked is ChecksStopped for checks that are stopped as recorded too.
func (n *Network) ChecksBlocked(g *topology.TargetGroup, t *topology.Target) []reach.Step {
	if !n.AWS.Runs(inventory.CheckFirewall) || len(n.viewWith(func(*Difference) bool { return true }).checksStopped(g, t)) == 0 {
		return nil
	}
	return n.ChecksStopped(g, t)
}

func (v *View) checksStopped(g *topology.TargetGroup, t *topology.Target) (obstacles []reach.Step) {
	for _, arn := range g.Live.Balancers {
		ts := traces(v.FromNodes(arn, g, t, inventory.Port("tcp", g.Live.HealthCheck.PortOf(t.Port)), Sender{}))
		if !ts.closed() {
			return nil
		}
		for _, trace := range ts {
			obstacles = append(obstacles, *trace.Obstacle())
		}
	}
	return obstacles
}

// clientsOfTarget judges the way into a target that sees its clients' addresses.
func (n *Network) clientsOfTarget(arn string, g *topology.TargetGroup, t *topology.Target, service inventory.Service) *Way {
	return n.wayIn(func(v *View) doors {
		lb, host := v.Balancer(arn), v.hostOfTarget(g, t)
		if lb == nil || host == nil {
			return nil
		}
		ds := admit(v, []reach.Entrance{{Host: *host, Relayed: true, InternetFacing: lb.InternetFacing}}, service)
		// A rule that names the load balancer's group admits all that comes through it.
		if len(inventory.Without(lb.SecurityGroups, ds[0].Admission.Groups)) < len(lb.SecurityGroups) {
			host.Groups = nil
			ds = admit(v, []reach.Entrance{{Host: *host, Relayed: true, InternetFacing: lb.InternetFacing}}, service)
		}
		// No other group counts, since the load balancer hides which groups its clients are in.
		ds[0].Admission.Groups = nil
		return ds
	})
}

// mayDiffer reports whether anything differs, or could not be compared, in the account and region of a group or of its VPC.
// Where nothing does, healthy targets need not be looked up.
func (n *Network) mayDiffer(g *topology.TargetGroup) bool {
	return n.driftIn == nil || n.driftIn[g.Scope] || n.driftIn[n.PlaceOfVPC(g.Live.VPC, g.Scope).Scope] || !n.InScope(n.PlaceOfVPC(g.Live.VPC, g.Scope).Scope)
}

// NoteDrift says, once all rules have run, in which scopes they found a difference or left something unchecked.
func (n *Network) NoteDrift(scopes map[inventory.Scope]bool) { n.driftIn = scopes }
