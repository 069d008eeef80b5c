package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// replacements returns the live targets that can take the place of a group's outdated ones:
// those that the fix registers, and those that somebody has registered by hand.
func replacements(faults []Fault) []*topology.Target {
	fresh := slices.DeleteFunc(changesOf(faults).register, func(t *topology.Target) bool { return t.Declared })
	for _, f := range faults {
		if f.Adopt != nil {
			fresh = append(fresh, f.Adopt)
		}
	}
	slices.SortFunc(fresh, topology.CompareTargets)
	return slices.CompactFunc(fresh, func(a, b *topology.Target) bool { return a.ID == b.ID })
}

// readdress says, for each state, which values of a group's attachments to change to what.
func readdress(faults []Fault) map[string][]string {
	type block struct {
		state, address string
		derived        bool
	}
	var blocks []block
	outdated := map[block][]*topology.Target{}
	for _, f := range faults {
		if f.Outdated == nil {
			continue
		}
		for _, o := range f.Outdated.Origins() {
			b := block{o.State, tfaddr.BlockOf(o.Address), o.MayCopyAddress()}
			if outdated[b] == nil {
				blocks = append(blocks, b)
			}
			outdated[b] = append(outdated[b], f.Outdated)
		}
	}

	edits, fresh := map[string][]string{}, replacements(faults)
	for _, b := range blocks {
		change := describeChange(outdated[b], fresh)
		edit := fmt.Sprintf("The targets of %s look hard-coded. First %s, there or in the variables that it reads.", words.Quote(b.address), change)
		if b.derived {
			edit = fmt.Sprintf("The targets of %s come from a resource or lookup. The plan must %s. If it does not, first correct that source.", words.Quote(b.address), change)
		}
		edits[b.state] = append(edits[b.state], edit)
	}
	return edits
}

// describeChange pairs old and new targets by zone where it can, as in "change a to b and c to d".
func describeChange(old, fresh []*topology.Target) string {
	var from, to, pairs []string
	for _, t := range fresh {
		to = append(to, words.Quote(t.ID))
	}
	for _, t := range old {
		if id := words.Quote(t.ID); !slices.Contains(from, id) {
			from = append(from, id)
			if i := slices.IndexFunc(fresh, func(n *topology.Target) bool {
				return t.Was != nil && n.ENI != nil && t.Was.Zone == n.ENI.Zone
			}); i >= 0 {
				pairs = append(pairs, id+" to "+to[i])
			}
		}
	}
	switch {
	case len(to) == 0:
		return "replace or remove " + words.Series(from)
	case len(pairs) == len(from) && len(pairs) == len(to):
		return "change " + strings.Join(pairs, " and ")
	}
	return "replace " + words.Series(from) + " with " + words.Series(to)
}

// deadAddress returns the address that no plan should register again, or "". A state that
// still manages the instance or ENI which had it may well create that again at the same address.
func deadAddress(t *topology.Target, ix *topology.Index) string {
	if t == nil || !t.Addr.IsValid() || !t.Misdirected() {
		return ""
	}
	if was := t.Was; was != nil && t.Endpoint().ID == "" && (ix.Manages(was.State, was.ENI) || ix.Manages(was.State, was.ID)) {
		return ""
	}
	return t.ID
}
