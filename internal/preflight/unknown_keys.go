package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var unknownKeys = rule{reconcile.Rule{
	ID: "plan-unknown-keys", Severity: reconcile.Warning,
	Fires: "A for_each or count hangs on an endpoint's ENI set, which is unknown at creation and after a subnet change. " +
		"It is info while the plan leaves the endpoint's ENIs alone, or leaves the block out with -target.",
	Quiet: "The keys are fixed and only the values come from the ENI set, or the plan catches up with a move made outside Terraform.",
	Fix:   "Repeat over the endpoint's subnets, under keys that are written in the configuration.",
}, checkUnknownKeys}

func checkUnknownKeys(m *model) []problem {
	var problems []problem
	for _, s := range m.stalls {
		if s.on.Data {
			continue
		}
		p := m.keyedByENIs(s, m.moveOf(s.on).describe()+", so its "+eniSet+" is unknown, and ")
		p.impact, p.failsPlan = "Terraform cannot plan it: Invalid "+s.block.Repeat+" argument.", true
		if m.plan.Incomplete && !m.plan.Errored {
			p.severity, p.impact = reconcile.Info, "This plan leaves it out, so it takes a second apply."
		}
		problems = append(problems, p)
	}
	for _, b := range m.plan.Blocks {
		if b.Repeat == "" {
			continue
		}
		for _, module := range m.instancesOfModule(b.Parent) {
			if p, ok := m.expandedByENIs(b, module); ok {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// expandedByENIs judges a block that the plan did expand over an ENI set.
func (m *model) expandedByENIs(b *block, module modulePath) (problem, bool) {
	endpoints, through := m.eniSetsOf(b, module)
	if len(endpoints) == 0 {
		return problem{}, false
	}
	keys := m.keysOf(b, module)
	e := first(endpoints, func(e *instance) bool {
		if len(keys) == 0 || e.after.IsUnknown(eniSet) || !e.remains() {
			return false
		}
		if b.Repeat == "count" {
			// Behind a local, the number of subnets would look the same.
			return through == "" && len(keys) == len(e.after.ENIs)
		}
		return slices.ContainsFunc(e.after.ENIs, func(id string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, id) })
		})
	})
	if e == nil {
		return problem{}, false
	}
	s := stall{block: b, module: module, on: e, through: through}
	if mv := m.moveOf(e); mv.count(kept) < len(mv.subnets) || !slices.Equal(e.before.Subnets, e.after.Subnets) {
		p := m.keyedByENIs(s, mv.describe()+", but its "+eniSet+" is planned as it was, and ")
		p.impact = "It is expanded for the old ENIs, so the new ones are left out."
		return p, true
	}
	p := m.keyedByENIs(s, "AWS chooses the "+eniSet+" of "+e.String()+", and ")
	p.severity, p.impact = reconcile.Info, "This plan is not affected, but one that creates the endpoint or changes its subnets will fail."
	return p, !m.movedByHand(e)
}

// keysOf returns the keys that b has after the apply, in one instance of its module.
func (m *model) keysOf(b *block, module modulePath) []string {
	var keys []string
	for _, path := range filter(m.modules[b.Address], module.Beside) {
		keys = append(keys, path[len(path)-1].Key)
	}
	for _, in := range m.beside(b, module) {
		if in.action != tfstate.Delete {
			keys = append(keys, in.Key)
		}
	}
	return keys
}

func (m *model) keyedByENIs(s stall, because string) problem {
	address := s.address()
	return problem{root: m.subjectOf(s.on), about: []string{address}, at: m.location(address),
		title:    fmt.Sprintf("The %s of %s hangs on the ENIs of %s", s.block.Repeat, address, s.on),
		cause:    fmt.Sprintf("%sthe %s of %s hangs on that set%s.", because, s.block.Repeat, address, by(s.through)),
		expected: "keys that are known before the apply", actual: s.on.String() + "." + eniSet,
		chain: nonEmpty(s.on.String(), s.through, address),
		fix:   m.rewriteFor(s.on).steps(s.block, s.module)}
}
