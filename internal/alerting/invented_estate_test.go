package alerting

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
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
	severity             results.Severity
	state, cause         int
	drifted, serversDown bool
}

func newInvented(t *rapid.T, parts int) *invented {
	e := &invented{}
	for i := range parts {
		e.parts = append(e.parts, &part{name: fmt.Sprint("f", i), state: i % len(e.moves), cause: i,
			severity: rapid.SampledFrom([]results.Severity{results.Critical, results.Warning}).Draw(t, "severity")})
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

func (e *invented) truth() *judge.Report { return e.report([3]bool{}, nil) }

func (e *invented) audit(t *rapid.T, d *Dispatcher, _ []inventory.Sighting, faulty bool) *judge.Report {
	unchecked := map[string]bool{}
	for _, p := range e.parts {
		unchecked[p.name] = faulty && rapid.Bool().Draw(t, "unchecked")
	}
	d.fateOf = func(_ *judge.Report, f results.Finding) judge.Fate {
		at := slices.IndexFunc(e.parts, func(p *part) bool { return p.name == f.Resource })
		switch {
		case unchecked[f.Resource]:
			return judge.FateUnknown
		case at >= 0 && e.deleted[e.parts[at].state]:
			return judge.FateNotAudited
		}
		return judge.FateFixed
	}
	return e.report(e.deleted, unchecked)
}

func (e *invented) report(deleted [3]bool, unchecked map[string]bool) *judge.Report {
	report := &judge.Report{Coverage: coverage{}}
	for _, p := range e.parts {
		if deleted[p.state] {
			continue
		}
		id := fmt.Sprint("cause", p.cause)
		path := results.Path{ID: "path of " + p.name, Name: p.name, Status: results.StatusOK, InUse: true, Account: "111", Region: "eu-west-1"}
		switch {
		case unchecked[p.name]:
			path.Status = results.StatusUnknown
			report.Gaps = []results.Gap{{Reason: "throttled", Account: "111", Region: "eu-west-1"}}
		case p.serversDown || p.drifted && p.severity == results.Critical:
			path.Status = results.StatusBroken
		}
		path.Stages = []results.Stage{{Kind: results.StageTarget, ID: p.name, Status: path.Status}}
		if p.drifted && !unchecked[p.name] {
			path.Incidents = []string{id}
			at := slices.IndexFunc(report.Incidents, func(in results.Incident) bool { return in.ID == id })
			if at < 0 {
				at = len(report.Incidents)
				report.Incidents = append(report.Incidents, results.Incident{ID: id, Title: "Title of " + id, Account: "111", Region: "eu-west-1"})
			}
			in, where := &report.Incidents[at], results.Location{State: fmt.Sprintf("s3://bucket-%d/state-%d", e.moves[p.state], p.state)}
			in.Paths, in.Locations, in.Cause = append(in.Paths, path), append(in.Locations, where), in.Cause+" "+p.name
			if p.severity.Rank() > in.Severity.Rank() {
				in.Severity = p.severity
			}
			report.Findings = append(report.Findings, results.Finding{Rule: "rule", Severity: p.severity, Fingerprint: p.name, Incident: id,
				Account: "111", Region: "eu-west-1", Resource: p.name, Locations: []results.Location{where}})
		}
		report.Paths = append(report.Paths, path)
	}
	return report
}
