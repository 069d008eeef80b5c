package inventory

// TargetGroup is a recorded target group.
type TargetGroup struct {
	Origin
	ARN, VPC string
	// Type is "ip", "instance", "lambda" or "alb". Protocol is in upper case.
	Type, Protocol   string
	Port             int
	PreserveClientIP *bool
	TagKeys          []string
}

// Links implements Record.
func (*TargetGroup) Links() Links { return Links{} }

// Target is a declared registration.
type Target struct {
	Origin
	Group, ID string
	// Port is 0 where the group's port applies.
	Port int
	// AvailabilityZone is a zone's name, "all", or empty if none is declared.
	AvailabilityZone string
	QUICServerID     string
}

// Links implements Record.
func (*Target) Links() Links { return Links{} }

// NamedGroup is a target group that CodeDeploy fills, which it knows by name.
// Placement adds the ARNs of such groups to Filled.
type NamedGroup struct {
	Origin
	Name string
	// Twin is the name of the group that CodeDeploy swaps it with, if any.
	Twin string
}

// Links implements Record.
func (*NamedGroup) Links() Links { return Links{} }

// LoadBalancer is a recorded application, network or gateway load balancer.
type LoadBalancer struct {
	Origin
	ARN, Name, VPC string
	// DNSName is as DNSTarget returns it. Type is "application", "network" or "gateway".
	DNSName, Type           string
	Subnets, SecurityGroups []string
	Internal                *bool
}

// Links implements Record.
func (b *LoadBalancer) Links() Links { return Links{ID: b.ARN} }

// Listener is a managed listener.
type Listener struct {
	Origin
	ARN, Balancer string
	// A gateway load balancer's listener has neither port nor protocol.
	Port     int
	Protocol string
	// Forwards holds the groups of its default action, by ARN.
	Forwards []Forward
}

// Links implements Record.
func (*Listener) Links() Links { return Links{} }

// ListenerRule is a managed listener rule.
type ListenerRule struct {
	Origin
	ARN, Listener, Balancer string
	Priority                int
	// Hosts holds the host names that it is limited to, in lower case and with * for any text. It is empty if they are not known.
	Hosts []string
	// Forwards holds the groups of its action, by ARN.
	Forwards []Forward
}

// Links implements Record.
func (*ListenerRule) Links() Links { return Links{} }
