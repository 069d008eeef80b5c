package inventory

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
)

// RefIndex holds references sorted by their value, and those of one value in the order of their states.
type RefIndex []*Ref

// NewRefIndex indexes references, which must not change afterwards.
func NewRefIndex(refs []Ref) RefIndex {
	byID := map[string][]*Ref{}
	for i := range refs {
		byID[refs[i].ID] = append(byID[refs[i].ID], &refs[i])
	}
	index := make(RefIndex, 0, len(refs))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		index = append(index, byID[id]...)
	}
	return index
}

// RefsTo returns every place that holds a value.
func (x RefIndex) RefsTo(id string) []*Ref {
	from, _ := slices.BinarySearchFunc(x, id, func(ref *Ref, id string) int { return strings.Compare(ref.ID, id) })
	rest := x[from:]
	return slices.Clip(rest[:sort.Search(len(rest), func(i int) bool { return rest[i].ID != id })])
}

// Referenced yields each value of this form once, with the references to it.
func (x RefIndex) Referenced(form Form) iter.Seq2[string, []*Ref] {
	return func(yield func(string, []*Ref) bool) {
		for from, to := 0, 0; from < len(x); from = to {
			for to < len(x) && x[to].ID == x[from].ID {
				to++
			}
			if x[from].Form == form && !yield(x[from].ID, x[from:to:to]) {
				return
			}
		}
	}
}
