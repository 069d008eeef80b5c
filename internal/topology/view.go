// Package topology joins the records of all states with each other and with
// what AWS has answered. It finds the owners of addresses and builds paths, and
// it notes the evidence behind each. It does no I/O and reads no clock.
package topology

import "github.com/enidrift/enidrift/internal/inventory"

// Resource names an AWS resource and says where it is. The zero Resource is none.
type Resource struct {
	ID    string
	Scope inventory.Scope
}

// View is the estate as far as it has been read. A method that needs a live
// fact asks for it, and reports that the answer is not known until it has come.
type View struct {
	*Index
	facts  *inventory.Facts
	ledger *Ledger

	groups   map[string]*TargetGroup
	networks map[string]*endpointAddresses
	// seen holds the sightings that rules asked to keep, by holder and address.
	seen map[[2]string]inventory.Sighting
	// located holds those that only say where a named or referenced resource is, in far less memory.
	located map[[2]string]inventory.Scope
	// copies is built on first use.
	copies *copyIndex
}

// New returns a view of facts, and the ledger of what its users go on to ask.
func New(facts *inventory.Facts) (*View, *Ledger) {
	ledger := &Ledger{Open: map[inventory.Question]bool{}, Gaps: map[inventory.Gap]bool{},
		NotVerified: map[inventory.Unverified]bool{}, current: &Evidence{}, series: map[inventory.Question]*inventory.Question{}}
	return &View{Index: NewIndex(facts), facts: facts, ledger: ledger,
		seen: map[[2]string]inventory.Sighting{}, located: map[[2]string]inventory.Scope{},
		groups: map[string]*TargetGroup{}, networks: map[string]*endpointAddresses{}}, ledger
}

// InScope reports whether an account and region are this run's to audit.
func (v *View) InScope(scope inventory.Scope) bool { return v.facts.InScope(scope) }

// Partial reports whether a state that could declare something was not read.
func (v *View) Partial() bool { return v.facts.Partial }

// State describes the state of this name.
func (v *View) State(name string) inventory.StateInfo { return v.facts.States[name] }

// Home says where a referenced ID lives.
func (v *View) Home(id string) inventory.Home {
	home, _ := v.facts.Homes.Of(id)
	return home
}
