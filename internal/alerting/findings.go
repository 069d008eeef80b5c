package alerting

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/results"
)

// finding holds what Report.FateOf needs.
type finding struct {
	verdict
	circumstances
}

// verdict is what tells a finding from the others on its target group or endpoint.
type verdict struct {
	Fingerprint string           `json:"fingerprint"`
	Rule        string           `json:"rule"`
	Severity    results.Severity `json:"severity"`
	Resource    string           `json:"resource,omitempty"`
}

// circumstances are what several findings often share.
type circumstances struct {
	Account string   `json:"account,omitempty"`
	Region  string   `json:"region,omitempty"`
	Related []string `json:"related,omitempty"`
	// States are the identities of the states in the finding's own locations.
	States []string `json:"states,omitempty"`
	// StateSet is the key of all the incident's states when the finding was last raised. A finding can need a state that it does not name.
	StateSet string `json:"state_set,omitempty"`
	// Raised is the last day on which a run raised it.
	Raised time.Time `json:"raised,omitzero"`
}

// findingList is sorted by compareFindings. In its stored form, findings with the same circumstances share them.
type findingList []finding

type storedFindings struct {
	circumstances
	Verdicts []verdict `json:"verdicts"`
}

func compareFindings(a, b finding) int {
	return cmp.Or(cmp.Compare(a.Fingerprint, b.Fingerprint), slices.Compare(a.States, b.States))
}

func (l findingList) MarshalJSONTo(out *jsontext.Encoder) error {
	type key struct {
		account, region, related, states, set string
		raised                                int64
	}
	var groups []storedFindings
	position := map[key]int{}
	for _, f := range l {
		k := key{f.Account, f.Region, strings.Join(f.Related, "\n"), strings.Join(f.States, "\n"), f.StateSet, f.Raised.Unix()}
		if _, found := position[k]; !found {
			position[k], groups = len(groups), append(groups, storedFindings{circumstances: f.circumstances})
		}
		g := &groups[position[k]]
		g.Verdicts = append(g.Verdicts, f.verdict)
	}
	return json.MarshalEncode(out, groups)
}

func (l *findingList) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	var groups []storedFindings
	if err := json.UnmarshalDecode(in, &groups); err != nil {
		return err
	}
	total := 0
	for _, g := range groups {
		total += len(g.Verdicts)
	}
	*l = make(findingList, 0, total)
	for _, g := range groups {
		for _, v := range g.Verdicts {
			*l = append(*l, finding{v, g.circumstances})
		}
	}
	slices.SortFunc(*l, compareFindings)
	return nil
}

func fingerprints(findings []finding) []string {
	list := make([]string, len(findings))
	for i, f := range findings {
		list[i] = f.Fingerprint
	}
	return list
}
