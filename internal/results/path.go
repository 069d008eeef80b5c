package results

import (
	"slices"
)

// Status says whether a path, or one stage of it, carries traffic.
type Status string

// The statuses of paths and stages.
const (
	// StatusOK means that every stage was checked and is open.
	StatusOK Status = "ok"
	// StatusDegraded means that some traffic fails, or that it flows only through a failover.
	StatusDegraded Status = "degraded"
	StatusBroken   Status = "broken"
	// StatusUnknown means that it could not be checked.
	StatusUnknown Status = "unknown"
)

// Rank orders statuses from StatusOK up to StatusBroken.
func (s Status) Rank() int {
	return slices.Index([]Status{StatusOK, StatusUnknown, StatusDegraded, StatusBroken}, s)
}

// PathKind says what a path is built around.
type PathKind string

// There is one path for each target group that a recorded listener forwards to or that Terraform fills, each
// recorded listener or rule that gives its own answer, each endpoint that no group fronts, and each recorded route.
const (
	PathTargetGroup PathKind = "target-group"
	PathListener    PathKind = "listener"
	PathEndpoint    PathKind = "endpoint"
	PathRoute       PathKind = "route"
)

// StageKind says what sort of thing a stage is.
type StageKind string

// The stages of a path through a target group or to an endpoint, in the order of a request.
const (
	StageDNSName      StageKind = "dns-name"
	StageLoadBalancer StageKind = "load-balancer"
	// StageWayIn is the security groups, ACLs and routes between the clients and a listener or an endpoint. It is shown only if it is not open.
	StageWayIn       StageKind = "way-in"
	StageListener    StageKind = "listener"
	StageTargetGroup StageKind = "target-group"
	// StageWay is the same between a load balancer and some of its targets.
	StageWay      StageKind = "way"
	StageTarget   StageKind = "target"
	StageAddress  StageKind = "address"
	StageENI      StageKind = "eni"
	StageEndpoint StageKind = "endpoint"
	// StageOwner is what an ENI belongs to, if that is no endpoint: a database, an instance and so on.
	StageOwner            StageKind = "owner"
	StageEndpointService  StageKind = "endpoint-service"
	StageProviderBalancer StageKind = "provider-load-balancer"
	// StageProviderPath is the provider's own path from that load balancer through one group.
	StageProviderPath StageKind = "provider-path"
)

// The stages of a path along a route, in the order of a packet.
const (
	StageSubnet             StageKind = "subnet"
	StageRouteTable         StageKind = "route-table"
	StageRoute              StageKind = "route"
	StageNextHop            StageKind = "next-hop"
	StageTransitAttachment  StageKind = "transit-gateway-attachment"
	StageTransitAssociation StageKind = "transit-gateway-association"
	StageTransitRoute       StageKind = "transit-gateway-route"
	// StageWayOn is the subnets' ACLs and all that lies beyond the next hop. It is shown only if it is not open.
	StageWayOn StageKind = "way-on"
)

// Column returns the kind that stands for all those which are alternatives of this one.
func (k StageKind) Column() StageKind {
	if k == StageEndpoint {
		return StageOwner
	}
	return k
}

// Path is what a request passes through. Healthy paths are built too.
type Path struct {
	// ID depends only on the group, endpoint or route that the path is built around.
	ID   string   `json:"id"`
	Kind PathKind `json:"kind"`
	// Name gives the stages by the names that people use, as in "api.corp.internal > internal:443 > api".
	Name   string `json:"name"`
	Status Status `json:"status"`
	// InUse is set if a listener forwards to it, a subnet uses its route table, or a DNS record holds it.
	InUse bool `json:"in_use"`
	// Impact says what its obstacles do to traffic. It is empty if it has none.
	Impact string `json:"impact"`
	// Obstacle is the ID of the first stage that makes it broken or degraded. It is empty if it is neither.
	Obstacle string `json:"obstacle"`
	// EndsAt names where the path leaves what can be seen, such as an appliance or another party's service. Its status holds up to there.
	EndsAt string `json:"ends_at,omitempty"`
	// ChecksOff names the checks that are off, and whose stages it therefore lacks.
	ChecksOff []string `json:"checks_off,omitempty"`
	Account   string   `json:"account"`
	Region    string   `json:"region"`
	// Stages are in the order of a request. Neighbours of one kind are alternatives, as a group's targets are.
	Stages []Stage `json:"stages"`
	// Incidents holds the IDs of the incidents on this path. A path can be broken without one: by its own servers, say.
	Incidents []string `json:"incidents"`
}

// Stage is one live thing on a path.
type Stage struct {
	Kind StageKind `json:"kind"`
	// ID is its AWS ID or ARN, its address or its DNS name. Name is what people call it.
	// A stage with no ID stands for others of its kind, which an earlier path or incident lists.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Detail is a few words on its status, such as "healthy" or "dead address". It can be empty.
	Detail string `json:"detail"`
	// After is the ID of the earlier stage that leads here. It is empty if all stages of the previous kind do.
	After string `json:"after"`
	// Locations lists up to ten places where Terraform records it.
	Locations []Location `json:"locations"`
}

// Unverified is something that the audit has no means to judge. Unlike a gap, it does not change the exit code.
type Unverified struct {
	// Resource is its AWS ID, address or DNS name.
	Resource string `json:"resource"`
	// Message says what it is and why it cannot be judged. Advice names the setting that would verify it, if there is one.
	Message   string     `json:"message"`
	Advice    string     `json:"advice"`
	Account   string     `json:"account"`
	Region    string     `json:"region"`
	Locations []Location `json:"locations"`
}

// SkippedCheck is an optional check that did not run, or not everywhere.
type SkippedCheck struct {
	// Check is its name under the config key "checks".
	Check string `json:"check"`
	// Off is set if the configuration turns it off. Otherwise it is the search of CloudTrail, and AWS denied the IAM actions in Denied.
	Off    bool     `json:"off"`
	Denied []string `json:"denied"`
}
