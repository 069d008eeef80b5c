package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Headline sums a report up.
type Headline struct {
	// Verdict can stand alone. Qualifier adds to a verdict that is no all-clear anyway, and can be empty.
	Verdict, Qualifier string
	// AllClear is set only if the run checked something and has nothing more to say.
	AllClear bool
}

// String returns the headline as a sentence.
func (h Headline) String() string { return words.Join("; ", h.Verdict, h.Qualifier) + "." }

// ReportHeadline returns the headline of an audit or a plan check.
func ReportHeadline(r *results.Report, plan bool) Headline {
	gaps := words.Count(len(r.Gaps), "gap") + " in what was checked"
	caveats := caveats(r)
	switch {
	case len(r.Incidents) > 0:
		verdict := fmt.Sprintf("%s (%s)", words.Count(len(r.Incidents), "incident"), Tally(r.Incidents))
		if len(r.Gaps) > 0 {
			verdict += ", and " + gaps
		}
		return Headline{Verdict: verdict, Qualifier: caveats}
	case len(r.Gaps) > 0:
		return Headline{Verdict: "Incomplete: " + gaps + ", so this is not an all-clear", Qualifier: caveats}
	case plan:
		return Headline{Verdict: words.Join(", but ", "No problem found in the plan", caveats), AllClear: caveats == ""}
	case r.Summary.Resources == 0:
		return Headline{Verdict: "Nothing to check: no resource that enidrift audits was in scope", Qualifier: caveats}
	}
	return Headline{Verdict: words.Join(", but ", "No drift found", caveats), AllClear: caveats == ""}
}

// WorstOutage names the worst thing that is down or degraded. It is "" if no incident does harm and no path in use is down.
func WorstOutage(r *results.Report) string {
	var first results.Incident
	if len(r.Incidents) > 0 {
		first = slices.MinFunc(r.Incidents, results.CompareUrgency)
	}
	if down := slices.IndexFunc(r.Paths, isDown); down >= 0 && first.Harm != results.HarmTotal {
		return "Down: " + r.Paths[down].Name
	}
	if first.Harm == "" {
		return ""
	}
	return first.Title
}

func isDown(p results.Path) bool { return p.InUse && p.Status == results.StatusBroken }

// pathsDown counts every path in use that is down, and then those of them that no incident accounts for.
func pathsDown(r *results.Report) []string {
	all := 0
	for _, p := range r.Paths {
		if isDown(p) {
			all++
		}
	}
	noDrift := r.Summary.PathsDown
	// The rest are down through drift that an ignore rule accepts, or could not all be compared.
	noIncident := max(0, len(downWithoutIncident(r))-noDrift)
	var parts, notes []string
	for i, why := range []string{"for a reason other than drift", "without an incident"} {
		if n := []int{noDrift, noIncident}[i]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s down %s", words.Count(n, "path"), isOrAre(n), why))
			notes = append(notes, fmt.Sprint(n, " ", why))
		}
	}
	if all <= noDrift+noIncident {
		return parts
	}
	total := fmt.Sprintf("%s %s down", words.Count(all, "path"), isOrAre(all))
	if len(notes) > 0 {
		total += " (" + strings.Join(notes, ", ") + ")"
	}
	return []string{total}
}

// caveats says what a reader must know before trusting a run, apart from its incidents and gaps.
func caveats(r *results.Report) string {
	parts := pathsDown(r)
	if plan := r.Summary.Plan; plan.Shareable > 0 && plan.OtherStates == 0 {
		parts = append(parts, "other states were not checked")
	}
	if parts = append(parts, unchecked(r)...); len(parts) == 0 {
		return ""
	}
	return words.Series(parts)
}

// unchecked counts what was not verified, and names the checks that did not run.
func unchecked(r *results.Report) []string {
	var parts []string
	if n := max(len(r.NotVerified), r.Summary.TargetsNotVerified); n > 0 {
		parts = append(parts, words.Count(n, "resource")+" could not be verified")
	}
	if n := len(r.SkippedChecks); n > 0 {
		names := each(r.SkippedChecks, func(c results.SkippedCheck) string { return c.Check })
		parts = append(parts, fmt.Sprintf("%s did not run (%s)", words.Count(n, "check"), strings.Join(names, ", ")))
	}
	return parts
}

// Coverage says in one line what the run saw. Counts of zero are left out.
func Coverage(r *results.Report, plan bool) string {
	s := r.Summary
	states := fmt.Sprintf("%d of %s", s.StatesAudited, words.Count(s.States, "state"))
	line := "Audited " + states
	switch {
	case plan && s.States > 0:
		line = "Checked the plan against " + states
	case plan:
		line = "Checked the plan alone, with no other state"
	}

	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, words.Count(n, noun)+rest)
		}
	}
	add(s.Resources, "resource", "")
	add(s.Plan.Changes, "change", "")
	add(s.Paths, "path", "")
	add(s.Scopes, "account/region pair", "")
	add(s.APICalls, "API call", "")
	add(s.Findings, "finding", "")
	add(len(r.Gaps), "gap", "")
	if s.Ignored > 0 {
		parts = append(parts, fmt.Sprintf("%d ignored", s.Ignored))
	}
	add(s.StatesExcluded, "state", " excluded")
	add(s.ResourcesExcluded, "resource", " excluded")
	add(s.PassedOver, "other file", " passed over")
	add(s.TargetsNotVerified, "target", " not verified")
	if len(parts) > 0 {
		line += ": " + strings.Join(parts, ", ")
	}
	if len(r.Gaps) > 0 {
		return line + ". This check is incomplete."
	}
	if plan && len(r.Incidents) == 0 {
		return line + ". " + planScope
	}
	return line + "."
}

// planScope keeps a clean plan check from reading as a promise about the whole apply.
const planScope = "It looked for closed paths, broken references, needless replacements, address conflicts, lost or dead targets, " +
	"and lookups or keys that cannot be planned. It did not ask AWS."
