package preflight

import (
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// mirrors tells which inline values only copy standalone resources. An inline list still has such a copy after the resource's clean destroy.
type mirrors struct {
	// values holds what resources such as aws_route declare, each with the type that mirrors it.
	values map[[2]string]bool
	// parents holds the security groups, ACLs and prefix lists that have a standalone entry anywhere.
	parents map[string]bool
	// parentAt gives the ID of the parent whose inline list a given state has at a location.
	parentAt map[results.Location]string
	// onPath holds the addresses that a target or a DNS record of a given state leads to.
	onPath map[string]bool
}

func (m *model) mirrors() *mirrors {
	if m.mirroring != nil {
		return m.mirroring
	}
	x, g := &mirrors{map[[2]string]bool{}, map[string]bool{}, map[results.Location]string{}, map[string]bool{}}, &m.given
	for _, in := range m.instances {
		if parent := tfstate.InlineParent(in.Type); parent != "" {
			for _, ref := range in.before.Refs {
				x.values[[2]string{parent, ref.Value}] = true
			}
			if parent == securityGroupType && in.before.Container != "" {
				x.parents[in.before.Container] = true
			}
		}
	}
	for i := range g.Refs {
		if ref := &g.Refs[i]; ref.Role == inventory.Declared && !g.own[ref.State] {
			x.values[[2]string{tfstate.InlineParent(ref.ResourceType()), ref.ID}] = true
		}
	}
	noteParents(x, g.GroupRules)
	noteParents(x, g.ACLEntries)
	noteParents(x, g.ACLSubnets)
	noteParents(x, g.ListCIDRs)
	for _, t := range g.Targets {
		x.onPath[t.ID] = true
	}
	for _, record := range g.DNSRecords {
		for _, value := range record.Values {
			x.onPath[value] = true
		}
	}
	m.mirroring = x
	return x
}

func noteParents[E comparable](x *mirrors, records []inventory.Entries[E]) {
	for _, r := range records {
		if r.Inline {
			x.parentAt[r.Location()] = r.Parent
		} else {
			x.parents[r.Parent] = true
		}
	}
}

// mirrored reports whether a resource of its own, such as an aws_route, explains a value in a type's inline argument.
func (m *model) mirrored(resourceType, value string) bool {
	return m.mirrors().values[[2]string{strings.Replace(resourceType, "_default_", "_", 1), value}]
}

// lags reports whether an inline value of a given state may have outlived a standalone resource. As in an
// audit, that is so if its parent has any standalone entry, and for a security group's rule that serves no path.
func (x *mirrors) lags(ref *inventory.Ref) bool {
	parent := x.parentAt[ref.Location()]
	return x.parents[parent] || strings.HasPrefix(parent, "sg-") && !x.onPath[ref.ID]
}
