package explain

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// findAddress gives an answer for each VPC in which an address is used, or was.
func (s *search) findAddress(addr netip.Addr) {
	vpcs := s.vpcsFor(addr)
	byVPC := map[string]*subject{}
	for id, scope := range vpcs {
		byVPC[id] = s.addressIn(topology.Resource{ID: id, Scope: scope}, addr)
	}

	for _, owner := range s.RecordedOwners(addr) {
		if s.InScope(owner.Scope) {
			s.addHolder(byVPC[s.Owners.VPCOfOwner(owner)], recordHolder(owner.Record))
		}
	}
	meant := s.vpcsOfCopies(addr)
	for _, ref := range s.RefsTo(addr.String()) {
		vpc, placed := meant[ref.Location()]
		if !placed {
			// The audit does not judge this copy, but would look for it here.
			held := topology.Copy{Origins: []*inventory.Origin{ref.Origin}, Scope: ref.Scope, Imported: ref.Kind == inventory.Imported}
			vpc = s.Place(held, addr, topology.NoWitness{}).VPC.ID
		}
		if !placed && vpc == "" && len(vpcs) == 1 {
			vpc = slices.Collect(maps.Keys(vpcs))[0]
		}
		if placed && vpc != "" && byVPC[vpc] == nil {
			// It means the address in a VPC that --account or --region leaves out.
			continue
		}
		s.addHolder(byVPC[vpc], refHolder(ref))
	}

	for _, id := range slices.Sorted(maps.Keys(byVPC)) {
		if found := byVPC[id]; found.Existence == present.Absent && len(found.Before)+len(found.Holders) == 0 && !s.registeredIn(found, addr) {
			s.unusedIn = append(s.unusedIn, id)
		} else {
			s.subjects = append(s.subjects, found)
		}
	}
}

// addHolder gives a holder to a subject, or else lists it as unplaced.
func (s *search) addHolder(found *subject, h present.Holder) {
	if found == nil {
		s.unplaced = append(s.unplaced, h)
	} else {
		found.Holders = append(found.Holders, h)
	}
}

// registeredIn reports whether a group near a subject has an address as a target in the subject's VPC.
func (s *search) registeredIn(found *subject, addr netip.Addr) bool {
	for id := range found.near {
		if inventory.IsTargetGroupARN(id) && s.vpcOfTarget(id, addr) == found.VPC {
			return true
		}
	}
	return false
}

// vpcsFor returns the VPCs that an address can be in, each with the scope to ask.
func (s *search) vpcsFor(addr netip.Addr) map[string]inventory.Scope {
	vpcs := map[string]inventory.Scope{}
	add := func(vpc string, scope inventory.Scope) {
		if _, listed := vpcs[vpc]; !listed && vpc != "" && scope.Complete() && s.InScope(scope) {
			vpcs[vpc] = scope
		}
	}
	for _, vpc := range s.VPCsContaining(addr) {
		add(vpc.ID, vpc.Scope)
	}
	for _, owner := range s.RecordedOwners(addr) {
		add(s.Owners.VPCOfOwner(owner), owner.Scope)
	}
	for _, n := range s.Facts.Networks {
		if n.CIDR.Contains(addr) {
			add(n.VPC, inventory.Scope{Account: n.Account, Region: n.Region})
		}
	}
	for _, seen := range s.Facts.Remembered {
		if seen.Address == addr.String() {
			add(seen.VPC, inventory.Scope{Account: seen.EndpointAccount, Region: seen.EndpointRegion})
		}
	}
	for _, t := range s.Targets {
		if t.ID == addr.String() {
			add(s.vpcOfTarget(t.Group, addr), inventory.ScopeOfARN(t.Group))
		}
	}
	for _, c := range s.Copies.All() {
		if c.Addr == addr {
			add(c.VPC.ID, c.VPC.Scope)
		}
	}
	for vpc := range s.vpcsWithoutRanges() {
		if _, listed := vpcs[vpc.ID]; listed {
			continue
		}
		if live, _ := evidence.Ask(s.AWS, inventory.VPCs, vpc.Scope, vpc.ID); live != nil && s.Owners.VPCContains(vpc.Scope, vpc.ID, addr) {
			add(vpc.ID, vpc.Scope)
		}
	}
	return vpcs
}

// vpcsWithoutRanges returns the VPCs that states name but do not record, so that only AWS knows their ranges.
func (s *search) vpcsWithoutRanges() map[topology.Resource]bool {
	scopes := map[string]inventory.Scope{}
	add := func(vpc string, o *inventory.Origin) {
		if vpc != "" && o.Scope.Complete() && s.InScope(o.Scope) {
			scopes[vpc] = cmp.Or(scopes[vpc], o.Scope)
		}
	}
	for _, r := range s.Subnets {
		add(r.VPC, &r.Origin)
	}
	for _, r := range s.Endpoints {
		add(r.VPC, &r.Origin)
	}
	for _, r := range s.ENIs {
		add(r.VPC, &r.Origin)
	}
	for _, r := range s.TargetGroups {
		add(r.VPC, &r.Origin)
	}
	for _, r := range s.LoadBalancers {
		add(r.VPC, &r.Origin)
	}
	for _, r := range s.VPCs {
		if !r.Secondary && len(r.CIDRs) > 0 {
			delete(scopes, r.ID)
		}
	}
	vpcs := map[topology.Resource]bool{}
	for id, scope := range scopes {
		vpcs[topology.Resource{ID: id, Scope: scope}] = true
	}
	return vpcs
}

// vpcOfTarget returns the VPC in which the audit looks for a group's target, or "".
func (s *search) vpcOfTarget(group string, addr netip.Addr) string {
	g := s.Groups.Get(group)
	// A group that is gone, or could not be read, is taken to mean its recorded VPC.
	for i := 0; g.Live == nil && i < len(s.TargetGroups); i++ {
		if s.TargetGroups[i].ARN == group {
			return s.TargetGroups[i].VPC
		}
	}
	for _, t := range g.Targets {
		if t.Addr == addr {
			return t.VPC
		}
	}
	return ""
}

// vpcsOfCopies returns the VPC in which the audit judges each copy of an address. It is "" for a target that cannot be verified.
func (s *search) vpcsOfCopies(addr netip.Addr) map[results.Location]string {
	meant := map[results.Location]string{}
	for _, r := range s.Targets {
		if r.ID == addr.String() {
			meant[r.Location()] = s.vpcOfTarget(r.Group, addr)
		}
	}
	for _, c := range s.Copies.All() {
		if c.Addr == addr && c.VPC.ID != "" {
			meant[c.Ref.Location()] = c.VPC.ID
		}
	}
	return meant
}

// addressIn describes an address within one VPC.
func (s *search) addressIn(vpc topology.Resource, addr netip.Addr) *subject {
	found := newSubject("address", addr.String())
	found.VPC, found.addresses[found.ID] = vpc.ID, true
	held, presence := s.Owners.Holder(vpc.Scope, vpc.ID, addr)
	found.place(held.Scope)
	switch {
	case held.ENI != nil:
		found.Existence, found.Now = present.Present, fmt.Sprintf("ENI %s has it, %s", held.ENI.ID, s.describeENI(held.ENI, held.Scope))
		if addr == held.ENI.Primary {
			// Routes and instance targets lead to an address without naming it.
			s.addNextHop(found, held.ENI.ID)
			s.addInstance(found, held.ENI.Instance)
		}
		s.nearEndpoint(found, held.Endpoint.Resource)
		if held.Endpoint.ID == "" {
			s.nearControlled(found, vpc.ID)
		}
	case presence == inventory.Absent:
		found.Existence, found.Now = present.Absent, "No ENI has it."
	default:
		found.unknown()
	}
	s.nearAddress(found, vpc.ID, addr)
	s.pastOfAddress(found, held, addr)
	return found
}

// pastOfAddress names the owners that records and memory give an address, unless they agree with the ENI that has it now.
func (s *search) pastOfAddress(found *subject, now topology.Holder, addr netip.Addr) {
	note := func(source string, owner *topology.Owner) {
		if s.Owners.HeldBy(owner, now, addr) {
			return
		}
		name := owner.String()
		if owner.Kind != "" && owner.ENI != "" {
			name += ", on ENI " + owner.ENI
		}
		found.was("%s gives it to %s.", source, name)
		s.nearEndpoint(found, owner.Endpoint().Resource)
	}
	for _, owner := range s.RecordedOwners(addr) {
		if s.Owners.VPCOfOwner(owner) == found.VPC {
			note(recordedAt(owner.Record), owner)
		}
	}
	for _, seen := range s.Facts.Remembered {
		if seen.Address == found.ID && seen.VPC == found.VPC {
			note("Alert memory", topology.OwnerOfSighting(&seen))
		}
	}
}

// describeENI says where an ENI is and what it belongs to. It completes a sentence.
func (s *search) describeENI(eni *inventory.LiveENI, scope inventory.Scope) string {
	where, owner := fmt.Sprintf("in %s (%s).", eni.Subnet, eni.Zone), eni.Owner.String()
	if eni.Endpoint != "" {
		if live, _ := s.PrivateLink.Endpoint(topology.Resource{ID: eni.Endpoint, Scope: scope}); live != nil {
			owner = "endpoint " + paths.DescribeEndpoint(live)
		}
	}
	if owner == "" {
		return where + " The ENI is attached to nothing."
	}
	return where + " The ENI belongs to " + owner + "."
}
