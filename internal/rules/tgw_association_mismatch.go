package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var tgwAssociationMismatch = Rule{
	ID:       "tgw-association-mismatch",
	Severity: results.Critical,
	Fires: "A recorded association or propagation of a transit gateway route table is gone. An attachment's default ones count, if its gateway is recorded in the same account and nothing else manages them. " +
		"It is a warning if the attachment now has an association that another record declares.",
	Quiet:  "A route table that a shared gateway's participant cannot see, which is listed as not verified.",
	Fix:    "Apply the state that manages the attachment, then the one that manages the association. If the change was meant, put it in the configuration first.",
	Impact: "The gateway drops traffic from this attachment.",
	check:  checkTGWAssociationMismatch,
}

func checkTGWAssociationMismatch(p *Pass) {
	for i := range p.TransitAssociations {
		record := &p.TransitAssociations[i]
		if !p.placed(inventory.CheckRoutes, &record.Origin, record.Table) {
			continue
		}
		// An association and a propagation need different permissions, so one being denied must not hold back the other.
		subject := record.Attachment
		if record.Propagation {
			subject = topology.AssociationID(record)
		}
		p.Check(&record.Origin, subject, func() {
			if link := p.Transit.Association(record); link.Presence == inventory.Absent {
				v := p.associationVerdict(record, link)
				v.Related = append(v.Related, subject)
				p.Report(v)
			}
		})
	}
}

func (p *Pass) associationVerdict(record *inventory.TransitAssociation, link topology.TransitLink) Verdict {
	attachment, table := record.Attachment, record.Table
	v := Verdict{Scope: record.Scope, Resource: attachment, Identity: []string{table, "association"}, Related: []string{table},
		At: at(&record.Origin), Cause: p.Transit.Cause(attachment), Expected: table, Actual: "none", Remedy: fix.UndoUnlessEdited(&record.Origin)}
	switch {
	case record.Propagation:
		v.Clue.Setting = "propagation"
		v.Identity[1], v.Stages = "propagation", []paths.Key{network.AssociationKey(record)}
		v.Title = fmt.Sprintf("Attachment %s no longer propagates to %s", attachment, table)
		v.Message = fmt.Sprintf("Attachment %s should propagate its routes to %s, but does not.", attachment, table)
		v.Impact = fmt.Sprintf("Traffic that uses %s no longer reaches the network behind %s, unless a static route leads there.", table, attachment)
	case link.Instead != "":
		v.Stages, v.Actual = stage(topology.AssociationID(record)), link.Instead
		v.Title = fmt.Sprintf("Attachment %s is associated with another route table", attachment)
		v.Message = fmt.Sprintf("Attachment %s should be associated with %s, but is associated with %s.", attachment, table, link.Instead)
		v.Impact = fmt.Sprintf("The gateway routes traffic from %s by table %s instead of %s.", attachment, link.Instead, table)
		if p.DeclaresTransitAssociation(attachment, link.Instead) {
			v.Severity = results.Warning
			v.Remedy = fix.Remedy{Apply: true, Edit: "Another record declares the present association. If that is the right one, first remove " + words.Quote(record.Address) + "."}
			break
		}
		v.Edit += " An attachment has only one association, so first remove the present one, or set replace_existing_association."
	default:
		v.Stages = stage(topology.AssociationID(record))
		v.Title = fmt.Sprintf("Attachment %s has lost its route table", attachment)
		v.Message = fmt.Sprintf("Attachment %s should be associated with %s, but has no association.", attachment, table)
	}

	switch {
	case link.AttachmentGone:
		v.Title = fmt.Sprintf("Transit gateway attachment %s is gone", attachment)
		v.Message = fmt.Sprintf("Attachment %s is gone, and with it its %s in %s.", attachment, v.Identity[1], table)
	case link.TableGone:
		v.Title, v.Cause = fmt.Sprintf("Transit gateway route table %s is gone", table), topology.Resource{ID: table, Scope: record.Scope}
	}
	return v
}
