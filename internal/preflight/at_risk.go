package preflight

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// atRisk holds the IDs, names and addresses that the apply deletes or may delete, each with the instance that has it now.
type atRisk struct {
	// values is keyed as holders are.
	values map[string]*instance
	// addresses is keyed by address and VPC. Such an address is among values too, with one of those that have it.
	addresses map[located]*instance
}

func newAtRisk() atRisk { return atRisk{map[string]*instance{}, map[located]*instance{}} }

func (r atRisk) addAddress(place located, in *instance) {
	r.addresses[place], r.values[place.addr.String()] = in, in
}

// held is a holder of something that an instance of the plan has.
type held struct {
	holder
	owner *instance
}

// holdersAtRisk finds who holds what is at risk. The result is split by owner and by the holders' state.
// An address that could mean one in another VPC is a gap.
func (m *model) holdersAtRisk(r atRisk) [][]held {
	if len(r.values) == 0 {
		return nil
	}
	m.deleting = slices.AppendSeq(m.deleting, maps.Values(r.values))
	var found []held
	for _, h := range m.holdersOf(func(key string) bool { return r.values[key] != nil }) {
		owner := r.values[h.key]
		if addr, err := netip.ParseAddr(h.value); err == nil {
			place, ambiguous := m.meaningOf(h, addr)
			if ambiguous && !inOtherRegion(h, owner) {
				m.undecided(h.at.State, fmt.Sprintf("The plan may free %s, which %s holds, but more than one VPC has that address and nothing says which is meant. "+
					"Map its range to a VPC under `networks` in the configuration.", m.show(h.value)[0], h.at.Address))
			}
			if owner = r.addresses[place]; owner == nil || inOtherRegion(h, owner) {
				continue
			}
		}
		found = append(found, held{h, owner})
	}
	type group struct {
		owner  *instance
		state  string
		inPlan bool
	}
	return groupBy(found, func(h held) group { return group{h.owner, h.at.State, h.in != nil} })
}

func inOtherRegion(h holder, owner *instance) bool {
	region := inventory.ScopeOfARN(owner.before.ARN).Region
	return h.region != "" && region != "" && h.region != region
}

func (m *model) undecided(state, message string) {
	m.gaps = append(m.gaps, results.Gap{Reason: results.GapPlanUndecided, State: state, Message: message})
}

func valuesOf(holders []held) []string {
	return inventory.Sorted(convert(holders, func(h held) string { return h.value }))
}
