package memory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

const (
	// maxHolds bounds, in grace periods, how long a state that is rewritten again and again holds back a warning.
	maxHolds = 3
	// maxOverlap bounds how far ahead a record is taken for the work of a newer run, rather than of a wrong clock.
	maxOverlap = time.Hour
)

// Run is one audit as one destination sees it.
type Run struct {
	// Name describes what the run audits. Runs with the same name fail and recover as one.
	Name string
	// Now is when the audit began.
	Now time.Time
	// Coverage may be nil, which vouches for nothing.
	Coverage reconcile.Coverage
	// Seen holds an AlertNew for every incident and an AlertGap for every gap, wherever they are routed.
	Seen []reconcile.Alert
	// Routed reports whether the destination wants to hear of one of Seen.
	Routed func(reconcile.Alert) bool
	// Shard is the run's index among Shards.
	Shard, Shards int

	RemindAfter time.Duration
	Grace       time.Duration
}

// Silence counts the incidents that are routed to a destination, and are no news to it.
type Silence struct {
	// Told have been announced, and Held wait out the grace period, the last of them until HeldUntil.
	Told, Held int
	HeldUntil  time.Time
}

// Decide brings a destination's open incidents and gaps up to date with a run,
// and returns what the destination has yet to hear.
func (m *Memory) Decide(destination string, run Run) ([]reconcile.Alert, Silence) {
	run.Now = run.Now.UTC()
	l := m.ledger(destination)
	news, silence := l.decideIncidents(run)
	news = append(news, l.decideGaps(run)...)
	if since, failed := l.Failures[Key(run.Name)]; failed && !run.before(since) {
		news = append(news, reconcile.Alert{Kind: reconcile.AlertRecovered, Run: run.Name, Since: since})
	}
	return news, silence
}

// Failing reports whether a destination has heard that the named run fails.
func (m *Memory) Failing(destination, run string) bool {
	_, failing := m.ledger(destination).Failures[Key(run)]
	return failing
}

// before reports whether t is the time of a newer run that overtook this one.
func (r Run) before(t time.Time) bool {
	return t.After(r.Now) && t.Sub(r.Now) <= maxOverlap
}

func (l *ledger) decideIncidents(run Run) (news []reconcile.Alert, silence Silence) {
	var seen []reconcile.Alert
	for _, a := range run.Seen {
		if a.Kind == reconcile.AlertNew && len(a.Findings) > 0 {
			seen = append(seen, a)
		}
	}
	l.reattribute(seen)

	current := map[string]bool{}
	for _, a := range seen {
		current[a.Incident.ID] = true
		in, known := l.Incidents[a.Incident.ID]
		routed := run.Routed(a)
		if !known && !routed {
			continue
		}
		in.see(a, run)
		in.trackOutages(run)
		if routed {
			switch kind, heldUntil := in.news(a, run); {
			case kind != "":
				a.Kind, a.Since, a.Threads = kind, in.Since, slices.Clone(in.Told.Threads)
				news = append(news, a)
			case heldUntil.IsZero():
				silence.Told++
			default:
				silence.Held++
				silence.HeldUntil = latest(silence.HeldUntil, heldUntil)
			}
		}
		l.Incidents[a.Incident.ID] = in
	}

	for _, id := range slices.Sorted(maps.Keys(l.Incidents)) {
		if current[id] {
			continue
		}
		in := l.Incidents[id]
		left, ignored := in.unsettled(run)
		switch {
		case len(left) > 0:
			in.setFindings(left, run.Now)
			in.trackOutages(run)
			l.Incidents[id] = in
		case in.Told.At.IsZero():
			delete(l.Incidents, id)
		default:
			// The findings stay until Record, so that only a run that checked them announces the end.
			news = append(news, in.ending(id, ignored))
		}
	}
	return news, silence
}

// reattribute files remembered findings under the incidents that hold them now.
// A record whose ID is gone moves whole. An incident that splits off a record
// inherits what was told, so that it is not announced again.
func (l *ledger) reattribute(seen []reconcile.Alert) {
	old := maps.Clone(l.Incidents)
	holders := map[string][]string{}
	for id, in := range old {
		for _, f := range in.Findings {
			holders[f.Fingerprint] = append(holders[f.Fingerprint], id)
		}
	}
	current := map[string]bool{}
	for _, a := range seen {
		current[a.Incident.ID] = true
	}
	for _, a := range seen {
		var sources []string
		for _, f := range a.Findings {
			sources = append(sources, holders[f.Fingerprint]...)
		}
		for _, id := range sorted(sources) {
			if id == a.Incident.ID {
				continue
			}
			from, to := old[id], l.Incidents[a.Incident.ID]
			if _, unclaimed := l.Incidents[id]; unclaimed && !current[id] {
				to.Findings = slices.Concat(to.Findings, from.Findings)
				delete(l.Incidents, id)
			} else if _, known := old[a.Incident.ID]; known {
				continue
			} else {
				from.Told.Threads = nil
			}
			to.Since, to.Held = earliest(to.Since, from.Since), earliest(to.Held, from.Held)
			to.Changed = latest(to.Changed, from.Changed)
			to.Told.add(from.Told)
			l.Incidents[a.Incident.ID] = to
		}
	}
}

// see sets the findings to those of a, plus the remembered ones that the run did not settle.
func (in *incident) see(a reconcile.Alert, run Run) {
	fresh := findingsOf(a, run.Coverage)
	states := map[string][]string{}
	for _, f := range fresh {
		states[f.Fingerprint] = f.States
	}
	left, _ := in.unsettled(run)
	// One fingerprint can be kept twice, when runs over different states each see it.
	left = slices.DeleteFunc(left, func(f finding) bool {
		now, again := states[f.Fingerprint]
		return again && subset(f.States, now)
	})
	in.setFindings(append(fresh, left...), run.Now)
	in.Title, in.Account, in.Region, in.Resource = a.Incident.Title, a.Incident.Account, a.Incident.Region, a.Incident.Resource
	in.Since = earliest(in.Since, run.Now)
}

// unsettled returns the remembered findings that the run cannot vouch for, and whether any other is now ignored.
func (in *incident) unsettled(run Run) (left []finding, ignored bool) {
	if run.Coverage == nil || run.before(in.Changed) {
		return slices.Clone(in.Findings), false
	}
	for _, f := range in.Findings {
		if run.Coverage.Accepted(f.Fingerprint) {
			ignored = true
		} else if !run.Coverage.Checked(f.restore()) {
			left = append(left, f)
		}
	}
	return left, ignored
}

func (in *incident) setFindings(findings []finding, now time.Time) {
	order := func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Fingerprint, b.Fingerprint), slices.Compare(a.States, b.States))
	}
	same := func(a, b finding) bool { return order(a, b) == 0 }
	slices.SortStableFunc(findings, order)
	findings = slices.CompactFunc(findings, same)
	if !slices.EqualFunc(in.Findings, findings, same) {
		in.Changed = latest(in.Changed, now)
	}
	in.Findings = findings
}

// trackOutages notes which announced critical findings have left Findings, and
// forgets those that left a grace period ago, so that their return is news.
func (in *incident) trackOutages(run Run) {
	holds := map[string]bool{}
	for _, f := range in.Findings {
		holds[f.Fingerprint] = holds[f.Fingerprint] || f.Severity == reconcile.Critical
	}
	for fingerprint, o := range in.Told.Critical {
		switch {
		case !o.Gone.IsZero() && !run.before(o.Gone) && run.Now.Sub(o.Gone).Abs() >= run.Grace:
			delete(in.Told.Critical, fingerprint)
		case holds[fingerprint]:
			in.Told.Critical[fingerprint] = outage{}
		case o.Gone.IsZero():
			in.Told.Critical[fingerprint] = outage{Gone: run.Now}
		}
	}
}

// news returns the kind of alert that is due, if any, or else until when the grace period holds one back.
func (in *incident) news(a reconcile.Alert, run Run) (kind reconcile.AlertKind, heldUntil time.Time) {
	kind = reconcile.AlertWorse
	unheard := func(f reconcile.Finding) bool {
		_, heard := in.Told.Critical[f.Fingerprint]
		return f.Severity == reconcile.Critical && !heard
	}
	switch {
	case in.Told.At.IsZero():
		kind = reconcile.AlertNew
	case a.Incident.Severity.Rank() > in.Told.Severity.Rank(), slices.ContainsFunc(a.Findings, unheard):
	default:
		in.Held = time.Time{}
		if in.Told.Partly || run.RemindAfter > 0 && run.Now.Sub(in.Told.At) >= run.RemindAfter {
			return reconcile.AlertReminder, time.Time{}
		}
		return "", time.Time{}
	}
	if settled := run.settled(a.Incident); a.Incident.Severity != reconcile.Critical && settled.After(run.Now) {
		in.Held = earliest(in.Held, run.Now)
		if until := earliest(settled, in.Held.Add(maxHolds*run.Grace)); until.After(run.Now) {
			return "", until
		}
	}
	return kind, time.Time{}
}

// settled returns when the grace period ends for the last written of an incident's states, or the zero time.
func (r Run) settled(in reconcile.Incident) (end time.Time) {
	if r.Grace <= 0 || r.Coverage == nil {
		return end
	}
	for _, at := range in.Locations {
		if modified := r.Coverage.Modified(at.State); !modified.IsZero() {
			end = latest(end, modified.Add(r.Grace))
		}
	}
	return end
}

func (in *incident) ending(id string, ignored bool) reconcile.Alert {
	a := reconcile.Alert{Kind: reconcile.AlertResolved, Since: in.Since, Threads: slices.Clone(in.Told.Threads),
		Incident: reconcile.Incident{ID: id, Severity: in.Told.Severity, Title: in.Title,
			Account: in.Account, Region: in.Region, Resource: in.Resource}}
	if ignored {
		a.Kind = reconcile.AlertIgnored
	}
	return a
}

func (l *ledger) decideGaps(run Run) []reconcile.Alert {
	var news []reconcile.Alert
	open := map[string]bool{}
	for _, a := range run.Seen {
		if a.Kind != reconcile.AlertGap || a.Gap.Transient {
			continue
		}
		key := gapKey(a.Gap)
		if _, known := l.Gaps[key]; !known && !open[key] && run.Routed(a) {
			news = append(news, a)
		}
		open[key] = true
	}
	for key, g := range l.Gaps {
		if open[key] {
			g.suffer(run)
		} else if run.Coverage != nil && !run.before(g.Since) &&
			run.Coverage.Closed(reconcile.Gap{Reason: g.Reason, State: g.State, Account: g.Account, Region: g.Region, Call: g.Call}) {
			// A shard that no longer exists would keep the gap open for good.
			g.Shards = slices.DeleteFunc(g.Shards, func(shard int) bool { return shard == run.Shard || shard >= run.Shards })
			if len(g.Shards) == 0 {
				delete(l.Gaps, key)
				continue
			}
		}
		l.Gaps[key] = g
	}
	return news
}

func (g *gap) suffer(run Run) {
	if g.Account == "" {
		g.Shards = sorted(append(g.Shards, run.Shard))
	}
}

// gapKey leaves out the message, which can hold request IDs and times.
func gapKey(g reconcile.Gap) string {
	return Key(g.Reason, g.State, g.Account, g.Region, g.Call)
}
