package preflight

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var invalidTarget = rule{results.Rule{
	ID: "plan-invalid-target", Severity: results.Critical,
	Fires: "An attachment's target_id is an ENI ID, or is taken straight from one.",
	Quiet: "The ENI ID only serves to find an address.",
	Fix:   "Register the ENI's address in a group of type ip.",
}, checkInvalidTarget}

// eniAttributes names, by type, the attribute that holds ENI IDs.
var eniAttributes = map[string][]string{
	endpointType:             {eniSet},
	eniType:                  {"id"},
	"aws_network_interfaces": {"ids"},
	"aws_instance":           {"primary_network_interface_id", "network_interface_id"},
	"aws_nat_gateway":        {"network_interface_id"},
	"aws_efs_mount_target":   {"network_interface_id"},
}

func isENIID(s source) bool {
	return slices.Contains(eniAttributes[s.block.Type], s.attribute) && !s.loose
}

func checkInvalidTarget(m *model) []problem {
	var problems []problem
	unexpanded := setOf(convert(m.unexpanded, unexpanded.address))
	// A range that is unknown could make an address that is, so it leaves a local's content open.
	var relevant []tfstate.Reference
	if !slices.ContainsFunc(m.byKind[subnetType], func(in *instance) bool { return in.after.IsUnknown("cidr_block") }) {
		relevant = filter(m.plan.Relevant, func(ref tfstate.Reference) bool {
			b := m.blocks[ref.Name]
			return b == nil || !slices.Contains([]string{vpcType, subnetType, "aws_security_group", groupType, balancerType}, kindOf(b.Type))
		})
	}
	for _, b := range m.plan.Blocks {
		if kindOf(b.Type) != attachmentType {
			continue
		}
		from, through := m.eniSourceOf(b, relevant)
		for _, module := range m.instancesOfModule(b.Parent) {
			wrong := filter(m.visible(b, module).all, func(in *instance) bool {
				return in.planned && in.remains() && (strings.HasPrefix(in.after.Target, "eni-") || in.after.Target == "" && from != nil)
			})
			if len(wrong) > 0 || from != nil && unexpanded[addressIn(module, b)] {
				problems = append(problems, m.eniAsTarget(b, module, wrong, from, through))
			}
		}
	}
	return problems
}

// eniSourceOf returns the source of a target_id that can only be an ENI ID, and the local between them, if any.
// Relevant lists the attributes that feed the plan's changes and could give a target.
func (m *model) eniSourceOf(b *block, relevant []tfstate.Reference) (from *source, through string) {
	t := m.arguments(b, "target_id")
	switch {
	case len(t.sources) > 0 && len(t.locals) == 0 && all(t.sources, isENIID):
		return &t.sources[0], ""
	case len(t.sources) > 0 || len(t.locals) != 1:
		return nil, ""
	}

	// Behind a local, the attributes that feed the plan's changes decide: an ENI ID must be among them, and no other target.
	for _, ref := range relevant {
		s := source{block: m.blocks[ref.Name]}
		if len(ref.Path) > 0 {
			s.attribute = ref.Path[0]
		}
		if s.block == nil || !isENIID(s) || !t.locals[0].reaches(s.block) {
			return nil, ""
		}
		from = &s
	}
	return from, t.locals[0].String()
}

func (m *model) eniAsTarget(b *block, module modulePath, wrong []*instance, from *source, through string) problem {
	address := addressIn(module, b)
	p := problem{root: subject{id: address}, about: []string{address}, at: m.location(address), chain: []string{address},
		title:    address + " registers an ENI ID as a target",
		cause:    "The target_id of " + address + " is an ENI ID.",
		impact:   "A target group takes addresses, instances, functions or load balancers, so AWS refuses it and the apply fails part-way.",
		expected: "an IP address", actual: "an ENI ID"}
	if len(wrong) > 0 {
		p.at = m.locations(wrong...)
	}

	summary, note := "Register the ENI's address, in a group whose target_type is \"ip\"", ""
	if from != nil {
		origin := m.addressNear(from.block, module)
		p.cause = origin + " gives ENI IDs in " + from.attribute + ", and " + address + " takes its target_id straight from there" + probablyThrough(through) + "."
		p.chain = nonEmpty(origin, through, address)
		e := m.endpointBehind(from.block, module)
		if from.block.Type == endpointType {
			e = m.likeliest([]*selection{m.instancesOf(*from, module)}, nil)
		}
		if e != nil && !e.Data {
			p.root, p.fix = m.subjectOf(e), m.rewriteFor(e).steps(b, module)
			return p
		}
		if attribute := addressAttribute(b, *from); attribute != "" {
			p.fix = []step{edit(b.Parent, summary).with(hclOf(b, "target_id = "+attribute))}
			return p
		}
	}
	if b.Parent != nil {
		p.fix = []step{edit(b.Parent, summary, "A data \""+eniType+"\" block finds the address from the ID.")}
		return p
	}
	lookup := &block{Data: true, Type: eniType, Name: b.Name}
	key := map[string]string{"count": "[count.index]", "for_each": "[each.key]"}[b.Repeat]
	if key != "" {
		note = "Give the lookup the same " + b.Repeat + "."
	}
	p.fix = []step{edit(b.Parent, summary, note, "ENI_ID stands for the present target_id.").with(
		hclOf(lookup, "id = ENI_ID"), hclOf(b, "target_id = data."+eniType+"."+b.Name+key+".private_ip"))}
	return p
}

// addressAttribute rewrites a target_id that names an ENI's id to name its address. It returns "" if it is written otherwise.
func addressAttribute(b *block, from source) string {
	refs := b.Arguments["target_id"].References
	if from.block.Type != eniType || len(refs) != 1 || !slices.Equal(refs[0].Path, []string{"id"}) {
		return ""
	}
	prefix := map[tfstate.RefersTo]string{tfstate.ToEach: "each.", tfstate.ToVariable: "var."}[refs[0].To]
	return prefix + refs[0].Name + refs[0].Key + ".private_ip"
}
