package preflight

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// list is what AWS has in one kind of list, by parent, before and after the apply.
// Entries can be declared inline or by standalone resources, and an inline list also mirrors those.
type list[E comparable] struct {
	before, after map[string][]E
	// whole holds the parents that a record manages. Its inline list shows even the entries of states that were not given.
	whole map[string]bool
}

// undoing is an entry that an update of its parent removes, although a standalone resource still declares it.
type undoing struct {
	parent   *instance
	declarer *inventory.Origin
	// entry describes it, and is empty if it may not be printed.
	entry string
}

// lists holds the lists that traffic depends on.
type lists struct {
	rules      list[inventory.GroupRule]
	aclEntries list[inventory.ACLEntry]
	aclSubnets list[string]
	cidrs      list[netip.Prefix]
	routes     list[inventory.LiveRoute]
	undone     []undoing
}

func (v *views) compareLists() lists {
	var l lists
	association := func(id string) string { return "association with " + id }
	l.rules = compareList(v, &l, v.before.GroupRules, v.after.GroupRules, inventory.GroupRule.String)
	l.aclEntries = compareList(v, &l, v.before.ACLEntries, v.after.ACLEntries, func(e inventory.ACLEntry) string {
		direction, _ := inventory.Direction(e.Egress)
		return fmt.Sprintf("%s entry %d", direction, e.Number)
	})
	l.aclSubnets = compareList(v, &l, v.before.ACLSubnets, v.after.ACLSubnets, association)
	l.cidrs = compareList(v, &l, v.before.ListCIDRs, v.after.ListCIDRs, func(cidr netip.Prefix) string { return "entry for " + cidr.String() })
	l.routes = compareList(v, &l, routeEntries(v.before), routeEntries(v.after), func(r inventory.LiveRoute) string { return "route to " + r.Destination })
	compareList(v, &l, associationEntries(v.before), associationEntries(v.after), association)
	return l
}

type entryOf[E comparable] struct {
	parent string
	entry  E
}

// splitEntries returns the entries that inline lists hold, and those that standalone resources declare.
func splitEntries[E comparable](records []inventory.Entries[E]) (inline, standalone map[entryOf[E]]*inventory.Origin) {
	inline, standalone = map[entryOf[E]]*inventory.Origin{}, map[entryOf[E]]*inventory.Origin{}
	for i, r := range records {
		for _, entry := range r.Values {
			if r.Inline {
				inline[entryOf[E]{r.Parent, entry}] = &records[i].Origin
			} else {
				standalone[entryOf[E]{r.Parent, entry}] = &records[i].Origin
			}
		}
	}
	return inline, standalone
}

// compareList works out what the apply does to one kind of list, and notes the entries that it undoes.
func compareList[E comparable](v *views, all *lists, before, after []inventory.Entries[E], describe func(E) string) list[E] {
	l := list[E]{map[string][]E{}, map[string][]E{}, map[string]bool{}}
	wasInline, wasStandalone := splitEntries(before)
	isInline, isStandalone := splitEntries(after)
	for _, r := range before {
		l.before[r.Parent] = append(l.before[r.Parent], r.Values...)
		l.whole[r.Parent] = l.whole[r.Parent] || r.Inline && !r.Data
	}
	for i, r := range after {
		l.whole[r.Parent] = l.whole[r.Parent] || r.Inline && !r.Data
		for _, entry := range r.Values {
			key := entryOf[E]{r.Parent, entry}
			switch {
			case r.Inline && (wasStandalone[key] != nil || isStandalone[key] != nil):
				// It is only a copy, which lags if the standalone resource goes. A parent that is replaced may declare it anew.
				if parent := v.instanceAt(&r.Origin); parent == nil || !parent.action.Creates() || slices.ContainsFunc(parent.after.Unknown, inlineList) {
					continue
				}
			case !r.Inline && wasInline[key] != nil && isInline[key] == nil && wasStandalone[key] != nil:
				parent, declarer := v.instanceAt(wasInline[key]), v.instanceAt(&r.Origin)
				if parent != nil && parent.action == tfstate.Update && !v.unsure[r.Parent] && (declarer == nil || !declarer.action.Creates()) {
					u := undoing{parent: parent, declarer: &after[i].Origin}
					if !r.Sensitive && !parent.marked() && !declarer.marked() {
						u.entry = describe(entry)
					}
					all.undone = append(all.undone, u)
					continue
				}
			}
			l.after[r.Parent] = append(l.after[r.Parent], entry)
		}
	}
	for _, entries := range []map[string][]E{l.before, l.after} {
		for parent := range entries {
			entries[parent] = distinct(entries[parent])
		}
	}
	return l
}

func routeEntries(r *inventory.Records) (all []inventory.Entries[inventory.LiveRoute]) {
	for _, table := range r.RouteTables {
		all = append(all, inventory.Entries[inventory.LiveRoute]{Origin: table.Origin, Parent: table.ID, Inline: true})
	}
	for _, route := range r.Routes {
		all = append(all, inventory.Entries[inventory.LiveRoute]{Origin: route.Origin, Parent: route.Table, Inline: route.ResourceType() != "aws_route",
			Values: []inventory.LiveRoute{{Destination: route.Destination, NextHop: route.NextHop}}})
	}
	return all
}

// associationEntries gives what zones, endpoints and Auto Scaling groups are associated with as entries.
func associationEntries(r *inventory.Records) (all []inventory.Entries[string]) {
	add := func(o inventory.Origin, parent string, inline bool, values ...string) {
		all = append(all, inventory.Entries[string]{Origin: o, Parent: parent, Inline: inline, Values: nonEmpty(values...)})
	}
	for _, z := range filter(r.HostedZones, func(z inventory.HostedZone) bool { return !z.Data }) {
		add(z.Origin, z.ID, true, z.VPCs...)
	}
	for _, a := range r.ZoneAssociations {
		add(a.Origin, a.HostedZone, false, a.VPC)
	}
	for _, e := range filter(r.Endpoints, func(e inventory.Endpoint) bool { return !e.Data }) {
		for _, values := range [][]string{e.Subnets, e.SecurityGroups, e.RouteTables} {
			add(e.Origin, e.ID, true, values...)
		}
	}
	for _, a := range r.SubnetAssociations {
		add(a.Origin, a.Endpoint, false, a.Subnet)
	}
	for _, s := range r.EndpointSettings {
		add(s.Origin, s.Endpoint, false, s.SecurityGroup, s.RouteTable)
	}
	for _, f := range r.Fillers {
		add(f.Origin, f.Name, true, f.Groups...)
	}
	for _, a := range r.ScalingAttachments {
		add(a.Origin, a.Values[0], false, a.Parent)
	}
	return all
}
