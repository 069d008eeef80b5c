package reconcile

import "time"

// Coverage says what a run can vouch for. Something that is missing from a
// report has ended only if the run's Coverage says that it was checked.
type Coverage interface {
	// Checked reports whether the run would have raised f again had it still
	// held: its account and region were audited, every state in its Locations
	// was read or is known to be deleted, and AWS answered all that was asked
	// about its Resource and Related. It uses no other field of f.
	Checked(f Finding) bool
	// Closed reports whether the run tried what g could not check, and succeeded.
	// It uses the Reason, State, Account, Region and Call of g.
	Closed(g Gap) bool
	// Accepted reports whether an ignore rule matched the finding with this fingerprint.
	Accepted(fingerprint string) bool
	// Modified returns when a state was last written, or the zero time.
	Modified(state string) time.Time
	// Addresses returns the targets that are, or once were, addresses of an
	// endpoint. Handing them to the next run keeps that link after the states
	// have forgotten it. A remembered address that is not listed can be dropped
	// if Checked holds for a Finding with its Account, Region and, as Resource, its Group.
	Addresses() []EndpointAddress
}

// EndpointAddress ties a target of a group to the endpoint whose address it is or was.
type EndpointAddress struct {
	// Account and Region are the group's, and Group is its ARN.
	Account string `json:"account"`
	Region  string `json:"region"`
	Group   string `json:"group"`
	Address string `json:"address"`

	Endpoint        string `json:"endpoint"`
	EndpointAccount string `json:"endpoint_account"`
	EndpointRegion  string `json:"endpoint_region"`
	VPC             string `json:"vpc"`
}
