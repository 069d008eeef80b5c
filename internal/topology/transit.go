package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Transit compares the attachments, tables and routes of transit gateways with their records.
type Transit struct {
	part
	causes *Causes
}

// Table looks for a route table of a gateway, and returns the scope that saw it.
func (v *Transit) Table(scope inventory.Scope, id, gateway string) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	return v.findTransitRouteTable(&inventory.Origin{Scope: scope}, id, gateway, "")
}

// findTransitRouteTable looks for a table that a record names. Only a gateway's owner sees its tables, so a miss
// counts only in that account. It is found through the gateway or an attachment, either of which can be "".
func (v *Transit) findTransitRouteTable(o *inventory.Origin, id, gateway, attachment string) (*inventory.LiveTransitRouteTable, inventory.Scope, inventory.Presence) {
	topic, scope := inventory.TransitRouteTables, o.Scope
	if owner, recorded := v.transitOwners[id]; recorded {
		live, presence := evidence.Ask(v.aws, topic, owner, id)
		return live, owner, presence
	}
	live, presence := evidence.Ask(v.aws, topic, scope, id)
	if presence != inventory.Absent {
		return live, scope, presence
	}

	owner, presence := v.ownerOfGateway(scope, gateway, attachment)
	if !presence.Known() {
		return nil, scope, presence
	}
	if owner != "" {
		live, presence = evidence.Ask(v.aws, topic, scope.As(owner), id)
		return live, scope.As(owner), presence
	}
	v.aws.InvisibleTransitTable(id, o)
	return nil, scope, inventory.Unknown
}

// ownerOfGateway returns the account that owns a gateway, or "" if it cannot be told.
func (v *Transit) ownerOfGateway(scope inventory.Scope, gateway, attachment string) (string, inventory.Presence) {
	switch {
	case gateway != "":
		owner, presence := evidence.Ask(v.aws, inventory.GatewayOwners, scope, gateway)
		// A participant sees the gateway itself, so if it is gone, there is no table that someone else could see.
		if presence == inventory.Absent {
			owner = scope.Account
		}
		return owner, presence
	case attachment != "":
		live, presence := evidence.Ask(v.aws, inventory.TGWAttachments, scope, attachment)
		if live == nil {
			return "", presence
		}
		return live.GatewayOwner, presence
	}
	return "", inventory.Absent
}

// Route looks for a recorded route. It is absent if its table is.
func (v *Transit) Route(route *inventory.TransitRoute) (*inventory.LiveTransitRoute, inventory.Presence) {
	_, owner, presence := v.findTransitRouteTable(&route.Origin, route.Table, v.gatewayOfTable[route.Table], route.Attachment)
	if presence != inventory.Present {
		return nil, presence
	}
	return evidence.AskWithin(v.aws, inventory.TransitRoutes, owner, route.Table, route.Destination.String())
}

// Attachment looks for a recorded attachment. If it has ended, gone says how. If neither result is set, its fate is not known.
func (v *Transit) Attachment(record *inventory.TGWAttachment) (live *inventory.LiveTGWAttachment, gone string) {
	topic := inventory.TGWAttachments
	if record.Subnets != nil {
		topic = inventory.VPCAttachments
	}
	// The gateway's owner may see it without a role in its account, but only that account can say that it is gone.
	live, presence := evidence.Ask(v.aws, topic, record.Scope.As(record.Asker), record.ID)
	if presence == inventory.Absent {
		live, presence = evidence.Ask(v.aws, topic, record.Scope, record.ID)
	}
	switch {
	case presence == inventory.Absent:
		return nil, "gone"
	case live != nil && live.Ended():
		return nil, live.State
	}
	return live, ""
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

// Association looks for a recorded association or propagation, as the gateway's owner.
func (v *Transit) Association(record *inventory.TransitAssociation) (link TransitLink) {
	v.aws.For(inventory.CheckRoutes, func() { link = v.findAssociation(record) })
	return link
}

func (v *Transit) findAssociation(record *inventory.TransitAssociation) TransitLink {
	_, owner, table := v.findTransitRouteTable(&record.Origin, record.Table, v.gatewayOfTable[record.Table], record.Attachment)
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
		if attachments, listed = evidence.Ask(v.aws, topic, owner, record.Table); !listed.Known() {
			return TransitLink{Presence: listed}
		}
	}
	if _, found := slices.BinarySearch(attachments, record.Attachment); found {
		return TransitLink{Presence: inventory.Present}
	}

	link := TransitLink{Presence: inventory.Absent, TableGone: table == inventory.Absent}
	switch live, presence := evidence.Ask(v.aws, inventory.TGWAttachments, owner, record.Attachment); {
	case !presence.Known():
		link.Presence = presence
	case live == nil || live.Ended():
		link.AttachmentGone = true
	case !record.Propagation && live.RouteTable != record.Table:
		link.Instead = live.RouteTable
	}
	return link
}

// Cause returns an attachment as a cause. If no state records it, its associations place it.
// It returns the zero Resource if there is none of those either.
func (v *Transit) Cause(attachment string) Resource {
	var associated Resource
	for _, a := range v.transitAssociations[attachment] {
		if a.Scope.Complete() && (associated.ID == "" || a.Scope.Compare(associated.Scope) < 0) {
			associated = Resource{attachment, a.Scope}
		}
	}
	return cmp.Or(v.causes.OfAttachment(attachment), associated)
}

// AttachmentsTo returns the placed records of a VPC's attachments to a gateway, in an order that does not depend on that of the states.
func (ix *Index) AttachmentsTo(gateway, vpc string) (records []*inventory.TGWAttachment) {
	for _, a := range ix.attachmentsOfVPC[vpc] {
		if vpc != "" && a.Gateway == gateway && a.Scope.Complete() {
			records = append(records, a)
		}
	}
	slices.SortStableFunc(records, func(a, b *inventory.TGWAttachment) int { return strings.Compare(a.ID, b.ID) })
	return records
}

// Attachment is the recorded attachment between a VPC and a gateway, and what has become of it.
type Attachment struct {
	// Record is nil if no state records one.
	Record *inventory.TGWAttachment
	Live   *inventory.LiveTGWAttachment
	// Ended says how it has ended, if it has.
	Ended string
}

// Down reports whether it is known to carry no traffic.
func (a Attachment) Down() bool {
	return a.Ended != "" || a.Live != nil && a.Live.State == "pendingacceptance"
}

// AttachmentOf looks for the attachment between a VPC and a gateway. AWS allows only one, so
// if the records name several, all but one are out of date, and the soundest counts.
func (v *Transit) AttachmentOf(gateway, vpc string) (best Attachment) {
	for _, record := range v.AttachmentsTo(gateway, vpc) {
		a := Attachment{Record: record}
		a.Live, a.Ended = v.Attachment(record)
		if best.Record == nil || !a.Down() && (best.Down() || best.Live == nil && a.Live != nil) {
			best = a
		}
	}
	return best
}

// AssociatedTable returns the table that an attachment is associated with now, or "".
func (v *Transit) AssociatedTable(record *inventory.TGWAttachment) string {
	if live, _ := evidence.Ask(v.aws, inventory.TGWAttachments, record.Scope.As(record.Asker), record.ID); live != nil {
		return live.RouteTable
	}
	return ""
}

// ScopeOfGateway returns where a transit gateway is recorded.
func (ix *Index) ScopeOfGateway(id string) inventory.Scope { return ix.transitOwners[id] }
