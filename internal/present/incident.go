package present

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Incident is an incident with its findings.
type Incident struct {
	results.Incident
	Findings []results.Finding
	// sharesApplies is set if the report ends with one plan and apply for each state.
	sharesApplies bool
}

// Of returns the incident of an alert. It stands alone, so its fix has every step.
func Of(a results.Alert) Incident {
	return Incident{Incident: a.Incident, Findings: a.Findings}
}

// Incidents returns a report's incidents, the most urgent first.
func Incidents(r *results.Report) []Incident {
	findings := map[string][]results.Finding{}
	for _, f := range r.Findings {
		findings[f.Incident] = append(findings[f.Incident], f)
	}
	all := make([]Incident, len(r.Incidents))
	for i, in := range r.Incidents {
		all[i] = Incident{in, findings[in.ID], len(r.Applies) > 0}
	}
	slices.SortStableFunc(all, func(a, b Incident) int { return results.CompareUrgency(a.Incident, b.Incident) })
	return all
}

// Gravest returns the highest severity among some incidents, which the most urgent one need not have.
func Gravest(incidents []results.Incident) (gravest results.Severity) {
	for _, in := range incidents {
		if in.Severity.Rank() > gravest.Rank() {
			gravest = in.Severity
		}
	}
	return gravest
}

// Tally counts incidents by severity, as in "2 critical, 1 warning".
func Tally(incidents []results.Incident) string {
	counts := map[results.Severity]int{}
	for _, in := range incidents {
		counts[in.Severity]++
	}
	var parts []string
	for _, severity := range []results.Severity{results.Critical, results.Warning, results.Info} {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return words.Join(", ", parts...)
}

// Brief is a finding, without what the rest of its incident already says.
type Brief struct {
	Severity results.Severity
	Rule     string
	// Message is empty if the cause or the table of targets says the same. Resources then
	// names what the rule fired on, and one Brief can stand for several findings.
	Message          string
	Resources        []string
	Expected, Actual string
}

// tableRules holds the rules whose findings a broken row in the table of targets tells in
// full. Any other rule keeps its message, even if its resource is in the table.
var tableRules = []string{"target-dangling", "target-missing", "target-unmanaged", "endpoint-eni-unregistered", "eni-dangling"}

// Briefs lists the findings, in their order.
func (in Incident) Briefs() []Brief {
	inTable := brokenNames(in.Path)
	type group struct {
		severity results.Severity
		rule     string
	}
	type member struct {
		group
		resource string
	}
	position, named := map[group]int{}, map[member]bool{}
	var all []Brief
	for _, f := range in.Findings {
		b := Brief{Severity: f.Severity, Rule: f.Rule}
		if inTable[f.Resource] && slices.Contains(tableRules, f.Rule) {
			key := group{f.Severity, f.Rule}
			if _, found := position[key]; !found {
				position[key], all = len(all), append(all, b)
			}
			if own := &all[position[key]]; !named[member{key, f.Resource}] {
				named[member{key, f.Resource}], own.Resources = true, append(own.Resources, f.Resource)
			}
			continue
		}
		if !f.Explains {
			b.Message = f.Message
		}
		if b.Message == "" && f.Resource != "" {
			b.Resources = []string{f.Resource}
		}
		// The table already sets what is recorded against what is live, and so does the word "gone".
		if len(in.Path) == 0 && (f.Expected != "present" || f.Actual != "gone") {
			b.Expected, b.Actual = f.Expected, f.Actual
		}
		all = append(all, b)
	}
	return all
}

// State is a state with some of its Terraform addresses.
type State struct {
	Name      string
	Addresses []string
}

// States groups locations by state, in the order in which each state first appears.
func States(locations []results.Location) []State {
	var all []State
	position, seen := map[string]int{}, map[results.Location]bool{}
	for _, at := range locations {
		if _, found := position[at.State]; !found {
			position[at.State], all = len(all), append(all, State{Name: StateName(at.State)})
		}
		if own := &all[position[at.State]]; at.Address != "" && !seen[at] {
			seen[at], own.Addresses = true, append(own.Addresses, at.Address)
		}
	}
	return all
}

// Changed says in a sentence who caused the incident, or "" if CloudTrail was not searched.
// If no call was found, lookup is a shell command that searches by hand.
func (in Incident) Changed() (sentence, lookup string) {
	c := in.Change
	switch {
	case c == nil:
		return "", ""
	case c.Call == "" && c.CutShort:
		sentence = "The search of CloudTrail was cut short before it found the call."
	case c.Call == "":
		sentence = "CloudTrail shows no matching call. Events can take minutes to appear."
	default:
		sentence = c.Call
		if !c.Time.IsZero() {
			sentence += " at " + c.Time.UTC().Format("2006-01-02 15:04:05 UTC")
		}
		if c.Identity != "" {
			sentence += " by " + c.Identity
		}
		switch c.Via {
		case "":
		case "Terraform":
			sentence += ", through Terraform"
		default:
			sentence += ", through the " + c.Via
		}
		sentence += "."
		if c.CutShort {
			sentence += " The search was cut short, so there may be other calls."
		}
	}
	if c.LookupAccount != "" {
		sentence += " Search in account " + c.LookupAccount + "."
	}
	if (Step{Script: c.Lookup}).Pasteable() {
		lookup = c.Lookup
	}
	return sentence, lookup
}
