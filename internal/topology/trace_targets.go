package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// traceTargets follows the group's targets to their ENIs, and finds the endpoints that it fronts.
//
// Undeclared targets come and go with tasks and pods, so they are looked up
// only where something ties them or their group to an endpoint.
func (v *Groups) traceTargets(g *TargetGroup) {
	var rest []*Target
	for _, t := range g.Targets {
		declared := len(t.Declarations) > 0
		switch {
		case !declared && (t.Declared || !t.Registered()):
		case g.Live.Type == "instance" && declared:
			v.traceInstance(g, t)
		case g.Live.Type != "ip" || !t.Addr.IsValid():
		case declared:
			t.Trace = v.traceTarget(g, t)
		case v.tiedToEndpoint(g, t.Addr):
			// A controller's task may well be given an address that an endpoint has left.
			if p := v.traceTarget(g, t); p.Verdict == Sound || p.Endpoint().ID != "" && !g.Locked && v.NotControllerManaged(g) {
				t.Trace = p
			} else {
				rest = append(rest, t)
			}
		default:
			rest = append(rest, t)
		}
		if seen := v.remembered[resourceIP{g.ARN, t.Addr}]; seen != nil && t.Misdirected() {
			t.FailedBefore = seen.Failing
		}
		v.noteFronted(g, t)
	}
	slices.SortFunc(g.Fronts, func(a, b Endpoint) int { return cmp.Compare(a.ID, b.ID) })

	if len(g.Fronts) == 0 || g.Locked {
		return
	}
	for _, t := range rest {
		if p := v.traceTarget(g, t); !p.Misdirected() || v.NotControllerManaged(g) {
			t.Trace = p
		}
	}
}

// noteFronted adds a target's endpoint to those that the group fronts, with its successor if it has one.
func (v *Groups) noteFronted(g *TargetGroup, t *Target) {
	if t.Endpoint().ID == "" {
		return
	}
	g.Fronts = inventory.AppendNew(g.Fronts, t.Endpoint())
	if !t.Misdirected() {
		return
	}
	if successor := v.owners.Successor(t.Was); successor.ID != "" {
		if g.predecessors == nil {
			g.predecessors = map[string]Endpoint{}
		}
		g.Fronts, g.predecessors[successor.ID] = inventory.AppendNew(g.Fronts, successor), t.Endpoint()
	}
}

func (v *Groups) traceTarget(g *TargetGroup, t *Target) Trace {
	c := Copy{Key: g.ARN, Name: g.Name, VPCs: []Resource{{g.Live.VPC, g.Scope}}, Scope: g.Scope,
		Origins: t.Origins(), Fronts: g.Fronts, Working: t.State == "healthy", Failing: t.Failing() && t.Declared}
	trace := v.owners.TraceAddress(c, t.Addr, v.Place(c, t.Addr, witness{v.owners}))
	if !t.Declared && trace.Verdict == Reassigned && trace.Endpoint().ID == "" {
		// Tasks and pods reuse each other's addresses all day.
		trace.Verdict, trace.Was = Sound, nil
	}
	return trace
}

func (v *Groups) traceInstance(g *TargetGroup, t *Target) {
	switch _, presence := evidence.Ask(v.aws, inventory.Instances, g.Scope, t.ID); presence {
	case inventory.Present:
		t.Verdict = Sound
	case inventory.Absent:
		t.Verdict = Dead
	case inventory.Unasked, inventory.Unknown:
	}
}

func (v *Groups) tiedToEndpoint(g *TargetGroup, addr netip.Addr) bool {
	seen := v.remembered[resourceIP{g.ARN, addr}]
	_, current := v.privateLink.endpointAddresses(g.Live.VPC).enis[addr]
	return seen != nil && seen.Endpoint != "" || current || v.endpointIPs[addr]
}

// StoppedInstance returns the ID of the instance behind a target, if that instance is not running.
func (v *Groups) StoppedInstance(g *TargetGroup, t *Target) string {
	instance := Resource{t.ID, g.Scope}
	if t.Addr.IsValid() {
		if t.ENI == nil || t.ENI.Instance == "" {
			return ""
		}
		instance = Resource{t.ENI.Instance, t.Now.Scope}
	} else if g.Live.Type != "instance" {
		return ""
	}
	if live, _ := evidence.Ask(v.aws, inventory.Instances, instance.Scope, instance.ID); live != nil && (live.State == "stopped" || live.State == "stopping") {
		return instance.ID
	}
	return ""
}

// LostItsInstance reports whether a target's ENI is detached although a state manages an attachment of it.
func (v *Groups) LostItsInstance(t *Target) bool {
	return t.ENI != nil && t.ENI.Instance == "" && t.Now.Kind == "" && v.attachedENIs()[t.ENI.ID]
}

// RecordedClientIP returns a group's recorded preserve_client_ip, or nil.
func (ix *Index) RecordedClientIP(group string) (preserve *bool) {
	for _, r := range ix.groupRecords[group] {
		preserve = cmp.Or(preserve, r.PreserveClientIP)
	}
	return preserve
}

// IsDeclaredTarget reports whether a recorded instance or ENI is a declared target, by its ID or by an address.
func (ix *Index) IsDeclaredTarget(id string) bool {
	addrs := []netip.Addr{cmp.Or(ix.instances[id], &inventory.Instance{}).Address}
	if eni := ix.enis[id]; eni != nil {
		addrs = eni.Addresses()
	}
	return len(ix.targetsByID()[id]) > 0 || slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return len(ix.targetsByID()[addr.String()]) > 0 })
}

// PreservesClientIP reports whether AWS says that a group preserves the client's address on its way to an endpoint, whatever its record says.
func (v *Groups) PreservesClientIP(g *TargetGroup) bool {
	if g.Live == nil || g.Live.Protocol != "tcp" && g.Live.Protocol != "tls" || !slices.ContainsFunc(g.Targets, (*Target).OnEndpoint) ||
		len(g.Live.Balancers) == 0 && !*cmp.Or(v.RecordedClientIP(g.ARN), new(false)) {
		return false
	}
	live, _ := evidence.Ask(v.aws, inventory.TargetGroupAttributes, g.Scope, g.ARN)
	return live != nil && live.PreserveClientIP
}

// DropsToEndpoints reports whether AWS drops a group's traffic to an endpoint's ENIs, as it does if it preserves the
// client's address. It does not preserve that for traffic which comes through an endpoint service.
func (v *Groups) DropsToEndpoints(g *TargetGroup) bool {
	return v.PreservesClientIP(g) && (len(g.Live.Balancers) == 0 || slices.ContainsFunc(g.Live.Balancers, func(arn string) bool { return v.ServiceOfBalancer(arn) == "" }))
}

// Targeting returns the ARNs of the groups that declare an address which an endpoint has now, sorted.
func (v *Groups) Targeting(endpoint Resource) (groups []string) {
	live, _ := v.privateLink.Endpoint(endpoint)
	if live == nil {
		return nil
	}
	for _, id := range live.ENIs {
		if eni, _ := v.privateLink.ENI(endpoint, id); eni != nil {
			for _, addr := range slices.Concat(eni.IPv4, eni.IPv6) {
				for _, t := range v.targetsByID()[addr.String()] {
					groups = append(groups, t.Group)
				}
			}
		}
	}
	return inventory.Sorted(groups)
}
