package reconcile

// rule is an audit rule. Its check asks for the live facts that it needs, fires
// only on facts that are known, and does not depend on any other rule.
type rule struct {
	Rule
	// impact is that of an incident which this rule leads and which involves no target group.
	impact string
	check  func(*audit)
}

// rules lists causes before their effects: of an incident's findings, the one
// whose rule comes first gives the incident its title.
var rules = []rule{
	endpointMissing,
	endpointUnavailable,
	endpointSubnetsMismatch,
	endpointENIsMismatch,
	pinnedIPTaken,
	targetGroupMissing,
	targetReassigned,
	targetDangling,
	targetMissing,
	targetGroupDown,
	targetGroupEmpty,
	subnetMissing,
	eniDangling,
	endpointENIUnregistered,
	targetUnmanaged,
	eniMismatch,
	eniAttachmentMismatch,
	subnetMismatch,
	subnetLookupStale,
	tgwAttachmentMismatch,
	tgwLookupStale,
	tgwRouteMismatch,
}

// Rules describes the audit rules.
func Rules() []Rule {
	all := make([]Rule, len(rules))
	for i, r := range rules {
		all[i] = r.Rule
		all[i].Family = FamilyAudit
	}
	return all
}
