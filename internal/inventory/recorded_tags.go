package inventory

// NameTag is the tag that is always kept, since people know resources by it.
const NameTag = "Name"

// Tagged holds the kept tags of one resource or lookup: Name, and those that Slack routes select by.
//
// It only describes a resource, so Kinds leaves it out and it is not placed:
// find it by its State and Address, or by its ID.
type Tagged struct {
	Origin
	// ID is the resource's AWS ID or, if it has none, its ARN. It is empty if the state has neither.
	ID string
	// Tags is shared between records and must not be changed. Its values are users' text.
	Tags map[string]string
}

// Links implements Record.
func (*Tagged) Links() Links { return Links{} }
