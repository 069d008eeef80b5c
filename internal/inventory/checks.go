package inventory

import (
	"iter"
)

// Check names a part of the audit that needs IAM actions of its own, so that
// an installation can go without it. The zero Check is the part that always runs.
type Check string

// The optional checks, as the config key "checks" names them.
const (
	CheckListeners Check = "listeners"
	CheckDNS       Check = "dns"
	CheckRoutes    Check = "routes"
	CheckServices  Check = "services"
	CheckFirewall  Check = "firewall"
	CheckChanges   Check = "changes"
)

// OptionalChecks lists every optional check.
var OptionalChecks = []Check{CheckListeners, CheckDNS, CheckRoutes, CheckServices, CheckFirewall, CheckChanges}

// CheckMode says whether a check runs, and what it makes of things that it cannot place or see.
type CheckMode string

// Under Auto such a thing is not verified, under Required it is a gap, and under Off no call is made.
const (
	Auto     CheckMode = "auto"
	Required CheckMode = "required"
	Off      CheckMode = "off"
)

// Checks holds the mode of each optional check. One that it lacks is Auto.
type Checks map[Check]CheckMode

// ChecksOf collects pairs of a check's name and its mode, as a configuration gives them.
func ChecksOf(modes iter.Seq2[string, string]) Checks {
	checks := Checks{}
	for check, mode := range modes {
		checks[Check(check)] = CheckMode(mode)
	}
	return checks
}

// Mode returns a check's mode. The part that always runs is Required.
func (c Checks) Mode(check Check) CheckMode {
	switch mode := c[check]; {
	case check == "":
		return Required
	case mode == "":
		return Auto
	default:
		return mode
	}
}
