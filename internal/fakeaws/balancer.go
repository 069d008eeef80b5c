package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// LoadBalancer is an internal load balancer. It creates no interfaces.
type LoadBalancer struct {
	Meta
	VPC     *VPC
	Name    string
	DNSName string
	Type    string // "network" or "application"

	state          string
	subnets        []*Subnet
	securityGroups []*SecurityGroup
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
		state: "active", subnets: slices.Clone(subnets)}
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

// Move replaces the load balancer's subnets.
func (lb *LoadBalancer) Move(subnets ...*Subnet) *LoadBalancer {
	defer lb.lock()()
	lb.subnets = slices.Clone(subnets)
	return lb
}

// SetState sets "active", "provisioning", "active_impaired" or "failed", and changes nothing else.
func (lb *LoadBalancer) SetState(state string) *LoadBalancer {
	defer lb.lock()()
	lb.state = state
	return lb
}

// SetSecurityGroups replaces the security groups. With none, nothing is filtered.
func (lb *LoadBalancer) SetSecurityGroups(groups ...*SecurityGroup) *LoadBalancer {
	defer lb.lock()()
	lb.securityGroups = slices.Clone(groups)
	return lb
}

// Delete removes the load balancer and its listeners. Its groups stay.
func (lb *LoadBalancer) Delete() {
	defer lb.lock()()
	lb.Owner.balancers.remove(lb)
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

// Listener is a load balancer's listener: TCP on a network load balancer, and HTTP on an application one.
type Listener struct {
	Meta
	Balancer *LoadBalancer
	Port     int

	forwards []Weighted
	rules    table[*ListenerRule]
}

// ListenerRule is a rule of a listener.
type ListenerRule struct {
	Meta
	Listener *Listener
	Priority int

	forwards []Weighted
}

// Weighted is a target group's share of a forward action.
type Weighted struct {
	Group  *TargetGroup
	Weight int
}

func evenly(groups ...*TargetGroup) []Weighted {
	var forwards []Weighted
	for _, tg := range groups {
		forwards = append(forwards, Weighted{tg, 1})
	}
	return forwards
}

// Listen adds a listener that forwards evenly to the groups. With none, it gives a fixed response.
func (lb *LoadBalancer) Listen(port int, groups ...*TargetGroup) *Listener {
	defer lb.lock()()
	if lb.listenerOn(port) != nil {
		misuse("%s already listens on %d", lb.Name, port)
	}
	return lb.listen(port, evenly(groups...))
}

func (lb *LoadBalancer) listen(port int, forwards []Weighted) *Listener {
	l := &Listener{Meta: lb.newPart(":loadbalancer/", ":listener/"), Balancer: lb, Port: port, forwards: forwards}
	lb.listeners.add(l)
	lb.Owner.listeners.add(l)
	lb.relink()
	return l
}

// newPart names a listener or rule after its parent.
func (m *Meta) newPart(parentType, partType string) Meta {
	seq := m.Owner.cloud.nextPart()
	arn := fmt.Sprintf("%s/%016x", strings.Replace(m.ARN, parentType, partType, 1), scramble(seq))
	return Meta{ID: arn, ARN: arn, Owner: m.Owner, seq: seq}
}

// Listeners returns the listeners, oldest first.
func (lb *LoadBalancer) Listeners() []*Listener {
	defer lb.rlock()()
	return slices.Clone(lb.listeners.all)
}

func (lb *LoadBalancer) listenerOn(port int) *Listener {
	if i := slices.IndexFunc(lb.listeners.all, func(l *Listener) bool { return l.Port == port }); i >= 0 {
		return lb.listeners.all[i]
	}
	return nil
}

func (l *Listener) protocol() string {
	if l.Balancer.Type == "network" {
		return "TCP"
	}
	return "HTTP"
}

// Forward replaces the default action, as Listen sets it.
func (l *Listener) Forward(groups ...*TargetGroup) *Listener { return l.Weigh(evenly(groups...)...) }

// Weigh is Forward with weights.
func (l *Listener) Weigh(forwards ...Weighted) *Listener {
	defer l.lock()()
	l.forwards = slices.Clone(forwards)
	l.Balancer.relink()
	return l
}

// Delete removes the listener and its rules.
func (l *Listener) Delete() {
	defer l.lock()()
	l.delete()
}

func (l *Listener) delete() {
	l.Balancer.listeners.remove(l)
	l.Owner.listeners.remove(l)
	l.Balancer.relink()
}

// Rule adds a rule that forwards evenly to the groups. With none, it gives a fixed response.
func (l *Listener) Rule(priority int, groups ...*TargetGroup) *ListenerRule {
	defer l.lock()()
	rule := &ListenerRule{Meta: l.newPart(":listener/", ":listener-rule/"), Listener: l, Priority: priority, forwards: evenly(groups...)}
	l.rules.add(rule)
	l.Balancer.relink()
	return rule
}

// Forward replaces the rule's action, as Rule sets it.
func (r *ListenerRule) Forward(groups ...*TargetGroup) *ListenerRule {
	return r.Weigh(evenly(groups...)...)
}

// Weigh is Forward with weights.
func (r *ListenerRule) Weigh(forwards ...Weighted) *ListenerRule {
	defer r.lock()()
	r.forwards = slices.Clone(forwards)
	r.Listener.Balancer.relink()
	return r
}

// Delete removes the rule.
func (r *ListenerRule) Delete() {
	defer r.lock()()
	r.Listener.rules.remove(r)
	r.Listener.Balancer.relink()
}
