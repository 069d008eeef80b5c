package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// A title gives the effect by name and then the cause, as in "api.corp.internal is down: endpoint execute-api is gone".
// It holds no count of targets and no health state, which change while an outage stays the same.

// lead returns the finding that speaks for an incident.
func (in *incident) lead() *rules.Finding {
	// What is only worth a mention does not give a graver incident its title.
	first := in.findings[max(0, slices.IndexFunc(in.findings, func(f finding) bool { return f.Severity != results.Info }))].verdict
	// One rule can fire on the root and on what went with it, as on a listener and its rules.
	for _, f := range in.findings {
		if f.verdict.Rule == first.Rule && f.Resource == first.Cause.ID && f.Severity != results.Info {
			return f.verdict
		}
	}
	return first
}

// loss is how much of a subject's traffic an incident costs. A greater one is worse.
type loss int

const (
	noLoss loss = iota
	someRequests
	someClients
	allRequests
)

var lossWords = map[loss]string{someRequests: "degraded", someClients: "down for some clients", allRequests: "down"}

// lossOn says what the incident's own faults cost on one of its paths, and to what.
func (in *incident) lossOn(ix *topology.Index, p *auditedPath) (loss, []paths.Subject) {
	faults := in.faults[p]
	if len(faults) == 0 || !p.model.InUse || p.model.Status == results.StatusOK {
		return noLoss, nil
	}
	worst := someRequests
	var names []paths.Subject
	for _, f := range faults {
		if f.node.Kind != results.StageDNSName || f.node.Within == p.model.ID {
			continue
		}
		// A name fails alone, whatever the path's other names do.
		for _, s := range f.stages {
			names, worst = append(names, paths.HostSubject(s.Name)), max(worst, lossAt(s, s.Status == results.StatusBroken))
		}
	}
	if first := faults[0].node; names != nil && (first.Kind == results.StageDNSName || worst == allRequests && !first.Breaks) {
		return worst, names
	}
	return lossAt(faults[0].node.Stage, faults[0].node.Breaks), p.model.Subjects(ix)
}

func lossAt(s *paths.Stage, stopsAll bool) loss {
	switch {
	case stopsAll:
		return allRequests
	case s.CutsOff || s.Clients && s.Status == results.StatusBroken:
		return someClients
	}
	return someRequests
}

// worstLoss returns the worst that an incident does, and all that it does it to, with the best known names first.
func (in *incident) worstLoss(ix *topology.Index) (worst loss, subjects []paths.Subject) {
	if in.severity == results.Info {
		return noLoss, nil
	}
	for _, p := range in.paths {
		switch lost, to := in.lossOn(ix, p); {
		case lost > worst:
			worst, subjects = lost, to
		case lost == worst:
			subjects = append(subjects, to...)
		}
	}
	return worst, paths.Distinct(subjects)
}

// title returns an incident's title, and the harm that the title tells of.
func (in *incident) title(ix *topology.Index, lead *rules.Finding) (string, results.Harm) {
	lost, subjects := in.worstLoss(ix)
	if lost == noLoss {
		return withNames(ix, lead.Title), ""
	}
	harm := results.HarmPartial
	if lost == allRequests {
		harm = results.HarmTotal
	}
	cause, first := withNames(ix, uncapitalised(lead.Title, in.paths)), subjects[0]
	effect := first.String() + " is"
	switch {
	case len(subjects) == 1:
		if rest, same := strings.CutPrefix(strings.TrimPrefix(cause, "the "), first.Noun+" "+first.Name+" "); same {
			cause = "its " + first.Noun + " " + rest
		}
	case len(subjects) == 2 && subjects[1].IsHost():
		effect = fmt.Sprintf("%s and %s are", first, subjects[1])
	default:
		effect = fmt.Sprintf("%s and %d more are", first, len(subjects)-1)
	}
	return fmt.Sprintf("%s %s: %s", effect, lossWords[lost], cause), harm
}

// uncapitalised fits a rule's title to follow a colon, unless it starts with a group's own name.
func uncapitalised(title string, through []*auditedPath) string {
	if slices.ContainsFunc(through, func(p *auditedPath) bool {
		return p.model.Group != nil && strings.HasPrefix(title, p.model.Group.Name+" ")
	}) {
		return title
	}
	return words.Uncapitalised(title)
}

// awsID matches an ID that stands as a word, with the remark that rules put after an endpoint's or a VPC's.
var awsID = regexp.MustCompile(`(^| )([a-z]+(?:-[a-z]+)?-[0-9a-f]{8,17})(?: \(([^ ()]+)\))?( |,|$)`)

// withNames replaces the IDs in a rule's title with what people call those resources. The incident's cause keeps the IDs.
func withNames(ix *topology.Index, title string) string {
	return awsID.ReplaceAllStringFunc(title, func(match string) string {
		parts := awsID.FindStringSubmatch(match)
		before, id, remark, after := parts[1], parts[2], parts[3], parts[4]
		name := ix.NameOf(id)
		if strings.HasPrefix(id, "vpce-") {
			name = paths.EndpointName(ix, id, remark)
		}
		if name == id {
			return match
		}
		return before + name + after
	})
}

// causeOf explains an incident. Where the title has said all that the finding does, it adds which ID and which record that is about.
func causeOf(lead *rules.Finding) string {
	if lead.Why != "" || !strings.HasPrefix(lead.Expected, "present") || lead.Actual != "gone" {
		return cmp.Or(lead.Why, lead.Message)
	}
	what := lead.Resource
	if inventory.ScopeOfARN(what).Complete() {
		what = "it"
	}
	return fmt.Sprintf("Terraform still records %s in `%s`, but AWS no longer has it.", what, lead.At[0].Address)
}
