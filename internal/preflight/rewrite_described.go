package preflight

import (
	"cmp"
	"slices"
)

// The steps here describe an endpoint's rewrite where no code is safe to paste.

// inputsOf says where in the root module the values of a block inside a module are given. It names
// those arguments of the call that lead to resources or lookups of some types.
func (m *model) inputsOf(b *block, kinds ...string) string {
	call := outermost(b)
	inputs := filter(argumentNames(call), func(name string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return len(m.arguments(call, name).takes(kind)) > 0 })
	})
	if len(inputs) == 1 {
		return "the input " + inputs[0] + " of " + call.Local
	}
	return "the inputs of " + call.Local
}

func (r endpointRewrite) describePin() step {
	e := r.endpoint
	whom := e.name()
	if e.standsFor != "" {
		whom = "the instance of " + e.standsFor + " that is used here"
	}
	summary := "Give " + whom + " a fixed address in each of its subnets, so that the plan knows them"
	var notes []string
	for _, s := range r.slots {
		subnet := r.m.show(s.id)[0]
		if s.subnet != nil {
			subnet = s.subnet.name()
		}
		switch {
		case s.stays || r.keepsUnknownAddress(s):
			notes = append(notes, "In "+subnet+", keep "+cmp.Or(r.m.show(s.address)[0], "the present address")+": another address would replace that ENI.")
		case s.address != "":
			notes = append(notes, "In "+subnet+", keep "+r.m.show(s.address)[0]+", which the plan pins.")
		default:
			notes = append(notes, "In "+subnet+", choose a free address.")
		}
	}
	notes = append(notes, "The addresses go into the endpoint's subnet_configuration (AWS provider 5.54 or later).")
	switch {
	case e.block.Parent != nil:
		summary = "In " + r.m.inputsOf(e.block, subnetLookups...) + ", g" + summary[1:]
		notes = append(notes, "If the module has no input for them, add one that is empty by default. "+
			"Do not write subnets or addresses into the module: every endpoint that it makes would get them.")
	case e.block.Repeat != "":
		notes = append(notes, "Take them from the entry of the "+e.block.Repeat+", so that the block's other endpoints stay as they are.")
	}
	return edit(nil, summary, notes...)
}

func (r endpointRewrite) describeRegistration(b *block, instances *selection) step {
	addresses := "those fixed addresses"
	if r.inCode {
		addresses = "the addresses of local." + r.endpoint.Name + "_addresses"
	}
	summary := "Give " + b.Address + " " + addresses + " as its targets for this endpoint"
	if b.Parent != nil {
		summary = "In " + r.m.inputsOf(b, eniType, endpointType) + ", g" + summary[1:]
	}

	var notes []string
	for _, s := range r.slots {
		if s.stays {
			if in := instances.having(search{name: "target"}, func(in *instance) []string { return []string{in.before.Target} }, s.address); len(in.all) == 1 {
				notes = append(notes, in.first().name()+" must keep "+r.m.show(s.address)[0]+", so that it is not replaced.")
			}
		}
	}
	mv := r.m.moveOf(r.endpoint)
	if len(mv.subnets) == 0 {
		notes = append(notes, "Key the attachments by names that you write, and not by ENI IDs.")
	} else {
		notes = append(notes, "Keep the attachments' keys as they are, or add moved blocks.")
	}
	if len(mv.subnets) > 0 && mv.count(kept) == 0 {
		notes = append(notes, "Move one subnet in each apply, so that the group always keeps a target.")
	}
	return edit(nil, summary, append(notes, dropLookup)...)
}

func (r endpointRewrite) describeLookup(user *block) step {
	repeat := "Repeat over the endpoint's subnets, under keys that never change, and not over its " + eniSet + "."
	if user.Parent != nil {
		repeat += " Pass them in through the inputs of " + outermost(user).Local + "."
	}
	return edit(nil, "Have "+user.Address+" find each ENI of "+r.endpoint.String()+" by its subnet", repeat,
		`A data "`+eniType+`" block can filter on subnet-id, and on the description "VPC Endpoint Interface" followed by the endpoint's ID.`)
}
