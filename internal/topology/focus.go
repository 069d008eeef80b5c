package topology

import "github.com/enidrift/enidrift/internal/inventory"

// InFocus reports whether a record of the resource with this ID is to be looked at. In a whole audit, all are.
func (v *View) InFocus(o *inventory.Origin, id string) bool {
	return v.facts.Focus == nil || v.facts.Focus(o, id)
}
