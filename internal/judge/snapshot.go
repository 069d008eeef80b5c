package judge

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// Snapshot carries all that a collector read through the public packages, without making it public.
type Snapshot struct{ index *topology.Index }

// Seal wraps indexed facts.
func Seal(ix *topology.Index) Snapshot { return Snapshot{ix} }

// Open unwraps them. The zero Snapshot holds none.
func Open(s Snapshot) *topology.Index {
	if s.index == nil {
		return topology.NewIndex(&inventory.Facts{InScope: func(inventory.Scope) bool { return false }, Searched: func(string) bool { return false }})
	}
	return s.index
}
