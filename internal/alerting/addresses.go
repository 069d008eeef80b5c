package alerting

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// addressGroup holds the remembered addresses of one Group. The memory interprets no field of theirs but Group and Address.
type addressGroup struct {
	Checked time.Time
	// Entries are sorted by Address.
	Entries []inventory.Sighting
	// stored is the stored form of Entries, if it is known. Making it is slow, and most runs change no group.
	stored storedEntries
}

// storedEntries writes once the fields that all entries of a group have in common, and leaves out empty ones.
type storedEntries struct {
	Shared  jsontext.Value   `json:"shared"`
	Entries []jsontext.Value `json:"entries"`
}

type storedGroup struct {
	Checked time.Time `json:"checked,omitzero"`
	storedEntries
}

func (g *addressGroup) MarshalJSONTo(out *jsontext.Encoder) (err error) {
	if g.stored.Entries == nil {
		if g.stored, err = factor(g.Entries); err != nil {
			return err
		}
	}
	return json.MarshalEncode(out, storedGroup{g.Checked, g.stored})
}

func (g *addressGroup) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	var group storedGroup
	if err := json.UnmarshalDecode(in, &group); err != nil {
		return err
	}
	var shared inventory.Sighting
	if err := json.Unmarshal(group.Shared, &shared, options); err != nil {
		return err
	}
	*g = addressGroup{Checked: group.Checked, stored: group.storedEntries, Entries: make([]inventory.Sighting, len(group.Entries))}
	for i, own := range group.Entries {
		g.Entries[i] = shared
		if err := json.Unmarshal(own, &g.Entries[i], options); err != nil {
			return err
		}
	}
	return nil
}

func factor(entries []inventory.Sighting) (stored storedEntries, err error) {
	data, err := json.Marshal(entries, options)
	if err != nil {
		return stored, err
	}
	var objects []map[string]jsontext.Value
	if err := json.Unmarshal(data, &objects); err != nil {
		return stored, err
	}
	shared := map[string]jsontext.Value{}
	for i, fields := range objects {
		maps.DeleteFunc(fields, func(_ string, value jsontext.Value) bool { return string(value) == `""` })
		if i == 0 {
			maps.Copy(shared, fields)
		}
		maps.DeleteFunc(shared, func(name string, value jsontext.Value) bool { return !bytes.Equal(fields[name], value) })
	}
	for _, fields := range objects {
		maps.DeleteFunc(fields, func(name string, _ jsontext.Value) bool { return shared[name] != nil })
		own, err := json.Marshal(fields, options)
		if err != nil {
			return stored, err
		}
		stored.Entries = append(stored.Entries, own)
	}
	stored.Shared, err = json.Marshal(shared, options)
	return stored, err
}

// Addresses returns every remembered address, sorted by Group and Address.
func (m *Memory) Addresses() []inventory.Sighting {
	var groups [][]inventory.Sighting
	for _, group := range m.Owners.sortedKeys() {
		groups = append(groups, m.Owners[group].Entries)
	}
	return slices.Concat(groups...)
}

// RememberAddresses keeps the addresses that a run lists, in place of any with the same Group and
// Address. Of those that the run was handed and does not list, it drops the ones whose group was checked.
func (m *Memory) RememberAddresses(coverage judge.Coverage, handed []inventory.Sighting, now time.Time) {
	if coverage == nil {
		return
	}
	droppable := map[inventory.Sighting]bool{}
	for _, a := range handed {
		droppable[a] = coverage.Checked(results.Finding{Account: a.Account, Region: a.Region, Resource: a.Group})
	}
	listed := byGroup(coverage.Addresses())
	for name := range listed {
		if m.Owners[name] == nil {
			m.Owners.put(name, &addressGroup{})
		}
		touch(&m.Owners[name].Checked, now)
	}
	for name, g := range m.Owners {
		fresh := listed[name]
		entries := slices.Clone(fresh)
		for _, old := range g.Entries {
			if _, replaced := slices.BinarySearchFunc(fresh, old, byAddress); !replaced && !droppable[old] {
				entries = append(entries, old)
			}
		}
		slices.SortStableFunc(entries, byAddress)
		if len(entries) == 0 {
			delete(m.Owners, name)
		} else if !slices.Equal(entries, g.Entries) {
			g.Entries, g.stored = entries, storedEntries{}
		}
	}
}

func byAddress(a, b inventory.Sighting) int { return cmp.Compare(a.Address, b.Address) }

func byGroup(addresses []inventory.Sighting) map[string][]inventory.Sighting {
	groups := map[string][]inventory.Sighting{}
	for _, a := range addresses {
		groups[a.Group] = append(groups[a.Group], a)
	}
	for name, entries := range groups {
		slices.SortStableFunc(entries, byAddress)
		groups[name] = slices.Compact(entries)
	}
	return groups
}
