package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
)

// ignorer applies ignore rules and notes what they matched.
type ignorer struct {
	rules []*activeIgnore
	// accepted holds the fingerprints of findings that lost a location, or all, to a rule.
	accepted     map[string]bool
	acceptedGaps int
	expired      []results.Notice
	// complete is set if the run saw everything, so that a rule with no match is surely unused.
	complete bool
}

type activeIgnore struct {
	results.Ignore
	address *regexp.Regexp
	used    bool
}

func newIgnorer(opts results.Options) *ignorer {
	ig := &ignorer{accepted: map[string]bool{}}
	for _, rule := range opts.Ignores {
		if expired(rule, opts.Now) {
			ig.expired = append(ig.expired, results.Notice{Reason: results.NoticeIgnoreExpired,
				Message: fmt.Sprintf("The ignore for %s expired on %s and no longer applies. Remove or renew it.", describe(rule), rule.Expires)})
			continue
		}
		active := &activeIgnore{Ignore: rule}
		if rule.Address != "" {
			// Addresses are full of brackets, so they cannot be globs.
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(rule.Address, "")), `\*`, `.*`)
			active.address = regexp.MustCompile(`(?s)^` + pattern + `($|[.\[])`)
		}
		ig.rules = append(ig.rules, active)
	}
	return ig
}

func expired(i results.Ignore, now time.Time) bool {
	if i.Expires == "" {
		return false
	}
	if lastDay, err := time.Parse(time.DateOnly, i.Expires); err == nil {
		return !now.Before(lastDay.AddDate(0, 0, 1))
	}
	end, err := time.Parse(time.RFC3339, i.Expires)
	return err != nil || !now.Before(end)
}

func describe(i results.Ignore) string {
	var parts []string
	for _, selector := range [][2]string{{"incident", i.Incident}, {"rule", i.Rule}, {"gap", i.Gap}, {"state", i.State}, {"address", i.Address},
		{"resource", i.Resource}, {"account", i.Account}, {"region", i.Region}} {
		if selector[1] != "" {
			parts = append(parts, selector[0]+" "+selector[1])
		}
	}
	return fmt.Sprintf("%s (%s)", strings.Join(parts, ", "), i.Reason)
}

func (r *activeIgnore) matchesPlace(state, account, region string) bool {
	return (r.State == "" || inventory.MatchState(r.State, state)) &&
		cmp.Or(r.Account, account) == account && cmp.Or(r.Region, region) == region
}

func (r *activeIgnore) matchesFinding(f results.Finding, at results.Location) bool {
	names := func(id string) bool { return id == r.Resource || inventory.TargetGroupName(id) == r.Resource }
	return r.Gap == "" && cmp.Or(r.Rule, f.Rule) == f.Rule && cmp.Or(r.Incident, f.Incident) == f.Incident &&
		r.matchesPlace(at.State, f.Account, f.Region) &&
		(r.address == nil || r.address.MatchString(at.Address)) &&
		(r.Resource == "" || names(f.Resource) || slices.ContainsFunc(f.Related, names))
}

// matches reports whether any rule satisfies test, and marks all that do as used.
func (ig *ignorer) matches(test func(*activeIgnore) bool) bool {
	matched := false
	for _, rule := range ig.rules {
		if test(rule) {
			rule.used, matched = true, true
		}
	}
	return matched
}

// findings drops ignored locations, and the findings that are left with none.
func (ig *ignorer) findings(all []results.Finding) []results.Finding {
	var kept []results.Finding
	for _, f := range all {
		ignored := func(at results.Location) bool {
			return ig.matches(func(r *activeIgnore) bool { return r.matchesFinding(f, at) })
		}
		left := slices.DeleteFunc(slices.Clone(f.Locations), ignored)
		if len(left) == 0 && (len(f.Locations) > 0 || ignored(results.Location{})) {
			ig.accepted[f.Fingerprint] = true
			continue
		}
		f.Locations = left
		kept = append(kept, f)
	}
	return kept
}

func (ig *ignorer) gaps(all []results.Gap) []results.Gap {
	return slices.DeleteFunc(all, func(g results.Gap) bool {
		accepted := ig.matches(func(r *activeIgnore) bool {
			return (r.Gap == "*" || r.Gap == string(g.Reason)) && r.matchesPlace(g.State, g.Account, g.Region)
		})
		if accepted {
			ig.acceptedGaps++
		}
		ig.complete = ig.complete && accepted
		return accepted
	})
}

// count returns how many findings and gaps are out of the report. A finding
// that is still reported from another location is not among them.
func (ig *ignorer) count(reported []results.Finding) int {
	for _, f := range reported {
		delete(ig.accepted, f.Fingerprint)
	}
	return len(ig.accepted) + ig.acceptedGaps
}

// isAuditRule reports whether an audit could raise findings with this rule selector.
func isAuditRule(id string) bool {
	return id == "" || slices.ContainsFunc(rules.All, func(r *rules.Rule) bool { return r.ID == id })
}

func (ig *ignorer) notices() []results.Notice {
	notices := ig.expired
	for _, rule := range ig.rules {
		if ig.complete && !rule.used && isAuditRule(rule.Rule) {
			notices = append(notices, results.Notice{Reason: results.NoticeIgnoreUnused,
				Message: fmt.Sprintf("The ignore for %s matched nothing. Remove it if the drift is fixed.", describe(rule.Ignore))})
		}
	}
	return notices
}
