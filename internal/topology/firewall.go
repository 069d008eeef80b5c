package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Block is a set of security groups that stops all of a load balancer's health checks of a target.
type Block struct {
	Balancer *inventory.LiveBalancer
	// SecurityGroups are the load balancer's if Egress is set, and otherwise the target's. Scope is theirs.
	SecurityGroups []string
	Scope          inventory.Scope
	Egress         bool
	// Port and Peers describe the rule that they lack. Health checks always use TCP.
	Port  int
	Peers []netip.Prefix
}

// BlockOf returns what stops the health checks of a target, or nil unless that is
// certain. A rule that matches only some of the load balancer's addresses counts
// as letting them through, since the addresses of its nodes are not known.
func (v *Groups) BlockOf(g *TargetGroup, t *Target) *Block {
	eni, addr, scope := v.interfaceOf(g, t)
	if eni == nil {
		return nil
	}
	var first *Block
	for _, arn := range g.Live.Balancers {
		lb, _ := evidence.Ask(v.aws, inventory.Balancers, g.Scope, arn)
		if lb == nil {
			return nil
		}
		port := cmp.Or(g.Live.HealthCheckPort, t.Port)
		block := &Block{Balancer: lb, SecurityGroups: lb.SecurityGroups, Scope: g.Scope, Egress: true, Port: port,
			Peers: []netip.Prefix{netip.PrefixFrom(addr, addr.BitLen())}}
		if !v.stops(block, eni.SecurityGroups) {
			block = &Block{Balancer: lb, SecurityGroups: eni.SecurityGroups, Scope: scope, Port: port}
			if len(eni.SecurityGroups) == 0 {
				return nil
			}
			if block.Peers = v.rangesOf(lb, g.Scope, addr.Is6()); !v.stops(block, lb.SecurityGroups) {
				return nil
			}
		}
		first = cmp.Or(first, block)
	}
	return first
}

// interfaceOf returns the live ENI and the address that a target's health checks go to, and the ENI's scope.
func (v *Groups) interfaceOf(g *TargetGroup, t *Target) (*inventory.LiveENI, netip.Addr, inventory.Scope) {
	if t.Addr.IsValid() && t.Now != nil {
		return t.ENI, t.Addr, t.Now.Scope.Or(g.Scope)
	}
	if instance := v.instances[t.ID]; instance != nil && instance.ENI != "" && !g.Live.IPv6 {
		if eni, _ := evidence.Ask(v.aws, inventory.ENIs, g.Scope, instance.ENI); eni != nil && eni.Primary.IsValid() {
			return eni, eni.Primary, g.Scope
		}
	}
	return nil, netip.Addr{}, g.Scope
}

// rangesOf returns the CIDRs of a load balancer's subnets, or nil unless all are known.
func (v *Groups) rangesOf(lb *inventory.LiveBalancer, scope inventory.Scope, ipv6 bool) []netip.Prefix {
	var ranges []netip.Prefix
	for _, zone := range lb.Zones {
		switch subnet, _ := evidence.Ask(v.aws, inventory.Subnets, scope, zone.Subnet); {
		case subnet == nil:
		case ipv6 && subnet.IPv6CIDR.IsValid():
			ranges = append(ranges, subnet.IPv6CIDR)
		case !ipv6 && subnet.CIDR.IsValid():
			ranges = append(ranges, subnet.CIDR)
		}
	}
	if len(ranges) < len(lb.Zones) {
		return nil
	}
	slices.SortFunc(ranges, netip.Prefix.Compare)
	return ranges
}

// stops reports whether it is known that no rule of the block's groups matches its peers, which are members of peerGroups.
func (v *Groups) stops(b *Block, peerGroups []string) bool {
	overlaps := func(cidr netip.Prefix) bool { return slices.ContainsFunc(b.Peers, cidr.Overlaps) }
	known := len(b.SecurityGroups) > 0 && len(b.Peers) > 0
	for _, id := range b.SecurityGroups {
		group, _ := evidence.Ask(v.aws, inventory.SecurityGroups, b.Scope, id)
		if group == nil {
			known = false
			continue
		}
		rules := group.Ingress
		if b.Egress {
			rules = group.Egress
		}
		for _, rule := range rules {
			switch {
			case !rule.Opens("tcp", b.Port):
			case rule.PrefixList != "":
				entries, presence := evidence.Ask(v.aws, inventory.PrefixLists, b.Scope, rule.PrefixList)
				if slices.ContainsFunc(entries, overlaps) {
					return false
				}
				known = known && presence == inventory.Present
			case overlaps(rule.CIDR), slices.Contains(peerGroups, rule.SecurityGroup):
				return false
			}
		}
	}
	return known
}
