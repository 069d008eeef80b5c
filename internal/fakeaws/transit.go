package fakeaws

import "slices"

// TransitGateway is a transit gateway. It and its route tables, attachments and
// routes stay listed as deleted after Delete, until Purge.
type TransitGateway struct {
	Meta

	state                    string
	viewers                  []*Region
	association, propagation *RouteTable
}

// RouteTable is a transit gateway route table. Only the gateway's owner sees it.
type RouteTable struct {
	Meta
	Gateway *TransitGateway

	state        string
	routes       table[*Route]
	byCIDR       map[string]*Route
	propagations table[*TransitAttachment]
}

// TransitAttachment joins a VPC or a VPN connection to a transit gateway. Its
// owner and the gateway's see it.
type TransitAttachment struct {
	Meta
	Gateway    *TransitGateway
	ResourceID string // of the VPC or the VPN connection

	kind          string // "vpc" or "vpn"
	state         string
	vpc           *VPC // nil for a VPN
	subnets       []*Subnet
	table         *RouteTable // the associated one
	applianceMode bool
}

// Route is a transit gateway route.
type Route struct {
	Table *RouteTable
	CIDR  string

	identity   Meta
	kind       string // "static" or "propagated"
	attachment *TransitAttachment
	deleted    bool
}

// TransitGateway creates a gateway with a default route table.
func (g *Region) TransitGateway() *TransitGateway {
	defer g.cloud.lock()()
	t := &TransitGateway{Meta: g.newMeta("tgw", "transit-gateway"), state: stateAvailable, viewers: []*Region{g}}
	t.association = t.newTable()
	t.propagation = t.association
	g.gateways.add(t)
	return t
}

// Share shows the gateway to a participant, who can then attach its VPCs.
func (t *TransitGateway) Share(participant *Region) *TransitGateway {
	defer t.lock()()
	t.viewers = append(t.viewers, participant)
	participant.gateways.add(t)
	return t
}

// DefaultTable returns the default association route table, or nil.
func (t *TransitGateway) DefaultTable() *RouteTable {
	defer t.rlock()()
	return t.association
}

// SetDefaultTables changes the default route tables. Nil turns a default off.
func (t *TransitGateway) SetDefaultTables(association, propagation *RouteTable) {
	defer t.lock()()
	t.association, t.propagation = association, propagation
}

// RouteTable adds a route table that is no default.
func (t *TransitGateway) RouteTable() *RouteTable {
	defer t.lock()()
	return t.newTable()
}

func (t *TransitGateway) newTable() *RouteTable {
	rt := &RouteTable{Meta: t.Owner.newMeta("tgw-rtb", "transit-gateway-route-table"), Gateway: t, state: stateAvailable, byCIDR: map[string]*Route{}}
	t.Owner.routeTables.add(rt)
	return rt
}

// AttachVPC attaches the VPC of the subnets, on behalf of that VPC's owner.
// It creates no interfaces.
func (t *TransitGateway) AttachVPC(subnets ...*Subnet) *TransitAttachment {
	defer t.lock()()
	if len(subnets) == 0 || !subnets[0].Owner.gateways.has(t) {
		misuse("attaching to %s takes subnets of an account that it is shared with", t.ID)
	}
	a := t.attach(subnets[0].Owner, "vpc", subnets[0].VPC.ID)
	a.vpc, a.subnets = subnets[0].VPC, slices.Clone(subnets)
	a.Owner.vpcAttachments.add(a)
	t.Owner.vpcAttachments.add(a)
	return a
}

// AttachVPN attaches a new VPN connection of the gateway's owner.
func (t *TransitGateway) AttachVPN() *TransitAttachment {
	defer t.lock()()
	return t.attach(t.Owner, "vpn", t.Owner.cloud.newID("vpn"))
}

func (t *TransitGateway) attach(owner *Region, kind, resourceID string) *TransitAttachment {
	a := &TransitAttachment{
		Meta: owner.newMeta("tgw-attach", "transit-gateway-attachment"), Gateway: t, ResourceID: resourceID,
		kind: kind, state: stateAvailable, table: t.association,
	}
	if t.propagation != nil {
		t.propagation.propagations.add(a)
	}
	owner.attachments.add(a)
	t.Owner.attachments.add(a)
	return a
}

// Delete marks the gateway, its route tables and its attachments deleted.
func (t *TransitGateway) Delete() {
	defer t.lock()()
	t.state = stateDeleted
	for _, rt := range t.Owner.routeTables.all {
		if rt.Gateway == t {
			rt.state = stateDeleted
		}
	}
	for _, a := range t.Owner.attachments.all {
		if a.Gateway == t {
			a.state = stateDeleted
		}
	}
}

// Purge deletes the gateway and drops it from listings.
func (t *TransitGateway) Purge() {
	t.Delete()
	defer t.lock()()
	for _, g := range t.viewers {
		g.gateways.remove(t)
	}
}

// Move replaces the attachment's subnets.
func (a *TransitAttachment) Move(subnets ...*Subnet) *TransitAttachment {
	defer a.lock()()
	a.subnets = slices.Clone(subnets)
	return a
}

// Associate associates the attachment with a route table in place of any other. Nil disassociates it.
func (a *TransitAttachment) Associate(rt *RouteTable) *TransitAttachment {
	defer a.lock()()
	a.table = rt
	return a
}

// SetPropagation enables or disables the attachment's propagation to a table,
// and with it the routes for a VPC's blocks. Those made by Propagate stay.
func (a *TransitAttachment) SetPropagation(rt *RouteTable, on bool) *TransitAttachment {
	defer a.lock()()
	if on {
		rt.propagations.add(a)
	} else {
		rt.propagations.remove(a)
	}
	return a
}

// SetApplianceMode turns appliance mode on or off.
func (a *TransitAttachment) SetApplianceMode(on bool) *TransitAttachment {
	defer a.lock()()
	a.applianceMode = on
	return a
}

// SetState sets the state, such as "pendingAcceptance".
func (a *TransitAttachment) SetState(state string) *TransitAttachment {
	defer a.lock()()
	a.state = state
	return a
}

// Delete marks the attachment deleted, which makes blackholes of the static
// routes to it and withdraws the propagated ones.
func (a *TransitAttachment) Delete() { a.SetState(stateDeleted) }

// Purge deletes the attachment and drops it from listings.
func (a *TransitAttachment) Purge() {
	a.Delete()
	defer a.lock()()
	for _, g := range []*Region{a.Owner, a.Gateway.Owner} {
		g.attachments.remove(a)
		g.vpcAttachments.remove(a)
	}
}

// Delete marks the table deleted, and ends its time as a default.
func (rt *RouteTable) Delete() {
	defer rt.lock()()
	rt.state = stateDeleted
	if rt.Gateway.association == rt {
		rt.Gateway.association = nil
	}
	if rt.Gateway.propagation == rt {
		rt.Gateway.propagation = nil
	}
}

// Purge deletes the table and drops it from listings.
func (rt *RouteTable) Purge() {
	rt.Delete()
	defer rt.lock()()
	rt.Owner.routeTables.remove(rt)
}

// Route sets the static route for cidr, replacing any route for it. A nil
// attachment makes a blackhole.
func (rt *RouteTable) Route(cidr string, to *TransitAttachment) *Route {
	return rt.set(cidr, "static", to)
}

// Propagate is Route for a propagated route.
func (rt *RouteTable) Propagate(cidr string, from *TransitAttachment) *Route {
	return rt.set(cidr, "propagated", from)
}

func (rt *RouteTable) set(cidr, kind string, a *TransitAttachment) *Route {
	defer rt.lock()()
	r := rt.byCIDR[cidr]
	if r == nil {
		r = &Route{Table: rt, CIDR: cidr, identity: rt.Owner.newMeta("route", "route")}
		rt.byCIDR[cidr] = r
	}
	r.kind, r.attachment, r.deleted = kind, a, false
	rt.routes.add(r)
	return r
}

// listedRoutes returns the table's own routes, and then one for each block of
// each VPC that propagates to it, unless an earlier route has that destination.
func (rt *RouteTable) listedRoutes() []*Route {
	// A derived route's place comes from its attachment, so that paging survives change.
	const derivedRange, blocksPerVPC = 1 << 30, 64
	routes, taken := slices.Clone(rt.routes.all), map[string]bool{}
	for _, r := range routes {
		taken[r.CIDR] = r.state() != stateDeleted
	}
	for _, a := range rt.propagations.all {
		if a.vpc == nil || a.state != stateAvailable && a.state != "modifying" {
			continue
		}
		for i, block := range a.vpc.blocks {
			if cidr := block.String(); !taken[cidr] {
				taken[cidr] = true
				routes = append(routes, &Route{Table: rt, CIDR: cidr, identity: Meta{seq: derivedRange + a.seq*blocksPerVPC + i}, kind: "propagated", attachment: a})
			}
		}
	}
	return routes
}

// Delete marks the route deleted.
func (r *Route) Delete() {
	defer r.Table.lock()()
	r.deleted = true
}

// Purge drops the route from searches.
func (r *Route) Purge() {
	defer r.Table.lock()()
	r.Table.routes.remove(r)
}

func (r *Route) meta() *Meta { return &r.identity }

func (r *Route) state() string {
	live := r.attachment != nil && r.attachment.state != stateDeleted
	switch {
	case r.deleted, !live && r.kind == "propagated":
		return stateDeleted
	case !live:
		return "blackhole"
	}
	return "active"
}

// tableID is the ID of a route table that may be nil.
func tableID(rt *RouteTable) string {
	if rt == nil {
		return ""
	}
	return rt.ID
}
