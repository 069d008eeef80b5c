package preflight

import (
	"cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/reconcile"
)

// givenStates indexes the states that were given beside the plan. The plan's own may be among them.
type givenStates struct {
	*inventory.Records
	networks []inventory.Network
	// own holds the states that the plan was made from, or copies of them.
	own map[string]bool
	// shared holds the records, in any state, of resources that the plan manages too.
	shared map[reconcile.Location]bool

	enis    map[string][]*inventory.ENI
	subnets map[string]*inventory.Subnet
	// filled holds the target groups that get targets from something other than the plan's attachments.
	filled map[string]bool
}

func (m *model) indexGivenStates(in Input) {
	m.given = givenStates{Records: cmp.Or(in.States, &inventory.Records{}), networks: in.Networks, own: map[string]bool{},
		shared: map[reconcile.Location]bool{}, enis: map[string][]*inventory.ENI{}, subnets: map[string]*inventory.Subnet{}}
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
		id := in.before.ID
		if in.kind() == attachmentType {
			id = in.before.Group + in.before.Target
		}
		switch {
		case in.Data || id == "":
		case in.planned && in.change.Imported:
			addresses[id] = append(addresses[id], "")
		case in.planned && in.change.MovedFrom != "":
			addresses[id] = append(addresses[id], in.name(), in.change.MovedFrom)
		default:
			addresses[id] = append(addresses[id], in.name())
		}
	}
	for id, c := range m.drift {
		addresses[id] = append(addresses[id], c.Address.String())
	}
	g := &m.given
	note := func(origin inventory.Origin, id string) {
		for _, address := range addresses[id] {
			g.own[origin.State] = g.own[origin.State] || !origin.Data && address == origin.Address
			g.shared[locationOf(origin)] = !origin.Data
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
	for _, group := range g.TargetGroups {
		note(group.Origin, group.ARN)
	}
	for _, t := range g.Targets {
		note(t.Origin, t.Group+t.ID)
	}
	for _, s := range g.Subnets {
		note(s.Origin, s.ID)
	}
}

// foreign reports whether a record is a current one of something that the plan does not manage.
func (g *givenStates) foreign(origin inventory.Origin) bool {
	return !origin.Deposed && !g.own[origin.State] && !g.shared[locationOf(origin)]
}

func locationOf(origin inventory.Origin) reconcile.Location {
	return reconcile.Location{State: origin.State, Address: origin.Address}
}
