package rules

import (
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/words"
)

// difference says how live differs from recorded, as in "lost a and b, and gained c".
func difference[T comparable](recorded, live []T) string {
	var parts []string
	if lost := inventory.Without(recorded, live); len(lost) > 0 {
		parts = append(parts, "lost "+words.Series(lost))
	}
	if gained := inventory.Without(live, recorded); len(gained) > 0 {
		parts = append(parts, "gained "+words.Series(gained))
	}
	return strings.Join(parts, ", and ")
}
