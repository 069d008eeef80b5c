// Package topology joins the records of all states with each other and with what AWS has answered.
// It finds the owners of addresses. It does no I/O and reads no clock.
package topology

import (
	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Resource names an AWS resource and says where it is. The zero Resource is none.
type Resource struct {
	ID    string
	Scope inventory.Scope
}

// View is the estate as far as it has been read, in parts that each answer one kind of question. A part
// that needs a live fact asks for it through AWS, and reports that the answer is not known until it has come.
// A View serves one round of an audit.
type View struct {
	*Index
	AWS *evidence.Ledger

	PrivateLink *PrivateLink
	Owners      *Owners
	Groups      *Groups
	Balancing   *Balancing
	Copies      *Copies
	DNS         *DNS
	Routing     *Routing
	Transit     *Transit
	Causes      *Causes
	Memory      *Memory
}

// Asker calls look with a new View, and has its questions answered, until it leaves none open.
type Asker func(look func(*View))

// part is what every part of a View has.
type part struct {
	*Index
	aws *evidence.Ledger
}

// NewView starts a round.
func NewView(ix *Index) *View {
	base := part{ix, evidence.NewLedger(ix.Facts)}
	v := &View{ix, base.aws, &PrivateLink{}, &Owners{}, &Groups{}, &Balancing{}, &Copies{}, &DNS{}, &Routing{}, &Transit{}, &Causes{}, &Memory{}}
	*v.PrivateLink = PrivateLink{part: base, networks: map[string]*endpointAddresses{}}
	*v.Owners = Owners{part: base, privateLink: v.PrivateLink}
	*v.Groups = Groups{part: base, memory: v.Memory, owners: v.Owners, privateLink: v.PrivateLink, byARN: map[string]*TargetGroup{}}
	*v.Balancing = Balancing{part: base, groups: v.Groups}
	*v.Copies = Copies{part: base, causes: v.Causes, dns: v.DNS, groups: v.Groups, memory: v.Memory, owners: v.Owners, privateLink: v.PrivateLink}
	*v.DNS = DNS{part: base, copies: v.Copies, memory: v.Memory, owners: v.Owners, privateLink: v.PrivateLink}
	*v.Routing = Routing{part: base, causes: v.Causes, privateLink: v.PrivateLink, transit: v.Transit, departures: map[string][]Departure{}}
	*v.Transit = Transit{part: base, causes: v.Causes}
	*v.Causes = Causes{part: base, privateLink: v.PrivateLink}
	*v.Memory = Memory{part: base, copies: v.Copies, dns: v.DNS, groups: v.Groups, seen: map[[2]string]inventory.Sighting{}, located: map[[2]string]inventory.Scope{}, visited: map[string]bool{}}
	return v
}

// Locate looks for a referenced ID in each scope that could see it.
func Locate[V any](v *View, topic inventory.Topic[V], id string) (V, inventory.Presence) {
	return locate(part{v.Index, v.AWS}, topic, id)
}

func locate[V any](v part, topic inventory.Topic[V], id string) (V, inventory.Presence) {
	var none V
	home, verdict := v.Home(id), inventory.Absent
	if len(home.Candidates) == 0 {
		v.aws.MarkIncomplete()
		return none, inventory.Unknown
	}
	for _, scope := range home.Candidates {
		switch value, presence := evidence.Ask(v.aws, topic, scope, id); presence {
		case inventory.Present, inventory.Unasked:
			return value, presence
		case inventory.Unknown:
			verdict = presence
		case inventory.Absent:
		}
	}
	if verdict == inventory.Absent && home.Guessed {
		for _, ref := range v.RefsTo(id) {
			v.aws.Gap(evidence.UnplacedImport(ref, home.Scope))
		}
		return none, inventory.Unknown
	}
	return none, verdict
}
