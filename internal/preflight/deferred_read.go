package preflight

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/results"
)

var deferredRead = rule{results.Rule{
	ID: "plan-deferred-read", Severity: results.Warning,
	Fires: "A lookup that is deferred to the apply feeds a for_each or count that an errored or incomplete plan could not expand. " +
		"The finding names the pending change, and the depends_on or reference that deferred the read.",
	Quiet: "The plan expanded the block, or the block comes after another failure.",
	Fix:   "Pass the IDs in and remove the depends_on, or repeat over keys that are written in the configuration.",
}, checkDeferredRead}

func checkDeferredRead(m *model) []problem {
	var problems []problem
	for _, u := range m.unexpanded {
		if !u.on.Data {
			continue
		}
		lookup, address, d := u.on.Resource(), u.address(), m.deferralOf(u.on)
		clause, chain := m.explainDeferral(d)
		p := problem{root: m.rootOfDeferral(d), about: []string{address}, at: m.location(address), failsPlan: true,
			title:    "The read of " + lookup + " is deferred, so " + address + " cannot be planned",
			cause:    fmt.Sprintf("%s, so the %s of %s is unknown%s.", clause, u.block.Repeat, address, probablyThrough(u.through)),
			impact:   "Terraform cannot plan " + address + ": Invalid " + u.block.Repeat + " argument.",
			expected: "a lookup that is read while planning", actual: "deferred to the apply",
			chain: nonEmpty(append(chain, u.through, address)...), fix: m.makeKeysKnown(u, d)}
		if m.plan.Incomplete && !m.plan.Errored {
			p.impact = "This plan leaves out " + address + ", so it takes a second apply."
		}
		problems = append(problems, p)
	}
	return problems
}

func (m *model) makeKeysKnown(u unexpanded, d deferral) []step {
	if e := m.endpointBehind(u.on.block, u.module); e != nil && !e.Data {
		return m.rewriteFor(e).steps(u.block, u.module)
	}
	if d.waiter != nil {
		return m.removeDependsOn(d)
	}
	repeat, note := "count = 2", ""
	if u.block.Repeat == "for_each" {
		repeat = `for_each = toset(["first", "second"])`
	}
	if !u.block.Data && !m.visible(u.block, u.module).empty() {
		note = "Keep the existing instances with moved blocks."
	}
	summary := "Write the instances of " + u.block.Local + " into the configuration, and use " + u.on.Local() + " only in arguments"
	if u.block.Parent != nil {
		summary = "Take the instances of " + u.block.Local + " from an input, and use " + u.on.Local() + " only in arguments"
	}
	return []step{edit(u.block.Parent, summary, note).with(hclOf(u.block, repeat))}
}
