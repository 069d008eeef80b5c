package paths

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// addTransit adds what is recorded of the way through a gateway: the VPC's attachment, its association, and that table's routes.
func (b *Builder) addTransit(p *Path, last *Node, route *inventory.LiveRoute, vpc, traffic string) {
	b.AWS.For(inventory.CheckRoutes, func() {
		attachment := b.Transit.AttachmentOf(route.NextHop, vpc)
		if attachment.Record == nil {
			return
		}
		last = p.add(attachmentStage(attachment, traffic), Flow{}, last)
		association, table := b.associationStage(attachment.Record.ID, traffic)
		if association != nil {
			last = p.add(association, Flow{}, last)
		} else if len(b.TransitRoutes) > 0 {
			// The gateway's default association has no record of its own.
			table = b.Transit.AssociatedTable(attachment.Record)
		}
		for _, s := range cached(b.transitStages, topology.RouteID(table, route.Destination), func() []*Stage { return b.transitRouteStages(table, route.Destination) }) {
			p.add(s, Flow{}, last)
		}
	})
}

func attachmentStage(a topology.Attachment, traffic string) *Stage {
	s := newStage(results.StageTransitAttachment, a.Record.ID, a.Record.ID, &a.Record.Origin)
	switch {
	case a.Down():
		state := cmp.Or(a.Ended, "waiting for acceptance")
		return s.broken(state, fmt.Sprintf("Attachment %s is %s, so %s is dropped.", s.ID, state, traffic))
	case a.Live == nil:
		return s.unknown()
	}
	return s
}

// associationStage judges an attachment's recorded association, and returns the table that it names. Of several, the soundest counts.
func (b *Builder) associationStage(attachment, traffic string) (best *Stage, table string) {
	for _, record := range b.TransitAssociationsOf(attachment) {
		if record.Propagation || !record.Scope.Complete() {
			continue
		}
		s := newStage(results.StageTransitAssociation, topology.AssociationID(record), record.Table, &record.Origin)
		switch link := b.Transit.Association(record); {
		case !link.Presence.Known():
			s.unknown()
		case link.Instead != "":
			s.broken("associated with "+link.Instead, fmt.Sprintf("The gateway routes %s by table %s instead of %s.", traffic, link.Instead, record.Table))
		case link.Presence == inventory.Absent:
			s.broken("gone", fmt.Sprintf("Attachment %s has no route table, so the gateway drops %s.", attachment, traffic))
		}
		if best == nil || s.Status.Rank() < best.Status.Rank() {
			best, table = s, record.Table
		}
	}
	return best, table
}

// transitRouteStages returns the recorded routes of a gateway's table that traffic to a destination
// can take. A hub can have thousands, so the sound ones share a stage if there are several.
func (b *Builder) transitRouteStages(table, destination string) []*Stage {
	wanted, err := netip.ParsePrefix(destination)
	if err != nil {
		return nil
	}
	var sound, broken []*Stage
	for _, record := range b.TransitRoutesToward(table, wanted) {
		if s := b.transitRouteStage(record); s.Status != results.StatusBroken {
			sound = append(sound, s)
		} else if len(broken) == 0 || broken[len(broken)-1].Key != s.Key {
			broken = append(broken, s)
		}
	}
	if len(sound) > 1 {
		all := newStage(results.StageTransitRoute, table, words.Count(len(sound), "route"))
		if StatusOf(sound) == results.StatusUnknown {
			all.unknown()
		}
		sound = []*Stage{all}
	}
	return append(bundle(topology.RouteID(table, destination), broken), sound...)
}

func (b *Builder) transitRouteStage(record *inventory.TransitRoute) *Stage {
	destination := record.Destination.String()
	s := newStage(results.StageTransitRoute, topology.RouteID(record.Table, destination), destination, &record.Origin)
	live, presence := b.Transit.Route(record)
	switch actual := TransitRouteLeadsTo(record, live); {
	case !presence.Known():
		return s.unknown()
	case record.Blackhole:
		// Whether it is there or not, it stops nothing that should pass.
		s.Detail = "declared as a blackhole"
	case actual != "":
		return s.broken(actual, TransitRouteEffect(record, live))
	}
	return s
}

// TransitRouteLeadsTo says in a few words where a route leads, or returns "" if it is as recorded. live is nil if it is gone.
func TransitRouteLeadsTo(record *inventory.TransitRoute, live *inventory.LiveTransitRoute) string {
	switch {
	case live == nil:
		return "gone"
	case live.Blackhole == record.Blackhole && (live.Blackhole || slices.Contains(live.Attachments, record.Attachment)):
		return ""
	case live.Blackhole:
		return "a blackhole"
	}
	return words.List(live.Attachments)
}

// TransitRouteEffect says what a route that differs from its record does to traffic.
func TransitRouteEffect(record *inventory.TransitRoute, live *inventory.LiveTransitRoute) string {
	traffic := fmt.Sprintf("Traffic to %s in %s", record.Destination, record.Table)
	switch {
	case record.Blackhole && live == nil:
		return traffic + " is no longer blocked: it gets through wherever another route matches it."
	case record.Blackhole:
		return fmt.Sprintf("%s is no longer blocked: it gets through to %s.", traffic, words.Series(live.Attachments))
	case live == nil:
		return traffic + " is dropped, unless a wider or propagated route matches it."
	case live.Blackhole:
		return traffic + " is dropped."
	}
	return fmt.Sprintf("%s goes to %s instead of %s.", traffic, words.Series(live.Attachments), record.Attachment)
}
