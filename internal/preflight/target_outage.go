package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var targetOutage = rule{reconcile.Rule{
	ID: "plan-target-outage", Severity: reconcile.Critical,
	Fires: "Every target of a group that stays is deregistered before its replacement is registered. Also when create_before_destroy " +
		"replaces a target with itself, which leaves it deregistered: a warning if other targets remain.",
	Quiet: "A target stays, in the plan or in another state; create_before_destroy registers other targets first; nothing replaces " +
		"the targets; the group is replaced or takes only one target; or the plan catches up with a move made outside Terraform.",
	Fix: "Make the targets known in the plan, under keys that do not change, and set create_before_destroy.",
}, checkTargetOutage}

// turnover is what a plan does to the targets of one group.
type turnover struct {
	arn, name string
	// old holds the attachments that exist, and fresh those that are created. A replaced one is in both.
	old, fresh []*instance
	// endpoint and lookup are where the targets come from, if from an endpoint.
	endpoint *instance
	lookup   *block
}

func checkTargetOutage(m *model) []problem {
	var problems []problem
	existing := filter(m.byKind[attachmentType], func(in *instance) bool { return in.before.Group != "" })
	for _, old := range groupBy(existing, func(in *instance) string { return in.before.Group }) {
		t, ok := m.turnoverOf(old)
		if !ok {
			continue
		}
		allGo := all(t.old, func(in *instance) bool { return in.action.Deletes() }) && !m.filledElsewhere(t.arn)
		createsFirst := filter(t.old, func(in *instance) bool { return in.action == tfstate.CreateThenDelete })
		if lost := filter(createsFirst, func(in *instance) bool { return m.comesBack(t, in) }); len(lost) > 0 {
			problems = append(problems, m.selfReplacement(t, lost, allGo))
		} else if allGo && len(createsFirst) == 0 && !m.catchesUp(t) {
			problems = append(problems, m.outage(t))
		}
	}
	return problems
}

// turnoverOf reports false unless the group stays, loses a target and gains one.
func (m *model) turnoverOf(old []*instance) (turnover, bool) {
	t := turnover{arn: old[0].before.Group, old: old}
	leaving := first(old, func(in *instance) bool { return in.action.Deletes() })
	group := m.byID[t.arn]
	// A target given by ARN is a function or a load balancer, and its group holds only one.
	if leaving == nil || strings.HasPrefix(leaving.before.Target, "arn:") || group != nil && !group.Data && group.action.Deletes() {
		return t, false
	}
	t.fresh = filter(m.byKind[attachmentType], func(in *instance) bool {
		return in.action.Creates() && (in.after.Group == t.arn || in.after.Group == "" && in.Resource() == leaving.Resource() && m.looksUpGroup(in))
	})
	if len(t.fresh) == 0 {
		return t, false
	}
	t.name = "the target group " + m.show(inventory.TargetGroupName(t.arn))[0]
	if group != nil {
		t.name = group.String()
	}
	if t.endpoint, t.lookup = m.feeder(leaving); t.endpoint == nil {
		t.endpoint, t.lookup = m.feeder(t.fresh[0])
	}
	return t, true
}

// looksUpGroup reports whether an attachment's group is unknown only because a lookup is deferred.
func (m *model) looksUpGroup(attachment *instance) bool {
	t := m.arguments(attachment.block, "target_group_arn")
	return len(t.sources) > 0 && len(t.locals) == 0 && all(t.sources, func(s source) bool { return s.block.Data })
}

// filledElsewhere reports whether something other than the plan's attachments gives a group targets.
func (m *model) filledElsewhere(arn string) bool {
	return slices.Contains(m.others.Filled, arn) ||
		slices.ContainsFunc(m.others.Targets, func(t inventory.Target) bool { return t.Group == arn && m.foreign(t.Origin) })
}

// comesBack reports whether one of the fresh attachments registers the very target that an old one has.
func (m *model) comesBack(t turnover, old *instance) bool {
	port := func(v tfstate.Values) int {
		if group := m.byID[t.arn]; group != nil {
			return cmp.Or(v.Port, group.before.Port)
		}
		return v.Port
	}
	return slices.ContainsFunc(t.fresh, func(in *instance) bool {
		if port(in.after) != port(old.before) {
			return false
		}
		if in.after.Target != "" {
			return in.after.Target == old.before.Target
		}
		return t.endpoint != nil && m.moveOf(t.endpoint).fateOf(old.before.Target) == kept
	})
}

// catchesUp reports whether the plan follows a change that was made outside
// Terraform. The old targets are then no picture of what serves traffic.
func (m *model) catchesUp(t turnover) bool {
	if slices.ContainsFunc(t.fresh, func(in *instance) bool { return in.after.Target == "" }) {
		return false
	}
	held := func(target string) bool {
		return slices.ContainsFunc(t.old, func(in *instance) bool { return in.before.Target == target })
	}
	if t.endpoint != nil && t.lookup != nil && !t.endpoint.pending() && !all(t.fresh, func(in *instance) bool { return held(in.after.Target) }) &&
		slices.ContainsFunc(t.old, func(in *instance) bool { return slices.Contains(in.recorded, t.lookup.Address) }) {
		return true
	}
	return slices.ContainsFunc(m.plan.Drift, func(c tfstate.Change) bool {
		if c.Address.Type == endpointType {
			return slices.ContainsFunc(inventory.Without(c.Before.SubnetAddresses, c.After.SubnetAddresses),
				func(a inventory.SubnetAddress) bool { return held(a.Address.String()) })
		}
		return c.Action == tfstate.Delete && c.Before.Group == t.arn
	})
}

// replacement fills in why some attachments are replaced. Its cause ends in a clause that the caller completes.
func (m *model) replacement(t turnover, leaving []*instance) problem {
	sample := leaving[0]
	p := problem{root: subject{t.name, inventory.ScopeOfARN(t.arn)}, at: m.locations(leaving...),
		expected: "a registered target throughout the apply", chain: []string{sample.Resource(), t.name}}
	if m.plan.Sensitive(t.arn) || m.plan.Sensitive(inventory.TargetGroupName(t.arn)) {
		p.about = []string{sample.Resource()}
	} else {
		p.root.id, p.about, p.related = t.arn, []string{t.arn}, []string{t.arn}
	}
	unknown := slices.ContainsFunc(t.fresh, func(in *instance) bool { return in.after.Target == "" })

	if t.endpoint != nil && t.endpoint.pending() {
		lookup := m.addressNear(t.lookup, sample.Module)
		p.root = m.subjectOf(t.endpoint)
		p.chain = nonEmpty(t.endpoint.String(), lookup, sample.Resource(), t.name)
		p.cause = m.moveOf(t.endpoint).describe() + ", so "
		if lookup != "" && unknown {
			p.cause += lookup + " is not read until the apply, so the targets are unknown and "
		}
	} else if origin := m.pendingSource(m.arguments(sample.block, "target_id"), sample.Module); origin != nil {
		p.chain = append([]string{origin.String()}, p.chain...)
		p.cause = describeChange(origin) + ", so "
	}
	if t.endpoint != nil && t.endpoint.remains() && unknown {
		rewrite := m.rewriteFor(t.endpoint)
		for _, same := range byResource(t.fresh) {
			p.fix = inventory.AppendNew(p.fix, rewrite.steps(same[0].block, same[0].Module)...)
		}
	}
	return p
}

// pendingSource returns an instance with a pending change that a trace takes a value from, or nil.
func (m *model) pendingSource(t *trace, module modulePath) *instance {
	for _, s := range t.sources {
		if in := first(m.instancesOf(s, module), (*instance).pending); in != nil {
			return in
		}
	}
	return nil
}

func (m *model) outage(t turnover) problem {
	p := m.replacement(t, t.old)
	p.title = "The apply leaves " + t.name + " without targets for a time"
	p.cause += "Terraform replaces every instance of " + prose(resources(t.old)) + ", and deregisters without waiting for the new targets."
	p.impact = fmt.Sprintf("%s loses %s, and has none until the new ones are registered and healthy.",
		upperFirst(t.name), plural(len(t.old), "its only target", fmt.Sprintf("%d of its %[1]d targets", len(t.old))))
	p.actual = fmt.Sprintf("%d of %[1]d deregistered first", len(t.old))
	if p.fix != nil {
		return p
	}
	for _, same := range byResource(t.old) {
		p.fix = append(p.fix, registerFirst(same, t.fresh))
	}
	return p
}

// registerFirst orders new targets before old ones. Terraform does that only within one address, hence the moves.
func registerFirst(old, fresh []*instance) step {
	b := old[0].block
	gone := filter(old, func(in *instance) bool { return in.action == tfstate.Delete })
	added := filter(fresh, func(in *instance) bool { return in.action == tfstate.Create && in.Resource() == old[0].Resource() })
	if len(gone) == len(old) && len(added) == 0 {
		return edit(b.Parent, "Keep "+b.Local+" until the new targets are healthy, and remove it in a later apply")
	}
	hcl := []string{hclOf(b, createFirst)}
	move := func(from, to *instance) {
		hcl = append(hcl, movedBlock(b, from.Key, to.Key))
		gone, added = inventory.Without(gone, []*instance{from}), inventory.Without(added, []*instance{to})
	}
	for _, from := range gone {
		if to := first(added, func(in *instance) bool { return in.after.Target == from.before.Target }); to != nil {
			move(from, to)
		}
	}
	for len(gone) > 0 && len(added) > 0 {
		move(gone[0], added[0])
	}
	return edit(b.Parent, "Register each new target before the old one goes", "This is safe only where the two differ, "+
		"so first make known in the plan any target that stays.").with(hcl...)
}

func (m *model) selfReplacement(t turnover, lost []*instance, allGo bool) problem {
	p := m.replacement(t, lost)
	p.title = "The apply deregisters targets of " + t.name + " that should stay"
	p.cause += "Terraform replaces " + prose(resources(lost)) + " with create_before_destroy: it registers a target that is already there, " +
		"then deregisters it as the old one."
	p.actual = fmt.Sprintf("%d of %d left deregistered", len(lost), len(t.old))
	p.impact = upperFirst(t.name) + " is left with no targets until the next apply, though this one succeeds."
	if !allGo || len(t.fresh) > len(lost) {
		p.severity = reconcile.Warning
		p.impact = fmt.Sprintf("%s lacks %d %s until the next apply, though this one succeeds.",
			upperFirst(t.name), len(lost), plural(len(lost), "target", "targets"))
		// Holding up a repair would cost more than the target that a second apply restores.
		if m.catchesUp(t) {
			p.severity = reconcile.Info
		}
	}
	if p.fix == nil {
		p.fix = []step{edit(lost[0].block.Parent, "Apply a second time to register the targets again", "To stop it recurring, give "+
			lost[0].Local()+" a for_each under which a target that stays keeps its key.")}
	}
	return p
}

// upperFirst starts a sentence with a group's name. An address keeps its case.
func upperFirst(name string) string {
	if rest, ok := strings.CutPrefix(name, "the "); ok {
		return "The " + rest
	}
	return name
}
