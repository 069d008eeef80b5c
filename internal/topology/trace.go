package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Trace is what stands behind an address today.
type Trace struct {
	Addr    netip.Addr
	Verdict Verdict
	// ENI has the address now.
	ENI *inventory.LiveENI
	// Endpoint is the one whose address it is or, if it is dead or reassigned, was.
	Endpoint Endpoint
	Was      PastOwner
	// Outside marks an address beyond the group's VPC.
	Outside bool
}

// Misdirected reports whether the address leads to nothing, or to the wrong thing.
func (t Trace) Misdirected() bool { return t.Verdict == Dead || t.Verdict == Reassigned }

// Verdict says what an address or an instance ID leads to.
type Verdict int

// The verdicts of a trace.
const (
	// NotTraced means that it was not looked up, or could not be.
	NotTraced Verdict = iota
	// Sound means that it leads to what it should.
	Sound
	// Dead means that no ENI has the address, or that the instance is gone.
	Dead
	// Reassigned means that the address has passed to another owner.
	Reassigned
	// Unverified means that nothing says which VPC the address is in.
	Unverified
)

// traceTargets follows the group's targets to their ENIs, and finds the endpoints that it fronts.
//
// Undeclared targets come and go with tasks and pods, so they are looked up
// only where something ties them or their group to an endpoint.
func (v *View) traceTargets(g *TargetGroup) {
	var rest []*Target
	for _, t := range g.Targets {
		switch {
		case len(t.Declarations) == 0 && (t.Declared || !t.Registered()):
		case g.Live.Type == "instance" && t.Declared:
			v.traceInstance(g, t)
		case g.Live.Type != "ip" || !t.Addr.IsValid():
		case t.Declared:
			t.Trace = v.traceAddress(g, t.Addr)
		case v.tiedToEndpoint(g, t.Addr):
			// A controller's task may well be given an address that an endpoint has left.
			if p := v.traceAddress(g, t.Addr); p.Verdict == Sound || p.Endpoint.ID != "" && !g.Locked && v.NotControllerManaged(g) {
				t.Trace = p
			} else {
				rest = append(rest, t)
			}
		default:
			rest = append(rest, t)
		}
		if t.Endpoint.ID != "" {
			g.Fronts = inventory.AppendNew(g.Fronts, t.Endpoint)
		}
	}
	slices.SortFunc(g.Fronts, func(a, b Endpoint) int { return cmp.Compare(a.ID, b.ID) })

	if len(g.Fronts) == 0 || g.Locked {
		return
	}
	for _, t := range rest {
		if p := v.traceAddress(g, t.Addr); !p.Misdirected() || v.NotControllerManaged(g) {
			t.Trace = p
		}
	}
}

func (v *View) traceInstance(g *TargetGroup, t *Target) {
	switch _, presence := Ask(v, inventory.Instances, g.Scope, t.ID); presence {
	case inventory.Present:
		t.Verdict = Sound
	case inventory.Absent:
		t.Verdict = Dead
	case inventory.Unasked, inventory.Unknown:
	}
}

func (v *View) tiedToEndpoint(g *TargetGroup, addr netip.Addr) bool {
	_, remembered := v.remembered[resourceIP{g.ARN, addr}]
	_, current := v.endpointAddresses(g.Live.VPC).holders[addr]
	return remembered || current || len(v.pastOwnersByIP[addr]) > 0
}

// traceAddress finds the ENI behind an address, and compares it with what had the address before.
func (v *View) traceAddress(g *TargetGroup, addr netip.Addr) Trace {
	p := Trace{Addr: addr}
	vpc := g.Live.VPC
	held, presence := v.Holder(g.Scope, vpc, addr)
	if presence == inventory.Absent && !v.VPCContains(g.Scope, vpc, addr) {
		var scope inventory.Scope
		var known bool
		if vpc, scope, known = v.elsewhere(g, addr); !known {
			return Trace{Addr: addr, Verdict: Unverified, Outside: true}
		}
		p.Outside = true
		held, presence = v.Holder(scope, vpc, addr)
		// Only the config can name a VPC that never had the address.
		if presence == inventory.Absent && !v.VPCContains(held.Scope, vpc, addr) && len(v.pastOwners(g, vpc, addr)) == 0 {
			v.Gap(inventory.Gap{Reason: inventory.GapUnplaced, Account: held.Scope.Account, Region: held.Scope.Region, Message: "The config maps targets of " + g.Name +
				" to " + vpc + ", but this account and region have no such VPC with those addresses. Correct that entry under networks."})
			return p
		}
	}
	if !presence.Known() {
		return p
	}

	past := v.pastOwners(g, vpc, addr)
	if len(past) > 0 {
		p.Was, p.Endpoint = past[0], past[0].Endpoint
	}
	if p.ENI = held.ENI; p.ENI == nil {
		p.Verdict = Dead
		return p
	}

	same := slices.IndexFunc(past, func(f PastOwner) bool { return f.Endpoint.ID == held.Endpoint.ID })
	recorded := v.recordedIPs[resourceIP{p.ENI.ID, addr}] || v.recordedIPs[resourceIP{p.ENI.Instance, addr}]
	if before, ok := v.remembered[resourceIP{g.ARN, addr}]; ok && v.otherService(before.Endpoint, held.Endpoint) {
		p.Was, p.Endpoint, p.Verdict = before, before.Endpoint, Reassigned
	} else if len(past) > 0 && same < 0 && !recorded {
		p.Verdict = Reassigned
	} else {
		p.Was, p.Endpoint, p.Verdict = PastOwner{}, held.Endpoint, Sound
		if same >= 0 {
			p.Was = past[same]
		}
	}
	return p
}

// otherService reports whether two endpoints both exist and lead to different services.
func (v *View) otherService(before, now Endpoint) bool {
	if now.ID == "" || now.ID == before.ID || !before.Scope.Complete() {
		return false
	}
	first, _ := v.LiveEndpoint(before.Resource)
	second, _ := v.LiveEndpoint(now.Resource)
	return first != nil && second != nil && first.Service != second.Service
}

// pastOwners returns the evidence that an address in a VPC was an endpoint's, the best first.
func (v *View) pastOwners(g *TargetGroup, vpc string, addr netip.Addr) []PastOwner {
	var past []PastOwner
	for _, f := range v.pastOwnersByIP[addr] {
		if f.Endpoint.VPC == vpc {
			past = append(past, f)
		}
	}
	// What this very group was seen to front outranks what states say of the address.
	if f, ok := v.remembered[resourceIP{g.ARN, addr}]; ok && f.Endpoint.VPC == vpc && f.Endpoint.Scope.Complete() {
		if i := slices.IndexFunc(past, func(other PastOwner) bool { return other.Endpoint.ID == f.Endpoint.ID }); i >= 0 {
			f.Interface = past[i].Interface
		}
		past = slices.Insert(past, 0, f)
	}
	return past
}

// elsewhere returns the VPC of an address outside the group's own: the one that
// the configuration maps it to, that of the one endpoint that had it, or that
// of an endpoint which the group fronts and which has it now.
func (v *View) elsewhere(g *TargetGroup, addr netip.Addr) (vpc string, scope inventory.Scope, known bool) {
	var mapped *inventory.Network
	for i, n := range v.facts.Networks {
		if n.CIDR.Contains(addr) && (mapped == nil || n.CIDR.Bits() > mapped.CIDR.Bits()) {
			mapped = &v.facts.Networks[i]
		}
	}
	if mapped != nil {
		return mapped.VPC, inventory.Scope{Account: mapped.Account, Region: mapped.Region}.Or(g.Scope), true
	}
	if f, ok := v.remembered[resourceIP{g.ARN, addr}]; ok && f.Endpoint.Scope.Complete() {
		return f.Endpoint.VPC, f.Endpoint.Scope, true
	}

	var owners []Endpoint
	for _, f := range v.pastOwnersByIP[addr] {
		if !slices.ContainsFunc(owners, func(o Endpoint) bool { return o.VPC == f.Endpoint.VPC }) {
			owners = append(owners, f.Endpoint)
		}
	}
	if len(owners) == 1 && owners[0].VPC != "" {
		return owners[0].VPC, owners[0].Scope, true
	}
	for _, fronted := range g.Fronts {
		if v.endpointAddresses(fronted.VPC).holders[addr].Endpoint.ID == fronted.ID {
			return fronted.VPC, fronted.Scope, true
		}
	}
	return "", scope, false
}
