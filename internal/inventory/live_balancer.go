package inventory

// The questions about load balancers and endpoint services.
var (
	Balancers = Topic[*LiveBalancer]{Kind: "balancer"}
	// BalancersByDNSName finds the account's load balancer that has a DNS name (the key, as DNSTarget gives it).
	BalancersByDNSName = Topic[*LiveBalancer]{Kind: "balancer by name"}
	// Listeners lists a load balancer's listeners, by port. It is Absent if the load balancer is gone.
	Listeners = Topic[[]LiveListener]{Kind: "listeners", Check: CheckListeners}
	// ListenerRules lists a listener's rules by priority, without the default one. It is Absent if the listener is gone.
	ListenerRules         = Topic[[]LiveListenerRule]{Kind: "listener rules", Check: CheckListeners}
	TargetGroupAttributes = Topic[*LiveTargetGroupAttributes]{Kind: "group attributes", Check: CheckListeners}
	// EndpointServices finds a service by its vpce-svc ID. Only its owner can see it.
	EndpointServices = Topic[*LiveEndpointService]{Kind: "endpoint service", Check: CheckServices}
)

// LiveBalancer is a load balancer.
type LiveBalancer struct {
	ARN, Name, DNSName, VPC string
	// Type is "network", "application" or "gateway".
	Type string
	// State is "active", "provisioning", "active_impaired" or "failed".
	State          string
	Zones          []BalancerZone
	SecurityGroups []string
}

// BalancerZone is a zone that a load balancer serves.
type BalancerZone struct{ Name, Subnet string }

// LiveListener is a load balancer's listener.
type LiveListener struct {
	ARN, Protocol string
	Port          int
	// Forwards is empty if the default action redirects or gives a fixed response.
	Forwards []Forward
}

// LiveListenerRule is a rule of a listener.
type LiveListenerRule struct {
	ARN      string
	Priority int
	Forwards []Forward
}

// Forward is a target group that a listener or rule sends traffic to. One with a weight of 0 gets none.
type Forward struct {
	TargetGroup string
	Weight      int
}

// LiveTargetGroupAttributes holds the attributes of a target group that the rules need.
type LiveTargetGroupAttributes struct{ PreserveClientIP bool }

// LiveEndpointService is an endpoint service that has not been deleted.
type LiveEndpointService struct {
	ID, Name, State string
	// Balancers holds the sorted ARNs of its network or gateway load balancers.
	Balancers []string
}
