package reconcile

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// routeTable looks for a route table, and returns the scope that saw it. Only
// a gateway's owner sees its tables, so a miss counts only in the account that
// findOwner names. That account is "" if it cannot be told.
func (a *audit) routeTable(scope inventory.Scope, id string, findOwner func() (string, inventory.Presence)) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	if owner, recorded := a.transitOwners[id]; recorded {
		live, presence := ask(a, inventory.TransitRouteTables, owner, id)
		return live, owner, presence
	}
	live, presence := ask(a, inventory.TransitRouteTables, scope, id)
	if presence != inventory.Absent {
		return live, scope, presence
	}

	owner, presence := findOwner()
	switch {
	case !presence.Known():
		return nil, scope, presence
	case owner == "":
		a.gap(inventory.Gap{Reason: inventory.GapRouteTableInvisible, Account: scope.Account, Region: scope.Region,
			Message: "This account cannot see route table " + id + ". Either it is gone, or the gateway is shared and only its owner can. " +
				"Audit the state that manages the gateway too."})
		return nil, scope, inventory.Unknown
	}
	live, presence = ask(a, inventory.TransitRouteTables, scope.As(owner), id)
	return live, scope.As(owner), presence
}

// ownerOfGateway asks for a gateway's owner. A participant sees the gateway
// itself, so if it is gone, there is no table that someone else could see.
func (a *audit) ownerOfGateway(scope inventory.Scope, gateway string) func() (string, inventory.Presence) {
	return func() (string, inventory.Presence) {
		if gateway == "" {
			return "", inventory.Absent
		}
		owner, presence := ask(a, inventory.GatewayOwners, scope, gateway)
		if presence == inventory.Absent {
			owner = scope.Account
		}
		return owner, presence
	}
}

// ownerOfRoute finds the owner of a route's gateway through its table's record, or through its attachment.
func (a *audit) ownerOfRoute(route *inventory.TransitRoute) func() (string, inventory.Presence) {
	if gateway := a.gatewayOfTable[route.Table]; gateway != "" || route.Attachment == "" {
		return a.ownerOfGateway(route.Scope, gateway)
	}
	return func() (string, inventory.Presence) {
		live, presence := ask(a, inventory.TGWAttachments, route.Scope, route.Attachment)
		if live == nil {
			return "", presence
		}
		return live.GatewayOwner, presence
	}
}

var endedAttachment = []string{"deleted", "deleting", "failed", "failing", "rejected", "rejecting"}

// eachTGWAttachment calls check for each looked-up, or each managed, attachment
// whose fate is known. gone is "" for one that lives, and otherwise says how it ended.
func (a *audit) eachTGWAttachment(lookups bool, check func(record *inventory.TGWAttachment, live *inventory.LiveTGWAttachment, gone string)) {
	for i := range a.TGWAttachments {
		record := &a.TGWAttachments[i]
		if record.Data != lookups {
			continue
		}
		a.judge(&record.Origin, record.ID, func() {
			topic := inventory.TGWAttachments
			if record.Subnets != nil {
				topic = inventory.VPCAttachments
			}
			// The gateway's owner may see it without a role in its account, but only that account can say that it is gone.
			live, presence := ask(a, topic, record.Scope.As(record.Asker), record.ID)
			if presence == inventory.Absent {
				live, presence = ask(a, topic, record.Scope, record.ID)
			}
			switch {
			case presence == inventory.Absent:
				check(record, nil, "gone")
			case live == nil:
			case slices.Contains(endedAttachment, live.State):
				check(record, live, live.State)
			default:
				check(record, live, "")
			}
		})
	}
}
