package explain

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/topology"
)

// search finds what a query means from the facts as they stand. It is repeated until it asks AWS nothing new.
type search struct {
	*topology.View

	subjects []*subject
	unusedIn []string
	unplaced []present.Holder
	// nearAddresses holds the addresses whose copies are audited with the subjects.
	nearAddresses map[addressInVPC]bool
}

type addressInVPC struct {
	vpc  string
	addr netip.Addr
}

func (s *search) find(q Query) {
	_, isBalancer := inventory.ParseBalancerDNSName(q.text)
	switch {
	case q.addr.IsValid():
		s.findAddress(q.addr)
	case q.isName:
		s.findName(q.text)
	case isBalancer:
		s.subjects = append(s.subjects, s.balancerByDNSName(q.text))
	default:
		s.subjects = append(s.subjects, s.resource(q.text, q.scope))
	}
}

// allScopes returns every account and region that a state has a record in, and that may be read.
func (s *search) allScopes() []inventory.Scope {
	scopes := map[inventory.Scope]bool{}
	for kind := range s.Kinds() {
		for record := range kind {
			if scope := record.Where().Scope; scope.Complete() && s.InScope(scope) {
				scopes[scope] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(scopes), inventory.Scope.Compare)
}

// lookFor asks for a subject in each of some scopes. It notes where it is, or why it was not found.
func lookFor[V any](s *search, found *subject, topic inventory.Topic[V], key string, scopes []inventory.Scope) (live V, ok bool) {
	presence := inventory.Absent
	if len(scopes) == 0 {
		presence = inventory.Unknown
	}
	for _, scope := range scopes {
		switch value, answer := evidence.Ask(s.AWS, topic, scope, key); {
		case answer == inventory.Present && !ok:
			found.place(scope)
			live, ok = value, true
		case !answer.Known():
			presence = inventory.Unknown
		}
	}
	switch {
	case ok:
		found.Existence = present.Present
	case presence == inventory.Unknown:
		found.unknown()
	case len(scopes) == 1:
		found.gone()
	default:
		found.Existence, found.Now = present.Absent, fmt.Sprintf("AWS does not have it in any of the %d account/region pairs that were searched.", len(scopes))
	}
	if !ok && len(scopes) == 1 {
		found.place(scopes[0])
	}
	return live, ok
}

func (s *subject) place(scope inventory.Scope) { s.Account, s.Region = scope.Account, scope.Region }

func (s *subject) scope() inventory.Scope {
	return inventory.Scope{Account: s.Account, Region: s.Region}
}

func (s *subject) gone() { s.Existence, s.Now = present.Absent, "AWS does not have it." }

func (s *subject) unknown() {
	s.Existence, s.Now = present.Unknown, "Not known. AWS could not be asked, or its account, region or check is left out."
}

// was adds a sentence on the subject's past.
func (s *subject) was(format string, args ...any) {
	s.Before = inventory.AppendNew(s.Before, fmt.Sprintf(format, args...))
}

// recordedAt names a record for a sentence.
func recordedAt(o *inventory.Origin) string {
	return fmt.Sprintf("`%s` in `%s`", o.Address, present.StateName(o.State))
}

func refHolder(ref *inventory.Ref) present.Holder {
	return present.Holder{Location: ref.Location(), Attribute: ref.Attribute.String(), Role: ref.Role.String()}
}

// recordHolder is for the record of the very thing that was asked about.
func recordHolder(o *inventory.Origin) present.Holder {
	role := inventory.Own
	if o.Data {
		role = inventory.Lookup
	}
	return present.Holder{Location: o.Location(), Role: role.String()}
}

// sortedHolders lists each place once. Of its entries, the one that says most is kept.
func sortedHolders(holders []present.Holder) []present.Holder {
	sorted := append([]present.Holder{}, holders...)
	slices.SortFunc(sorted, func(a, b present.Holder) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Address, b.Address), cmp.Compare(b.Attribute, a.Attribute), cmp.Compare(b.Role, a.Role))
	})
	return slices.CompactFunc(sorted, func(a, b present.Holder) bool { return a.Location == b.Location })
}
