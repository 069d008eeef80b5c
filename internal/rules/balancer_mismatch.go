package rules

import (
	"github.com/enidrift/enidrift/internal/results"
)

var balancerMismatch = Rule{
	ID:       "balancer-mismatch",
	Severity: results.Warning,
	Fires: "A load balancer's subnets, security groups or PrivateLink enforcement differ from the recorded ones. It is info if it only has more. It" +
		" also fires if cross-zone load balancing was turned off while a zone that it serves has no healthy target.",
	Quiet:  "Lookups, and cross-zone load balancing while every zone has a healthy target.",
	Fix:    UsualFix,
	Impact: "Clients or targets that depend on the recorded setting can lose their traffic.",
	check:  func(p *Pass) { p.checkSettings(nil) },
}
