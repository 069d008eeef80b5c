package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

// The types that rules look for.
const (
	endpointType    = "aws_vpc_endpoint"
	associationType = "aws_vpc_endpoint_subnet_association"
	eniType         = "aws_network_interface"
	subnetType      = "aws_subnet"
	groupType       = "aws_lb_target_group"
	attachmentType  = "aws_lb_target_group_attachment"
)

// kindOf folds the provider's aws_alb_* aliases into their usual names.
func kindOf(resourceType string) string {
	if rest, ok := strings.CutPrefix(resourceType, "aws_alb_"); ok {
		return "aws_lb_" + rest
	}
	return resourceType
}

type (
	block      = tfstate.Block
	modulePath = tfstate.ModulePath
)

// instance joins what a plan says of one address: its change, its prior state and its block.
type instance struct {
	tfstate.Address
	// block has no arguments if the configuration no longer declares the instance.
	block  *block
	action tfstate.Action
	// planned is false for a lookup that was read while planning, and for what
	// an errored or targeted plan did not reach. Their after is their before.
	planned       bool
	before, after tfstate.Values
	// recorded lists the blocks that the state says it depends on.
	recorded []string
}

func (in *instance) pending() bool { return in.action != tfstate.NoOp && in.action != tfstate.Forget }

// remains reports whether Terraform still has the instance after the apply.
func (in *instance) remains() bool { return in.action != tfstate.Delete && in.action != tfstate.Forget }

// model indexes a plan for the rules.
type model struct {
	plan *tfstate.Plan
	name string
	// others holds the records of every state given, the plan's own among them.
	others    *inventory.Records
	ownStates map[string]bool

	instances []*instance
	blocks    map[string]*block
	contents  map[*block][]*block
	outputs   map[string][]string
	byBlock   map[*block][]*instance
	byKind    map[string][]*instance
	// byID finds managed resources and lookups by their ID or ARN before the apply.
	byID map[string]*instance
	// modules lists, by call, the instances of a module in which something was planned.
	modules map[string][]modulePath

	needs  map[*block]*trace
	moves  map[*instance]*move
	feeds  map[*instance]feed
	stalls []stall
	gaps   []inventory.Gap
}

func newModel(in Input) *model {
	m := &model{plan: in.Plan, name: in.Name, others: cmp.Or(in.States, &inventory.Records{}),
		blocks: map[string]*block{}, contents: map[*block][]*block{}, outputs: map[string][]string{},
		byBlock: map[*block][]*instance{}, byKind: map[string][]*instance{}, byID: map[string]*instance{},
		modules: map[string][]modulePath{}, needs: map[*block]*trace{}, moves: map[*instance]*move{}, feeds: map[*instance]feed{}}
	for _, b := range in.Plan.Blocks {
		m.blocks[b.Address] = b
		m.contents[b.Parent] = append(m.contents[b.Parent], b)
	}
	for address := range in.Plan.Outputs {
		if dot := strings.LastIndex(address, "."); dot > 0 {
			m.outputs[address[:dot]] = append(m.outputs[address[:dot]], address[dot+1:])
		}
	}
	for _, names := range m.outputs {
		slices.Sort(names)
	}
	m.join()
	m.index()
	m.ownStates = m.findOwnStates()
	m.stalls = m.findStalls()
	return m
}

// join makes one instance of each address's prior state and change.
func (m *model) join() {
	byAddress := map[string]*instance{}
	at := func(address tfstate.Address) *instance {
		key := address.String()
		if byAddress[key] == nil {
			byAddress[key] = &instance{Address: address}
			m.instances = append(m.instances, byAddress[key])
		}
		return byAddress[key]
	}
	for _, c := range m.plan.Changes {
		if !c.Deposed {
			in := at(c.Address)
			in.action, in.planned, in.before, in.after = c.Action, true, c.Before, c.After
		}
	}
	for _, prior := range m.plan.Prior {
		in := at(prior.Address)
		in.recorded = prior.DependsOn
		if !in.planned {
			in.before, in.after = prior.Values, prior.Values
		}
	}
}

func (m *model) index() {
	seen := map[string]bool{}
	for _, in := range m.instances {
		address := in.Block()
		if m.blocks[address] == nil {
			m.blocks[address] = &block{Address: address, Local: in.Local(), Parent: m.blocks[in.Module.Static()],
				Type: in.Type, Name: in.Name, Data: in.Data}
		}
		in.block = m.blocks[address]
		m.byBlock[in.block] = append(m.byBlock[in.block], in)
		m.byKind[kindOf(in.Type)] = append(m.byKind[kindOf(in.Type)], in)
		for _, id := range []string{in.before.ID, in.before.ARN} {
			if id != "" && (m.byID[id] == nil || m.byID[id].Data && !in.Data) && identifies(in) {
				m.byID[id] = in
			}
		}
		for depth := len(in.Module); in.planned && depth > 0 && !seen[in.Module[:depth].String()]; depth-- {
			path := in.Module[:depth:depth]
			seen[path.String()] = true
			m.modules[path.Static()] = append(m.modules[path.Static()], path)
		}
	}
}

// identifies reports whether an instance's id is its own, and not borrowed as that of a policy or tag is.
func identifies(in *instance) bool {
	return slices.Contains([]string{endpointType, subnetType, "aws_default_subnet", groupType, "aws_vpc"}, kindOf(in.Type))
}

// findOwnStates returns the given states that are the plan's own: those that
// manage one of its resources at the same address.
func (m *model) findOwnStates() map[string]bool {
	managed := map[[2]string]bool{}
	for _, in := range m.instances {
		managed[[2]string{in.String(), cmp.Or(in.before.Group+in.before.Target, in.before.ID)}] = !in.Data
	}
	own := map[string]bool{}
	note := func(origin inventory.Origin, id string) {
		own[origin.State] = own[origin.State] || managed[[2]string{origin.Address, id}]
	}
	for _, e := range m.others.Endpoints {
		note(e.Origin, e.ID)
	}
	for _, g := range m.others.TargetGroups {
		note(g.Origin, g.ARN)
	}
	for _, t := range m.others.Targets {
		note(t.Origin, t.Group+t.ID)
	}
	for _, s := range m.others.Subnets {
		note(s.Origin, s.ID)
	}
	return own
}

// foreign reports whether a record is a live one of another state than the plan's.
func (m *model) foreign(origin inventory.Origin) bool {
	return !m.ownStates[origin.State] && !origin.Deposed
}

// beside returns the instances of b that something in the given module instance can refer to.
func (m *model) beside(b *block, module modulePath) []*instance {
	return filter(m.byBlock[b], func(in *instance) bool { return in.Module.Beside(module) })
}

// subjectOf names an instance by its AWS identity, if it has one that may be printed.
func (m *model) subjectOf(in *instance) subject {
	if in.Data || in.before.ID == "" || m.plan.Sensitive(in.before.ID) {
		return subject{id: in.String()}
	}
	return subject{in.before.ID, inventory.ScopeOfARN(in.before.ARN)}
}

func (m *model) locations(instances ...*instance) []reconcile.Location {
	at := make([]reconcile.Location, len(instances))
	for i, in := range instances {
		at[i] = reconcile.Location{State: m.name, Address: in.String()}
	}
	return at
}

func (m *model) location(address string) []reconcile.Location {
	return []reconcile.Location{{State: m.name, Address: address}}
}

// addressIn returns a block's address in one instance of its module.
func addressIn(module modulePath, b *block) string {
	if len(module) == 0 {
		return b.Local
	}
	return module.String() + "." + b.Local
}

func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range list {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(v T) bool { return !holds(v) })
}

// groupBy splits a list by key, keeping the order in which keys first appear.
func groupBy[T any](list []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, v := range list {
		i, seen := index[key(v)]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			index[key(v)] = i
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

func byResource(instances []*instance) [][]*instance { return groupBy(instances, (*instance).Resource) }
