package preflight

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// The types that rules look for.
const (
	vpcType               = "aws_vpc"
	subnetType            = "aws_subnet"
	endpointType          = "aws_vpc_endpoint"
	associationType       = "aws_vpc_endpoint_subnet_association"
	eniType               = "aws_network_interface"
	balancerType          = "aws_lb"
	listenerType          = "aws_lb_listener"
	listenerRuleType      = "aws_lb_listener_rule"
	groupType             = "aws_lb_target_group"
	attachmentType        = "aws_lb_target_group_attachment"
	gatewayAttachmentType = "aws_ec2_transit_gateway_vpc_attachment"
)

// kindOf folds the provider's aws_alb aliases into their usual names.
func kindOf(resourceType string) string {
	if rest, ok := strings.CutPrefix(resourceType, "aws_alb"); ok {
		return balancerType + rest
	}
	return resourceType
}

type (
	block      = tfstate.Block
	modulePath = tfaddr.ModulePath
)

// instance joins what a plan says of one address: its change, its prior state and its block.
type instance struct {
	tfaddr.Address
	// block has no arguments if the configuration no longer declares the instance.
	block  *block
	action tfstate.Action
	// planned is false for a lookup that was read while planning, and for what
	// an errored or targeted plan did not reach. Their after is their before.
	planned       bool
	before, after *tfstate.Values
	// change is nil unless planned is set.
	change *tfstate.Change
	// dependencies lists the blocks that the state says it depends on.
	dependencies []string
	// standsFor is set on a stand-in for several instances, and names their blocks. A stand-in has no values.
	standsFor string
	// deposed marks the leftover of an earlier replacement. The model lists none.
	deposed bool
}

// name is the instance's address, or the blocks that it stands in for.
func (in *instance) name() string {
	if in.standsFor != "" {
		return in.standsFor
	}
	return in.Address.String()
}

// String names the instance within a sentence.
func (in *instance) String() string {
	if in.standsFor != "" {
		return "an instance of " + in.standsFor
	}
	if in.deposed {
		return "the deposed object of " + in.name()
	}
	return in.name()
}

func (in *instance) kind() string { return kindOf(in.Type) }

func (in *instance) pending() bool { return in.action != tfstate.NoOp && in.action != tfstate.Forget }

// marked reports whether the plan marks any of its values as sensitive. A nil instance has none.
func (in *instance) marked() bool { return in != nil && in.planned && in.change.Marked }

// remains reports whether Terraform still has the instance after the apply.
func (in *instance) remains() bool { return in.action != tfstate.Delete && in.action != tfstate.Forget }

// model indexes a plan for the rules. No rule may scan a list of the plan once for each of its entries.
type model struct {
	plan  *tfstate.Plan
	name  string
	given givenStates
	// dead holds the addresses that the caller knows to be dead.
	dead map[netip.Addr]bool

	instances []*instance
	blocks    map[string]*block
	contents  map[*block][]*block
	outputs   map[string][]string
	byBlock   map[*block]*selection
	byKind    map[string][]*instance
	// byID finds managed resources and lookups by their ID or ARN before the apply.
	byID map[string]*instance
	// endpointOf finds an endpoint by the ID of one of its ENIs before the apply.
	endpointOf map[string]*instance
	// modules lists the instances of a module in which something was planned, by the call's
	// address. calls lists the same by the call's address in one instance of its parent.
	modules, calls map[string][]modulePath
	// vpcOfSubnet holds what the resources in a subnet say of its VPC.
	vpcOfSubnet map[string]string
	// drift holds what the refresh found changed, by the ID of the resource.
	drift map[string]*tfstate.Change

	traces
	sources   targetSources
	moves     moves
	addresses *addressBook
	claimed   [][]claim
	placed    *containers
	viewed    *views
	mirroring *mirrors
	// deleting lists the instances that take with them something that other states can refer to.
	deleting   []*instance
	hosts      suggestedHosts
	unexpanded []unexpanded
	// causes leads from a resource that is replaced needlessly to the change that sets that off.
	causes map[subject]subject
	gaps   []results.Gap
}

func newModel(in Input) *model {
	m := &model{plan: in.Plan, name: in.Name, dead: setOf(in.DeadAddresses),
		blocks: map[string]*block{}, contents: map[*block][]*block{}, outputs: map[string][]string{},
		byBlock: map[*block]*selection{}, byKind: map[string][]*instance{}, byID: map[string]*instance{}, endpointOf: map[string]*instance{},
		modules: map[string][]modulePath{}, calls: map[string][]modulePath{}, drift: map[string]*tfstate.Change{}, causes: map[subject]subject{},
		vpcOfSubnet: map[string]string{}}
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
	for i, c := range in.Plan.Drift {
		if identifies(c.Address.Type) && c.Before.ID != "" {
			m.drift[c.Before.ID] = &in.Plan.Drift[i]
		}
	}
	m.join()
	m.index()
	m.indexGivenStates(in)
	m.indexMoves()
	m.unexpanded = m.findUnexpanded()
	return m
}

// join makes one instance of each address's prior state and change.
func (m *model) join() {
	byAddress := make(map[string]*instance, len(m.plan.Changes))
	at := func(address tfaddr.Address) *instance {
		return remember(&byAddress, address.String(), func() *instance {
			m.instances = append(m.instances, &instance{Address: address})
			return m.instances[len(m.instances)-1]
		})
	}
	for i := range m.plan.Changes {
		if c := &m.plan.Changes[i]; !c.Deposed {
			in := at(c.Address)
			in.action, in.planned, in.before, in.after, in.change = c.Action, true, &c.Before, &c.After, c
		}
	}
	for i := range m.plan.Prior {
		prior := &m.plan.Prior[i]
		in := at(prior.Address)
		in.dependencies = prior.DependsOn
		if !in.planned {
			in.before, in.after = &prior.Values, &prior.Values
		}
	}
}

func (m *model) index() {
	seen := map[string]bool{}
	prefer := func(index map[string]*instance, id string, in *instance) {
		if id != "" && (index[id] == nil || index[id].Data && !in.Data) {
			index[id] = in
		}
	}
	for _, in := range m.instances {
		address := in.Block()
		in.block = remember(&m.blocks, address, func() *block {
			return &block{Address: address, Local: in.Local(), Parent: m.blocks[in.Module.Static()], Type: in.Type, Name: in.Name, Data: in.Data}
		})
		siblings := remember(&m.byBlock, in.block, func() *selection { return &selection{} })
		siblings.all = append(siblings.all, in)
		m.byKind[in.kind()] = append(m.byKind[in.kind()], in)
		if identifies(in.Type) {
			prefer(m.byID, in.before.ID, in)
			prefer(m.byID, in.before.ARN, in)
		}
		m.noteVPCOf(in.before.VPC, in.before.Subnet)
		m.noteVPCOf(in.before.VPC, in.before.Subnets...)
		if in.Type == endpointType {
			for _, id := range in.before.ENIs {
				prefer(m.endpointOf, id, in)
			}
		}
		for depth := len(in.Module); in.planned && depth > 0 && !seen[in.Module[:depth].String()]; depth-- {
			path := in.Module[:depth:depth]
			seen[path.String()] = true
			call := addressIn(path[:depth-1], &block{Local: "module." + path[depth-1].Name})
			m.modules[path.Static()], m.calls[call] = append(m.modules[path.Static()], path), append(m.calls[call], path)
		}
	}
}

func (m *model) noteVPCOf(vpc string, subnets ...string) {
	for _, subnet := range subnets {
		if vpc != "" && subnet != "" {
			m.vpcOfSubnet[subnet] = vpc
		}
	}
}

// identifies reports whether a type's id is its own, and not borrowed as that of a policy or tag is.
func identifies(resourceType string) bool {
	return slices.Contains([]string{endpointType, eniType, subnetType, "aws_default_subnet", groupType, balancerType, vpcType, securityGroupType}, kindOf(resourceType))
}

// visible returns the instances of b that something in the given module instance can refer to.
func (m *model) visible(b *block, module modulePath) *selection {
	if m.byBlock[b] == nil {
		return &selection{}
	}
	return m.byBlock[b].seenFrom(module)
}

// subjectOf names an instance by its AWS identity, if it has one that may be printed.
func (m *model) subjectOf(in *instance) subject {
	if in.Data || in.before.ID == "" || m.plan.Sensitive(in.before.ID) {
		return subject{id: in.name()}
	}
	return subject{in.before.ID, inventory.ScopeOfARN(in.before.ARN)}
}

func (m *model) locations(instances ...*instance) []results.Location {
	return convert(instances, func(in *instance) results.Location { return results.Location{State: m.name, Address: in.name()} })
}

func (m *model) location(address string) []results.Location {
	return []results.Location{{State: m.name, Address: address}}
}

// addressIn returns a block's address in one instance of its module.
func addressIn(module modulePath, b *block) string {
	if len(module) == 0 {
		return b.Local
	}
	return module.String() + "." + b.Local
}
