package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetClientIP = Rule{
	ID:       "target-client-ip",
	Severity: Critical,
	Fires: "A TCP or TLS group whose targets are an endpoint's ENIs is recorded with `preserve_client_ip`, and AWS confirms it. " +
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
			if record.PreserveClientIP == nil || !*record.PreserveClientIP {
				return
			}
			g := p.TargetGroup(record.ARN)
			if g.Live == nil || g.Live.Protocol != "tcp" && g.Live.Protocol != "tls" {
				return
			}
			onEndpoint := func(t *topology.Target) bool {
				return t.Registered() && t.Verdict == topology.Sound && t.ENI != nil && t.Endpoint().ID != ""
			}
			first := slices.IndexFunc(g.Targets, onEndpoint)
			if first < 0 || !p.preservesClientIP(g) {
				return
			}

			endpoint := g.Targets[first].Endpoint().ID
			v := aboutGroup(g)
			v.At, v.Expected, v.Actual = at(&record.Origin), "preserve_client_ip off", "preserve_client_ip on"
			v.Title = fmt.Sprintf("%s preserves client addresses, which an endpoint does not accept", g.Name)
			v.Message = fmt.Sprintf("Target group %s preserves client addresses, and AWS does not support that for the ENIs of endpoint %s.", g.Name, endpoint)
			if v.Apply = true; !record.Data {
				v.Edit = "First set preserve_client_ip to false in " + fix.Word(record.Address) + "."
			} else {
				v.Advice = "Set preserve_client_ip to false wherever " + fix.Word(g.Name) + " is managed"
			}
			switch {
			case len(g.Live.Balancers) > 0 && !slices.ContainsFunc(g.Live.Balancers, func(arn string) bool { return !p.BehindService(arn) }):
				v.Severity = Info
				v.Impact = "Clients that come through the endpoint service are not affected. Any that connect to the load balancer directly get no answer."
			case !slices.ContainsFunc(g.Targets, func(t *topology.Target) bool { return t.Registered() && !onEndpoint(t) }):
				v.Breaks = Break{g.ARN, "preserves client addresses",
					fmt.Sprintf("`%s` preserves client addresses, so AWS drops its traffic to the endpoint even while health checks pass.", g.Name)}
			}
			p.Report(v)
		})
	}
}

// preservesClientIP confirms the recorded setting, since someone may have turned it off by hand.
func (p *Pass) preservesClientIP(g *topology.TargetGroup) bool {
	live, _ := topology.Ask(p.View, inventory.TargetGroupAttributes, g.Scope, g.ARN)
	return live != nil && live.PreserveClientIP
}
