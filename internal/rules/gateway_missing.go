package rules

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var gatewayMissing = Rule{
	ID:       "gateway-missing",
	Severity: results.Warning,
	Fires: "A managed internet, egress-only or NAT gateway, or a peering connection, is gone, has failed, or is no longer attached to its VPC. It " +
		"leads the incident of the routes to it.",
	Quiet:  "Lookups, a gateway that is recorded as detached, and a peering connection that is not recorded as accepted.",
	Fix:    "Apply the state that manages it, then those with routes to it. If it was meant to go, remove it from the configuration.",
	Impact: "Routes to it drop their traffic.",
	check:  checkGatewayMissing,
}

func checkGatewayMissing(p *Pass) {
	for i := range p.Gateways {
		record := &p.Gateways[i]
		if record.Data {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			live, presence := p.Routing.Gateway(record.Scope, record.ID)
			state := "gone"
			switch {
			case !presence.Known():
				return
			case live == nil:
			case live.Down == "" && len(live.VPCs) == 1 && record.VPC != "" && live.VPCs[0].ID != record.VPC && !strings.HasPrefix(record.ID, "pcx-"):
				state = "attached to another VPC"
			case live.Down == "" || live.Down == "detached" && record.VPC == "":
				return
			default:
				state = live.Down
			}
			topic, _ := inventory.GatewayTopic(record.ID)
			title := fmt.Sprintf("%s %s is %s", words.Capitalised(string(topic.Kind)), record.ID, state)
			p.Report(Verdict{Scope: record.Scope, Resource: record.ID, At: at(&record.Origin), Cause: p.GatewayCause(record.ID),
				Clue:  results.Clue{Gone: live == nil},
				Title: title, Message: title + ".", Expected: "present and attached", Actual: state, Remedy: fix.CreateAgain(&record.Origin)})
		})
	}
}
