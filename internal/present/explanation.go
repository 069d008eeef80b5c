package present

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Explanation is what `enidrift explain` says. In its JSON form no list is null.
type Explanation struct {
	SchemaVersion int `json:"schema_version"`
	// Query is what was asked about. It is empty for a name that nothing has, which could be a pasted secret.
	Query string `json:"query"`
	// Answers has one entry for each thing that the query can mean, as an address does in each VPC.
	Answers []Answer `json:"answers"`
	// UnusedIn lists the other VPCs whose ranges contain an address: no ENI has it there, and nothing records it.
	UnusedIn []string `json:"unused_in"`
	// UnplacedHolders hold an address without showing in which VPC they mean it.
	UnplacedHolders []Holder `json:"unplaced_holders"`

	Gaps          []results.Gap          `json:"gaps"`
	SkippedChecks []results.SkippedCheck `json:"skipped_checks"`
	States        int                    `json:"states"`
	APICalls      int                    `json:"api_calls"`
}

// Existence says whether AWS has something.
type Existence string

// An address is Present if an ENI has it.
const (
	Present Existence = "present"
	Absent  Existence = "absent"
	Unknown Existence = "unknown"
)

// Answer describes one thing.
type Answer struct {
	// Kind is a few words, such as "address" or "target group".
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	Account string `json:"account"`
	Region  string `json:"region"`
	VPC     string `json:"vpc"`

	Existence Existence `json:"existence"`
	// Now is what AWS says of it. Before has a sentence for each record or memory that says otherwise.
	Now    string   `json:"now"`
	Before []string `json:"before"`

	Paths     []results.Path  `json:"paths"`
	Incidents []IncidentTitle `json:"incidents"`
	Holders   []Holder        `json:"holders"`
}

// IncidentTitle names an incident that an audit would report in full.
type IncidentTitle struct {
	ID       string           `json:"id"`
	Severity results.Severity `json:"severity"`
	Title    string           `json:"title"`
}

// Holder is a place in Terraform that holds a value.
type Holder struct {
	results.Location
	// Attribute is the top-level attribute that holds it, if that is known.
	Attribute string `json:"attribute"`
	// Role is "own", "declared", "lookup", "inline" or "mirror". It is empty if that is not known.
	Role string `json:"role"`
}

// Headline says how many answers there are. It is empty for a single one, which speaks for itself.
func (e *Explanation) Headline() string {
	var headline string
	switch n := len(e.Answers); {
	case n > 1:
		headline = fmt.Sprintf("%s has %d answers.", e.Query, n)
	case n == 1:
	case e.Query == "":
		headline = "No state records a DNS name, load balancer or target group of that name."
	case len(e.UnusedIn) == 0:
		headline = e.Query + " is in no VPC that the states show. If it is in another, name that VPC under `networks`."
	default:
		headline = "No ENI has " + e.Query + "."
	}
	if len(e.Gaps) > 0 {
		return words.Join(" ", headline, "The answer may be incomplete: see "+words.Count(len(e.Gaps), "gap")+" below.")
	}
	return headline
}

// Sections returns what was not checked.
func (e *Explanation) Sections() []Section {
	return Sections(&results.Report{Gaps: e.Gaps, SkippedChecks: e.SkippedChecks})
}

// Coverage says in one line what was read.
func (e *Explanation) Coverage() string {
	return fmt.Sprintf("Searched %s, with %s.", words.Count(e.States, "state"), words.Count(e.APICalls, "API call"))
}

// Title names the thing and its VPC, as in "Address 10.1.0.7 in vpc-1".
func (a Answer) Title() string {
	title := strings.ToUpper(a.Kind[:1]) + a.Kind[1:] + " " + a.ID
	if a.VPC == a.ID {
		return title
	}
	return words.Join(" in ", title, a.VPC)
}

var roleWords = map[string]string{"own": "its own record", "declared": "set by the configuration", "lookup": "found by a lookup",
	"inline": "set by the configuration or the provider", "mirror": "copied by the provider"}

// How says in a few words how the value got there.
func (h Holder) How() string { return roleWords[h.Role] }
