package inventory

import (
	"iter"
	"slices"
	"time"
)

// Event is a successful API call that CloudTrail recorded. All its text but the name can be chosen by the caller.
type Event struct {
	Name string
	Time time.Time
	// Identity is the caller's ARN or, failing that, what else CloudTrail knows of it. It can be empty.
	Identity string
	// InvokedBy is the AWS service that made the call on the identity's behalf, if one did.
	InvokedBy string
	UserAgent string
	// Console is set if the credentials came from a console session.
	Console bool
	// Request and Response are the call's parameters and its reply.
	Request, Response Params
}

// Params is a JSON value of an event. Each API shapes and spells its parameters in its own way, and wraps
// them to any depth, so they are found by name wherever they are. A single item often stands for a list of one.
type Params struct {
	// Key is its name in lower case. It is empty for the root and for the items of a list.
	Key string
	// Text is the value of a string, number or flag. Members holds what is in an object, sorted by key, or in a list.
	Text    string
	Members []Params
}

// Walk yields p and all that is in it.
func (p Params) Walk() iter.Seq[Params] {
	return func(yield func(Params) bool) { p.walk(yield) }
}

func (p Params) walk(yield func(Params) bool) bool {
	return yield(p) && !slices.ContainsFunc(p.Members, func(member Params) bool { return !member.walk(yield) })
}

// Find returns, as one list, the values at any depth that have one of these keys.
func (p Params) Find(keys ...string) (found Params) {
	for _, member := range p.Members {
		if slices.Contains(keys, member.Key) {
			found.Members = append(found.Members, member)
		} else {
			found.Members = append(found.Members, member.Find(keys...).Members...)
		}
	}
	return found
}

// Has reports whether a value at any depth has one of these keys.
func (p Params) Has(keys ...string) bool { return len(p.Find(keys...).Members) > 0 }

// Field returns the text of an object's own member, or "".
func (p Params) Field(key string) string {
	for _, member := range p.Members {
		if member.Key == key {
			return member.Text
		}
	}
	return ""
}

// Texts returns every string, number and flag, apart from the tags with which EC2 numbers the items of a list.
func (p Params) Texts() (all []string) {
	for value := range p.Walk() {
		if value.Text != "" && value.Key != "tag" {
			all = append(all, value.Text)
		}
	}
	return all
}
