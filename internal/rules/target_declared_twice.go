package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetDeclaredTwice = Rule{
	ID:       "target-declared-twice",
	Severity: results.Warning,
	Fires:    "Two attachments declare the same target and port of one group, so destroying either deregisters it for both.",
	Quiet:    "Deposed instances, the same target at another port, and an attachment in a state that is being applied.",
	Fix:      "Keep one attachment. Drop the other with a `removed` block or `terraform state rm`, since destroying it would deregister the target.",
	Impact:   "Traffic flows now, but destroying either attachment deregisters the target that the other still declares.",
	check:    checkTargetDeclaredTwice,
}

func checkTargetDeclaredTwice(p *Pass) {
	p.eachRegistration(func(g *topology.TargetGroup) {
		for _, t := range g.Targets {
			if len(t.Declarations) < 2 {
				continue
			}
			v := p.aboutTarget(g, t)
			// It is a fault of the configuration, whatever becomes of the target's owner.
			v.Cause, v.Stages = topology.Resource{ID: g.ARN, Scope: g.Scope}, stage(g.ARN)
			v.Title = fmt.Sprintf("Targets of %s are declared twice", g.Name)
			v.Message = fmt.Sprintf("Target %s of %s is declared by %d attachments, but AWS holds one registration.", t, g.Name, len(t.Declarations))
			v.Expected, v.Actual = "1 attachment", fmt.Sprintf("%d attachments", len(t.Declarations))
			v.Advice = "Keep one attachment for each target of " + words.Quote(g.Name) +
				". Take the others out of the configuration, and out of their state with terraform state rm, since destroying them would deregister the target"
			p.Report(v)
		}
	})
}
