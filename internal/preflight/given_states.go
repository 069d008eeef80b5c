package preflight

import (
	"cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// givenStates indexes the states that were given beside the plan. The plan's own may be among them.
type givenStates struct {
	*inventory.Records
	networks []inventory.Network
	// own holds the states that the plan was made from, or copies of them.
	own map[string]bool
	// shared holds the records, in any state, of resources that the plan manages too.
	shared map[results.Location]bool

	enis    map[string][]*inventory.ENI
	subnets map[string]*inventory.Subnet
	// filled holds the target groups that get targets from something other than the plan's attachments.
	filled map[string]bool
}

func (m *model) indexGivenStates(in Input) {
	m.given = givenStates{Records: cmp.Or(in.States, &inventory.Records{}), networks: in.Networks, own: map[string]bool{},
		shared: map[results.Location]bool{}, enis: map[string][]*inventory.ENI{}, subnets: map[string]*inventory.Subnet{}}
	g := &m.given
	if in.States != nil {
		m.findOwnRecords()
	}
	for _, e := range g.Endpoints {
		m.noteVPCOf(e.VPC, e.Subnets...)
	}
	for i, eni := range g.ENIs {
		m.noteVPCOf(eni.VPC, eni.Subnet)
		g.enis[eni.ID] = append(g.enis[eni.ID], &g.ENIs[i])
	}
	for i, subnet := range g.Subnets {
		if subnet.CIDR.IsValid() {
			g.subnets[subnet.ID] = &g.Subnets[i]
		}
	}
	g.filled = setOf(g.Filled)
	for _, in := range m.instances {
		for _, group := range in.after.Fills {
			g.filled[group] = true
		}
	}
	for _, t := range g.Targets {
		g.filled[t.Group] = g.filled[t.Group] || g.foreign(t.Origin)
	}
}

// findOwnRecords takes a state as the plan's own if it manages one of the plan's
// resources at the same address. What the plan imports comes from another state.
func (m *model) findOwnRecords() {
	// addresses lists, by ID, where the plan's own state has each managed resource.
	addresses := map[string][]string{}
	for _, in := range m.instances {
		known := []string{in.name()}
		switch {
		case in.Data:
			continue
		case in.planned && in.change.Imported:
			known = []string{""}
		case in.planned && in.change.MovedFrom != "":
			known = append(known, in.change.MovedFrom)
		}
		for _, id := range identitiesOf(in) {
			addresses[id] = append(addresses[id], known...)
		}
	}
	for id, c := range m.drift {
		if c.Action == tfstate.Delete {
			addresses[id] = append(addresses[id], c.Address.String())
		}
	}
	g := &m.given
	note := func(origin inventory.Origin, id string) {
		for _, address := range addresses[id] {
			if !origin.Data && address == origin.Address {
				g.own[origin.State] = true
			}
			g.shared[locationOf(origin)] = !origin.Data
		}
	}
	// An ENI can be the own of two resources, so its record stands for it.
	for _, ref := range g.Refs {
		if ref.Role == inventory.Own && ref.Form != inventory.FormENI {
			note(*ref.Origin, ref.ID)
		}
	}
	for _, e := range g.Endpoints {
		note(e.Origin, e.ID)
	}
	for _, eni := range g.ENIs {
		note(eni.Origin, eni.ID)
	}
	for _, i := range g.Instances {
		note(i.Origin, i.ID)
	}
	for _, a := range g.OwnedAddresses {
		note(a.Origin, cmp.Or(a.Subnets...)+a.Addr.String())
	}
	for _, t := range g.Targets {
		note(t.Origin, t.Group+t.ID)
	}
}

// identitiesOf returns the values by which a state's record of an instance can be recognised.
func identitiesOf(in *instance) []string {
	if in.kind() == attachmentType {
		return nonEmpty(in.before.Group + in.before.Target)
	}
	var ids []string
	if identifies(in.Type) || in.Type == "aws_instance" {
		ids = nonEmpty(in.before.ID)
	}
	for _, ref := range in.before.Refs {
		if ref.Role == inventory.Own && ref.Form != inventory.FormENI {
			ids = append(ids, ref.Value)
		}
	}
	for _, a := range ownAddresses(in.before.Subnet, in.before.Addresses, in.before.SubnetAddresses) {
		ids = append(ids, a.Subnet+a.Address.String())
	}
	return ids
}

// foreign reports whether a record is a current one of something that the plan does not manage.
func (g *givenStates) foreign(origin inventory.Origin) bool {
	return !origin.Deposed && !g.own[origin.State] && !g.shared[locationOf(origin)]
}

func locationOf(origin inventory.Origin) results.Location {
	return results.Location{State: origin.State, Address: origin.Address}
}
