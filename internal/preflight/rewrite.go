package preflight

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// mostZones is the most subnets that an endpoint is taken to have: it has one in each zone.
const mostZones = 6

// slot is one ENI of an endpoint in a rewrite, under a key that outlasts a change of subnet.
type slot struct {
	key string
	// id and subnet are the subnet's ID and its instance. Either may be missing.
	id     string
	subnet *instance
	// address is the one that the ENI is known to have afterwards. It stays if the ENI has it now.
	address string
	stays   bool
}

// endpointRewrite changes what depends on an endpoint's ENIs so that it depends on the endpoint's subnets.
//
// It writes code only for a block of the root module that serves this endpoint alone. Code for one
// instance of any other block would apply to all its instances, so those changes are described.
type endpointRewrite struct {
	m        *model
	endpoint *instance
	slots    []slot
	// inCode is set if the endpoint's own block can be rewritten.
	inCode bool
}

func (m *model) rewriteFor(e *instance) endpointRewrite {
	r := endpointRewrite{m: m, endpoint: e}
	r.inCode = e.block.Parent == nil && e.standsFor == "" && !e.Data && len(m.moves.associations[e.before.ID]) == 0 &&
		(e.block.Repeat == "" || e.block.Repeat == "count" && len(m.visible(e.block, nil).all) == 1)
	if len(e.after.Subnets) > 0 && !e.after.IsUnknown("subnet_ids") {
		for _, id := range e.after.Subnets {
			r.addSlot(id, m.byID[id])
		}
	} else if r.inCode {
		for _, s := range m.arguments(e.block, "subnet_ids").sources {
			if subnets := m.instancesOf(s, e.Module).all; s.block.Type == subnetType && len(subnets) <= 2*mostZones {
				for _, subnet := range filter(subnets, (*instance).remains) {
					r.addSlot(subnet.after.ID, subnet)
				}
			}
		}
	}
	if r.slots = distinct(r.slots); len(r.slots) == 0 && r.inCode {
		r.addSlot("", nil)
	}
	slices.SortStableFunc(r.slots, func(a, b slot) int { return strings.Compare(r.subnetCode(a), r.subnetCode(b)) })
	for i := range r.slots {
		r.slots[i].key = fmt.Sprint("eni", i+1)
	}
	return r
}

func (r *endpointRewrite) addSlot(id string, subnet *instance) {
	s, mv := slot{id: id, subnet: subnet}, r.m.moveOf(r.endpoint)
	for addr, in := range mv.addresses {
		if in == id && id != "" && addr.Is4() && mv.subnets[id] != deleted && (s.address == "" || addr.String() < s.address) {
			s.address, s.stays = addr.String(), true
		}
	}
	for _, a := range mv.pinned {
		if a.Subnet == id && id != "" && a.Address.Is4() && s.address == "" {
			s.address = a.Address.String()
		}
	}
	r.slots = append(r.slots, s)
}

func (r endpointRewrite) subnetCode(s slot) string {
	switch {
	case s.subnet != nil && len(s.subnet.Module) == 0:
		return s.subnet.name() + ".id"
	case s.id != "" && !r.m.plan.Sensitive(s.id):
		return fmt.Sprintf("%q", s.id)
	}
	return `"SUBNET_ID"`
}

func (r endpointRewrite) addressCode(s slot) string {
	switch {
	case s.address != "" && !r.m.plan.Sensitive(s.address):
		return fmt.Sprintf("%q", s.address)
	case s.address != "" || r.keepsUnknownAddress(s):
		return `"PRESENT_ADDRESS"`
	case s.subnet != nil && len(s.subnet.Module) == 0:
		return fmt.Sprintf("cidrhost(%s.cidr_block, %d)", s.subnet.name(), r.m.suggestHost(r.endpoint, s.subnet))
	}
	return `"FREE_ADDRESS"`
}

// keepsUnknownAddress reports whether a slot's ENI stays, at an address that nothing at hand gives. Pinning another would replace it.
func (r endpointRewrite) keepsUnknownAddress(s slot) bool {
	return s.address == "" && r.m.moveOf(r.endpoint).subnets[s.id] == kept
}

// suggestedHosts keeps two rewrites from suggesting the same address.
type suggestedHosts struct {
	chosen map[[2]*instance]int
	last   map[*instance]int
}

// suggestHost returns a host number in a subnet that is not known to be taken, and that no other endpoint was given.
func (m *model) suggestHost(endpoint, subnet *instance) int {
	const firstHost = 10
	return remember(&m.hosts.chosen, [2]*instance{endpoint, subnet}, func() int {
		host := remember(&m.hosts.last, subnet, func() int { return firstHost - 1 }) + 1
		for subnet.after.CIDR.Addr().Is4() && len(m.book().owners[located{hostIn(subnet.after.CIDR, host), subnet.after.VPC}]) > 0 {
			host++
		}
		m.hosts.last[subnet] = host
		return host
	})
}

func hostIn(cidr netip.Prefix, host int) netip.Addr {
	bytes := cidr.Masked().Addr().As4()
	for i := len(bytes) - 1; i >= 0; i-- {
		host += int(bytes[i])
		bytes[i], host = byte(host&0xff), host>>8
	}
	return netip.AddrFrom4(bytes)
}

// steps rewrites a block that depends on the endpoint's ENIs. A lookup that only serves targets goes with them.
func (r endpointRewrite) steps(user *block, module modulePath) []step {
	attachments := r.m.attachmentsUsing(user)
	if kindOf(user.Type) == attachmentType {
		attachments = []*block{user}
	}
	if len(attachments) == 0 {
		return r.findBySubnet(user, module)
	}
	steps := r.pin()
	for _, b := range attachments {
		steps = append(steps, r.register(b, r.m.visible(b, module)))
	}
	return steps
}

// forCopies rewrites resources other than attachments that hold the endpoint's addresses.
func (r endpointRewrite) forCopies(names []string) []step {
	from := "the same values that pin them"
	if r.inCode {
		from = "local." + r.endpoint.Name + "_addresses"
	}
	return append(r.pin(), edit(nil, "Take the addresses in "+listOf(names)+" from "+from))
}

func (r endpointRewrite) table(suffix string, value func(slot) string) string {
	return nest("locals", nest(r.endpoint.Name+suffix+" =", convert(r.slots, func(s slot) string { return s.key + " = " + value(s) })...))
}

func (r endpointRewrite) listSubnets() step {
	e, note := r.endpoint, ""
	if e.after.IsUnknown("subnet_ids") {
		note = "The plan does not say which it uses: keep those, one for each zone."
	}
	return edit(nil, "List the endpoint's subnets under keys that never change", note).
		with(r.table("_subnets", r.subnetCode), hclOf(e.block, "subnet_ids = values(local."+e.Name+"_subnets)"))
}

// pin gives the endpoint addresses that every plan knows.
func (r endpointRewrite) pin() []step {
	e := r.endpoint
	if !r.inCode {
		return []step{r.describePin()}
	}
	return []step{r.listSubnets(), edit(nil, "Pin a free address in each subnet, so that the plan knows it (AWS provider 5.54 or later)").with(
		r.table("_addresses", r.addressCode),
		hclOf(e.block, nest(`dynamic "subnet_configuration"`, "for_each = local."+e.Name+"_addresses",
			nest("content", "subnet_id = local."+e.Name+"_subnets[subnet_configuration.key]", "ipv4      = subnet_configuration.value"))))}
}

// register makes the pinned addresses the targets of an attachment block.
func (r endpointRewrite) register(b *block, instances *selection) step {
	if !r.inCode || !r.servesOnlyEndpoint(b, instances) {
		return r.describeRegistration(b, instances)
	}
	e, drop := r.endpoint, ""
	if b.Repeat == "count" {
		drop = "Drop count."
	}
	body := hclOf(b, "for_each   = local."+e.Name+"_addresses", "target_id  = each.value", "depends_on = ["+e.Local()+"]", createFirst)
	return edit(nil, "Register those addresses, each before the one it replaces goes", drop, dropLookup).
		with(append([]string{body}, r.movedBlocks(b, instances.all)...)...)
}

const dropLookup = "Drop any lookup of the ENIs once nothing uses it."

// servesOnlyEndpoint reports whether an attachment block can be given the endpoint's
// addresses as its for_each, without losing a target or breaking another argument.
func (r endpointRewrite) servesOnlyEndpoint(b *block, instances *selection) bool {
	if b.Parent != nil || len(instances.all) > 2*mostZones || usesInstanceOutside(b, "target_id") {
		return false
	}
	return all(instances.all, func(in *instance) bool {
		addr, _ := netip.ParseAddr(in.before.Target)
		return in.before.Target == "" || addr.Is4() && r.m.moveOf(r.endpoint).fateOf(in.before.Target) != unrelated
	})
}

// usesInstanceOutside reports whether any but some arguments of a block use each or count.index.
func usesInstanceOutside(b *block, arguments ...string) bool {
	return slices.ContainsFunc(argumentNames(b), func(name string) bool { return b.Arguments[name].PerInstance && !slices.Contains(arguments, name) })
}

// movedBlocks pairs existing attachments with slots. Without that, Terraform would
// destroy and create them in any order, and could deregister an address that stays.
func (r endpointRewrite) movedBlocks(attachment *block, existing []*instance) []string {
	existing = filter(existing, func(in *instance) bool { return in.before.Target != "" })
	paired := convert(r.slots, func(s slot) *instance {
		return first(existing, func(in *instance) bool { return in.before.Target == s.address })
	})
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

// findBySubnet finds each ENI by its subnet, for a lookup or for a resource that takes an ENI's ID.
func (r endpointRewrite) findBySubnet(user *block, module modulePath) []step {
	e, isLookup := r.endpoint, user.Data && user.Type == eniType
	instances := r.m.visible(user, module)
	if !r.inCode || user.Parent != nil || len(instances.all) > 2*mostZones ||
		slices.ContainsFunc(r.m.ownersOfENIs(instances), func(owner *instance) bool { return owner != nil && owner != e }) {
		return []step{r.describeLookup(user)}
	}
	lookup := user
	if !isLookup {
		lookup = &block{Data: true, Type: eniType, Name: e.Name, Local: "data." + eniType + "." + e.Name}
	}
	const summary = "Find each ENI by its subnet, once the endpoint has changed"
	repeat := "for_each = local." + e.Name + "_subnets"
	code := hclOf(lookup, repeat,
		nest("filter", `name   = "description"`, `values = ["VPC Endpoint Interface ${`+e.name()+`.id}"]`),
		nest("filter", `name   = "subnet-id"`, "values = [each.value]"))
	drop := ""
	if user.Repeat == "count" {
		drop = "Drop count."
	}
	if isLookup {
		return []step{r.listSubnets(), edit(nil, summary, drop, "Drop id. Whatever uses the lookup must now take it by those keys.").with(code)}
	}
	return []step{r.listSubnets(), edit(nil, summary).with(code),
		edit(nil, "Repeat over the same keys, and take the ENI's ID from "+lookup.Local+"[each.key].id", drop).with(hclOf(user, repeat))}
}
