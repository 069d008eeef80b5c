package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// addressGroup holds the remembered addresses of one Group. The memory interprets no field of theirs but Group and Address.
type addressGroup struct {
	Checked time.Time
	// Entries are sorted by Address.
	Entries []reconcile.EndpointAddress
	// stored is the stored form of Entries, if it is known. Making it is slow, and most runs change no group.
	stored storedEntries
}

// storedEntries writes once the fields that all entries of a group have in common, and leaves out empty ones.
type storedEntries struct {
	Shared  json.RawMessage   `json:"shared"`
	Entries []json.RawMessage `json:"entries"`
}

type storedGroup struct {
	Checked time.Time `json:"checked,omitzero"`
	storedEntries
}

func (g *addressGroup) MarshalJSON() (_ []byte, err error) {
	if g.stored.Entries == nil {
		if g.stored, err = factor(g.Entries); err != nil {
			return nil, err
		}
	}
	return json.Marshal(storedGroup{g.Checked, g.stored})
}

func (g *addressGroup) UnmarshalJSON(data []byte) error {
	var group storedGroup
	if err := decodeStrictly(data, &group); err != nil {
		return err
	}
	var shared reconcile.EndpointAddress
	if err := decodeStrictly(group.Shared, &shared); err != nil {
		return err
	}
	*g = addressGroup{Checked: group.Checked, stored: group.storedEntries}
	for _, own := range group.Entries {
		entry := shared
		if err := decodeStrictly(own, &entry); err != nil {
			return err
		}
		g.Entries = append(g.Entries, entry)
	}
	return nil
}

func factor(entries []reconcile.EndpointAddress) (stored storedEntries, err error) {
	data, err := json.Marshal(entries)
	if err != nil {
		return stored, err
	}
	var objects []map[string]json.RawMessage
	if err := json.Unmarshal(data, &objects); err != nil {
		return stored, err
	}
	shared := map[string]json.RawMessage{}
	for i, fields := range objects {
		maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == `""` })
		if i == 0 {
			maps.Copy(shared, fields)
		}
		maps.DeleteFunc(shared, func(name string, value json.RawMessage) bool { return !bytes.Equal(fields[name], value) })
	}
	for _, fields := range objects {
		maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return shared[name] != nil })
		own, err := json.Marshal(fields)
		if err != nil {
			return stored, err
		}
		stored.Entries = append(stored.Entries, own)
	}
	stored.Shared, err = json.Marshal(shared)
	return stored, err
}

// Addresses returns every remembered address, sorted by Group and Address.
func (m *Memory) Addresses() []reconcile.EndpointAddress {
	var all []reconcile.EndpointAddress
	for _, group := range m.TargetGroups.sortedKeys() {
		all = append(all, m.TargetGroups[group].Entries...)
	}
	return all
}

// RememberAddresses keeps the addresses that a run lists, in place of any with the same Group and
// Address. Of those that the run was handed and does not list, it drops the ones whose group was checked.
func (m *Memory) RememberAddresses(coverage reconcile.Coverage, handed []reconcile.EndpointAddress, now time.Time) {
	if coverage == nil {
		return
	}
	droppable := map[reconcile.EndpointAddress]bool{}
	for _, a := range handed {
		droppable[a] = coverage.Checked(reconcile.Finding{Account: a.Account, Region: a.Region, Resource: a.Group})
	}
	listed := byGroup(coverage.Addresses())
	for name := range listed {
		if m.TargetGroups[name] == nil {
			m.TargetGroups.put(name, &addressGroup{})
		}
		touch(&m.TargetGroups[name].Checked, now)
	}
	for name, g := range m.TargetGroups {
		fresh := listed[name]
		entries := slices.Clone(fresh)
		for _, old := range g.Entries {
			if _, replaced := slices.BinarySearchFunc(fresh, old, byAddress); !replaced && !droppable[old] {
				entries = append(entries, old)
			}
		}
		slices.SortStableFunc(entries, byAddress)
		if len(entries) == 0 {
			delete(m.TargetGroups, name)
		} else if !slices.Equal(entries, g.Entries) {
			g.Entries, g.stored = entries, storedEntries{}
		}
	}
}

func byAddress(a, b reconcile.EndpointAddress) int { return cmp.Compare(a.Address, b.Address) }

func byGroup(addresses []reconcile.EndpointAddress) map[string][]reconcile.EndpointAddress {
	groups := map[string][]reconcile.EndpointAddress{}
	for _, a := range addresses {
		groups[a.Group] = append(groups[a.Group], a)
	}
	for name, entries := range groups {
		slices.SortStableFunc(entries, byAddress)
		groups[name] = slices.Compact(entries)
	}
	return groups
}
