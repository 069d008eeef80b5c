package preflight

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var unknownKeys = rule{results.Rule{
	ID: "plan-unknown-keys", Severity: results.Warning,
	Fires: "A for_each or count is made from an endpoint's ENI set, which is unknown at creation and after a subnet change. " +
		"It is info while the plan leaves the endpoint's ENIs alone, or leaves the block out with -target.",
	Quiet: "The keys are fixed and only the values come from the ENI set, or the plan catches up with a move made outside Terraform.",
	Fix:   "Repeat over the endpoint's subnets, under keys that are written in the configuration.",
}, checkUnknownKeys}

func checkUnknownKeys(m *model) []problem {
	var problems []problem
	for _, s := range m.unexpanded {
		if s.on.Data {
			continue
		}
		p := m.keyedByENIs(s, m.moveOf(s.on).describe()+", so its "+eniSet+" is unknown, and ")
		p.impact, p.failsPlan = "Terraform cannot plan it: Invalid "+s.block.Repeat+" argument.", true
		if m.plan.Incomplete && !m.plan.Errored {
			p.severity, p.impact = results.Info, "This plan leaves it out, so it takes a second apply."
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

var eniInKey = regexp.MustCompile(`eni-[0-9a-z]+`)

// expandedByENIs judges a block that the plan did expand over an ENI set.
func (m *model) expandedByENIs(b *block, module modulePath) (problem, bool) {
	candidates, through := m.eniSetsOf(b, module)
	if len(candidates) == 0 {
		return problem{}, false
	}
	keys := m.keysOf(b, module)
	var endpoints []*selection
	for _, s := range candidates {
		s = s.where(search{name: "known ENIs"}, func(e *instance) bool { return e.remains() && len(e.after.ENIs) > 0 && !e.after.IsUnknown(eniSet) })
		switch {
		case b.Repeat == "for_each":
			for _, key := range keys {
				for _, id := range eniInKey.FindAllString(key, -1) {
					endpoints = append(endpoints, s.having(search{name: "ENI"}, func(e *instance) []string { return e.after.ENIs }, id))
				}
			}
		// Behind a local, the number of subnets would look the same.
		case through == "":
			endpoints = append(endpoints, s.having(search{name: "number of ENIs"},
				func(e *instance) []string { return []string{strconv.Itoa(len(e.after.ENIs))} }, strconv.Itoa(len(keys))))
		}
	}

	u := unexpanded{block: b, module: module, through: through}
	if u.on = oneAmong(endpoints, func(s *selection) *selection { return s.where(search{name: "moves"}, m.changesENIs) }); u.on != nil {
		p := m.keyedByENIs(u, m.moveOf(u.on).describe()+", but its "+eniSet+" is planned as it was, and ")
		p.impact = "It is expanded for the old ENIs, so the new ones are left out."
		return p, true
	}
	movedByHand := oneAmong(endpoints, func(s *selection) *selection { return s.where(search{name: "moved by hand"}, m.movedByHand) })
	if u.on = oneAmong(endpoints, whole); u.on == nil || movedByHand != nil {
		return problem{}, false
	}
	p := m.keyedByENIs(u, "AWS chooses the "+eniSet+" of "+u.on.String()+", and ")
	p.severity = results.Info
	p.impact = "This plan is not affected. A plan fails if that set is unknown, as it is when the endpoint is created."
	return p, true
}

func (m *model) changesENIs(e *instance) bool {
	return m.moveOf(e).endangersENIs() || !slices.Equal(e.before.Subnets, e.after.Subnets)
}

// keysOf returns the keys that b has after the apply, in one instance of its module.
func (m *model) keysOf(b *block, module modulePath) []string {
	keys := convert(m.calls[addressIn(module, b)], func(path modulePath) string { return path[len(path)-1].Key })
	for _, in := range m.visible(b, module).all {
		if in.action != tfstate.Delete {
			keys = append(keys, in.Key)
		}
	}
	return keys
}

func (m *model) keyedByENIs(u unexpanded, because string) problem {
	address := u.address()
	return problem{root: m.subjectOf(u.on), about: []string{address}, at: m.location(address),
		title:    fmt.Sprintf("The %s of %s is made from the ENIs of %s", u.block.Repeat, address, u.on),
		cause:    fmt.Sprintf("%sthe %s of %s is made from that set%s.", because, u.block.Repeat, address, probablyThrough(u.through)),
		expected: "keys that are known before the apply", actual: "the " + eniSet + " of " + u.on.String(),
		chain: nonEmpty(u.on.name(), u.through, address),
		fix:   m.rewriteFor(u.on).steps(u.block, u.module)}
}
