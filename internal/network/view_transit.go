package network

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/topology"
)

// Attachment implements reach.Network.
func (v *View) Attachment(vpc inventory.VPCPlace, gateway string) (live *inventory.LiveTGWAttachment, presence inventory.Presence) {
	all, presence := evidence.Ask(v.net.AWS, inventory.AttachmentsOfVPC, vpc.Scope, vpc.ID)
	if i := slices.IndexFunc(all, func(a *inventory.LiveTGWAttachment) bool { return a.Gateway == gateway }); i >= 0 {
		live = all[i]
	} else if presence.Known() {
		presence = inventory.Absent
	}
	if v.undone == nil || !presence.Known() {
		return live, presence
	}
	for _, record := range v.net.AttachmentsTo(gateway, vpc.ID) {
		d := &Difference{Key: Key{ID: record.ID}, Of: topology.Resource{ID: record.ID, Scope: record.Scope}, At: []*inventory.Origin{&record.Origin}}
		if live != nil {
			d.Key = Key{record.ID, AttachmentSubnets}
		}
		differs := live == nil || live.ID == record.ID && len(inventory.Without(record.Subnets, live.Subnets)) > 0
		if differs && !record.Data && record.Subnets != nil && v.undoes(d) {
			return &inventory.LiveTGWAttachment{ID: record.ID, Gateway: gateway, Resource: vpc.ID, Subnets: record.Subnets}, inventory.Present
		}
	}
	return live, presence
}

// attachments holds the live attachments of one gateway.
type attachments struct {
	presence inventory.Presence
	// byID also has each peering attachment under the ID of its peer.
	byID map[string]*inventory.LiveTGWAttachment
}

// transit implements reach.Transit.
type transit struct {
	*View
	topology.Resource
	*attachments
}

// Transit implements reach.Network.
func (v *View) Transit(scope inventory.Scope, gateway string) (reach.Transit, inventory.Presence) {
	n := v.net
	owner, presence := evidence.Ask(n.AWS, inventory.GatewayOwners, scope, gateway)
	if scope = n.visible(scope.As(owner), scope); presence != inventory.Present || !scope.Complete() {
		return nil, presence
	}
	of := topology.Resource{ID: gateway, Scope: scope}
	found := n.transits.Get(n.AWS, of, func() *attachments {
		all, presence := evidence.Ask(n.AWS, inventory.AttachmentsOfGateway, scope, gateway)
		found := &attachments{presence, map[string]*inventory.LiveTGWAttachment{}}
		for _, a := range all {
			if found.byID[a.ID] = a; strings.HasPrefix(a.Resource, "tgw-") {
				found.byID[a.Resource] = a
			}
		}
		return found
	})
	if !found.presence.Known() {
		return nil, found.presence
	}
	return transit{v, of, found}, inventory.Present
}

func (t transit) Attachment(id string) *inventory.LiveTGWAttachment {
	live := t.byID[id]
	if t.undone == nil {
		return live
	}
	if record := t.net.AttachmentRecord(id); live == nil && record != nil &&
		t.undoes(&Difference{Key: Key{ID: id}, Of: topology.Resource{ID: id, Scope: record.Scope}, At: []*inventory.Origin{&record.Origin}}) {
		live = &inventory.LiveTGWAttachment{ID: id, Resource: record.VPC, ResourceOwner: record.Scope.Account}
	}
	for _, record := range t.net.TransitAssociationsOf(id) {
		if live != nil && !record.Propagation && !t.net.DeclaresTransitAssociation(id, live.RouteTable) && t.undoes(t.net.associationDifference(record)) {
			associated := *live
			associated.RouteTable = record.Table
			return &associated
		}
	}
	return live
}

// AssociationKey returns the key of an association or a propagation.
func AssociationKey(record *inventory.TransitAssociation) Key {
	if record.Propagation {
		return Key{"propagation", topology.AssociationID(record)}
	}
	return Key{ID: topology.AssociationID(record)}
}

func (n *Network) associationDifference(record *inventory.TransitAssociation) *Difference {
	return &Difference{Key: AssociationKey(record), Of: topology.Resource{ID: record.Attachment, Scope: record.Scope}, Cause: n.Transit.Cause(record.Attachment),
		At: []*inventory.Origin{&record.Origin}}
}

func (t transit) PeeringWith(gateway string) *inventory.LiveTGWAttachment {
	if a := t.byID[gateway]; a != nil {
		return t.Attachment(a.ID)
	}
	return nil
}

func (t transit) Beyond(a *inventory.LiveTGWAttachment) inventory.Scope {
	switch {
	case strings.HasPrefix(a.Resource, "vpc-"):
		return t.net.visible(t.net.PlaceOfVPC(a.Resource, t.Scope.As(a.ResourceOwner)).Scope, t.Scope)
	case strings.HasPrefix(a.Resource, "tgw-"):
		// Only a record says which region a peer is in.
		return t.net.visible(t.net.ScopeOfGateway(a.Resource), t.Scope)
	}
	return inventory.Scope{}
}

type transitRouteDifference struct {
	*Difference
	recorded *inventory.LiveTransitRoute
}

// changedTransitRoutes returns the static routes of a table that are not as recorded, and those that a lost propagation would give it.
func (n *Network) changedTransitRoutes(table string) []transitRouteDifference {
	return n.transitDrift.Get(n.AWS, table, func() (found []transitRouteDifference) {
		for _, record := range n.PropagationsTo(table) {
			attachment := n.AttachmentRecord(record.Attachment)
			if attachment == nil || n.VPCRecord(attachment.VPC) == nil || !record.Scope.Complete() || n.Transit.Association(record).Presence != inventory.Absent {
				continue
			}
			for _, cidr := range n.VPCRecord(attachment.VPC).CIDRs {
				found = append(found, transitRouteDifference{n.associationDifference(record), &inventory.LiveTransitRoute{Destination: cidr, Attachments: []string{record.Attachment}}})
			}
		}
		for _, record := range n.TransitRoutesOf(table) {
			if !record.Scope.Complete() || record.Blackhole {
				continue
			}
			if live, presence := n.Transit.Route(record); presence.Known() && (live == nil || live.Blackhole || !slices.Contains(live.Attachments, record.Attachment)) {
				d := &Difference{Key: Key{ID: topology.RouteID(table, record.Destination.String())}, Of: topology.Resource{ID: table, Scope: record.Scope}, At: []*inventory.Origin{&record.Origin}}
				if live != nil && live.Blackhole {
					d.Cause = n.Transit.Cause(record.Attachment)
				}
				found = append(found, transitRouteDifference{d, &inventory.LiveTransitRoute{Destination: record.Destination, Attachments: []string{record.Attachment}}})
			}
		}
		return found
	})
}

func (t transit) Routes(table string, to netip.Prefix) *inventory.LiveTransitRoutes {
	live, presence := evidence.Ask(t.net.AWS, inventory.RoutesOfTransitTable, t.Scope, table)
	if presence == inventory.Absent {
		live = &inventory.LiveTransitRoutes{}
	}
	if live == nil || t.undone == nil {
		return live
	}
	// A hub can lose thousands at once, and a few show as well as all that a wide range has lost something.
	const enough = 8
	met := 0
	for _, d := range t.net.changedTransitRoutes(table) {
		cidr := d.recorded.Destination
		if !cidr.Overlaps(to) || met >= enough && !reach.Covers(cidr, to) {
			continue
		}
		if met++; t.undoes(d.Difference) {
			routes := slices.DeleteFunc(slices.Clone(live.Routes), func(r *inventory.LiveTransitRoute) bool { return r.Destination == cidr })
			at, _ := slices.BinarySearchFunc(routes, cidr, func(r *inventory.LiveTransitRoute, p netip.Prefix) int { return r.Destination.Compare(p) })
			live = &inventory.LiveTransitRoutes{Routes: slices.Insert(routes, at, d.recorded), Partial: live.Partial}
		}
	}
	return live
}
