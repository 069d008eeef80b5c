// Package results defines, once each, the types that an audit or a plan check gives. Package reconcile makes the public ones public.
package results

import (
	"slices"
	"time"
)

// Severity says how urgent a finding is.
type Severity string

// The severities, from least to most urgent.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Rank orders severities: Info is 1, Critical is 3, and any other value is 0.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Info, Warning, Critical}, s) + 1
}

// Report is the result of an audit or of a plan check. Its JSON form is the
// JSON report: every list is sorted, and none is null.
//
// Text in a report can come from state keys and Terraform addresses. Escape it
// for the medium that shows it.
type Report struct {
	SchemaVersion int        `json:"schema_version"`
	Summary       Summary    `json:"summary"`
	Incidents     []Incident `json:"incidents"`
	Findings      []Finding  `json:"findings"`
	Gaps          []Gap      `json:"gaps"`
	// Notices need attention but are neither drift nor gaps: a stale lock, an expired ignore.
	Notices []Notice `json:"notices"`
	// NotVerified lists what the audit has no means to judge, and SkippedChecks the optional checks that did not run.
	NotVerified   []Unverified   `json:"not_verified"`
	SkippedChecks []SkippedCheck `json:"skipped_checks"`
	// Applies is set if several incidents need Terraform to run. It has one plan and one apply for each
	// state, in order, and takes the place of the incidents' own steps of those two kinds.
	Applies []Step `json:"applies"`

	// Paths lists every path, healthy or not, with the broken ones first. It is not part of the JSON report.
	Paths []Path `json:"-"`
}

// Summary counts what a run saw.
type Summary struct {
	States        int `json:"states"`
	StatesAudited int `json:"states_audited"`
	Findings      int `json:"findings"`
	Gaps          int `json:"gaps"`
	APICalls      int `json:"api_calls"`
	// Scopes counts the pairs of account and region that were audited.
	Scopes int `json:"scopes"`
	// Resources counts the distinct AWS resources that were checked.
	Resources int `json:"resources"`
	// Ignored counts findings and gaps that the configuration accepts.
	Ignored int `json:"ignored"`
	// StatesExcluded and ResourcesExcluded count what the run was told to leave out.
	StatesExcluded    int `json:"states_excluded"`
	ResourcesExcluded int `json:"resources_excluded"`
	// PassedOver counts objects under a prefix or folder that are no state.
	PassedOver int `json:"passed_over"`
	// TargetsNotVerified counts targets outside their group's VPC that nothing ties to another.
	TargetsNotVerified int `json:"targets_not_verified"`
	// Paths counts the paths that were followed. PathsDown counts those that are in use and broken for a reason other than drift.
	Paths     int `json:"paths"`
	PathsDown int `json:"paths_down"`
	// Plan is set only by a plan check, in which Resources counts the plan's resources and lookups.
	Plan PlanSummary `json:"plan,omitzero"`
}

// PlanSummary counts what a plan check saw.
type PlanSummary struct {
	// Changes counts the resources that the plan creates, updates, replaces or destroys.
	Changes int `json:"changes"`
	// Shareable counts those that lose an ID, address or DNS name that another state could hold.
	Shareable int `json:"shareable"`
	// OtherStates counts the given states, less the plan's own.
	OtherStates int `json:"other_states"`
}

// Incident gathers the findings that share one cause.
type Incident struct {
	// ID depends on the cause alone, so it lasts while findings come and go.
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Harm     Harm     `json:"harm,omitempty"`
	// Title gives the effect by name, if there is Harm, and then the cause.
	Title string `json:"title"`
	// Cause says what happened, and Impact what it does to traffic or to the next apply.
	Cause  string `json:"cause"`
	Impact string `json:"impact"`
	// Steps fix the incident, in order. Fix holds the same steps as text: in an audit each is a
	// shell comment, mostly followed by a command, and in a plan check a comment and HCL.
	Steps []Step   `json:"steps"`
	Fix   []string `json:"fix"`
	// Account, Region and Resource name the AWS resource at the root of the incident.
	Account  string `json:"account"`
	Region   string `json:"region"`
	Resource string `json:"resource"`
	// Locations lists where Terraform records the resources involved.
	Locations []Location `json:"locations"`
	// Paths lists the paths that the incident lies on, with the broken ones first. Of those that an earlier incident
	// lists, it has up to ten, in brief. PathCount counts them all.
	Paths     []Path `json:"paths"`
	PathCount int    `json:"path_count"`
	// Stage is the ID of the stage at which this incident breaks or degrades the first of them. It can be empty.
	Stage string `json:"stage"`
	// Path is a view of those paths: their targets and endpoint ENIs, as recorded and as they are now.
	Path []Hop `json:"path"`
	// Chain leads from cause to effect in Terraform addresses. Only plan checks set it.
	Chain []string `json:"chain"`
	// Change says who caused the incident. It is nil unless CloudTrail was searched.
	Change *Change `json:"change,omitempty"`
}

// Change is the outcome of searching CloudTrail for the call that caused an incident.
type Change struct {
	// Call is the event's name, such as "ModifyVpcEndpoint". It is empty if none was found.
	Call string    `json:"call"`
	Time time.Time `json:"time,omitzero"`
	// Identity is who made the call. Part of it is chosen by the caller.
	Identity string `json:"identity"`
	// Via is "console", "CLI" or "Terraform", or empty for anything else.
	Via string `json:"via"`
	// CutShort is set if the search ended before it had read every event.
	CutShort bool `json:"cut_short"`
	// Lookup is a shell command that searches by hand. It is set if no call was found.
	Lookup string `json:"lookup"`
	// LookupAccount is the account in which to run it, if that is not the incident's.
	LookupAccount string `json:"lookup_account,omitempty"`
}

// Hop is one address on the path from a target group to an endpoint.
type Hop struct {
	// Group is the target group's name; it is empty for an endpoint that no group fronts.
	Group string `json:"group"`
	// Target is an address or instance ID, with its port if it is a target.
	Target   string    `json:"target"`
	Recorded Interface `json:"recorded"`
	Live     Interface `json:"live"`
	// Status is a word or two, such as "healthy", "dead address" or "not registered".
	Status string `json:"status"`
	Broken bool   `json:"broken"`
}

// Interface is an ENI and where it sits. Fields that are not known are empty.
type Interface struct {
	ENI    string `json:"eni"`
	Subnet string `json:"subnet"`
	Zone   string `json:"zone"`
}

// Location is a Terraform address in a state.
type Location struct {
	State   string `json:"state"`
	Address string `json:"address"`
}

// Finding is one rule's verdict on one AWS resource.
type Finding struct {
	Rule        string   `json:"rule"`
	Severity    Severity `json:"severity"`
	Fingerprint string   `json:"fingerprint"`
	// Incident is the ID of the incident that holds this finding.
	Incident string `json:"incident"`
	Account  string `json:"account"`
	Region   string `json:"region"`
	Resource string `json:"resource"`
	// State and Address repeat the first of Locations.
	State    string `json:"state"`
	Address  string `json:"address"`
	Message  string `json:"message"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Related lists the other AWS resources involved, such as a target's group.
	Related []string `json:"related"`
	// Locations lists every place that holds the value at fault.
	Locations []Location `json:"locations"`
	// Explains is set if the incident's Cause and Impact already say all that Message says.
	Explains bool `json:"-"`
	// Clue serves the search of CloudTrail.
	Clue Clue `json:"-"`
}

// Gap is something that could not be checked. It is neither a finding nor an all-clear.
type Gap struct {
	// Reason is a stable word such as "access-denied" or "state-unreadable".
	Reason  GapReason `json:"reason"`
	Message string    `json:"message"`
	State   string    `json:"state"`
	Account string    `json:"account"`
	Region  string    `json:"region"`
	// Call is the AWS action that failed, such as "ec2:DescribeSubnets", if one did.
	Call string `json:"call"`
	// Transient marks a gap that a routine rollout opens and closes, such as an apply in flight.
	Transient bool `json:"transient"`
}

// Notice is a remark about the run itself.
type Notice struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	State   string `json:"state"`
}

// Family says what a rule looks at.
type Family string

// Audit rules compare states with AWS, and plan rules check a plan.
const (
	FamilyAudit Family = "audit"
	FamilyPlan  Family = "plan"
)

// Rule documents one rule.
type Rule struct {
	ID     string `json:"id"`
	Family Family `json:"family"`
	// Severity is the rule's usual severity.
	Severity Severity `json:"severity"`
	// Fires, Quiet and Fix say in a sentence or two when the rule fires, when it does not, and what to do.
	Fires string `json:"fires"`
	Quiet string `json:"quiet"`
	Fix   string `json:"fix"`
}

// FindingsOf returns the findings of the incident with the given ID, most severe first.
func (r *Report) FindingsOf(incident string) []Finding {
	var found []Finding
	for _, f := range r.Findings {
		if f.Incident == incident {
			found = append(found, f)
		}
	}
	return found
}
