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
	BalancerAttributes    = Topic[*LiveBalancerAttributes]{Kind: "balancer attributes", Check: CheckListeners}
	// BalancerNodes lists the ENIs of a load balancer.
	BalancerNodes = Topic[[]*LiveENI]{Kind: "balancer nodes"}
	// ScalingGroups lists the ARNs of the target groups that an Auto Scaling group (the key, by name) is attached to.
	ScalingGroups = Topic[[]string]{Kind: "auto scaling group", Check: CheckListeners}
	// EndpointServices finds a service by its vpce-svc ID. Only its owner can see it.
	EndpointServices = Topic[*LiveEndpointService]{Kind: "endpoint service", Check: CheckServices}
)

// LiveBalancer is a load balancer.
type LiveBalancer struct {
	ARN, Name, DNSName, VPC string
	// Type is "network", "application" or "gateway".
	Type string
	// State is "active", "provisioning", "active_impaired" or "failed".
	State string
	Zones []BalancerZone
	// Subnets and SecurityGroups hold sorted IDs.
	Subnets, SecurityGroups []string
	InternetFacing, IPv6    bool
	// Enforcement is "on" or "off", and says whether its inbound rules apply to PrivateLink traffic. It is empty if AWS does not say.
	Enforcement string
}

// LiveBalancerAttributes holds the attributes of a load balancer that the rules need.
type LiveBalancerAttributes struct{ CrossZone bool }

// BalancerZone is a zone that a load balancer serves.
type BalancerZone struct{ Name, Subnet string }

// LiveListener is a load balancer's listener.
type LiveListener struct {
	ARN, Protocol string
	Port          int
	// Actions holds the sorted types of its default actions, such as "forward".
	Actions []string
	// Forwards is empty if the default action redirects or gives a fixed response.
	Forwards []Forward
}

// LiveListenerRule is a rule of a listener.
type LiveListenerRule struct {
	ARN      string
	Priority int
	Actions  []string
	Forwards []Forward
	// Conditions can hold secrets, and are never printed.
	Conditions       []Condition
	ConditionDigests []string
}

// Forward is a target group that a listener or rule sends traffic to. One with a weight of 0 gets none.
type Forward struct {
	TargetGroup string
	Weight      int
}

// LiveTargetGroupAttributes holds the attributes of a target group that the rules need.
type LiveTargetGroupAttributes struct {
	PreserveClientIP bool
	// CrossZone is nil if the load balancer's setting applies.
	CrossZone *bool
}

// LiveEndpointService is an endpoint service that has not been deleted.
type LiveEndpointService struct {
	ID, Name, State string
	// Balancers holds the sorted ARNs of its network or gateway load balancers.
	Balancers []string
}
