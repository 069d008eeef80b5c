package judge

import (
	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// Examine runs the rules and builds the paths, for the sake of the questions that they leave open in the view's ledger.
//
// Rules simply ask for what their verdict needs, and an unanswered question gives no verdict. The collector answers
// the open questions and calls again until none is left, so AWS is asked for nothing that goes unused.
func Examine(view *topology.View) (hasFindings bool) {
	result := rules.Run(view, nil)
	if len(view.AWS.Open) == 0 {
		// Paths ask for little that rules do not, so they are not built in every round.
		for range pathsOf(result) { //nolint:revive // Building them is all that is wanted.
		}
	}
	return len(result.Findings) > 0
}

// Suspicion describes the findings of a first look, for a collector that wants to make sure of them.
type Suspicion struct {
	// Evidence holds the questions behind the findings.
	Evidence []inventory.Question
	// Seen holds their fingerprints and incident IDs, and States the names of the states that they lie in.
	Seen, States map[string]bool
}

// Suspect runs the rules once more. Noting what each conclusion asked costs too much for every round.
func Suspect(ix *topology.Index) Suspicion {
	s := Suspicion{Seen: map[string]bool{}, States: map[string]bool{}}
	view := topology.NewView(ix)
	view.AWS.KeepsQuestions = true
	var behind []*evidence.Evidence
	result := rules.Run(view, nil)
	for p, built := range evidence.Each(view.AWS, paths.NewBuilder(result.Net).All()) {
		result.CheckPath(p, built)
	}
	for _, f := range result.Findings {
		s.Seen[f.Fingerprint], s.Seen[f.Incident()], behind = true, true, append(behind, f.Evidence)
		for _, o := range f.At {
			s.States[o.State] = true
		}
	}
	s.Evidence = evidence.Questions(behind)
	return s
}
