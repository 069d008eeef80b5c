package inventory

import (
	"fmt"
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

// CheckMode says what a check does about a denied call.
type CheckMode string

// Under Auto a denied call is a notice, under Required it is a gap, and under Off no call is made.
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

// NotPermitted returns the notice that one of the check's actions was denied. It
// names no account, so that every shard gives the same one and it is posted once.
func (c Check) NotPermitted(action string) Notice {
	return Notice{Reason: NoticeCheckNotPermitted, Message: fmt.Sprintf(
		"The %s check was skipped where %s is denied. Allow it (`enidrift iam-policy` prints the policies), or set checks.%s to off.", c, action, c)}
}
