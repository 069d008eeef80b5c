package preflight

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var targetOutage = rule{results.Rule{
	ID: "plan-target-outage", Severity: results.Critical,
	Fires: "Every target of a group that stays is deregistered before its replacement is registered, or with no replacement while a listener " +
		"still forwards to the group. Also when create_before_destroy replaces a target with itself, which leaves it deregistered: " +
		"a warning if other targets remain. Also when a group with create_before_destroy is replaced, and its attachments lack that.",
	Quiet: "A target stays, in the plan or in another state; a service or controller fills the group; create_before_destroy registers other " +
		"targets first; the group is emptied and no listener sends it requests; the group is replaced together with its listener; its one function or load balancer " +
		"is swapped; or the plan catches up with a move made outside Terraform.",
	Fix: "Make the targets known in the plan, under keys that do not change, and set create_before_destroy. " +
		"Point a listener elsewhere before you empty its group.",
}, checkTargetOutage}

// targetChange is what a plan does to the targets of one group.
type targetChange struct {
	arn, name string
	// old holds the attachments that exist, and fresh those that are created. A replaced one is in both.
	old, fresh []*instance
	targetSource
	// drifted is set if the refresh found one of the group's attachments gone.
	drifted bool
}

func checkTargetOutage(m *model) []problem {
	attachments := &selection{all: m.byKind[attachmentType]}
	created := attachments.where(search{name: "created"}, func(in *instance) bool { return in.action.Creates() })
	drifted := map[string]bool{}
	for _, c := range m.plan.Drift {
		drifted[c.Before.Group] = drifted[c.Before.Group] || c.Action == tfstate.Delete
	}
	listeners, switching := m.listenersByGroup(), m.switchingListeners()

	var problems []problem
	for _, old := range groupBy(attachments.all, func(in *instance) string { return in.before.Group }) {
		if p, found := m.emptiedBeforeSwitch(old, switching[old[0].before.Group]); found {
			problems = append(problems, p)
		}
		t, ok := m.targetChangeOf(old, created)
		if !ok {
			continue
		}
		t.drifted = drifted[t.arn]
		allGo := all(t.old, func(in *instance) bool { return in.action.Deletes() }) && !m.given.filled[t.arn]
		createsFirst := filter(t.old, func(in *instance) bool { return in.action == tfstate.CreateThenDelete })
		switch lost := m.registeredAgain(t, createsFirst); {
		case len(t.fresh) == 0:
			if allGo && len(listeners[t.arn]) > 0 && !m.mayRefill(created) && !m.catchesUp(t) {
				problems = append(problems, m.emptied(t, listeners[t.arn]))
			}
		// A target given by ARN is a function or a load balancer, and its group holds only one.
		case strings.HasPrefix(t.old[0].before.Target, "arn:"):
		case len(lost) > 0:
			problems = append(problems, m.selfReplacement(t, lost, allGo))
		case allGo && len(createsFirst) == 0 && !m.catchesUp(t):
			problems = append(problems, m.outage(t))
		}
	}
	return problems
}

// targetChangeOf reports false unless the group stays and loses a target.
func (m *model) targetChangeOf(old []*instance, created *selection) (targetChange, bool) {
	t := targetChange{arn: old[0].before.Group, old: old}
	leaving := first(old, func(in *instance) bool { return in.action.Deletes() })
	group := m.byID[t.arn]
	if t.arn == "" || leaving == nil || group != nil && !group.Data && group.action.Deletes() {
		return t, false
	}
	// An attachment whose group is looked up during the apply is taken to stay in the group that its block has now.
	groupOrResource := func(in *instance) []string {
		if in.after.Group == "" && m.looksUpGroup(in) {
			return []string{in.Resource()}
		}
		return []string{in.after.Group}
	}
	t.fresh = slices.Concat(created.having(search{name: "group"}, groupOrResource, t.arn).all,
		created.having(search{name: "group"}, groupOrResource, leaving.Resource()).all)
	t.name = "the target group " + m.show(inventory.TargetGroupName(t.arn))[0]
	if group != nil {
		t.name = group.String()
	}
	if t.targetSource = m.sourceOfTarget(leaving); t.endpoint == nil && len(t.fresh) > 0 {
		t.targetSource = m.sourceOfTarget(t.fresh[0])
	}
	return t, true
}

// looksUpGroup reports whether an attachment's group is unknown only because a lookup is deferred.
func (m *model) looksUpGroup(attachment *instance) bool {
	t := m.arguments(attachment.block, "target_group_arn")
	return len(t.sources) > 0 && len(t.locals) == 0 && all(t.sources, func(s source) bool { return s.block.Data })
}

// registeredAgain returns those of some old attachments whose very target a fresh one registers.
func (m *model) registeredAgain(t targetChange, old []*instance) []*instance {
	type registration struct {
		target string
		port   int
	}
	port := func(v *tfstate.Values) int {
		if group := m.byID[t.arn]; group != nil {
			return cmp.Or(v.Port, group.before.Port)
		}
		return v.Port
	}
	fresh := setOf(convert(t.fresh, func(in *instance) registration { return registration{in.after.Target, port(in.after)} }))
	return filter(old, func(in *instance) bool {
		if fresh[registration{in.before.Target, port(in.before)}] {
			return true
		}
		e := m.sourceOfTarget(in).endpoint
		return fresh[registration{"", port(in.before)}] && e != nil && m.moveOf(e).fateOf(in.before.Target) == kept
	})
}

// catchesUp reports whether the plan follows a change that was made outside
// Terraform. The old targets are then no picture of what serves traffic.
func (m *model) catchesUp(t targetChange) bool {
	if slices.ContainsFunc(t.fresh, func(in *instance) bool { return in.after.Target == "" }) {
		return false
	}
	held := setOf(convert(t.old, func(in *instance) string { return in.before.Target }))
	if t.endpoint != nil && t.lookup != nil && !t.endpoint.pending() && !all(t.fresh, func(in *instance) bool { return held[in.after.Target] }) &&
		slices.ContainsFunc(t.old, func(in *instance) bool { return slices.Contains(in.dependencies, t.lookup.Address) }) {
		return true
	}
	return t.drifted || slices.ContainsFunc(t.old, func(in *instance) bool {
		addr, err := netip.ParseAddr(in.before.Target)
		if err != nil || m.dead[addr] {
			return m.dead[addr]
		}
		place, _ := m.meaningOf(m.holderInPlan(in, in.before.Target), addr)
		_, lost := m.book().lost[place]
		return lost
	})
}

// replacement fills in why some attachments are replaced. Its cause ends in a clause that the caller completes.
func (m *model) replacement(t targetChange, leaving []*instance) problem {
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
		p.chain = nonEmpty(t.endpoint.name(), lookup, sample.Resource(), t.name)
		p.cause = m.moveOf(t.endpoint).describe() + ", so "
		if lookup != "" && unknown {
			p.cause += lookup + " is not read until the apply, so the targets are unknown and "
		}
	} else if origin := m.pendingSource(m.arguments(sample.block, "target_id"), sample.Module); origin != nil {
		p.chain = append([]string{origin.name()}, p.chain...)
		p.cause = describeChange(origin) + ", so "
	}
	if t.endpoint != nil && t.endpoint.remains() && unknown {
		rewrite := m.rewriteFor(t.endpoint)
		for _, same := range byResource(t.fresh) {
			p.fix = append(p.fix, rewrite.steps(same[0].block, same[0].Module)...)
		}
	}
	return p
}

func (m *model) outage(t targetChange) problem {
	p := m.replacement(t, t.old)
	p.title = "The apply leaves " + t.name + " without targets for a time"
	p.cause += "Terraform replaces every instance of " + listOf(resources(t.old)) + ", and deregisters without waiting for the new targets."
	p.impact = fmt.Sprintf("%s loses %s, and has none until the new ones are registered and healthy.",
		sentence(t.name), plural(len(t.old), "its only target", fmt.Sprintf("%d of its %[1]d targets", len(t.old))))
	p.actual = fmt.Sprintf("%d of %[1]d deregistered first", len(t.old))
	if p.fix != nil {
		p.order = edit(nil, "Make the changes below before this apply, so that the new targets are registered before the old ones go")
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
	switch {
	case len(gone) == len(old) && len(added) == 0:
		return edit(nil, "Keep "+old[0].Resource()+" until the new targets are healthy, and remove it in a later apply")
	case b.Parent != nil:
		return edit(nil, "Through the inputs of "+outermost(b).Local+", add the new targets under keys of their own, and remove the old ones in a later apply",
			"A target that is unknown until the apply must be made known first, or Terraform replaces it again.")
	}

	hcl, paired := []string{hclOf(b, createFirst)}, map[*instance]bool{}
	move := func(from, to *instance) {
		hcl, paired[from], paired[to] = append(hcl, movedBlock(b, from.Key, to.Key)), true, true
	}
	byTarget := &selection{all: added}
	for _, from := range gone {
		same := byTarget.having(search{name: "target"}, func(in *instance) []string { return []string{in.after.Target} }, from.before.Target)
		if to := first(same.all, func(in *instance) bool { return !paired[in] }); to != nil {
			move(from, to)
		}
	}
	unpaired := func(in *instance) bool { return !paired[in] }
	gone, added = filter(gone, unpaired), filter(added, unpaired)
	for i := range min(len(gone), len(added)) {
		move(gone[i], added[i])
	}
	return edit(nil, "Register each new target before the old one goes",
		"This is safe only where the two differ, so first make known in the plan any target that stays.").with(hcl...)
}

func (m *model) selfReplacement(t targetChange, lost []*instance, allGo bool) problem {
	p := m.replacement(t, lost)
	p.title = "The apply deregisters targets of " + t.name + " that should stay"
	p.cause += "Terraform replaces " + listOf(resources(lost)) + " with create_before_destroy: it registers a target that is already there, " +
		"then deregisters it as the old one."
	p.actual = fmt.Sprintf("%d of %d left deregistered", len(lost), len(t.old))
	p.impact = sentence(t.name) + " is left with no targets until the next apply, even if this one succeeds."
	if !allGo || len(t.fresh) > len(lost) {
		p.severity = results.Warning
		p.impact = fmt.Sprintf("%s lacks %d %s until the next apply, even if this one succeeds.",
			sentence(t.name), len(lost), plural(len(lost), "target", "targets"))
		// Holding up a repair would cost more than the target that a second apply restores.
		if m.catchesUp(t) {
			p.severity = results.Info
		}
	}
	if p.fix == nil {
		p.fix = []step{edit(nil, "Plan and apply a second time, and check that this registers the targets again", "To stop it recurring, give "+
			lost[0].block.Address+" a for_each under which a target that stays keeps its key.")}
	}
	return p
}
