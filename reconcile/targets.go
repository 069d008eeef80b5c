package reconcile

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// placement is what stands behind a target today.
type placement struct {
	addr    netip.Addr
	verdict targetVerdict
	holder  *inventory.LiveENI
	// endpoint is the one whose address the target is or, if it is dead or reassigned, was.
	endpoint endpointRef
	was      former
	// outside marks an address beyond the group's VPC.
	outside bool
}

// astray reports whether the target leads to nothing, or to the wrong thing.
func (p placement) astray() bool { return p.verdict == dead || p.verdict == reassigned }

type targetVerdict int

const (
	// unjudged targets were not looked at, or could not be.
	unjudged targetVerdict = iota
	sound
	dead
	reassigned
	// unverified targets lie outside the group's VPC, and nothing ties them to another.
	unverified
)

// placeTargets judges the group's targets and finds the endpoints that it fronts.
//
// Undeclared targets come and go with tasks and pods, so they are looked up
// only where something ties them or their group to an endpoint.
func (a *audit) placeTargets(g *group) {
	var rest []*target
	for _, t := range g.targets {
		switch {
		case len(t.declarations) == 0 && (t.declared || !t.registered()):
		case g.live.Type == "instance" && t.declared:
			a.placeInstance(g, t)
		case g.live.Type != "ip" || !t.addr.IsValid():
		case t.declared:
			t.placement = a.placeAddress(g, t.addr)
		case a.tiedToEndpoint(g, t.addr):
			// A controller's task may well be given an address that an endpoint has left.
			if p := a.placeAddress(g, t.addr); p.verdict == sound || p.endpoint.id != "" && !g.busy && a.handFilled(g) {
				t.placement = p
			} else {
				rest = append(rest, t)
			}
		default:
			rest = append(rest, t)
		}
		if t.endpoint.id != "" {
			g.fronts = inventory.AppendNew(g.fronts, t.endpoint)
		}
	}
	slices.SortFunc(g.fronts, func(a, b endpointRef) int { return cmp.Compare(a.id, b.id) })

	if len(g.fronts) == 0 || g.busy {
		return
	}
	for _, t := range rest {
		if p := a.placeAddress(g, t.addr); !p.astray() || a.handFilled(g) {
			t.placement = p
		}
	}
}

func (a *audit) placeInstance(g *group, t *target) {
	switch _, presence := ask(a, inventory.Instances, g.scope, t.id); presence {
	case inventory.Present:
		t.verdict = sound
	case inventory.Absent:
		t.verdict = dead
	case inventory.Unasked, inventory.Unknown:
	}
}

func (a *audit) tiedToEndpoint(g *group, addr netip.Addr) bool {
	_, remembered := a.remembered[holding{g.arn, addr}]
	_, current := a.network(g.live.VPC).holders[addr]
	return remembered || current || len(a.formers[addr]) > 0
}

// placeAddress finds the ENI behind an address, and compares it with what had the address before.
func (a *audit) placeAddress(g *group, addr netip.Addr) placement {
	p := placement{addr: addr}
	vpc := g.live.VPC
	held, scope, presence := a.holder(g.scope, vpc, addr)
	if presence == inventory.Absent && !a.contains(g.scope, vpc, addr) {
		var known bool
		if vpc, scope, known = a.elsewhere(g, addr); !known {
			return placement{addr: addr, verdict: unverified, outside: true}
		}
		p.outside = true
		held, scope, presence = a.holder(scope, vpc, addr)
		// Only the config can name a VPC that never had the address.
		if presence == inventory.Absent && !a.contains(scope, vpc, addr) && len(a.formersIn(g, vpc, addr)) == 0 {
			a.gap(inventory.Gap{Reason: inventory.GapUnplaced, Account: scope.Account, Region: scope.Region, Message: "The config maps targets of " + g.name +
				" to " + vpc + ", but this account and region have no such VPC with those addresses. Correct that entry under networks."})
			return p
		}
	}
	if !presence.Known() {
		return p
	}

	formers := a.formersIn(g, vpc, addr)
	if len(formers) > 0 {
		p.was, p.endpoint = formers[0], formers[0].endpoint
	}
	if p.holder = held.eni; p.holder == nil {
		p.verdict = dead
		return p
	}
	if held.endpoint.id == "" && p.holder.Endpoint != "" {
		held.endpoint = endpointRef{cause{p.holder.Endpoint, scope}, vpc}
	}

	same := slices.IndexFunc(formers, func(f former) bool { return f.endpoint.id == held.endpoint.id })
	recorded := a.holdings[holding{p.holder.ID, addr}] || a.holdings[holding{p.holder.Instance, addr}]
	if before, ok := a.remembered[holding{g.arn, addr}]; ok && a.otherService(before.endpoint, held.endpoint) {
		p.was, p.endpoint, p.verdict = before, before.endpoint, reassigned
	} else if len(formers) > 0 && same < 0 && !recorded {
		p.verdict = reassigned
	} else {
		p.was, p.endpoint, p.verdict = former{}, held.endpoint, sound
		if same >= 0 {
			p.was = formers[same]
		}
	}
	return p
}

// otherService reports whether two endpoints both exist and lead to different
// services. Every endpoint's addresses end up recorded, which does not make
// one a fit target in another's place.
func (a *audit) otherService(before, now endpointRef) bool {
	if now.id == "" || now.id == before.id || !before.scope.Complete() {
		return false
	}
	first, _ := a.endpoint(before.cause)
	second, _ := a.endpoint(now.cause)
	return first != nil && second != nil && first.Service != second.Service
}

// formersIn returns the evidence that an address in a VPC was an endpoint's, the best first.
func (a *audit) formersIn(g *group, vpc string, addr netip.Addr) []former {
	var formers []former
	for _, f := range a.formers[addr] {
		if f.endpoint.vpc == vpc {
			formers = append(formers, f)
		}
	}
	// What this very group was seen to front outranks what states say of the address.
	if f, ok := a.remembered[holding{g.arn, addr}]; ok && f.endpoint.vpc == vpc && f.endpoint.scope.Complete() {
		if i := slices.IndexFunc(formers, func(other former) bool { return other.endpoint.id == f.endpoint.id }); i >= 0 {
			f.Interface = formers[i].Interface
		}
		formers = slices.Insert(formers, 0, f)
	}
	return formers
}

// holder finds the ENI that has an address in a VPC, and returns the scope
// that saw it. A participant in a shared VPC sees only its own ENIs, so only
// the owner can say that there is none.
func (a *audit) holder(scope inventory.Scope, vpc string, addr netip.Addr) (endpointHolder, inventory.Scope, inventory.Presence) {
	n := a.network(vpc)
	if held, ok := n.holders[addr]; ok {
		return held, held.endpoint.scope, inventory.Present
	}
	if n.pending {
		// An answer that the endpoints then made needless would not be read again to confirm a finding.
		a.trail.blind = true
		return endpointHolder{}, scope, inventory.Unasked
	}
	eni, presence := askWithin(a, inventory.Holders, scope, vpc, addr.String())
	if presence != inventory.Absent {
		return endpointHolder{eni: eni}, scope, presence
	}

	live, presence := ask(a, inventory.VPCs, scope, vpc)
	switch {
	case !presence.Known():
		return endpointHolder{}, scope, presence
	case !a.contains(scope, vpc, addr):
		return endpointHolder{}, scope, inventory.Absent
	case scope.As(live.Owner) != scope:
		scope = scope.As(live.Owner)
		eni, presence = askWithin(a, inventory.Holders, scope, vpc, addr.String())
	default:
		presence = inventory.Absent
	}
	if presence == inventory.Absent && !n.complete {
		a.trail.blind, presence = true, inventory.Unknown
	}
	return endpointHolder{eni: eni}, scope, presence
}

// contains reports whether an address lies within a VPC that the scope can see.
func (a *audit) contains(scope inventory.Scope, vpc string, addr netip.Addr) bool {
	live, _ := ask(a, inventory.VPCs, scope, vpc)
	return live != nil && slices.ContainsFunc(live.CIDRs, func(cidr netip.Prefix) bool { return cidr.Contains(addr) })
}

// elsewhere returns the VPC of an address outside the group's own: the one that
// the configuration maps it to, that of the one endpoint that had it, or that
// of an endpoint which the group fronts and which has it now.
func (a *audit) elsewhere(g *group, addr netip.Addr) (vpc string, scope inventory.Scope, known bool) {
	var mapped *inventory.Network
	for i, n := range a.Networks {
		if n.CIDR.Contains(addr) && (mapped == nil || n.CIDR.Bits() > mapped.CIDR.Bits()) {
			mapped = &a.Networks[i]
		}
	}
	if mapped != nil {
		return mapped.VPC, inventory.Scope{Account: mapped.Account, Region: mapped.Region}.Or(g.scope), true
	}
	if f, ok := a.remembered[holding{g.arn, addr}]; ok && f.endpoint.scope.Complete() {
		return f.endpoint.vpc, f.endpoint.scope, true
	}

	var owners []endpointRef
	for _, f := range a.formers[addr] {
		if !slices.ContainsFunc(owners, func(o endpointRef) bool { return o.vpc == f.endpoint.vpc }) {
			owners = append(owners, f.endpoint)
		}
	}
	if len(owners) == 1 && owners[0].vpc != "" {
		return owners[0].vpc, owners[0].scope, true
	}
	for _, fronted := range g.fronts {
		if a.network(fronted.vpc).holders[addr].endpoint.id == fronted.id {
			return fronted.vpc, fronted.scope, true
		}
	}
	return "", scope, false
}
