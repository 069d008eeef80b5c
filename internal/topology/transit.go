package topology

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// TransitRouteTable looks for a route table of a gateway, and returns the scope that saw it.
func (v *View) TransitRouteTable(scope inventory.Scope, id, gateway string) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	return v.findTransitRouteTable(scope, id, func() (string, inventory.Presence) { return v.ownerOfGateway(scope, gateway) })
}

// findTransitRouteTable counts a miss only in the account that findOwner names, since
// only a gateway's owner sees its tables. That account is "" if it cannot be told.
func (v *View) findTransitRouteTable(scope inventory.Scope, id string, findOwner func() (string, inventory.Presence)) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	if owner, recorded := v.transitOwners[id]; recorded {
		live, presence := Ask(v, inventory.TransitRouteTables, owner, id)
		return live, owner, presence
	}
	live, presence := Ask(v, inventory.TransitRouteTables, scope, id)
	if presence != inventory.Absent {
		return live, scope, presence
	}

	owner, presence := findOwner()
	switch {
	case !presence.Known():
		return nil, scope, presence
	case owner == "":
		v.Gap(inventory.Gap{Reason: inventory.GapRouteTableInvisible, Account: scope.Account, Region: scope.Region,
			Message: "This account cannot see route table " + id + ". Either it is gone, or the gateway is shared and only its owner can. " +
				"Audit the state that manages the gateway too."})
		return nil, scope, inventory.Unknown
	}
	live, presence = Ask(v, inventory.TransitRouteTables, scope.As(owner), id)
	return live, scope.As(owner), presence
}

// ownerOfGateway asks for a gateway's owner. A participant sees the gateway
// itself, so if it is gone, there is no table that someone else could see.
func (v *View) ownerOfGateway(scope inventory.Scope, gateway string) (string, inventory.Presence) {
	if gateway == "" {
		return "", inventory.Absent
	}
	owner, presence := Ask(v, inventory.GatewayOwners, scope, gateway)
	if presence == inventory.Absent {
		owner = scope.Account
	}
	return owner, presence
}

// ownerOfRoute finds the owner of a route's gateway through its table's record, or through its attachment.
func (v *View) ownerOfRoute(route *inventory.TransitRoute) (string, inventory.Presence) {
	if gateway := v.gatewayOfTable[route.Table]; gateway != "" || route.Attachment == "" {
		return v.ownerOfGateway(route.Scope, gateway)
	}
	live, presence := Ask(v, inventory.TGWAttachments, route.Scope, route.Attachment)
	if live == nil {
		return "", presence
	}
	return live.GatewayOwner, presence
}

// LiveTransitRoute looks for a recorded route. It is absent if its table is.
func (v *View) LiveTransitRoute(route *inventory.TransitRoute) (*inventory.LiveTransitRoute, inventory.Presence) {
	_, owner, presence := v.findTransitRouteTable(route.Scope, route.Table, func() (string, inventory.Presence) { return v.ownerOfRoute(route) })
	if presence != inventory.Present {
		return nil, presence
	}
	return AskWithin(v, inventory.TransitRoutes, owner, route.Table, route.Destination.String())
}

var endedAttachment = []string{"deleted", "deleting", "failed", "failing", "rejected", "rejecting"}

// LiveTGWAttachment looks for a recorded attachment. If it has ended, gone says how. If neither result is set, its fate is not known.
func (v *View) LiveTGWAttachment(record *inventory.TGWAttachment) (live *inventory.LiveTGWAttachment, gone string) {
	topic := inventory.TGWAttachments
	if record.Subnets != nil {
		topic = inventory.VPCAttachments
	}
	// The gateway's owner may see it without a role in its account, but only that account can say that it is gone.
	live, presence := Ask(v, topic, record.Scope.As(record.Asker), record.ID)
	if presence == inventory.Absent {
		live, presence = Ask(v, topic, record.Scope, record.ID)
	}
	switch {
	case presence == inventory.Absent:
		return nil, "gone"
	case live != nil && slices.Contains(endedAttachment, live.State):
		return nil, live.State
	}
	return live, ""
}
