package inventory

import "slices"

// Home says where something that states refer to lives. Facts.Homes has one for
// the value of each Ref but an address, which only a VPC can place, and for each hosted zone.
type Home struct {
	// Scope is the owner's, as far as it is known.
	Scope Scope
	// Candidates lists the scopes in which to look, likeliest first. The ID is
	// gone only if it is in none of them.
	Candidates []Scope
	// Guessed is set if the ID came from a remote state and nothing says where
	// it lives: finding it is proof, but missing it is not.
	Guessed bool
	// Foreign is set if no state records it and it may well be another party's,
	// as an endpoint in a bucket policy may. Missing it proves nothing, and is no gap.
	Foreign bool
}

// Homes holds the Home of each ID. Equal ones are kept once, since most IDs
// in an account and region have the same. The zero Homes is empty.
type Homes struct {
	byID     map[string]*Home
	distinct map[Scope][]*Home
}

// Of returns an ID's home, and whether it has one.
func (h *Homes) Of(id string) (Home, bool) {
	if home := h.byID[id]; home != nil {
		return *home, true
	}
	return Home{}, false
}

// Set gives an ID a home.
func (h *Homes) Set(id string, home Home) {
	if h.byID == nil {
		h.byID, h.distinct = map[string]*Home{}, map[Scope][]*Home{}
	}
	kept := h.distinct[home.Scope]
	i := slices.IndexFunc(kept, func(k *Home) bool {
		return k.Guessed == home.Guessed && k.Foreign == home.Foreign && slices.Equal(k.Candidates, home.Candidates)
	})
	if i < 0 {
		i, kept = len(kept), append(kept, new(home))
		h.distinct[home.Scope] = kept
	}
	h.byID[id] = kept[i]
}
