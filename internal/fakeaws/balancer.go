package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// LoadBalancer is a load balancer, internal unless SetInternetFacing says
// otherwise. It has an interface at the last free address of each of its subnets.
type LoadBalancer struct {
	Meta
	VPC     *VPC
	Name    string
	DNSName string
	Type    string // "network" or "application"

	state          string
	subnets        []*Subnet
	securityGroups []*SecurityGroup
	enis           []*ENI
	internetFacing bool
	crossZone      bool
	enforcement    string // "on", "off", or empty if never set
	listeners      table[*Listener]
	groups         []*TargetGroup // those that a listener or rule forwards to
}

// LoadBalancer creates a network load balancer of the VPC's owner that serves
// the zones of the subnets.
func (v *VPC) LoadBalancer(name string, subnets ...*Subnet) *LoadBalancer {
	return v.Owner.LoadBalancer(v, name, subnets...)
}

// LoadBalancer is VPC.LoadBalancer for a participant in a shared VPC.
func (g *Region) LoadBalancer(v *VPC, name string, subnets ...*Subnet) *LoadBalancer {
	defer g.cloud.lock()()
	lb := g.newBalancer(v, "network", name, subnets)
	lb.DNSName = fmt.Sprintf("%s-%016x.elb.%s.amazonaws.com", name, scramble(lb.seq), g.Name)
	return lb
}

// ApplicationLoadBalancer is LoadBalancer for an application load balancer.
func (v *VPC) ApplicationLoadBalancer(name string, subnets ...*Subnet) *LoadBalancer {
	defer v.lock()()
	lb := v.Owner.newBalancer(v, "application", name, subnets)
	lb.DNSName = fmt.Sprintf("internal-%s-%d.%s.elb.amazonaws.com", name, scramble(lb.seq)>>34, v.Owner.Name)
	return lb
}

func (g *Region) newBalancer(v *VPC, kind, name string, subnets []*Subnet) *LoadBalancer {
	lb := &LoadBalancer{Meta: g.newELBMeta("loadbalancer/" + kind[:3] + "/" + name), VPC: v, Name: name, Type: kind,
		state: "active", crossZone: kind == "application"}
	lb.move(subnets)
	g.balancers.add(lb)
	return lb
}

// Forward gives each group that is not yet behind the load balancer a listener,
// on the group's port or the next free one.
func (lb *LoadBalancer) Forward(groups ...*TargetGroup) *LoadBalancer {
	defer lb.lock()()
	for _, tg := range groups {
		if !slices.Contains(lb.groups, tg) {
			port := cmp.Or(tg.Port, 80)
			for lb.listenerOn(port) != nil {
				port++
			}
			lb.listen(port, evenly(tg))
		}
	}
	return lb
}

// Move replaces the load balancer's subnets. A subnet that stays keeps its interface.
func (lb *LoadBalancer) Move(subnets ...*Subnet) *LoadBalancer {
	defer lb.lock()()
	lb.move(subnets)
	return lb
}

func (lb *LoadBalancer) move(subnets []*Subnet) {
	lb.subnets = slices.Clone(subnets)
	for _, e := range slices.Clone(lb.enis) {
		if !slices.Contains(subnets, e.Subnet) {
			e.delete()
		}
	}
	for _, s := range subnets {
		if !slices.ContainsFunc(lb.enis, func(e *ENI) bool { return e.Subnet == s }) {
			lb.join(s)
		}
	}
}

func (lb *LoadBalancer) join(s *Subnet) {
	_, name, _ := strings.Cut(lb.ARN, ":loadbalancer/")
	e := lb.Owner.newServiceENI(s, "network_load_balancer", "ELB "+name)
	e.balancer, e.securityGroups, e.noSourceDestCheck = lb, lb.securityGroups, lb.Type == "network"
	if lb.Type == "application" {
		e.kind, e.requester = "interface", "amazon-elb"
	}
	if lb.internetFacing {
		e.assignPublicIP()
	}
	lb.enis = append(lb.enis, e)
}

// ENIs returns the load balancer's interfaces, oldest first.
func (lb *LoadBalancer) ENIs() []*ENI {
	defer lb.rlock()()
	return slices.Clone(lb.enis)
}

// SetInternetFacing sets the scheme, and gives every interface a public address. DNSName stays.
func (lb *LoadBalancer) SetInternetFacing() *LoadBalancer {
	defer lb.lock()()
	lb.internetFacing = true
	for _, e := range lb.enis {
		e.assignPublicIP()
	}
	return lb
}

func (lb *LoadBalancer) scheme() string {
	if lb.internetFacing {
		return "internet-facing"
	}
	return "internal"
}

// SetCrossZone sets cross-zone load balancing, which starts on only for an
// application load balancer. It does not change health.
func (lb *LoadBalancer) SetCrossZone(on bool) *LoadBalancer {
	defer lb.lock()()
	lb.crossZone = on
	return lb
}

// SetPrivateLinkEnforcement says whether inbound rules apply to PrivateLink
// traffic. Until it is called, replies leave the flag out and records have "".
func (lb *LoadBalancer) SetPrivateLinkEnforcement(on bool) *LoadBalancer {
	defer lb.lock()()
	lb.enforcement = "off"
	if on {
		lb.enforcement = "on"
	}
	return lb
}

// SetState sets "active", "provisioning", "active_impaired" or "failed", and changes nothing else.
func (lb *LoadBalancer) SetState(state string) *LoadBalancer {
	defer lb.lock()()
	lb.state = state
	return lb
}

// SetSecurityGroups replaces the security groups of the load balancer and its
// interfaces. With none, nothing is filtered.
func (lb *LoadBalancer) SetSecurityGroups(groups ...*SecurityGroup) *LoadBalancer {
	defer lb.lock()()
	lb.securityGroups = slices.Clone(groups)
	for _, e := range lb.enis {
		e.securityGroups = lb.securityGroups
	}
	return lb
}

// Delete removes the load balancer, its interfaces and its listeners. Its groups stay.
func (lb *LoadBalancer) Delete() {
	defer lb.lock()()
	lb.Owner.balancers.remove(lb)
	for _, e := range slices.Clone(lb.enis) {
		e.delete()
	}
	for _, l := range slices.Clone(lb.listeners.all) {
		l.delete()
	}
}

func (lb *LoadBalancer) serves(zone int) bool {
	return slices.ContainsFunc(lb.subnets, func(s *Subnet) bool { return s.zone == zone })
}

// relink makes the groups list the load balancer exactly while it forwards to them, at any weight.
func (lb *LoadBalancer) relink() {
	for _, tg := range lb.groups {
		tg.balancers = without(tg.balancers, lb)
	}
	lb.groups = nil
	for _, l := range lb.listeners.all {
		forwards := slices.Clone(l.forwards)
		for _, rule := range l.rules.all {
			forwards = append(forwards, rule.forwards...)
		}
		for _, f := range forwards {
			if !slices.Contains(f.Group.balancers, lb) {
				lb.groups, f.Group.balancers = append(lb.groups, f.Group), append(f.Group.balancers, lb)
			}
		}
	}
}
