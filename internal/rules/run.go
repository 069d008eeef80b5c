package rules

import (
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// Finding is a verdict with what identifies it.
type Finding struct {
	Verdict
	Rule *Rule
	// Incident is the ID of the incident that its cause leads to.
	Fingerprint, Incident string
	Evidence              *topology.Evidence
}

// Subject is one rule's check of one resource.
type Subject struct{ Rule, ID string }

// TargetID names a target within its group, since addresses repeat between VPCs.
func TargetID(group, id string) string { return group + " " + id }

// Result is one run of all rules over the facts as they stand.
type Result struct {
	View *topology.View
	results
}

type results struct {
	*topology.Ledger
	// Findings are in the order of their rules.
	Findings []*Finding
	// Tally is nil in a run that only gathers questions.
	*Tally

	// spare is evidence that no finding kept, for the next check to reuse.
	spare *topology.Evidence
}

// Tally says what a run checked.
type Tally struct {
	// Audited holds the IDs of the resources that some rule looked at, and Excluded those that were not this run's to audit.
	Audited, Excluded      map[string]bool
	Scopes, ExcludedScopes map[inventory.Scope]bool
	// Unchecked holds the checks that could not be completed, and Skipped those that need an optional check which is off, or something that cannot be verified.
	Unchecked, Skipped map[Subject]bool
}

// Run runs every rule.
func Run(facts *inventory.Facts) *Result {
	return run(facts, false, &Tally{Audited: map[string]bool{}, Excluded: map[string]bool{},
		Scopes: map[inventory.Scope]bool{}, ExcludedScopes: map[inventory.Scope]bool{},
		Unchecked: map[Subject]bool{}, Skipped: map[Subject]bool{}})
}

func run(facts *inventory.Facts, keepQuestions bool, tally *Tally) *Result {
	view, ledger := topology.New(facts)
	ledger.KeepsQuestions = keepQuestions
	r := &Result{view, results{Ledger: ledger, Tally: tally}}
	for _, rule := range All {
		rule.check(&Pass{View: view, rule: rule, out: &r.results})
	}
	return r
}

// Needs tells a collector what the rules and the paths want to know next.
//
// Rules simply ask for what their verdict needs, and an unanswered question
// gives no verdict. The collector answers the open questions and calls again
// until none is left, so AWS is asked for nothing that goes unused.
func Needs(facts *inventory.Facts) inventory.Needs {
	r := run(facts, false, nil)
	if len(r.Open) == 0 {
		// Paths ask for little that rules do not, so they are not built in every round.
		r.View.EachPath(func(*topology.Path) {})
	}
	needs := inventory.Needs{Open: slices.Collect(maps.Keys(r.Open)), Seen: map[string]bool{}, States: map[string]bool{}}
	for _, f := range r.Findings {
		needs.Seen[f.Fingerprint], needs.Seen[f.Incident] = true, true
		for _, o := range f.At {
			needs.States[o.State] = true
		}
	}
	if len(needs.Open) == 0 && len(needs.Seen) > 0 {
		needs.Evidence = questionsBehindFindings(facts)
	}
	return needs
}

// questionsBehindFindings runs the rules once more. Noting what each conclusion asked costs too much memory and time for every round.
func questionsBehindFindings(facts *inventory.Facts) []inventory.Question {
	var evidence []*topology.Evidence
	for _, f := range run(facts, true, nil).Findings {
		evidence = append(evidence, f.Evidence)
	}
	return topology.Questions(evidence)
}
