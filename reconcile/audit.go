package reconcile

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Snapshot is all that a collector read for one audit. It is opaque.
type Snapshot = inventory.Sealed

// Audit judges a snapshot. The same snapshot and options give the same report.
func Audit(snapshot Snapshot, opts Options) *Report {
	a := run(snapshot)
	a.holdUnconfirmed()

	ignores := newIgnorer(opts)
	ignores.complete = !a.Narrowed
	var kept []*finding
	var draft Report
	for _, f := range a.findings {
		if left := ignores.findings([]Finding{f.Finding}); len(left) > 0 {
			f.Finding = left[0]
			kept, draft.Findings = append(kept, f), append(draft.Findings, f.Finding)
		}
	}
	draft.Findings = merge(draft.Findings)
	draft.Incidents = a.incidents(kept, opts.Roots)
	causes := map[string]string{}
	for _, in := range draft.Incidents {
		causes[in.ID] = in.Cause
	}
	for i, f := range draft.Findings {
		draft.Findings[i].Explains = f.Message == causes[f.Incident]
	}

	for _, gap := range a.Gaps {
		a.gaps[gap] = true
	}
	for gap := range a.gaps {
		draft.Gaps = append(draft.Gaps, Gap(gap.Reported()))
	}
	for _, notice := range a.Notices {
		draft.Notices = append(draft.Notices, Notice(notice))
	}
	draft.Summary = a.summary()
	if len(a.scopes) == 0 && len(a.otherScopes) > 0 {
		draft.Notices = append(draft.Notices, a.nothingSelected())
	}

	report := finish(draft, ignores)
	report.Coverage = a.coverage(ignores)
	return report
}

// Needs tells a collector what the rules want to know next. It is of no use to other callers.
//
// Rules simply ask for what their verdict needs, and an unanswered question
// gives no verdict. The collector answers the open questions and calls again
// until none is left, so AWS is asked for nothing that no rule uses.
func Needs(snapshot Snapshot) inventory.Needs {
	a := run(snapshot)
	needs := inventory.Needs{Seen: map[string]bool{}, States: map[string]bool{}}
	for q := range a.open {
		needs.Open = append(needs.Open, q)
	}
	visited := map[*trail]bool{}
	var gather func(*trail)
	gather = func(t *trail) {
		if !visited[t] {
			visited[t] = true
			needs.Evidence = append(needs.Evidence, t.asked...)
			for _, used := range t.uses {
				gather(used)
			}
		}
	}
	for _, f := range a.findings {
		gather(f.trail)
		needs.Seen[f.Fingerprint], needs.Seen[f.Incident] = true, true
		for _, location := range f.Locations {
			needs.States[location.State] = true
		}
	}
	return needs
}

// audit is one run of all rules over the facts as they stand.
type audit struct {
	*inventory.Facts
	index

	rule     *rule
	findings []*finding
	gaps     map[inventory.Gap]bool
	open     map[inventory.Question]bool

	// trails holds a trail for each resource, by ID, and trail is that of the one being checked.
	trails map[string]*trail
	trail  *trail
	// scopes holds those that were audited, and otherScopes those that were left out.
	scopes, otherScopes map[inventory.Scope]bool

	groups   map[string]*group
	networks map[string]*network
}

// trail records what checking one resource rested on.
type trail struct {
	asked []inventory.Question
	uses  []*trail
	// blind is set if some check of the resource could not be completed.
	blind bool
	// judged is set if this run checks the resource, and leftOut if it was told not to.
	judged, leftOut bool
}

func run(snapshot Snapshot) *audit {
	facts := inventory.Open(snapshot)
	a := &audit{Facts: facts, index: newIndex(facts), gaps: map[inventory.Gap]bool{}, open: map[inventory.Question]bool{},
		trails: map[string]*trail{}, trail: &trail{}, scopes: map[inventory.Scope]bool{}, otherScopes: map[inventory.Scope]bool{},
		groups: map[string]*group{}, networks: map[string]*network{}}
	for i := range rules {
		a.rule = &rules[i]
		a.rule.check(a)
	}
	return a
}

func (a *audit) trailOf(id string) *trail {
	t := a.trails[id]
	if t == nil {
		t = &trail{}
		a.trails[id] = t
	}
	return t
}

// on books what do asks to the resource with this ID.
func (a *audit) on(id string, do func()) {
	outer := a.trail
	a.trail = a.trailOf(id)
	do()
	a.trail = outer
}

// judge runs check for a record of the resource with this ID, if the record is
// expected to match AWS and is this run's to audit.
func (a *audit) judge(o *inventory.Origin, id string, check func()) {
	switch t := a.trailOf(id); {
	case o.Deposed:
	case !o.Auditable() || a.busy[id]:
		t.blind = true
	case !a.InScope(o.Scope):
		t.leftOut, a.otherScopes[o.Scope] = true, true
	default:
		t.judged, a.scopes[o.Scope] = true, true
		a.on(id, check)
	}
}

// ask returns what AWS said of something, as seen from a scope.
func ask[V any](a *audit, topic inventory.Topic[V], scope inventory.Scope, key string) (V, inventory.Presence) {
	return askWithin(a, topic, scope, "", key)
}

func askWithin[V any](a *audit, topic inventory.Topic[V], scope inventory.Scope, within, key string) (V, inventory.Presence) {
	q := inventory.Question{Kind: topic.Kind, Scope: scope, Within: within, Key: key}
	if !slices.Contains(a.trail.asked[max(0, len(a.trail.asked)-4):], q) {
		a.trail.asked = append(a.trail.asked, q)
	}
	answer := a.Live[q]
	switch {
	case answer.Presence == inventory.Unasked:
		a.open[q] = true
	case answer.Gap != nil:
		a.gaps[*answer.Gap] = true
	}
	a.trail.blind = a.trail.blind || !answer.Presence.Known()
	return topic.Value(answer), answer.Presence
}

// locate looks for an ID in each scope that could see it.
func locate[V any](a *audit, topic inventory.Topic[V], id string) (V, inventory.Presence) {
	var none V
	home, verdict := a.Homes[id], inventory.Absent
	if len(home.Candidates) == 0 {
		a.trail.blind = true
		return none, inventory.Unknown
	}
	for _, scope := range home.Candidates {
		switch value, presence := ask(a, topic, scope, id); presence {
		case inventory.Present, inventory.Unasked:
			return value, presence
		case inventory.Unknown:
			verdict = presence
		case inventory.Absent:
		}
	}
	if verdict == inventory.Absent && home.Guessed {
		for _, ref := range a.refs[id] {
			a.gap(inventory.Gap{Reason: inventory.GapUnplaced, State: ref.State, Account: home.Scope.Account, Region: home.Scope.Region,
				Message: id + " came from a remote state, and no audited state says " +
					"which account and region it is in. Add the state that records it with --state."})
		}
		return none, inventory.Unknown
	}
	return none, verdict
}

// gap reports that the resource being checked cannot be judged.
func (a *audit) gap(g inventory.Gap) {
	a.gaps[g], a.trail.blind = true, true
}

// holdUnconfirmed turns what only the second of two passes saw into a gap. A
// new finding in an incident that both passes saw stays.
func (a *audit) holdUnconfirmed() {
	if a.FirstSeen == nil {
		return
	}
	a.findings = slices.DeleteFunc(a.findings, func(f *finding) bool {
		if a.FirstSeen[f.Fingerprint] || a.FirstSeen[f.Incident] {
			return false
		}
		f.trail.blind = true
		a.gaps[inventory.Gap{Reason: inventory.GapUnconfirmed, Account: f.Account, Region: f.Region, Transient: true,
			Message: f.cause.id + " changed while findings were being confirmed. The next audit will judge it."}] = true
		return true
	})
}

// nothingSelected warns of a filter that leaves out everything, as the bucket's region given as --region would.
func (a *audit) nothingSelected() Notice {
	var places []string
	for scope := range a.otherScopes {
		places = append(places, scope.Account+" "+scope.Region)
	}
	if places = inventory.Sorted(places); len(places) > 5 {
		places = append(places[:5], "others")
	}
	return Notice{Reason: inventory.NoticeNothingSelected,
		Message: "Nothing was checked: --account, --region or --shard leaves out every resource. They are in " + series(places) + "."}
}

func (a *audit) summary() Summary {
	s := Summary{States: len(a.States), APICalls: a.APICalls, Scopes: len(a.scopes), StatesExcluded: a.StatesExcluded, PassedOver: a.PassedOver}
	for _, state := range a.States {
		if state.Audited {
			s.StatesAudited++
		}
	}
	for _, t := range a.trails {
		if t.judged && !t.blind {
			s.Resources++
		} else if t.leftOut && !t.judged {
			s.ResourcesExcluded++
		}
	}
	for _, g := range a.groups {
		for _, t := range g.targets {
			if t.verdict == unverified {
				s.TargetsNotVerified++
			}
		}
	}
	return s
}
