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
			blocks = append(blocks, s.block)
		}
	}
	return distinct(blocks)
}

// traces remembers what was traced in the configuration, which all instances of a block share.
type traces struct {
	ofArguments   map[argumentsOf]*trace
	ofRepetitions map[*block]*trace
	needs         map[*block]*trace
	upstreams     map[*block]*upstream
	users         map[*block][]*block
	// unusedLookups and endpointBlocks are keyed by module call.
	unusedLookups, endpointBlocks map[*block][]*block
	// changingBehind lists the blocks with pending changes that an entry of a depends_on leads to.
	changingBehind map[string][]*block
	// vpcLocals names each module's locals that are the vpc_id of a block.
	vpcLocals map[*block]map[string]bool
	// keySources holds the blocks that a count or for_each is made from, and the calls of the modules whose locals one is.
	keySources   map[*block]bool
	allEndpoints *selection
}

type argumentsOf struct {
	block *block
	names string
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
	return remember(&m.ofArguments, argumentsOf{b, strings.Join(names, " ")}, func() *trace {
		t := m.newTracer()
		for _, name := range names {
			t.expression(scope{b.Parent, b}, b.Arguments[name], nil, false)
		}
		return new(t.trace)
	})
}

func argumentNames(b *block) []string { return slices.Sorted(maps.Keys(b.Arguments)) }

// repetition traces a block's count or for_each.
func (m *model) repetition(b *block) *trace {
	return remember(&m.ofRepetitions, b, func() *trace {
		t := m.newTracer()
		t.expression(scope{module: b.Parent}, b.Over, nil, false)
		return new(t.trace)
	})
}

// prerequisites traces all that Terraform evaluates directly before a block.
func (m *model) prerequisites(b *block) *trace {
	return remember(&m.needs, b, func() *trace { return m.findPrerequisites(b) })
}

func (m *model) findPrerequisites(b *block) *trace {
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
	return new(t.trace)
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

// upstream is all that a block visibly depends on.
type upstream struct {
	// blocks has the nearest first.
	blocks   []*block
	includes map[*block]bool
	// locals may hide more.
	locals []local
}

func (m *model) upstream(b *block) *upstream {
	return remember(&m.upstreams, b, func() *upstream {
		up := m.upstreamOf(b)
		up.blocks = up.blocks[1:]
		delete(up.includes, b)
		return up
	})
}

// upstreamOf returns some blocks together with all that they depend on.
func (m *model) upstreamOf(blocks ...*block) *upstream {
	up := &upstream{includes: map[*block]bool{}}
	add := func(blocks ...*block) {
		for _, b := range blocks {
			if !up.includes[b] {
				up.includes[b], up.blocks = true, append(up.blocks, b)
			}
		}
	}
	add(blocks...)
	for i := 0; i < len(up.blocks); i++ {
		needs := m.prerequisites(up.blocks[i])
		up.locals = append(up.locals, needs.locals...)
		for _, s := range needs.sources {
			add(s.block)
		}
		add(needs.waits...)
	}
	return up
}

// usersOf returns the blocks that visibly take a value from b.
func (m *model) usersOf(b *block) []*block {
	if m.users == nil {
		m.users = map[*block][]*block{}
		for _, user := range m.plan.Blocks {
			for _, from := range distinct(convert(m.prerequisites(user).sources, func(s source) *block { return s.block })) {
				m.users[from] = append(m.users[from], user)
			}
		}
	}
	return m.users[b]
}

// instancesOf returns the instances that a source can stand for, seen from one module instance.
func (m *model) instancesOf(s source, module modulePath) *selection {
	instances := m.visible(s.block, module)
	if keyed := instances.having(search{name: "key"}, func(in *instance) []string { return []string{in.Key} }, s.key); !keyed.empty() {
		return keyed
	}
	return instances
}

// pendingSource returns an instance with a pending change that a trace takes a value from, or nil.
func (m *model) pendingSource(t *trace, module modulePath) *instance {
	for _, s := range t.sources {
		if in := m.instancesOf(s, module).pending().one(); in != nil {
			return in
		}
	}
	return nil
}

// reaches reports whether a local could hold a value of b: whether b is in the local's module or below it.
func (l local) reaches(b *block) bool {
	return l.module == nil || strings.HasPrefix(b.Address, l.module.Address+".")
}
