package preflight

import (
	"path"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// question returns a lookup's arguments as filters. Once a singular lookup is
// read, its answer overwrites them, so only those that its block sets count.
func question(lookup *instance) []inventory.Filter {
	v := lookup.after
	filters := slices.Clone(v.Filters)
	add := func(argument, name, value string) {
		if _, set := lookup.block.Arguments[argument]; set && value != "" {
			filters = append(filters, inventory.Filter{Name: name, Values: []string{value}})
		}
	}
	if v.CIDR.IsValid() {
		add("cidr_block", "cidr-block", v.CIDR.String())
	}
	add("vpc_id", "vpc-id", v.VPC)
	add("availability_zone", "availability-zone", v.Zone)
	for key, value := range v.Tags {
		add("tags", "tag:"+key, value)
	}
	return filters
}

// filterValue returns what a new subnet has for an EC2 filter, and whether that singles it out as its CIDR or a tag does.
func filterValue(subnet *instance, name string) (value string, specific bool) {
	if key, isTag := strings.CutPrefix(name, "tag:"); isTag {
		return subnet.after.Tags[key], true
	}
	switch name {
	case "cidr-block", "cidr", "cidrBlock":
		return subnet.after.CIDR.String(), true
	case "vpc-id":
		return subnet.after.VPC, false
	case "availability-zone", "availabilityZone":
		return subnet.after.Zone, false
	}
	return "", false
}

// askedFor returns the new subnets that a lookup's question singles out.
func (m *model) askedFor(lookup *instance, subnets *selection) []*instance {
	if _, byID := lookup.block.Arguments["id"]; byID {
		return nil
	}
	filters := filter(question(lookup), func(f inventory.Filter) bool { return f.Name != "state" && (len(f.Values) > 0 || f.Name != "vpc-id") })
	// Only the subnets that pass the narrowest plain filter need trying.
	candidates := subnets
	for _, f := range filters {
		if len(f.Values) != 1 || strings.ContainsAny(f.Values[0], `*?\`) {
			continue
		}
		passing := subnets.having(search{"filter", f.Name}, func(subnet *instance) []string {
			value, _ := filterValue(subnet, f.Name)
			return []string{value}
		}, f.Values[0])
		if len(passing.all) < len(candidates.all) {
			candidates = passing
		}
	}
	return filter(candidates.all, func(subnet *instance) bool { return m.asksFor(lookup, filters, subnet) })
}

func (m *model) asksFor(lookup *instance, filters []inventory.Filter, subnet *instance) bool {
	specific, vpcKnown := false, false
	for _, f := range filters {
		have, singlesOut := filterValue(subnet, f.Name)
		if have == "" || !slices.ContainsFunc(f.Values, func(pattern string) bool { return matches(pattern, have) }) {
			return false
		}
		specific, vpcKnown = specific || singlesOut, vpcKnown || f.Name == "vpc-id"
	}
	// A singular lookup that was read has found a subnet, which is wrong only if the plan replaces that one.
	if lookup.action != tfstate.Read && lookup.Type == subnetType && lookup.after.ID != subnet.before.ID {
		return false
	}
	return specific && (vpcKnown || m.mayShareVPC(lookup.block, subnet.block))
}

var asGlob = strings.NewReplacer("/", "\x00", "[", `\[`)

// matches applies an EC2 filter value, in which * and ? also stand for a slash.
func matches(pattern, value string) bool {
	ok, _ := path.Match(asGlob.Replace(pattern), strings.ReplaceAll(value, "/", "\x00"))
	return ok
}

// mayShareVPC compares VPCs by reference, for when their IDs are not known.
func (m *model) mayShareVPC(lookup, subnet *block) bool {
	theirs, ours := m.vpcSources(lookup), m.vpcSources(subnet)
	return len(theirs) == 0 || len(ours) == 0 || slices.ContainsFunc(theirs, func(a source) bool {
		return slices.ContainsFunc(ours, func(b source) bool { return a.block == b.block && (a.key == b.key || a.key == "" || b.key == "") })
	})
}

// vpcSources returns the VPCs that a subnet or a subnet lookup refers to.
func (m *model) vpcSources(b *block) []source {
	return filter(m.arguments(b, "vpc_id", "filter").sources, func(s source) bool { return s.block.Type == vpcType })
}
