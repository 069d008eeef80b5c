package topology

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// transitStages returns what is recorded of the way through a gateway: the VPC's attachment, its association, and that table's routes.
func (v *View) transitStages(route *inventory.LiveRoute, vpc, traffic string, onward map[string][]Stage) []Stage {
	records := v.attachmentsTo(route.NextHop, vpc)
	if len(records) == 0 {
		return nil
	}
	attachment := v.attachmentStage(records)
	attachment.Impact = fmt.Sprintf("Attachment %s is %s, so %s is dropped.", attachment.ID, attachment.Detail, traffic)
	stages := []Stage{attachment}

	var table string
	if association, found := v.associationStage(attachment.ID, traffic, &table); found {
		stages = append(stages, association)
	} else if len(v.TransitRoutes) > 0 {
		// The gateway's default association has no record of its own.
		if live, _ := Ask(v, under(inventory.CheckRoutes, inventory.TGWAttachments), records[0].Scope.As(records[0].Asker), attachment.ID); live != nil {
			table = live.RouteTable
		}
	}

	id := RouteID(table, route.Destination)
	if _, built := onward[id]; !built {
		onward[id] = v.transitRouteStages(table, route.Destination)
	}
	return append(stages, onward[id]...)
}

// attachmentsTo returns the placed records of a VPC's attachments to a gateway, in an order that does not depend on that of the states.
func (v *View) attachmentsTo(gateway, vpc string) (records []*inventory.TGWAttachment) {
	for _, a := range v.attachmentsOfVPC[vpc] {
		if vpc != "" && a.Gateway == gateway && a.Scope.Complete() {
			records = append(records, a)
		}
	}
	slices.SortStableFunc(records, func(a, b *inventory.TGWAttachment) int { return strings.Compare(a.ID, b.ID) })
	return records
}

// attachmentStage judges the attachment between a VPC and a gateway. AWS allows
// only one, so if the records name several, all but one are out of date, and the soundest counts.
func (v *View) attachmentStage(records []*inventory.TGWAttachment) Stage {
	var best Stage
	for _, record := range records {
		s := Stage{Kind: StageTransitAttachment, ID: record.ID, Name: record.ID, Status: OK}
		switch live, gone := v.liveTGWAttachment(inventory.CheckRoutes, record); {
		case gone != "":
			s.Status, s.Detail = Broken, gone
		case live == nil:
			s.Status, s.Detail = Unknown, notChecked
		case live.State == "pendingacceptance":
			s.Status, s.Detail = Broken, "waiting for acceptance"
		}
		if best.ID == "" || s.Status.Rank() < best.Status.Rank() {
			best = s
		}
	}
	best.Origins = originsOf(slices.DeleteFunc(slices.Clone(records), func(a *inventory.TGWAttachment) bool { return a.ID != best.ID }))
	return best
}

// associationStage judges an attachment's recorded association, and sets table to the one that it names.
func (v *View) associationStage(attachment, traffic string, table *string) (best Stage, found bool) {
	for _, record := range v.transitAssociations[attachment] {
		if record.Propagation || !record.Scope.Complete() {
			continue
		}
		s := Stage{Kind: StageTransitAssociation, ID: AssociationID(record), Name: record.Table, Status: OK, Origins: []*inventory.Origin{&record.Origin}}
		switch link := v.LiveTransitAssociation(record); {
		case !link.Presence.Known():
			s.Status, s.Detail = Unknown, notChecked
		case link.Instead != "":
			s.Status, s.Detail = Broken, "associated with "+link.Instead
			s.Impact = fmt.Sprintf("The gateway routes %s by table %s instead of %s.", traffic, link.Instead, record.Table)
		case link.Presence == inventory.Absent:
			s.Status, s.Detail = Broken, "gone"
			s.Impact = fmt.Sprintf("Attachment %s has no route table, so the gateway drops %s.", attachment, traffic)
		}
		if !found || s.Status.Rank() < best.Status.Rank() {
			best, found, *table = s, true, record.Table
		}
	}
	return best, found
}

// transitRouteStages returns the recorded routes of a gateway's table that traffic
// to a destination can take. A hub can have thousands, so the sound ones share a stage if there are several.
func (v *View) transitRouteStages(table, destination string) []Stage {
	wanted, err := netip.ParsePrefix(destination)
	if err != nil {
		return nil
	}
	// Of the routes that contain the whole destination, only the most specific applies.
	widest := 0
	for _, record := range v.transitRoutesOfTable[table] {
		if covers(record.Destination, wanted) {
			widest = max(widest, record.Destination.Bits())
		}
	}
	var sound, others []Stage
	for _, record := range v.transitRoutesOfTable[table] {
		if !record.Scope.Complete() || !record.Destination.Overlaps(wanted) || record.Destination.Bits() < widest {
			continue
		}
		if s := v.transitRouteStage(record); s.Status == Broken {
			others = addStage(others, s)
		} else {
			sound = append(sound, s)
		}
	}
	if len(sound) > 1 {
		all := Stage{Kind: StageTransitRoute, ID: table, Name: fmt.Sprint(len(sound), " routes"), Status: statusOf(sound)}
		if sound = []Stage{all}; all.Status == Unknown {
			sound[0].Detail = notChecked
		}
	}
	slices.SortFunc(others, func(a, b Stage) int { return strings.Compare(a.ID, b.ID) })
	return append(others, sound...)
}

func (v *View) transitRouteStage(record *inventory.TransitRoute) Stage {
	destination := record.Destination.String()
	s := Stage{Kind: StageTransitRoute, ID: RouteID(record.Table, destination), Name: destination, Status: OK, Origins: []*inventory.Origin{&record.Origin}}
	live, presence := v.liveTransitRoute(inventory.CheckRoutes, record)
	switch actual := TransitRouteDiffers(record, live); {
	case !presence.Known():
		s.Status, s.Detail = Unknown, notChecked
	case record.Blackhole:
		// Whether it is there or not, it stops nothing that should pass.
		s.Detail = "declared as a blackhole"
	case actual != "":
		s.Status, s.Detail, s.Impact = Broken, actual, TransitRouteImpact(record, live)
	}
	return s
}
