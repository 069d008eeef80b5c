package present

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Field is a value with its label, as in "account 111111111111".
type Field struct{ Label, Value string }

// Place returns the fields that say where something is. Empty ones are left out.
func Place(state, account, region string) []Field {
	if state != "" {
		state = StateName(state)
	}
	return slices.DeleteFunc([]Field{{"state", state}, {"account", account}, {"region", region}}, func(f Field) bool { return f.Value == "" })
}

// Remark is something in a report other than an incident: a gap, a notice and so on.
type Remark struct {
	// Subject is a reason such as "access-denied", or the name of what the remark is about.
	Subject string
	Place   []Field
	Message string
	States  []State
}

// Gap returns a gap as a remark.
func Gap(g results.Gap) Remark {
	place := Place(g.State, g.Account, g.Region)
	if g.Call != "" {
		place = append(place, Field{"call", g.Call})
	}
	return Remark{Subject: string(g.Reason), Place: place, Message: g.Message}
}

// SectionKind says what a section lists.
type SectionKind int

// The sections, in the order in which a report has them.
const (
	PathsDown SectionKind = iota
	Gaps
	NotVerified
	SkippedChecks
	Notices
)

// Section is a list of remarks of one kind.
type Section struct {
	Kind SectionKind
	// Title heads the list, and Noun names one of its entries.
	Title, Noun string
	Remarks     []Remark
}

// Sections returns what a report says after its incidents. No section is empty.
func Sections(r *results.Report) []Section {
	all := []Section{
		{PathsDown, "Paths that are down without an incident", "path", each(downWithoutIncident(r), func(p results.Path) Remark {
			return Remark{Subject: p.Name, Place: Place("", p.Account, p.Region), Message: p.Impact}
		})},
		{Gaps, "Not checked", "gap", each(r.Gaps, Gap)},
		{NotVerified, "Not verified", "resource", each(r.NotVerified, func(u results.Unverified) Remark {
			return Remark{Subject: u.Resource, Place: Place("", u.Account, u.Region), Message: words.Join(" ", u.Message, u.Advice), States: States(u.Locations)}
		})},
		{SkippedChecks, "Checks that did not run", "check", each(r.SkippedChecks, skippedCheck)},
		{Notices, "Notices", "notice", each(r.Notices, func(n results.Notice) Remark {
			return Remark{Subject: n.Reason, Place: Place(n.State, "", ""), Message: n.Message}
		})},
	}
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Remarks) == 0 })
}

func skippedCheck(c results.SkippedCheck) Remark {
	if c.Off {
		return Remark{Subject: c.Check, Message: "It is turned off under `checks` in the configuration."}
	}
	return Remark{Subject: c.Check, Message: "AWS denied " + words.Series(c.Denied) + ". `enidrift iam-policy` prints the policy that it needs."}
}

// downWithoutIncident returns the broken paths in use that nothing else in the report would mention.
func downWithoutIncident(r *results.Report) []results.Path {
	var down []results.Path
	for _, p := range r.Paths {
		if isDown(p) && len(p.Incidents) == 0 {
			down = append(down, p)
		}
	}
	return down
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
