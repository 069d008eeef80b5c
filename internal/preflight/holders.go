package preflight

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// holder is a place that holds a copy of something's ID, address or DNS name after the apply.
type holder struct {
	value string
	// key is the same for every name of one thing.
	key string
	at  results.Location
	// in is set for a holder in the plan, and origin for one in another state.
	in     *instance
	origin *inventory.Origin
	// vpcs lists the VPCs that the holder belongs to, as far as they are known.
	vpcs []string
	// region is set for a target, which is taken to lie in its group's region.
	region string
	// lookup is set for a lookup of an ENI, which fails once the ENI is gone.
	lookup bool
	// imported is set if the value came from a remote state.
	imported bool
}

// keyOf returns the ID that a name stands for, or a load balancer's name without its zone, or else the value.
func keyOf(form inventory.Form, value string) string {
	if form == inventory.FormBalancerDNS {
		name, _ := inventory.ParseBalancerDNSName(value)
		return name.Host
	}
	return (&inventory.Ref{ID: value, Form: form}).Referent()
}

// holdersOf returns the holders of the keys that pass a test: first those in the plan, and then those in other states.
func (m *model) holdersOf(wanted func(key string) bool) []holder {
	var holders []holder
	for _, in := range m.instances {
		// What an errored plan did not reach would be planned anew.
		if !in.remains() || !in.planned && m.plan.Errored {
			continue
		}
		for _, ref := range in.after.Refs {
			if key := keyOf(ref.Form, ref.Value); wanted(key) && m.declares(in, ref) {
				h := m.holderInPlan(in, ref.Value)
				h.key = key
				holders = append(holders, h)
			}
		}
	}

	var others []holder
	for i := range m.given.Refs {
		if ref := &m.given.Refs[i]; wanted(keyOf(ref.Form, ref.ID)) && m.given.foreign(*ref.Origin) && m.declaredInState(ref) {
			others = append(others, m.holderInState(ref))
		}
	}
	slices.SortStableFunc(others, func(a, b holder) int {
		return cmp.Or(cmp.Compare(a.at.State, b.at.State), cmp.Compare(a.at.Address, b.at.Address))
	})
	return append(holders, others...)
}

// declares reports whether an instance's configuration sets a value that is planned for it. The
// provider leaves its own copies as they were until the next refresh, so those mean nothing here.
func (m *model) declares(in *instance, ref tfstate.PlannedRef) bool {
	_, configured := in.block.Arguments[ref.Attribute]
	switch {
	case in.Data:
		return in.Type == eniType && ref.Form == inventory.FormENI
	case ref.Role != inventory.Declared && ref.Role != inventory.Inline:
		return false
	case in.action.Creates():
		return true
	// Beside an ID that is unknown, the provider can keep its own copy of the old one.
	case ref.Form != inventory.FormAddress && in.after.IsUnknown(ref.Attribute):
		return false
	case configured || in.block.Arguments == nil && ref.Role == inventory.Declared:
		return true
	}
	// Plan JSON does not show dynamic blocks.
	return ref.InBlock && len(in.after.Unknown) == 0 && (ref.Role == inventory.Declared || !m.mirrored(in.Type, ref.Value) && !m.mirrors().parents[in.before.ID])
}

func (m *model) declaredInState(ref *inventory.Ref) bool {
	switch ref.Role {
	case inventory.Declared:
		return true
	case inventory.Inline:
		// An Elastic IP shows the ENI of whatever it is associated with, and follows that to its next one.
		return ref.ResourceType() != "aws_eip" && !m.mirrored(ref.ResourceType(), ref.ID) && !m.mirrors().lags(ref)
	case inventory.Lookup:
		return ref.Form == inventory.FormENI && ref.Binding() && ref.ResourceType() == eniType
	case inventory.Own, inventory.Mirror:
	}
	return false
}

func (m *model) holderInPlan(in *instance, value string) holder {
	h := holder{value: value, key: value, at: m.locations(in)[0], in: in, lookup: in.Data, vpcs: slices.Concat(nonEmpty(in.after.VPC), m.containers().vpcs[in.after.Container])}
	// A group that is yet to be created has no ARN to find it by.
	if in.kind() == attachmentType && in.after.Group == "" {
		if group := m.onlySource(in, groupType, whole, "target_group_arn"); group != nil {
			h.vpcs = nonEmpty(group.after.VPC)
		}
	}
	return h
}

func (m *model) holderInState(ref *inventory.Ref) holder {
	at, containers := locationOf(*ref.Origin), m.containers()
	return holder{value: ref.ID, key: keyOf(ref.Form, ref.ID), at: at, origin: ref.Origin, lookup: ref.Data, imported: ref.Kind == inventory.Imported,
		vpcs: containers.vpcs[containers.of[at]], region: inventory.ScopeOfARN(containers.of[at]).Region}
}

// containers places a holder of an address through the target group, security group or hosted zone that it is part of.
type containers struct {
	// of gives the container of a record in a given state.
	of   map[results.Location]string
	vpcs map[string][]string
}

func (m *model) containers() *containers {
	if m.placed != nil {
		return m.placed
	}
	c := &containers{of: map[results.Location]string{}, vpcs: map[string][]string{}}
	add := func(container string, vpcs ...string) {
		if vpcs = nonEmpty(vpcs...); container != "" && len(vpcs) > 0 {
			c.vpcs[container] = append(c.vpcs[container], vpcs...)
		}
	}
	for _, in := range m.instances {
		switch in.kind() {
		case groupType:
			add(in.before.ARN, in.before.VPC)
		case "aws_security_group", "aws_default_security_group":
			add(in.before.ID, in.before.VPC)
		case "aws_route53_zone", "aws_route53_zone_association":
			add(in.before.Container, append(nonEmpty(in.before.VPC), in.before.VPCs...)...)
		}
	}
	g := &m.given
	for _, group := range g.TargetGroups {
		add(group.ARN, group.VPC)
	}
	for _, zone := range g.HostedZones {
		add(zone.ID, zone.VPCs...)
	}
	for _, a := range g.ZoneAssociations {
		add(a.HostedZone, a.VPC)
	}
	for _, t := range g.Targets {
		c.of[locationOf(t.Origin)] = t.Group
	}
	for _, record := range g.DNSRecords {
		c.of[locationOf(record.Origin)] = record.HostedZone
	}
	for _, r := range g.FirewallRules {
		c.of[locationOf(r.Origin)] = r.SecurityGroup
		add(r.SecurityGroup, r.VPC)
	}
	for _, r := range g.ResolverRules {
		c.of[locationOf(r.Origin)] = r.Endpoint
		add(r.Endpoint, r.VPC)
	}
	for container, vpcs := range c.vpcs {
		c.vpcs[container] = distinct(vpcs)
	}
	m.placed = c
	return c
}
