package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var deferredRead = rule{reconcile.Rule{
	ID: "plan-deferred-read", Severity: reconcile.Warning,
	Fires: "A lookup that is deferred to the apply feeds a for_each or count that an errored or incomplete plan could not expand. " +
		"The finding names the pending change, and the depends_on or reference that deferred the read.",
	Quiet: "The plan expanded the block, or the block comes after another failure.",
	Fix:   "Remove the depends_on, or repeat over keys that are written in the configuration.",
}, checkDeferredRead}

// deferral is why a lookup waits for the apply.
type deferral struct {
	// pending is nil if the plan does not show the cause.
	pending *instance
	// holder is the lookup or module call whose depends_on leads to pending, and nil where a reference does.
	holder *block
	entry  tfstate.Reference
}

func checkDeferredRead(m *model) []problem {
	var problems []problem
	for _, s := range m.stalls {
		if !s.on.Data {
			continue
		}
		lookup, address, d := s.on.Resource(), s.address(), m.deferralOf(s.on)
		p := problem{root: subject{id: lookup}, about: []string{address}, at: m.location(address), failsPlan: true,
			title:    "The read of " + lookup + " is deferred, so " + address + " cannot be planned",
			impact:   "Terraform cannot plan " + address + ": Invalid " + s.block.Repeat + " argument.",
			expected: "a lookup that is read while planning", actual: "deferred to the apply",
			chain: nonEmpty(lookup, s.through, address), fix: m.undefer(s, d)}
		if m.plan.Incomplete && !m.plan.Errored {
			p.impact = "This plan leaves out " + address + ", so it takes a second apply."
		}
		p.cause = fmt.Sprintf("read of %s is deferred to the apply, so the %s of %s is unknown%s.", lookup, s.block.Repeat, address, by(s.through))
		switch {
		case d.pending == nil:
			p.cause = "The " + p.cause
		case d.holder == nil:
			p.cause = fmt.Sprintf("%s and %s refers to it, so the %s", describeChange(d.pending), lookup, p.cause)
			p.root, p.chain = m.subjectOf(d.pending), append([]string{d.pending.String()}, p.chain...)
		default:
			holder := m.addressNear(d.holder, s.on.Module)
			p.cause = fmt.Sprintf("%s and %s has depends_on = [%s], so the %s", describeChange(d.pending), holder, d.entry.Name+d.entry.Key, p.cause)
			p.root, p.chain = m.subjectOf(d.pending), append([]string{d.pending.String(), holder}, p.chain...)
		}
		problems = append(problems, p)
	}
	return problems
}

// deferralOf looks for causes in Terraform's order: an unknown argument, a depends_on, then any reference.
func (m *model) deferralOf(lookup *instance) deferral {
	arguments := m.arguments(lookup.block, argumentNames(lookup.block)...)
	for _, s := range arguments.sources {
		if in := first(m.instancesOf(s, lookup.Module), func(in *instance) bool {
			return in.after.IsUnknown(s.attribute) || s.attribute == "" && in.action.Creates()
		}); in != nil {
			return deferral{pending: in}
		}
	}
	for holder := lookup.block; holder != nil; holder = holder.Parent {
		for _, entry := range holder.DependsOn {
			if in := m.pendingAmong(m.named(holder.Parent, []tfstate.Reference{entry}), lookup.Module); in != nil {
				return deferral{in, holder, entry}
			}
		}
	}
	return deferral{pending: m.pendingSource(m.prerequisites(lookup.block), lookup.Module)}
}

// pendingAmong returns a resource with a pending change among some blocks or, failing that, among what they depend on.
func (m *model) pendingAmong(blocks []*block, module modulePath) *instance {
	search := func(blocks []*block) *instance {
		for _, b := range blocks {
			if in := first(m.beside(b, module), (*instance).pending); in != nil && !b.Data {
				return in
			}
		}
		return nil
	}
	if in := search(blocks); in != nil {
		return in
	}
	for _, b := range blocks {
		before, _ := m.upstream(b)
		if in := search(before); in != nil {
			return in
		}
	}
	return nil
}

func (m *model) undefer(s stall, d deferral) []step {
	if e := m.endpointBehind(s.on.block, s.module); e != nil && !e.Data {
		return m.rewriteFor(e).steps(s.block, s.module)
	}
	if d.holder != nil {
		var rest []string
		for _, entry := range d.holder.DependsOn {
			if m.pendingAmong(m.named(d.holder.Parent, []tfstate.Reference{entry}), s.on.Module) == nil {
				rest = append(rest, entry.Name+entry.Key)
			}
		}
		remove := edit(d.holder.Parent, "Take "+d.entry.Name+" out of depends_on, so that the lookup is read while planning",
			"Order the resources that need it by a reference, or by a depends_on of their own.")
		return []step{remove.with(hclOf(d.holder, "depends_on = ["+strings.Join(rest, ", ")+"]"))}
	}
	repeat := "count = 2"
	if s.block.Repeat == "for_each" {
		repeat = `for_each = toset(["first", "second"])`
	}
	summary, note := "Write the instances you need into the configuration, and use "+s.on.Local()+" only in arguments", ""
	if slices.ContainsFunc(m.beside(s.block, s.module), func(in *instance) bool { return !in.Data }) {
		note = "Keep the existing ones with moved blocks."
	}
	return []step{edit(s.block.Parent, summary, note).with(hclOf(s.block, repeat))}
}
