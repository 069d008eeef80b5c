package results

import "time"

// Options shapes a report. The zero value ignores nothing.
type Options struct {
	// Now decides which ignore rules have expired.
	Now     time.Time
	Ignores []Ignore
	// Roots says how states are applied. The first match wins.
	Roots []Root
}

// Ignore accepts the findings, or if Gap is set the gaps, that match all its
// non-empty selectors.
type Ignore struct {
	// Incident is an incident's ID.
	Incident string
	Rule     string
	// Gap is a gap's reason, or "*" for any.
	Gap string
	// State is a glob.
	State string
	// Address is a Terraform address. It also matches that resource's instances
	// and that module's contents, and * stands for any text.
	Address string
	// Resource is an AWS ID, ARN, target address or target group name.
	Resource string
	Account  string
	Region   string
	Reason   string
	// Expires is the last day on which the rule holds, as YYYY-MM-DD in UTC, or the moment at which it ends, in RFC 3339.
	// Empty means never. A rule with any other text counts as expired.
	Expires string
}

// Root tells printed fixes where the states that match a glob are applied.
type Root struct {
	State     string
	Dir       string
	Workspace string
	// Command, if empty, is "tofu" for a state with providers from OpenTofu's registry, and otherwise "terraform".
	Command string
}
