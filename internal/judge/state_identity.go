package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// A state's identity is its place, and then a few marks: hashes of resources that only this state
// can hold. They find the state again after it has moved, been renamed or got a new lineage.

const (
	marksSeparator = inventory.LineageMark + "@"
	// marksPerState lets an apply replace some resources in the same interval as the move.
	marksPerState = 3
	markLength    = 12
)

// stateIndex finds the states of a run by the identities that they had in an earlier one.
type stateIndex struct {
	byName map[string]inventory.StateInfo
	// byPlace holds each state's name by the part of its identity before any lineage.
	byPlace map[string]string
	// identities holds each state's identity, and byMark each state's name under its marks.
	identities, byMark map[string]string
	searched           func(string) bool
}

func indexStates(facts *inventory.Facts) stateIndex {
	x := stateIndex{byName: facts.States, searched: facts.Searched,
		byPlace: map[string]string{}, identities: map[string]string{}, byMark: map[string]string{}}
	marks := marksOf(facts)
	for name, info := range facts.States {
		x.byPlace[placeOf(info.Identity)], x.identities[name] = name, info.Identity
		if len(marks[name]) > 0 {
			x.identities[name] += marksSeparator + strings.Join(marks[name], "")
		}
		for _, mark := range marks[name] {
			// Of two states with one mark, one that could not be audited decides.
			if other, taken := x.byMark[mark]; !taken || facts.States[other].Audited {
				x.byMark[mark] = name
			}
		}
	}
	return x
}

// The first character of a mark says how lasting it is, so that the most lasting sort first.
const (
	markOfManaged   = "0"
	markOfLookup    = "1"
	markOfReference = "2"
)

// marksOf returns the smallest marks of each state, so that most changes to a state leave them as they are.
func marksOf(facts *inventory.Facts) map[string][]string {
	marks := map[string][]string{}
	for records := range facts.Kinds() {
		for record := range records {
			o := record.Where()
			own := marks[o.State]
			class, id := markedBy(record)
			if id == "" || len(own) == marksPerState && own[marksPerState-1] < class {
				continue
			}
			if class != markOfManaged {
				// Any state can look up or refer to a resource, so that marks a state only with its lineage.
				lineage := facts.States[o.State].Lineage
				if lineage == "" {
					continue
				}
				id = lineage + o.Address + id
			}
			sum := sha256.Sum256([]byte(id))
			mark := class + hex.EncodeToString(sum[:markLength/2])[1:]
			if at, found := slices.BinarySearch(own, mark); !found && at < marksPerState {
				own = slices.Insert(own, at, mark)
				marks[o.State] = own[:min(len(own), marksPerState)]
			}
		}
	}
	return marks
}

// markedBy returns the class of mark that a record gives, and its resource's ID if it has one.
func markedBy(record inventory.Record) (class, id string) {
	class, id = markOfManaged, record.Links().ID
	switch r := record.(type) {
	case *inventory.TargetGroup:
		id = r.ARN
	case *inventory.Listener:
		id = r.ARN
	case *inventory.ListenerRule:
		id = r.ARN
	case *inventory.DNSRecord:
		id = strings.Join([]string{r.HostedZone, r.Name, r.Type, r.SetID}, " ")
	case *inventory.Route:
		id = r.Table + " " + r.Destination
	case *inventory.TransitRoute:
		id = r.Table + " " + r.Destination.String()
	case *inventory.PrefixListEntry:
		class = markOfReference
	case interface{ Standalone() bool }:
		if r.Standalone() {
			class = markOfReference
		}
	case *inventory.Target:
		id = r.Group + " " + r.ID
	case *inventory.Ref:
		return markOfReference, r.ID
	case *inventory.VPC:
		if r.Secondary {
			class = markOfReference
		}
	}
	if record.Where().Data {
		class = markOfLookup
	}
	return class, id
}

// whereabouts is what a run knows of a state that an earlier run read.
type whereabouts int

const (
	// stateNotRead is locked, unreadable, or outside this run's sources.
	stateNotRead whereabouts = iota
	// stateRead was audited, in its old place or in a new one.
	stateRead
	// stateDeleted would have been found if it were still there.
	stateDeleted
)

// locate takes a state's identity or its name.
func (x stateIndex) locate(state string) whereabouts {
	name, found := x.find(state)
	place := placeOf(state)
	_, occupied := x.byPlace[place]
	switch {
	case found && x.byName[name].Audited:
		return stateRead
	case !found && !occupied && x.searched(place):
		return stateDeleted
	}
	return stateNotRead
}

// find takes a state's identity or its name, and returns the name that it has in this run.
func (x stateIndex) find(state string) (name string, found bool) {
	identity, marks, _ := strings.Cut(state, marksSeparator)
	if _, found := x.byName[identity]; found {
		return identity, true
	}
	if occupant, occupied := x.byPlace[placeOf(identity)]; occupied {
		if info := x.byName[occupant]; info.Identity == identity || !info.Audited {
			return occupant, true
		}
	}
	for ; len(marks) >= markLength; marks = marks[markLength:] {
		if name, marked := x.byMark[marks[:markLength]]; marked {
			return name, true
		}
	}
	return "", false
}

func placeOf(identity string) string {
	place, _, _ := strings.Cut(identity, inventory.LineageMark)
	return place
}
