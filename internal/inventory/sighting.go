package inventory

// Sighting is what one audit saw of a copied address, for later audits. It ties the address to its owner, which is often an endpoint.
type Sighting struct {
	// Group identifies what holds the address: a target group's ARN, or a key for another resource.
	// Account and Region are the holder's. An entry with no Address only says where the endpoint in Group is.
	Account string `json:"account"`
	Region  string `json:"region"`
	Group   string `json:"group"`
	Address string `json:"address"`

	// Endpoint is empty if the owner is no endpoint. The next three fields place an owner of any kind.
	Endpoint        string `json:"endpoint"`
	EndpointAccount string `json:"endpoint_account"`
	EndpointRegion  string `json:"endpoint_region"`
	VPC             string `json:"vpc"`
	// Service is the name of the endpoint's service.
	Service string `json:"service,omitempty"`

	// These describe an owner that is no endpoint: its kind, ID and ENI, the state and resource
	// type that manage it, and whether the address is a secondary one of its ENI.
	OwnerKind string `json:"owner_kind,omitempty"`
	Owner     string `json:"owner,omitempty"`
	ENI       string `json:"eni,omitempty"`
	State     string `json:"state,omitempty"`
	Type      string `json:"type,omitempty"`
	Secondary bool   `json:"secondary,omitempty"`

	// Declared is set for a target that an attachment declares, and Failing if it failed its health checks while it was sound.
	Declared bool `json:"declared,omitempty"`
	Failing  bool `json:"failing,omitempty"`
}
