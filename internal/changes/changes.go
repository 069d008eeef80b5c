// Package changes searches CloudTrail for the calls that caused incidents. It runs
// after the verdicts, and changes no finding, gap or coverage.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// Limit bounds the whole search, so that it never holds up an alert for long.
const Limit = 20 * time.Second

// eventHistory is how far back CloudTrail can be searched.
const eventHistory = 90 * 24 * time.Hour

// Find sets the Change of each incident in since, which maps incident IDs to the
// start of their search. It asks only in the scopes that permits allows. Change stays
// nil if no call is known to cause such an incident, or if the search is denied, which adds a notice.
func Find(ctx context.Context, session *awsread.Session, report *results.Report, since map[string]time.Time, permits func(inventory.Scope) bool) {
	ctx, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()

	cases := openCases(report, since)
	byScope := map[inventory.Scope][]*search{}
	for _, s := range searchesFor(cases) {
		if permits(s.Scope) {
			byScope[s.Scope] = append(byScope[s.Scope], s)
		}
	}
	var mu sync.Mutex
	awsread.Parallel(len(byScope), slices.Collect(maps.Values(byScope)), func(searches []*search) { run(ctx, session, searches, &mu) })

	denied := false
	for _, c := range cases {
		c.incident.Change = c.outcome()
		denied = denied || c.incident.Change == nil
	}
	if denied {
		noteDenial(report)
	}
	report.Summary.APICalls += session.Calls()
}

// incidentCase is the search for one incident's cause.
type incidentCase struct {
	incident *results.Incident
	since    time.Time
	suspects []suspect
	// found is the newest matching call so far, since that is the one whose effect AWS shows now.
	found *inventory.Event
	// culprit is the suspect that it matched, and value what it gave that suspect's setting.
	culprit *suspect
	value   []string
	// open holds the queries that may still hold an answer. denied is set if one of them was refused.
	open   map[query]bool
	denied bool
}

func openCases(report *results.Report, since map[string]time.Time) (cases []*incidentCase) {
	ruleOrder, findings := map[string]int{}, map[string][]results.Finding{}
	for i, rule := range judge.Rules() {
		ruleOrder[rule.ID] = i
	}
	for _, f := range report.Findings {
		if f.Severity != results.Info {
			findings[f.Incident] = append(findings[f.Incident], f)
		}
	}
	oldest := time.Now().Add(-eventHistory)
	for i := range report.Incidents {
		in := &report.Incidents[i]
		start, wanted := since[in.ID]
		if start.Before(oldest) {
			start = oldest
		}
		if suspects := suspectsOf(*in, findings[in.ID], ruleOrder); wanted && len(suspects) > 0 {
			// CloudTrail's times are whole seconds.
			cases = append(cases, &incidentCase{incident: in, since: start.Truncate(time.Second), suspects: suspects, open: map[query]bool{}})
		}
	}
	return cases
}

// search is one query, for all the incidents that need it.
type search struct {
	awsread.EventQuery
	waiting []*incidentCase
}

func (s *search) query() query { return query{s.Scope, s.Name} }

// searchesFor returns one search for each account, region and event name, in the order of the incidents.
func searchesFor(cases []*incidentCase) (all []*search) {
	byQuery := map[query]*search{}
	for _, c := range cases {
		for _, suspect := range c.suspects {
			if c.open[suspect.query] {
				continue
			}
			s := byQuery[suspect.query]
			if s == nil {
				s = &search{EventQuery: awsread.EventQuery{Scope: suspect.scope, Name: suspect.name, Since: c.since}}
				byQuery[suspect.query], all = s, append(all, s)
			}
			if c.since.Before(s.Since) {
				s.Since = c.since
			}
			c.open[suspect.query], s.waiting = true, append(s.waiting, c)
		}
	}
	return all
}

// run reads one scope's searches a page at a time, in turn, so that a busy event name
// does not use up the time of the others. It gives the scope up at the first failure.
func run(ctx context.Context, session *awsread.Session, queue []*search, mu *sync.Mutex) {
	for len(queue) > 0 {
		s := queue[0]
		events, more, err := session.NextEvents(ctx, &s.EventQuery)

		mu.Lock()
		s.match(events)
		switch {
		case err != nil:
			for _, unfinished := range queue {
				for _, c := range unfinished.waiting {
					c.denied = c.denied || awsread.AsFailure(err).Reason == awsread.ReasonDenied
				}
			}
			queue = nil
		case more && len(s.waiting) > 0:
			queue = append(queue[1:], s)
		default:
			for _, c := range s.waiting {
				delete(c.open, s.query())
			}
			queue = queue[1:]
		}
		mu.Unlock()
	}
}

// match hands events, newest first, to the incidents that wait for them.
func (s *search) match(events []inventory.Event) {
	for i := range events {
		e := newEvent(&events[i])
		s.waiting = slices.DeleteFunc(s.waiting, func(c *incidentCase) bool {
			done := c.consider(s.query(), e)
			if done {
				delete(c.open, s.query())
			}
			return done
		})
	}
}

// consider weighs a query's next event, and reports whether its older events no longer matter.
func (c *incidentCase) consider(q query, e event) (done bool) {
	switch {
	case e.Time.Before(c.since):
		return true
	case c.found != nil && c.culprit.query == q && c.culprit.sets != nil:
		// The console and Terraform send settings again that they do not change. The first call to send the value changed it.
		if value, sent := c.culprit.valueIn(e); sent {
			if !slices.Equal(value, c.value) {
				return true
			}
			c.found = e.Event
		}
		return false
	case c.found != nil && !e.Time.After(c.found.Time):
		return true
	}
	for i := range c.suspects {
		s := &c.suspects[i]
		if s.query != q || s.cleared {
			continue
		}
		value, sent := s.valueIn(e)
		if sent && s.passes(e) {
			c.found, c.culprit, c.value = e.Event, s, value
			return s.sets == nil
		}
		// A later call has overwritten whatever the earlier ones set, and the call that set the present value has yet to appear.
		s.cleared = sent && s.sets != nil
	}
	return false
}

// outcome is nil if the search was denied.
func (c *incidentCase) outcome() *results.Change {
	switch {
	case c.found != nil:
		return &results.Change{Call: c.found.Name, Time: c.found.Time, Identity: identityOf(c.found), Via: viaOf(c.found), CutShort: len(c.open) > 0}
	case c.denied:
		return nil
	}
	change := &results.Change{CutShort: len(c.open) > 0, Lookup: c.lookupCommand()}
	if account := c.suspects[0].scope.Account; account != c.incident.Account {
		change.LookupAccount = account
	}
	return change
}

// maxIdentity is longer than any real ARN of a caller.
const maxIdentity = 256

func identityOf(event *inventory.Event) string {
	identity := cmp.Or(event.Identity, event.InvokedBy, "an identity that CloudTrail does not name")
	if event.Identity != "" && event.InvokedBy != "" && event.InvokedBy != "AWS Internal" {
		identity = event.InvokedBy + " as " + identity
	}
	return strings.ToValidUTF8(identity[:min(len(identity), maxIdentity)], "")
}

// viaOf trusts the user agent first, since the CLI and Terraform have a console session's credentials in CloudShell.
func viaOf(event *inventory.Event) string {
	switch {
	case strings.Contains(event.UserAgent, "Terraform/"):
		return "Terraform"
	case strings.Contains(event.UserAgent, "aws-cli/"):
		return "CLI"
	case event.Console, strings.Contains(event.UserAgent, "console.amazonaws.com"), strings.Contains(event.UserAgent, "signin.amazonaws.com"):
		return "console"
	}
	return ""
}

// lookupCommand searches by hand for the likeliest call. It sets no start, since
// the change may be older than the search that failed to find it.
func (c *incidentCase) lookupCommand() string {
	s := c.suspects[0]
	return shellescape.QuoteCommand([]string{"aws", "cloudtrail", "lookup-events", "--lookup-attributes", "AttributeKey=EventName,AttributeValue=" + s.name,
		"--region", s.scope.Region, "--query", fmt.Sprintf("Events[?contains(CloudTrailEvent, `%q`)]", s.keyword)})
}

// noteDenial makes a notice even if the check is required, since a gap would change the exit code.
func noteDenial(report *results.Report) {
	report.Notices = append(report.Notices, results.Notice{Reason: results.NoticeCheckNotPermitted, Message: "The changes check was skipped where " + awsread.LookupEvents +
		" is denied. Allow it (`enidrift iam-policy` prints the policies), or set checks.changes to off."})
	slices.SortStableFunc(report.Notices, func(a, b results.Notice) int { return cmp.Compare(a.Reason, b.Reason) })
	report.SkippedChecks = append(report.SkippedChecks, results.SkippedCheck{Check: string(inventory.CheckChanges), Denied: []string{awsread.LookupEvents}})
	slices.SortFunc(report.SkippedChecks, func(a, b results.SkippedCheck) int { return cmp.Compare(a.Check, b.Check) })
}
