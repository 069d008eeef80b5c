package network

import (
	"slices"
	"strings"
)

// Unresolved is a VPC in which names no longer resolve as recorded.
type Unresolved struct {
	VPC string
	// Domain limits it to the names that a Resolver rule is for.
	Domain string
	*Difference
}

// DNSOff returns the differences that keep a VPC from resolving private names.
func (n *Network) DNSOff(vpc string) []*Difference { return n.SettingDifferences("vpc-mismatch", vpc) }

// UnresolvedIn returns the VPCs that drift has cut off from a name in a private zone.
func (n *Network) UnresolvedIn(zone, name string) []Unresolved {
	ofZone := n.resolutions.Get(n.AWS, zone, func() (found []Unresolved) {
		for _, d := range n.lostIDs(zoneVPCs, n.VPCsOfZone[zone]) {
			if d.Standing != IfItCloses && d.Change != Gone {
				found = append(found, Unresolved{VPC: d.entry, Difference: d.Difference})
			}
		}
		for _, vpc := range n.ZoneVPCs(zone) {
			for _, d := range n.DNSOff(vpc) {
				found = append(found, Unresolved{VPC: vpc, Difference: d})
			}
		}
		return found
	})
	ofRules := n.resolutions.Get(n.AWS, "", func() (found []Unresolved) {
		for _, rule := range n.ResolverParts {
			for _, d := range n.lostIDs(resolverVPCs, n.VPCsOfResolverRule[rule.ID]) {
				found = append(found, Unresolved{d.entry, rule.Domain, d.Difference})
			}
		}
		return found
	})
	for _, u := range ofRules {
		if u.Domain != "" && strings.HasSuffix("."+name, "."+u.Domain) && len(n.ZoneVPCs(zone)) > 0 {
			ofZone = append(slices.Clip(ofZone), u)
		}
	}
	return ofZone
}
