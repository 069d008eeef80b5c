package alerting

import (
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// leftovers sorts the remembered findings that a run did not raise by what became of them.
type leftovers struct {
	unknown, ignored, notAudited, fixed []finding
}

// kept returns those that were not fixed. They stay in the record, since they decide how it ends.
func (l leftovers) kept() []finding { return slices.Concat(l.unknown, l.ignored, l.notAudited) }

func (in *incident) review(findings []finding, run Run) (l leftovers) {
	type question struct{ set, account, region string }
	setFates := map[question]judge.Fate{}
	fateOf := func(f finding) judge.Fate {
		if run.overtakenAt(in.Changed) {
			return judge.FateUnknown
		}
		set, q := in.StateSets[f.StateSet], question{f.StateSet, f.Account, f.Region}
		if _, asked := setFates[q]; !asked && len(set) > 0 {
			setFates[q] = run.fateOf(finding{circumstances: circumstances{Account: f.Account, Region: f.Region, States: set.sortedKeys()}})
		}
		if len(set) > 0 && setFates[q] == judge.FateUnknown {
			return judge.FateUnknown
		}
		f.States = in.statesOf(f)
		return run.fateOf(f)
	}
	for _, f := range findings {
		switch fate := fateOf(f); {
		case run.Coverage != nil && run.Coverage.Accepted(f.Fingerprint):
			l.ignored = append(l.ignored, f)
		case fate == judge.FateUnknown:
			l.unknown = append(l.unknown, f)
		case fate == judge.FateNotAudited:
			l.notAudited = append(l.notAudited, f)
		default:
			l.fixed = append(l.fixed, f)
		}
	}
	return l
}

// statesOf returns a finding's own states or, if it has none on record, its incident's.
func (in *incident) statesOf(f finding) []string {
	if len(f.States) > 0 {
		return f.States
	}
	return in.StateSets[f.StateSet].sortedKeys()
}

// observe updates a record from a sighting. It returns what became of the findings that the run did not raise.
func (in *incident) observe(s *sighting, m *matching, run Run) leftovers {
	fresh := make(map[string]finding, len(s.Findings))
	var findings, absent, copies, lowered []finding
	set := in.addStateSet(run.statesOf(s.Alert))
	for _, f := range s.Findings {
		own := run.stored(f)
		own.StateSet, own.Raised = set, day(run.Now)
		fresh[f.Fingerprint] = own
	}
	for _, f := range in.Findings {
		switch holder := m.byFingerprint[f.Fingerprint]; {
		case holder == nil:
			absent = append(absent, f)
		case holder == s && run.lacksState && f.Severity != results.Info && fresh[f.Fingerprint].Severity == results.Info:
			// Some rules report at info what a state that could not be read might explain. That is no improvement.
			fresh[f.Fingerprint], lowered = f, append(lowered, f)
		case holder == s:
			// Runs over different states can each raise one fingerprint, and each has to see it end.
			if !subset(f.States, fresh[f.Fingerprint].States) {
				copies = append(copies, f)
			}
		case !holder.remembered():
			// No other message will tell this destination of its end.
			findings = append(findings, f)
		}
	}
	left := in.review(absent, run)
	// A finding that no run can check would otherwise keep an incident that recurs from ever ending.
	forgotten := func(f finding) bool { return !f.Raised.IsZero() && day(run.Now).Sub(f.Raised) > retention }
	left.unknown, copies = slices.DeleteFunc(left.unknown, forgotten), slices.DeleteFunc(copies, forgotten)
	standing := slices.AppendSeq(slices.Grow(findings, len(fresh)), maps.Values(fresh))
	in.setFindings(slices.Concat(standing, left.kept(), in.review(copies, run).unknown), run)
	left.unknown = append(left.unknown, lowered...)
	in.Title, in.Account, in.Region, in.Resource = s.Incident.Title, s.Incident.Account, s.Incident.Region, s.Incident.Resource
	in.Since = earliest(in.Since, run.Now)
	touch(&in.Checked, run.Now)
	in.setPaths(s, m, len(left.unknown) > 0, run)
	in.Causes = sorted(slices.Concat(in.Causes, causesOf(s.Findings)))
	in.trackOutages(standing, left, run)
	in.Told.easeLosses(run)
	return left
}

func (in *incident) setFindings(findings []finding, run Run) {
	same := func(a, b finding) bool { return compareFindings(a, b) == 0 }
	slices.SortFunc(findings, compareFindings)
	findings = slices.CompactFunc(findings, same)
	if !slices.EqualFunc(in.Findings, findings, same) {
		in.Changed = latest(in.Changed, run.Now)
	}
	in.Findings = findings
	used := map[string]bool{}
	for _, f := range findings {
		used[f.StateSet] = true
	}
	maps.DeleteFunc(in.StateSets, func(key string, _ stateSet) bool { return !used[key] })
}

func (in *incident) addStateSet(set stateSet) (key string) {
	key = Key(set.sortedKeys()...)[:8]
	in.StateSets.put(key, set)
	return key
}

// setPaths lists the incident's paths, and those that it had before and that are
// still broken with no other incident to say so. If keep is set, it drops none.
func (in *incident) setPaths(s *sighting, m *matching, keep bool, run Run) {
	toldElsewhere := func(id string) bool {
		other := m.byID[id]
		return other != nil && other != s && other.remembered()
	}
	own := map[string]bool{}
	for _, p := range s.Incident.Paths {
		own[p.ID] = true
		if _, known := in.Paths[p.ID]; !known || !in.hidden(p) {
			in.Paths.put(p.ID, brokenStages(p))
		}
	}
	maps.DeleteFunc(in.Paths, func(id string, _ []results.StageKind) bool {
		p := run.Paths[id]
		down := isDown(p) || in.hidden(p)
		return !own[id] && !keep && (!down || slices.ContainsFunc(p.Incidents, toldElsewhere))
	})
}

func brokenStages(p results.Path) []results.StageKind {
	kinds := []results.StageKind{}
	for _, stage := range p.Stages {
		if p.Status == results.StatusBroken && stage.Status == results.StatusBroken {
			kinds = append(kinds, stage.Kind)
		}
	}
	return sorted(kinds)
}

// hidden reports whether the run could not check the part of a path that was broken.
func (in *incident) hidden(p results.Path) bool {
	was := in.Paths[p.ID]
	if len(was) == 0 || p.Status != results.StatusUnknown {
		return false
	}
	checked := map[results.StageKind]bool{}
	for _, stage := range p.Stages {
		checked[stage.Kind] = checked[stage.Kind] || stage.Status != results.StatusUnknown
	}
	return slices.ContainsFunc(was, func(kind results.StageKind) bool { return !checked[kind] })
}

// trackOutages notes which announced critical findings are not among those that stand, and
// forgets one whose return is news. A return within the grace period is none. Within
// the flap window the first is news, and marks the incident as flapping.
func (in *incident) trackOutages(standing []finding, left leftovers, run Run) {
	holds, wasFlapping := map[string]bool{}, in.Flapping
	for _, f := range standing {
		holds[f.Fingerprint] = holds[f.Fingerprint] || f.Severity == results.Critical
	}
	// A copy that this run cannot check must not hide the next outage, if the copy that it can check is gone.
	unsure := map[string]bool{}
	for _, f := range left.kept() {
		unsure[f.Fingerprint] = true
	}
	for _, f := range left.fixed {
		delete(unsure, f.Fingerprint)
	}
	for fingerprint, o := range in.Told.Critical {
		switch gone := !o.Gone.IsZero(); {
		case !gone && unsure[fingerprint]:
		case !gone && !holds[fingerprint]:
			in.Told.Critical[fingerprint] = announcedOutage{Gone: run.Now}
		case !gone || run.overtakenAt(o.Gone):
		case !run.within(max(run.Grace, run.FlapWindow), o.Gone):
			delete(in.Told.Critical, fingerprint)
		case !holds[fingerprint]:
		case run.within(run.Grace, o.Gone) || wasFlapping:
			in.Told.Critical[fingerprint] = announcedOutage{}
		default:
			delete(in.Told.Critical, fingerprint)
			in.Flapping = true
		}
	}
}

// subset takes sorted lists.
func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(s string) bool {
		_, found := slices.BinarySearch(whole, s)
		return !found
	})
}
