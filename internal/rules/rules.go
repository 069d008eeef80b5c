package rules

// All lists the rules, causes before their effects: of an incident's findings,
// the one whose rule comes first gives the incident its title.
var All = []*Rule{
	&endpointMissing,
	&endpointUnavailable,
	&endpointSubnetsMismatch,
	&endpointENIsMismatch,
	&pinnedIPTaken,
	&targetGroupMissing,
	&targetReassigned,
	&targetDangling,
	&targetMissing,
	&targetGroupDown,
	&targetGroupEmpty,
	&subnetMissing,
	&eniDangling,
	&endpointENIUnregistered,
	&targetUnmanaged,
	&eniMismatch,
	&eniAttachmentMismatch,
	&subnetMismatch,
	&subnetLookupStale,
	&tgwAttachmentMismatch,
	&tgwLookupStale,
	&tgwRouteMismatch,
}
