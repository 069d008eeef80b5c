package topology

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// The unexported functions here take the check on whose behalf they ask. Recorded
// gateway routes are always audited, but associations and paths belong to the routes check.

// TransitRouteTable looks for a route table of a gateway, and returns the scope that saw it.
func (v *View) TransitRouteTable(scope inventory.Scope, id, gateway string) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	return v.findTransitRouteTable("", &inventory.Origin{Scope: scope}, id, gateway, "")
}

// findTransitRouteTable looks for a table that a record names. Only a gateway's owner sees its tables, so a miss
// counts only in that account. It is found through the gateway or an attachment, either of which can be "".
func (v *View) findTransitRouteTable(check inventory.Check, o *inventory.Origin, id, gateway, attachment string) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	topic, scope := under(check, inventory.TransitRouteTables), o.Scope
	if owner, recorded := v.transitOwners[id]; recorded {
		live, presence := Ask(v, topic, owner, id)
		return live, owner, presence
	}
	live, presence := Ask(v, topic, scope, id)
	if presence != inventory.Absent {
		return live, scope, presence
	}

	owner, presence := v.ownerOfGateway(check, scope, gateway, attachment)
	if !presence.Known() {
		return nil, scope, presence
	}
	if owner != "" {
		live, presence = Ask(v, topic, scope.As(owner), id)
		return live, scope.As(owner), presence
	}
	message := "This account cannot see route table " + id + ". Either it is gone, or the gateway is shared and only its owner can."
	const advice = "Audit the state that manages the gateway too."
	if check == "" {
		v.Gap(inventory.Gap{Reason: inventory.GapRouteTableInvisible, Account: scope.Account, Region: scope.Region, Message: joinSentences(message, advice)})
	} else {
		v.CannotSee(check, inventory.Unverified{Resource: id, Scope: scope, State: o.State, Address: o.Address, Message: message, Advice: advice})
	}
	return nil, scope, inventory.Unknown
}

// ownerOfGateway returns the account that owns a gateway, or "" if it cannot be told.
func (v *View) ownerOfGateway(check inventory.Check, scope inventory.Scope, gateway, attachment string) (string, inventory.Presence) {
	switch {
	case gateway != "":
		owner, presence := Ask(v, under(check, inventory.GatewayOwners), scope, gateway)
		// A participant sees the gateway itself, so if it is gone, there is no table that someone else could see.
		if presence == inventory.Absent {
			owner = scope.Account
		}
		return owner, presence
	case attachment != "":
		live, presence := Ask(v, under(check, inventory.TGWAttachments), scope, attachment)
		if live == nil {
			return "", presence
		}
		return live.GatewayOwner, presence
	}
	return "", inventory.Absent
}

// LiveTransitRoute looks for a recorded route. It is absent if its table is.
func (v *View) LiveTransitRoute(route *inventory.TransitRoute) (*inventory.LiveTransitRoute, inventory.Presence) {
	return v.liveTransitRoute("", route)
}

func (v *View) liveTransitRoute(check inventory.Check, route *inventory.TransitRoute) (*inventory.LiveTransitRoute, inventory.Presence) {
	_, owner, presence := v.findTransitRouteTable(check, &route.Origin, route.Table, v.gatewayOfTable[route.Table], route.Attachment)
	if presence != inventory.Present {
		return nil, presence
	}
	return AskWithin(v, under(check, inventory.TransitRoutes), owner, route.Table, route.Destination.String())
}

// TransitRouteDiffers says in a few words where a route leads, or returns "" if it is as recorded. live is nil if it is gone.
func TransitRouteDiffers(record *inventory.TransitRoute, live *inventory.LiveTransitRoute) string {
	switch {
	case live == nil:
		return "gone"
	case live.Blackhole == record.Blackhole && (live.Blackhole || slices.Contains(live.Attachments, record.Attachment)):
		return ""
	case live.Blackhole:
		return "a blackhole"
	}
	return List(live.Attachments)
}

// TransitRouteImpact says what a route that differs from its record does to traffic.
func TransitRouteImpact(record *inventory.TransitRoute, live *inventory.LiveTransitRoute) string {
	traffic := fmt.Sprintf("Traffic to %s in %s", record.Destination, record.Table)
	switch {
	case record.Blackhole && live == nil:
		return traffic + " is no longer blocked: it gets through wherever another route matches it."
	case record.Blackhole:
		return fmt.Sprintf("%s is no longer blocked: it gets through to %s.", traffic, Series(live.Attachments))
	case live == nil:
		return traffic + " is dropped, unless a wider or propagated route matches it."
	case live.Blackhole:
		return traffic + " is dropped."
	}
	return fmt.Sprintf("%s goes to %s instead of %s.", traffic, Series(live.Attachments), record.Attachment)
}

var endedAttachment = []string{"deleted", "deleting", "failed", "failing", "rejected", "rejecting"}

// LiveTGWAttachment looks for a recorded attachment. If it has ended, gone says how. If neither result is set, its fate is not known.
func (v *View) LiveTGWAttachment(record *inventory.TGWAttachment) (live *inventory.LiveTGWAttachment, gone string) {
	return v.liveTGWAttachment("", record)
}

func (v *View) liveTGWAttachment(check inventory.Check, record *inventory.TGWAttachment) (live *inventory.LiveTGWAttachment, gone string) {
	topic := under(check, inventory.TGWAttachments)
	if record.Subnets != nil {
		topic = under(check, inventory.VPCAttachments)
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

// RoutesThrough reports whether AWS confirms that a recorded route still needs an
// attachment that is gone: a gateway's route to it, or a route in use from its VPC to its gateway.
func (v *View) RoutesThrough(gone *inventory.TGWAttachment) bool {
	if slices.ContainsFunc(v.transitRoutesTo[gone.ID], func(record *inventory.TransitRoute) bool {
		if !record.Scope.Complete() {
			return false
		}
		live, _ := v.liveTransitRoute(inventory.CheckRoutes, record)
		return live != nil && live.Blackhole && !record.Blackhole
	}) {
		return true
	}
	if records := v.attachmentsTo(gone.Gateway, gone.VPC); len(records) == 0 || v.attachmentStage(records).Status != Broken {
		return false
	}
	return slices.ContainsFunc(v.routesToHop[gone.Gateway], func(record *inventory.Route) bool {
		if record.Scope != gone.Scope {
			return false
		}
		r, _ := v.LiveRoute(record)
		if r.Live == nil || r.Live.NextHop != gone.Gateway || r.Table.VPC != gone.VPC {
			return false
		}
		_, inUse := v.UsersOf(r)
		return inUse
	})
}

// AssociationID names an association as Terraform does.
func AssociationID(a *inventory.TransitAssociation) string { return a.Table + "_" + a.Attachment }

// TransitLink is what AWS says of a recorded association or propagation.
type TransitLink struct {
	Presence inventory.Presence
	// TableGone and AttachmentGone say why it is absent, if either is the reason.
	TableGone, AttachmentGone bool
	// Instead is the table that the attachment is associated with, if it is another.
	Instead string
}

// LiveTransitAssociation looks for a recorded association or propagation, as the gateway's owner.
func (v *View) LiveTransitAssociation(record *inventory.TransitAssociation) TransitLink {
	const check = inventory.CheckRoutes
	_, owner, table := v.findTransitRouteTable(check, &record.Origin, record.Table, v.gatewayOfTable[record.Table], record.Attachment)
	if !table.Known() {
		return TransitLink{Presence: table}
	}
	var attachments []string
	if table == inventory.Present {
		topic := inventory.TransitAssociations
		if record.Propagation {
			topic = inventory.TransitPropagations
		}
		var listed inventory.Presence
		if attachments, listed = Ask(v, topic, owner, record.Table); !listed.Known() {
			return TransitLink{Presence: listed}
		}
	}
	if _, found := slices.BinarySearch(attachments, record.Attachment); found {
		return TransitLink{Presence: inventory.Present}
	}

	link := TransitLink{Presence: inventory.Absent, TableGone: table == inventory.Absent}
	switch live, presence := Ask(v, under(check, inventory.TGWAttachments), owner, record.Attachment); {
	case !presence.Known():
		link.Presence = presence
	case live == nil || slices.Contains(endedAttachment, live.State):
		link.AttachmentGone = true
	case !record.Propagation && live.RouteTable != record.Table:
		link.Instead = live.RouteTable
	}
	return link
}

// DeclaresTransitAssociation reports whether some state associates an attachment with a table.
func (ix *routeIndex) DeclaresTransitAssociation(attachment, table string) bool {
	return slices.ContainsFunc(ix.transitAssociations[attachment], func(a *inventory.TransitAssociation) bool { return !a.Propagation && a.Table == table })
}

// TransitCause returns an attachment as a cause. If no state records it, its associations place it.
// It returns the zero Resource if there is none of those either.
func (v *View) TransitCause(attachment string) Resource {
	var associated Resource
	for _, a := range v.transitAssociations[attachment] {
		if a.Scope.Complete() && (associated.ID == "" || a.Scope.Compare(associated.Scope) < 0) {
			associated = Resource{attachment, a.Scope}
		}
	}
	return cmp.Or(v.AttachmentCause(attachment), associated)
}
