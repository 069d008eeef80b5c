package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// hclOf writes a block's header around some lines.
func hclOf(b *block, lines ...string) string {
	header := fmt.Sprintf("resource %q %q", b.Type, b.Name)
	if b.IsModule() {
		header = fmt.Sprintf("module %q", b.Name)
	} else if b.Data {
		header = fmt.Sprintf("data %q %q", b.Type, b.Name)
	}
	return nest(header, lines...)
}

func nest(header string, lines ...string) string {
	return header + " {\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

func movedBlock(b *block, from, to string) string {
	return nest("moved", "from = "+b.Local+from, "to   = "+b.Local+to)
}

var createFirst = nest("lifecycle", "create_before_destroy = true")

// slot is one ENI of an endpoint in a rewrite, under a key that outlasts a change of subnet.
type slot struct {
	key string
	// subnet and address are HCL expressions.
	subnet, address string
	// current is the address that the ENI has now, if it stays.
	current string
}

// endpointRewrite rewrites what hangs on an endpoint's ENIs so that it hangs on the endpoint's subnets.
type endpointRewrite struct {
	m        *model
	endpoint *instance
	slots    []slot
}

func (m *model) rewriteFor(e *instance) endpointRewrite {
	r := endpointRewrite{m: m, endpoint: e}
	if len(e.after.Subnets) > 0 && !e.after.IsUnknown("subnet_ids") {
		for _, id := range e.after.Subnets {
			r.addSlot(id, m.byID[id])
		}
	} else {
		for _, s := range m.arguments(e.block, "subnet_ids").sources {
			for _, subnet := range m.instancesOf(s, e.Module) {
				if subnet.Type == subnetType && subnet.remains() {
					r.addSlot(subnet.after.ID, subnet)
				}
			}
		}
	}
	if len(r.slots) == 0 {
		r.addSlot("", nil)
	}
	slices.SortStableFunc(r.slots, func(a, b slot) int { return strings.Compare(a.subnet, b.subnet) })
	for i := range r.slots {
		r.slots[i].key = fmt.Sprint("eni", i+1)
	}
	return r
}

func (r *endpointRewrite) addSlot(id string, subnet *instance) {
	s := slot{subnet: `"SUBNET_ID"`, address: `"FREE_ADDRESS"`}
	if subnet != nil && subnet.Module.String() == r.endpoint.Module.String() {
		s.subnet, s.address = subnet.Local()+subnet.Key+".id", "cidrhost("+subnet.Local()+subnet.Key+".cidr_block, 10)"
	} else if id != "" && !r.m.plan.Sensitive(id) {
		s.subnet = fmt.Sprintf("%q", id)
	}
	mv := r.m.moveOf(r.endpoint)
	for addr, in := range mv.addresses {
		if in == id && id != "" && addr.Is4() && mv.subnets[id] != deleted && (s.current == "" || addr.String() < s.current) {
			s.current = addr.String()
		}
	}
	if s.current != "" && !r.m.plan.Sensitive(s.current) {
		s.address = fmt.Sprintf("%q", s.current)
	}
	r.slots = append(r.slots, s)
}

// table returns the name of a local of the rewrite as b's module can reach it,
// and what to add to the step's comment if that takes more.
func (r endpointRewrite) table(b *block, suffix string) (name, remark string) {
	name = r.endpoint.Name + suffix
	if b.Parent == r.endpoint.block.Parent {
		return "local." + name, ""
	}
	return "var." + name, "Pass local." + name + " to this module, by an output or variable."
}

func (r endpointRewrite) subnetsStep() step {
	lines := make([]string, len(r.slots))
	for i, s := range r.slots {
		lines[i] = s.key + " = " + s.subnet
	}
	e := r.endpoint
	note := ""
	if e.after.IsUnknown("subnet_ids") {
		note = "The plan does not say which it uses: keep those, one for each zone."
	}
	return edit(e.block.Parent, "List the endpoint's subnets under keys that never change", note).with(
		nest("locals", nest(e.Name+"_subnets =", lines...)), hclOf(e.block, "subnet_ids = values(local."+e.Name+"_subnets)"))
}

// pinned returns the steps that give the endpoint fixed addresses and register those as the targets of an attachment.
func (r endpointRewrite) pinned(attachment *block, existing []*instance) []step {
	e := r.endpoint
	lines := make([]string, len(r.slots))
	for i, s := range r.slots {
		lines[i] = s.key + " = " + s.address
	}
	pin := edit(e.block.Parent, "Pin a free address in each subnet, so that the plan knows it (AWS provider 5.54 or later)").with(
		nest("locals", nest(e.Name+"_addresses =", lines...)),
		hclOf(e.block, nest(`dynamic "subnet_configuration"`, "for_each = local."+e.Name+"_addresses",
			nest("content", "subnet_id = local."+e.Name+"_subnets[subnet_configuration.key]", "ipv4      = subnet_configuration.value"))))

	addresses, remark := r.table(attachment, "_addresses")
	body := []string{"for_each   = " + addresses, "target_id  = each.value", "depends_on = [" + e.Local() + "]", createFirst}
	if remark != "" {
		body = []string{"for_each  = " + addresses, "target_id = each.value", createFirst}
	}
	register := edit(attachment.Parent, "Register those addresses, each before the one it replaces goes", "Drop "+dropped(attachment)+"the ENI lookup.", remark)
	return []step{r.subnetsStep(), pin,
		register.with(append([]string{hclOf(attachment, body...)}, r.moves(attachment, existing)...)...)}
}

func dropped(b *block) string {
	if b.Repeat == "count" {
		return "count and "
	}
	return ""
}

// moves pairs existing attachments with slots. Without that, Terraform would
// destroy and create them in any order, and could deregister an address that stays.
func (r endpointRewrite) moves(attachment *block, existing []*instance) []string {
	existing = filter(existing, func(in *instance) bool { return in.before.Target != "" })
	paired := make([]*instance, len(r.slots))
	for i, s := range r.slots {
		paired[i] = first(existing, func(in *instance) bool { return in.before.Target == s.current })
	}
	spare := inventory.Without(existing, paired)
	var blocks []string
	for i, s := range r.slots {
		if paired[i] == nil && len(spare) > 0 {
			paired[i], spare = spare[0], spare[1:]
		}
		if key := fmt.Sprintf("[%q]", s.key); paired[i] != nil && paired[i].Key != key {
			blocks = append(blocks, movedBlock(attachment, paired[i].Key, key))
		}
	}
	return blocks
}

// bySubnet returns the steps that find each ENI by its subnet, for a lookup or for a resource that takes an ENI's ID.
func (r endpointRewrite) bySubnet(user *block) []step {
	e := r.endpoint
	subnets, remark := r.table(user, "_subnets")
	id := e.Local() + e.Key + ".id"
	if remark != "" {
		id, remark = "var."+e.Name+"_id", remark+" Pass the endpoint's ID too."
	}
	lookup := user
	if !user.Data || user.Type != eniType {
		lookup = &block{Data: true, Type: eniType, Name: e.Name, Local: "data." + eniType + "." + e.Name}
	}
	lines := []string{"for_each = " + subnets,
		nest("filter", `name   = "description"`, `values = ["VPC Endpoint Interface ${`+id+`}"]`),
		nest("filter", `name   = "subnet-id"`, "values = [each.value]")}
	if lookup == user {
		return []step{r.subnetsStep(),
			edit(user.Parent, "Find each ENI by its subnet, once the endpoint has changed", "Drop "+dropped(user)+"id.", remark).with(hclOf(lookup, lines...))}
	}
	return []step{r.subnetsStep(),
		edit(user.Parent, "Find each ENI by its subnet, once the endpoint has changed", remark).with(hclOf(lookup, lines...)),
		edit(user.Parent, "Repeat over the same keys, and take the ENI's ID from "+lookup.Local+"[each.key].id").with(hclOf(user, "for_each = "+subnets))}
}

// steps rewrites a block that hangs on the endpoint's ENIs. A lookup that only serves targets goes with them.
func (r endpointRewrite) steps(user *block, module modulePath) []step {
	if kindOf(user.Type) == attachmentType {
		return r.pinned(user, r.m.beside(user, module))
	}
	var steps []step
	for _, attachment := range r.m.attachmentsFedBy(user, module) {
		steps = inventory.AppendNew(steps, r.pinned(attachment, r.m.beside(attachment, module))...)
	}
	if len(steps) == 0 {
		return r.bySubnet(user)
	}
	return steps
}
