package report

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

// verdict sums a report up. Only a run that checked something, and has no gap, reads as clean.
func verdict(r *reconcile.Report, plan bool) string {
	gaps := count(len(r.Gaps), "gap")
	switch {
	case len(r.Incidents) > 0 && len(r.Gaps) > 0:
		return tally(r.Incidents) + ", and " + gaps + " in what was checked"
	case len(r.Incidents) > 0:
		return tally(r.Incidents)
	case len(r.Gaps) > 0:
		return "Incomplete: " + gaps + " in what was checked, so this is not an all-clear"
	case plan:
		return "No problem found in the plan"
	case r.Summary.Resources == 0:
		return "Nothing to check: no resource that enidrift audits was in scope"
	}
	return "No drift found"
}

// tally counts incidents, as in "3 incidents (2 critical, 1 warning)".
func tally(incidents []reconcile.Incident) string {
	counts := map[reconcile.Severity]int{}
	for _, in := range incidents {
		counts[in.Severity]++
	}
	var parts []string
	for _, severity := range []reconcile.Severity{reconcile.Critical, reconcile.Warning, reconcile.Info} {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return fmt.Sprintf("%s (%s)", count(len(incidents), "incident"), strings.Join(parts, ", "))
}

// coverage says in one line what the run saw. Counts of zero are left out.
func coverage(r *reconcile.Report, plan bool) string {
	s := r.Summary
	states := fmt.Sprintf("%d of %s", s.StatesAudited, count(s.States, "state"))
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
			parts = append(parts, count(n, noun)+rest)
		}
	}
	add(s.Resources, "resource", "")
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
	return line + "."
}

func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// capped returns the first limit items and, if there are more, a sentence that says so.
func capped[T any](items []T, limit int, noun string) (shown []T, rest string) {
	if len(items) <= limit {
		return items, ""
	}
	return items[:limit], leftOut(len(items)-limit, noun)
}

func leftOut(n int, noun string) string {
	return "Left out: " + count(n, "more "+noun) + ". The JSON report has everything."
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// labelled puts a label before a value, unless the value is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
