package inventory

import "unique"

// Name is a string that very many records repeat, in half of a string's size. Equal names compare equal, and the zero Name is "".
type Name struct{ handle unique.Handle[string] }

// NameOf returns a string as a Name.
func NameOf(s string) Name {
	if s == "" {
		return Name{}
	}
	return Name{unique.Make(s)}
}

func (n Name) String() string {
	if n == (Name{}) {
		return ""
	}
	return n.handle.Value()
}
