package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetClientIP = Rule{
	ID:       "target-client-ip",
	Severity: results.Critical,
	Fires: "A TCP or TLS group whose targets are an endpoint's ENIs has `preserve_client_ip` on in AWS, whatever its state says. " +
		"It is info if each of its load balancers is behind a recorded endpoint service, whose traffic the setting does not touch.",
	Quiet:  "Groups where it has been turned off since.",
	Fix:    "Set `preserve_client_ip = false` on the group, and apply.",
	Impact: "AWS drops the traffic from this group to the endpoint, even while its health checks pass.",
	check:  checkTargetClientIP,
}

func checkTargetClientIP(p *Pass) {
	for i := range p.TargetGroups {
		record := &p.TargetGroups[i]
		p.Check(&record.Origin, record.ARN, func() {
			g := p.Groups.Get(record.ARN)
			if !p.Groups.PreservesClientIP(g) {
				return
			}
			endpoint := g.Targets[slices.IndexFunc(g.Targets, (*topology.Target).OnEndpoint)].Endpoint().ID
			v := aboutGroup(g)
			v.Stages = targetStages(g, g.Targets, (*topology.Target).OnEndpoint)
			v.At, v.Expected, v.Actual = at(&record.Origin), "preserve_client_ip off", "preserve_client_ip on"
			v.Title = fmt.Sprintf("%s preserves client addresses, which an endpoint does not accept", g.Name)
			v.Message = fmt.Sprintf("Target group %s preserves client addresses, and AWS does not support that for the ENIs of endpoint %s.", g.Name, endpoint)
			v.Apply = true
			switch {
			case record.Data:
				v.Advice = "Set preserve_client_ip to false wherever " + words.Quote(g.Name) + " is managed"
			case record.PreserveClientIP != nil && !*record.PreserveClientIP:
				v.Remedy, v.Group = fix.UndoUnlessEdited(&record.Origin), g
			default:
				v.Edit = "First set preserve_client_ip to false in " + words.Quote(record.Address) + "."
			}
			if !p.Groups.DropsToEndpoints(g) {
				v.Stages = nil
				v.Severity = results.Info
				v.Impact = "Clients that come through the endpoint service are not affected. Any that connect to the load balancer directly get no answer."
			}
			p.Report(v)
		})
	}
}
