package rules

import (
	"github.com/enidrift/enidrift/internal/results"
)

var vpcMismatch = Rule{
	ID:       "vpc-mismatch",
	Severity: results.Warning,
	Fires:    "DNS resolution or DNS hostnames of a VPC is recorded as on, and is off.",
	Quiet:    "Turning either on.",
	Fix:      UsualFix,
	Impact:   "Private zones and the private names of endpoints do not resolve in this VPC.",
	check:    func(p *Pass) { p.checkSettings(nil) },
}
