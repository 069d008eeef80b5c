package preflight

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// source is a resource or lookup that an expression takes a value from.
type source struct {
	block *block
	key   string
	// attribute is empty where the plan does not say which one is taken.
	attribute string
	// loose marks what one of a module's outputs holds, where the plan does not say which output is taken.
	loose bool
}

// local is a local value, where every trace ends: plan JSON does not say what it holds.
type local struct {
	module *block
	name   string
}

func (l local) String() string { return l.module.Within("local." + l.name) }

// trace is where an expression leads, through variables, outputs and each.
type trace struct {
	sources []source
	locals  []local
	// waits lists blocks that come first without giving a value.
	waits []*block
	// variables names the root module's variables.
	variables []string
	// cidrs and off come from the constants and variables on the way.
	cidrs []netip.Prefix
	off   bool
}

// takes returns the blocks of a kind that the trace takes a value from.
func (t *trace) takes(kind string) []*block {
	var blocks []*block
	for _, s := range t.sources {
		if kindOf(s.block.Type) == kind {
			blocks = inventory.AppendNew(blocks, s.block)
		}
	}
	return blocks
}

type tracer struct {
	trace
	m    *model
	seen map[visit]bool
}

type visit struct {
	from                 *block
	to                   tfstate.RefersTo
	name, key, attribute string
	loose                bool
}

// scope is where an expression is written: in a block, or for an output in the module that a call names.
type scope struct{ module, block *block }

func (m *model) newTracer() *tracer { return &tracer{m: m, seen: map[visit]bool{}} }

// arguments traces some of a block's arguments.
func (m *model) arguments(b *block, names ...string) *trace {
	t := m.newTracer()
	for _, name := range names {
		t.expression(scope{b.Parent, b}, b.Arguments[name], nil, false)
	}
	return &t.trace
}

func argumentNames(b *block) []string { return slices.Sorted(maps.Keys(b.Arguments)) }

// repetition traces a block's count or for_each.
func (m *model) repetition(b *block) *trace {
	t := m.newTracer()
	t.expression(scope{module: b.Parent}, b.Over, nil, false)
	return &t.trace
}

// prerequisites traces all that Terraform evaluates directly before a block.
func (m *model) prerequisites(b *block) *trace {
	if m.needs[b] != nil {
		return m.needs[b]
	}
	t := m.newTracer()
	// A module's arguments hold up only those of its contents that use them.
	if !b.IsModule() {
		for _, name := range argumentNames(b) {
			t.expression(scope{b.Parent, b}, b.Arguments[name], nil, false)
		}
	}
	t.expression(scope{module: b.Parent}, b.Over, nil, false)
	t.waits = append(t.waits, m.named(b.Parent, b.DependsOn)...)
	if b.Parent != nil {
		t.waits = append(t.waits, b.Parent)
	}
	m.needs[b] = &t.trace
	return &t.trace
}

// expression follows expr. Path lists the attributes that are then taken from its result.
func (t *tracer) expression(in scope, expr tfstate.Expression, path []string, loose bool) {
	t.literals(expr.Literals)
	t.waits = append(t.waits, t.m.named(in.module, expr.DependsOn)...)
	for _, ref := range expr.References {
		t.reference(in, ref, path, loose)
	}
}

func (t *tracer) literals(l tfstate.Literals) {
	t.cidrs, t.off = append(t.cidrs, l.CIDRs...), t.off || l.Off
}

func (t *tracer) reference(in scope, ref tfstate.Reference, path []string, loose bool) {
	// Two steps are enough for an output and its attribute, and bound the search.
	path = slices.Concat(ref.Path, path)
	path = path[:min(len(path), 2)]
	v := visit{in.module, ref.To, ref.Name, ref.Key, strings.Join(path, "."), loose}
	if ref.To == tfstate.ToEach {
		v.from = in.block
	}
	if t.seen[v] {
		return
	}
	t.seen[v] = true

	switch ref.To {
	case tfstate.ToResource:
		if b := t.m.blocks[in.module.Within(ref.Name)]; b != nil {
			s := source{block: b, key: ref.Key, loose: loose}
			if len(path) > 0 {
				s.attribute = path[0]
			}
			t.sources = append(t.sources, s)
		}
	case tfstate.ToLocal:
		t.locals = inventory.AppendNew(t.locals, local{in.module, ref.Name})
	case tfstate.ToEach:
		if in.block != nil {
			t.expression(scope{module: in.module}, in.block.Over, path, loose)
		}
	case tfstate.ToVariable:
		if call := in.module; call != nil {
			t.expression(scope{call.Parent, call}, call.Arguments[ref.Name], path, loose)
			return
		}
		t.variables = inventory.AppendNew(t.variables, "var."+ref.Name)
		t.literals(t.m.plan.Variables[ref.Name])
	case tfstate.ToModule:
		if call := t.m.blocks[in.module.Within(ref.Name)]; call != nil {
			t.output(call, path, loose)
		}
	case tfstate.ToOther:
	}
}

func (t *tracer) output(call *block, path []string, loose bool) {
	t.waits = append(t.waits, call)
	if len(path) > 0 {
		if expr, ok := t.m.plan.Outputs[call.Within(path[0])]; ok {
			t.expression(scope{module: call}, expr, path[1:], loose)
			return
		}
	}
	t.waits = append(t.waits, t.m.within(call)...)
	for _, name := range t.m.outputs[call.Address] {
		t.expression(scope{module: call}, t.m.plan.Outputs[call.Within(name)], nil, true)
	}
}

// named returns the blocks that a depends_on names. A module stands for all its contents.
func (m *model) named(module *block, dependsOn []tfstate.Reference) []*block {
	var blocks []*block
	for _, ref := range dependsOn {
		if b := m.blocks[module.Within(ref.Name)]; b != nil {
			blocks = append(append(blocks, b), m.within(b)...)
		}
	}
	return blocks
}

// within returns the contents of a module call, at any depth.
func (m *model) within(call *block) []*block {
	blocks := slices.Clone(m.contents[call])
	for i := 0; i < len(blocks); i++ {
		blocks = append(blocks, m.contents[blocks[i]]...)
	}
	return blocks
}

// upstream returns all that a block visibly depends on, nearest first, and the locals that may hide more.
func (m *model) upstream(b *block) ([]*block, []local) {
	var locals []local
	queue, seen := []*block{b}, map[*block]bool{b: true}
	add := func(next *block) {
		if !seen[next] {
			seen[next], queue = true, append(queue, next)
		}
	}
	for i := 0; i < len(queue); i++ {
		needs := m.prerequisites(queue[i])
		locals = append(locals, needs.locals...)
		for _, s := range needs.sources {
			add(s.block)
		}
		for _, next := range needs.waits {
			add(next)
		}
	}
	return queue[1:], locals
}

// instancesOf returns the instances that a source can stand for, seen from one module instance.
func (m *model) instancesOf(s source, module modulePath) []*instance {
	instances := m.beside(s.block, module)
	if keyed := filter(instances, func(in *instance) bool { return in.Key == s.key }); len(keyed) > 0 {
		return keyed
	}
	return instances
}

// reaches reports whether a local could hold a value of b: whether b is in the local's module or below it.
func (l local) reaches(b *block) bool {
	return l.module == nil || strings.HasPrefix(b.Address, l.module.Address+".")
}

// relevant reports whether some change of the plan uses b, by any route, and one of the attributes if any are given.
func (m *model) relevant(b *block, attributes ...string) bool {
	return slices.ContainsFunc(m.plan.Relevant, func(ref tfstate.Reference) bool {
		return ref.Name == b.Address && (len(attributes) == 0 || len(ref.Path) > 0 && slices.Contains(attributes, ref.Path[0]))
	})
}
