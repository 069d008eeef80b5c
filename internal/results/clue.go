package results

import "reflect"

// Clue says exactly what differs in a finding. The search of CloudTrail needs it to tell the call that
// made the difference from other calls on the same resource. It is never printed, and any field can be empty.
type Clue struct {
	// Gone is set if the whole resource is gone, and Added if AWS has an entry that no state records.
	Gone, Added bool
	// Setting names the setting that differs. Recorded and Live are its values, or those of the entry.
	Setting        string
	Recorded, Live []string
	// Entry is what a list has lost or gained, such as a group's rule, or else the traffic that is blocked.
	Entry any
	// Aliases are the other IDs by which a call can name what differs: that of an association, say, or of an instance's ENI.
	Aliases []string
	// Account is where the change was made, if that can be another account than the finding's.
	Account string
}

// Equal lets go-cmp compare findings, though an entry can have unexported fields.
func (c Clue) Equal(other Clue) bool { return reflect.DeepEqual(c, other) }
