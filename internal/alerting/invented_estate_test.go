package alerting

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/reconcile"
)

// invented is an estate whose reports are written directly, so that incidents can split and merge in every way.
type invented struct {
	parts []*part
	// moves counts how often each state has moved.
	moves   [3]int
	deleted [3]bool
}

// part is a resource with a path of its own, which can drift.
type part struct {
	name                 string
	severity             reconcile.Severity
	state, cause         int
	drifted, serversDown bool
}

func newInvented(t *rapid.T, parts int) *invented {
	e := &invented{}
	for i := range parts {
		e.parts = append(e.parts, &part{name: fmt.Sprint("f", i), state: i % len(e.moves), cause: i,
			severity: rapid.SampledFrom([]reconcile.Severity{reconcile.Critical, reconcile.Warning}).Draw(t, "severity")})
	}
	return e
}

func (e *invented) actions() map[string]func(*rapid.T) {
	some := func(t *rapid.T) *part { return e.parts[rapid.IntRange(0, len(e.parts)-1).Draw(t, "part")] }
	state := rapid.IntRange(0, len(e.moves)-1)
	all := func(change func(i int, p *part)) func(*rapid.T) {
		return func(*rapid.T) {
			for i, p := range e.parts {
				change(i, p)
			}
		}
	}
	return map[string]func(*rapid.T){
		"break":           func(t *rapid.T) { some(t).drifted = true },
		"fix":             func(t *rapid.T) { some(t).drifted = false },
		"break all":       all(func(_ int, p *part) { p.drifted = true }),
		"fix all":         all(func(_ int, p *part) { p.drifted = false }),
		"merge":           func(t *rapid.T) { some(t).cause = some(t).cause },
		"merge all":       all(func(_ int, p *part) { p.cause = 99 }),
		"split":           func(t *rapid.T) { some(t).cause = rapid.IntRange(0, 20).Draw(t, "cause") },
		"split all":       all(func(i int, p *part) { p.cause = i }),
		"servers":         func(t *rapid.T) { some(t).serversDown = rapid.Bool().Draw(t, "down") },
		"move a state":    func(t *rapid.T) { e.moves[state.Draw(t, "state")]++ },
		"delete or bring": func(t *rapid.T) { e.deleted[state.Draw(t, "state")] = rapid.Bool().Draw(t, "deleted") },
	}
}

func (e *invented) heal() {
	e.deleted = [3]bool{}
	for _, p := range e.parts {
		p.drifted, p.serversDown = false, false
	}
}

func (e *invented) truth() *reconcile.Report { return e.report([3]bool{}, nil) }

func (e *invented) audit(t *rapid.T, d *Dispatcher, _ []reconcile.EndpointAddress, faulty bool) *reconcile.Report {
	unchecked := map[string]bool{}
	for _, p := range e.parts {
		unchecked[p.name] = faulty && rapid.Bool().Draw(t, "unchecked")
	}
	d.fateOf = func(_ *reconcile.Report, f reconcile.Finding) reconcile.Fate {
		at := slices.IndexFunc(e.parts, func(p *part) bool { return p.name == f.Resource })
		switch {
		case unchecked[f.Resource]:
			return reconcile.FateUnknown
		case at >= 0 && e.deleted[e.parts[at].state]:
			return reconcile.FateNotAudited
		}
		return reconcile.FateFixed
	}
	return e.report(e.deleted, unchecked)
}

func (e *invented) report(deleted [3]bool, unchecked map[string]bool) *reconcile.Report {
	report := &reconcile.Report{Coverage: coverage{}}
	for _, p := range e.parts {
		if deleted[p.state] {
			continue
		}
		id := fmt.Sprint("cause", p.cause)
		path := reconcile.Path{ID: "path of " + p.name, Name: p.name, Status: reconcile.StatusOK, InUse: true, Account: "111", Region: "eu-west-1"}
		switch {
		case unchecked[p.name]:
			path.Status = reconcile.StatusUnknown
			report.Gaps = []reconcile.Gap{{Reason: "throttled", Account: "111", Region: "eu-west-1"}}
		case p.serversDown || p.drifted && p.severity == reconcile.Critical:
			path.Status = reconcile.StatusBroken
		}
		path.Stages = []reconcile.Stage{{Kind: reconcile.StageTarget, ID: p.name, Status: path.Status}}
		if p.drifted && !unchecked[p.name] {
			path.Incidents = []string{id}
			at := slices.IndexFunc(report.Incidents, func(in reconcile.Incident) bool { return in.ID == id })
			if at < 0 {
				at = len(report.Incidents)
				report.Incidents = append(report.Incidents, reconcile.Incident{ID: id, Title: "Title of " + id, Account: "111", Region: "eu-west-1"})
			}
			in, where := &report.Incidents[at], reconcile.Location{State: fmt.Sprintf("s3://bucket-%d/state-%d", e.moves[p.state], p.state)}
			in.Paths, in.Locations, in.Cause = append(in.Paths, path), append(in.Locations, where), in.Cause+" "+p.name
			if p.severity.Rank() > in.Severity.Rank() {
				in.Severity = p.severity
			}
			report.Findings = append(report.Findings, reconcile.Finding{Rule: "rule", Severity: p.severity, Fingerprint: p.name, Incident: id,
				Account: "111", Region: "eu-west-1", Resource: p.name, Locations: []reconcile.Location{where}})
		}
		report.Paths = append(report.Paths, path)
	}
	return report
}
