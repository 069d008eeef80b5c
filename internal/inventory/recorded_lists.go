package inventory

// Entries is what one resource records of a list that AWS keeps for a parent, such as a security group's rules.
type Entries[E comparable] struct {
	Origin
	Parent string
	// Near is the ID of something in the same account and region, if the resource names one.
	Near   string
	Values []E
	// EntryID is a standalone entry's own ID, where AWS has calls that name it by nothing else.
	EntryID string
	// Inline marks the parent's own record. Its list also mirrors the standalone resources, and lags behind them.
	Inline bool
	// Declared holds those inline values that name something which the resource depends on.
	Declared []E
	// Sensitive values are compared, and never printed.
	Sensitive bool
}

// Standalone reports whether the resource only adds to its parent, which another state may manage.
func (e *Entries[E]) Standalone() bool { return !e.Inline }

// Links implements Record.
func (e *Entries[E]) Links() Links {
	if e.Near != "" {
		return Links{ID: e.Parent, SameRegion: []string{e.Near}}
	}
	return Links{ID: e.Parent}
}

// Gateway is a recorded internet, egress-only or NAT gateway, or a peering connection.
type Gateway struct {
	Origin
	ID string
	// VPC is empty for a NAT gateway, which has a Subnet, and for an internet gateway that is recorded as detached.
	VPC, Subnet string
	// ENI is a NAT gateway's.
	ENI string
}

// Links implements Record.
func (g *Gateway) Links() Links { return Links{ID: g.ID, SameScope: []string{g.VPC, g.Subnet}} }

// Filler is an ECS service or an Auto Scaling group, or CodeDeploy's note of the listeners that it tests with.
type Filler struct {
	Origin
	// Name is an Auto Scaling group's.
	Name string
	// Groups holds the ARNs of the groups that it fills. Twins is set if it swaps traffic between them.
	Groups []string
	Twins  bool
	// Idle is set if its recorded size is 0.
	Idle bool
	// Tests holds the ARNs of listeners and rules that carry only test traffic.
	Tests []string
}

// Links implements Record.
func (*Filler) Links() Links { return Links{} }

// ResolverPart is a managed Resolver endpoint or rule.
type ResolverPart struct {
	Origin
	ID string
	// Domain is a rule's.
	Domain string
}

// Links implements Record.
func (p *ResolverPart) Links() Links { return Links{ID: p.ID} }

// Foreign is a network resource that is managed with a provider whose records are not read.
type Foreign struct{ Origin }

// Links implements Record.
func (*Foreign) Links() Links { return Links{} }
