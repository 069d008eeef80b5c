package preflight

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/internal/topology"
)

var addressConflict = rule{results.Rule{
	ID: "plan-address-conflict", Severity: results.Critical,
	Fires: "The plan pins a private address that another resource has or pins in the same VPC, in the plan or in a given state. " +
		"Also when create_before_destroy replaces a resource that keeps its pinned address.",
	Quiet: "The other resource gives the address up in this plan, is in another VPC or in one that cannot be told, " +
		"or is a given state's record of the same resource.",
	Fix: "Pin an address that is free. In a module, take it from an input that differs for each instance.",
}, checkAddressConflict}

// claim is an instance that has a known private address after the apply.
type claim struct {
	in    *instance
	place located
	// fresh is set if AWS has to assign the address during the apply.
	fresh bool
}

// claims lists the known addresses of managed resources after the apply, by address and VPC.
func (m *model) claims() [][]claim {
	if m.claimed != nil {
		return m.claimed
	}
	var claims []claim
	for _, in := range m.instances {
		if in.Data || in.action == tfstate.Delete {
			continue
		}
		for _, a := range m.addressesAfter(in) {
			place := m.locate(a, in.after.VPC)
			if place.vpc == "" {
				place.vpc = m.plannedVPC(in, a.Address)
			}
			had := func(before located) bool { return before.addr == a.Address }
			fresh := in.action.Creates() || in.action == tfstate.Update && !slices.ContainsFunc(m.addressesBefore(in), had)
			if place.vpc != "" {
				claims = append(claims, claim{in, place, fresh})
			}
		}
	}
	m.claimed = groupBy(distinct(claims), func(c claim) located { return c.place })
	return m.claimed
}

// addressesAfter returns the private addresses that an instance is known to have after the apply.
func (m *model) addressesAfter(in *instance) []inventory.SubnetAddress {
	values := in.after
	if in.action == tfstate.Forget {
		values = in.before
	} else if in.Type == endpointType {
		mv := m.moveOf(in)
		stay := filter(in.before.SubnetAddresses, func(a inventory.SubnetAddress) bool { return mv.subnets[a.Subnet] == kept })
		return slices.Concat(stay, mv.pinned)
	}
	return ownAddresses(values.Subnet, values.Addresses, values.SubnetAddresses)
}

// plannedVPC names the VPC of an instance whose subnet is yet to be created: by its ID or, if it is new
// too, by its address. It returns "" unless the references lead to exactly one.
func (m *model) plannedVPC(in *instance, addr netip.Addr) string {
	if in.after.VPC != "" {
		return in.after.VPC
	}
	if vpc := m.onlySource(in, vpcType, whole, "vpc_id"); vpc != nil {
		return vpc.name()
	}
	holding := func(s *selection) *selection {
		for cidr := range topology.RangesAround(addr) {
			if found := s.having(search{name: "CIDR"}, func(in *instance) []string { return []string{in.after.CIDR.String()} }, cidr.String()); !found.empty() {
				return found
			}
		}
		return s
	}
	subnet := m.onlySource(in, subnetType, holding, "subnet_id", "subnet_mapping", "ip_address")
	if subnet == nil {
		return ""
	}
	if vpc := m.plannedVPC(subnet, addr); vpc != "" {
		return vpc
	}
	return subnet.name()
}

// onlySource returns the one instance of a type that some arguments can come from, or nil.
func (m *model) onlySource(in *instance, kind string, narrow func(*selection) *selection, arguments ...string) *instance {
	t := m.arguments(in.block, arguments...)
	if len(t.locals) > 0 || in.kind() == kind {
		return nil
	}
	sources := filter(t.sources, func(s source) bool { return kindOf(s.block.Type) == kind })
	if found := oneAmong(convert(sources, func(s source) *selection { return m.instancesOf(s, in.Module) }), narrow); found != nil && found.standsFor == "" {
		return found
	}
	return nil
}

func checkAddressConflict(m *model) []problem {
	type conflict struct {
		claim
		// rivals are the others that want the address.
		rivals []results.Location
	}
	var conflicts []conflict
	for _, claims := range m.claims() {
		i := slices.IndexFunc(claims, func(c claim) bool { return c.fresh })
		if i < 0 {
			continue
		}
		c := conflict{claim: claims[i]}
		for _, other := range claims {
			// An instance shows the address of the ENI that it is given.
			if other.in != c.in && !m.sharesENI(c.in, other.in) {
				c.rivals = append(c.rivals, m.locations(other.in)...)
			}
		}
		for _, o := range m.book().owners[c.place] {
			if o.in == nil && !o.lookup || o.in == c.in && c.in.action == tfstate.CreateThenDelete {
				c.rivals = append(c.rivals, o.at)
			}
		}
		if len(c.rivals) > 0 {
			conflicts = append(conflicts, c)
		}
	}
	return convert(groupBy(conflicts, func(c conflict) *instance { return c.in }), func(same []conflict) problem {
		return m.conflict(same[0].in, convert(same, func(c conflict) string { return c.place.addr.String() }),
			distinct(slices.Concat(convert(same, func(c conflict) []results.Location { return c.rivals })...)))
	})
}

// sharesENI reports whether one of two resources is an ENI that the other is built on.
func (m *model) sharesENI(a, b *instance) bool {
	uses := func(user, eni *instance) bool {
		return eni.Type == eniType && user.Type != eniType && (user.after.Holds(eni.after.ID) ||
			slices.Contains(m.arguments(user.block, eniArguments...).takes(eniType), eni.block))
	}
	return uses(a, b) || uses(b, a)
}

func (m *model) conflict(in *instance, addresses []string, rivals []results.Location) problem {
	own := m.locations(in)[0]
	shown, names := m.show(addresses...), convert(rivals, m.nameOf)
	p := problem{root: m.subjectOf(in), at: distinct(append([]results.Location{own}, rivals...)), related: shown,
		title:    in.String() + " pins " + plural(len(shown), "an address", "addresses") + " that another resource needs",
		cause:    in.String() + " pins " + listOf(shown) + ", which " + listOf(names) + " also " + plural(len(names), "has or pins", "have or pin") + " in the same VPC.",
		impact:   "AWS gives an address to one ENI only, so the apply fails part-way if that address is taken by then.",
		expected: "a free address", actual: listOf(shown), chain: []string{names[0], in.String()},
		fix: []step{edit(nil, "Give "+in.String()+" an address that is free, in place of "+listOf(shown))}}
	switch {
	case len(rivals) == 1 && rivals[0] == own:
		p.title = "The replacement of " + in.String() + " needs an address that the old one still has"
		p.cause = in.String() + " is replaced with create_before_destroy and keeps " + listOf(shown) + ", which the old one holds until it is destroyed."
		p.fix = []step{edit(nil, "Give the new "+in.String()+" another address, or remove create_before_destroy",
			"Terraform also applies create_before_destroy to all that a resource with that setting depends on.")}
	case in.block.Parent != nil:
		p.fix = []step{edit(nil, "Give "+in.String()+" an address that is free, through the inputs of "+outermost(in.block).Local,
			"If "+listOf(shown)+" "+plural(len(shown), "is", "are")+" written into the module, every instance pins the same. Make the address an input.")}
	}
	return p
}

// nameOf names a location within a sentence.
func (m *model) nameOf(at results.Location) string {
	if at.State == m.name {
		return at.Address
	}
	return at.Address + " in " + at.State
}
