package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// verdict is what a rule says when it fires.
type verdict struct {
	// scope, resource and identity make the fingerprint, with the rule.
	scope    inventory.Scope
	resource string
	identity []string
	related  []string
	// severity overrides the rule's.
	severity Severity
	at       []*inventory.Origin

	// cause decides the incident; the zero value means the resource itself.
	cause cause
	// title heads the incident, and why explains it, if this finding leads it. An empty why means the message.
	title, why                string
	message, expected, actual string

	remedy
}

// finding is a Finding with what its incident needs to know.
type finding struct {
	Finding
	verdict
	rule  *rule
	trail *trail
}

func (a *audit) fire(v verdict) {
	v.cause = cmp.Or(v.cause, cause{v.resource, v.scope})
	f := &finding{verdict: v, rule: a.rule, trail: a.trail, Finding: Finding{
		Rule: a.rule.ID, Severity: cmp.Or(v.severity, a.rule.Severity),
		Fingerprint: Fingerprint(a.rule.ID, v.scope.Account, v.scope.Region, append([]string{v.resource}, v.identity...)...),
		Incident:    Fingerprint("incident", v.cause.scope.Account, v.cause.scope.Region, v.cause.id),
		Account:     v.scope.Account, Region: v.scope.Region, Resource: v.resource,
		Message: v.message, Expected: v.expected, Actual: v.actual,
		Related: inventory.Without(append(slices.Clone(v.related), v.cause.id), []string{"", v.resource}),
	}}
	for _, o := range v.at {
		f.Locations = append(f.Locations, Location{o.State, o.Address})
	}
	f.Locations = sortedLocations(f.Locations)
	a.findings = append(a.findings, f)
}

func at(origins ...*inventory.Origin) []*inventory.Origin { return origins }

// list joins values for a message.
func list[T any](values []T) string {
	if len(values) == 0 {
		return "none"
	}
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}

// difference says how live differs from recorded, as in "lost a and b, and gained c".
func difference[T comparable](recorded, live []T) string {
	var parts []string
	if lost := inventory.Without(recorded, live); len(lost) > 0 {
		parts = append(parts, "lost "+series(lost))
	}
	if gained := inventory.Without(live, recorded); len(gained) > 0 {
		parts = append(parts, "gained "+series(gained))
	}
	return strings.Join(parts, ", and ")
}

// series is list with "and" before the last value.
func series[T any](values []T) string {
	if last := len(values) - 1; last > 0 {
		return list(values[:last]) + " and " + list(values[last:])
	}
	return list(values)
}
