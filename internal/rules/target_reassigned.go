package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetReassigned = Rule{
	ID:       "target-reassigned",
	Severity: results.Critical,
	Fires: "A declared target's address has passed from its owner to another, whether or not some state records the new one. " +
		"An undeclared target is judged only if its address was an endpoint's.",
	Quiet:  "Draining targets, a successor of the old owner, a floating secondary address, and a new owner whose record the attachment depends on.",
	Fix:    "Register the owner's live addresses, wait until they are healthy, and deregister this one. If the new owner is meant, make the attachment refer to it.",
	Impact: "Requests that are sent to these targets reach the wrong workload.",
	check:  checkTargetReassigned,
}

func checkTargetReassigned(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		for _, t := range g.Targets {
			switch {
			case !t.Registered():
			case t.Verdict == topology.Unverified:
				p.Unchecked(TargetID(g.ARN, t.ID))
			case t.Verdict == topology.Reassigned:
				p.Report(p.reassignedTarget(g, t))
			}
		}
	})
}

func (p *Pass) reassignedTarget(g *topology.TargetGroup, t *topology.Target) Verdict {
	v := p.aboutTarget(g, t)
	v.Remedy, v.Related = fix.Replace(g, t), append(v.Related, t.ENI.ID)
	v.Title = fmt.Sprintf("Target group %s sends traffic to the wrong ENI", g.Name)
	holder := t.ENI.ID
	if t.Now.Kind != "" {
		holder += ", of " + t.Now.String() + ","
	}
	v.Message = fmt.Sprintf("Target %s of %s was an address of %s, but %s has it now.", t, g.Name, t.Was, holder)
	v.Expected, v.Actual = t.Was.ENI, t.ENI.ID
	if t.Was.Kind != "" {
		v.Expected = "an ENI of " + cmp.Or(t.Was.ID, t.Was.String())
	}
	if t.Now.Record != nil && t.Declared {
		v.Edit = fmt.Sprintf("If %s is meant to get this traffic, instead make the attachment refer to it, or accept the finding with an ignore rule.", words.Quote(t.Now.Record.Address))
	}
	// An address that was given up cleanly may be reused on purpose, by the state that could not be read.
	if t.Was.Weak {
		v.Severity = p.infoIfPartial()
	}
	return v
}
