package fakeaws

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
)

// TargetGroup is an ELBv2 target group.
//
// Unless SetHealth says otherwise, health follows the estate as on AWS. A target
// is unused without a load balancer, in a zone that the load balancer does not
// serve, or if its instance is not running; unavailable with health checks off;
// unhealthy if no interface holds its address, or security groups stop its
// health checks; and otherwise healthy.
type TargetGroup struct {
	Meta
	VPC  *VPC
	Name string
	Port int

	kind             string
	addressType      string
	noHealthCheck    bool
	healthCheckPort  int // zero means each target's own
	healthProtocol   string
	healthPath       string
	healthMatcher    string
	preserveClientIP bool
	balancers        []*LoadBalancer
	targets          []*registration
}

// Target is an address, instance ID or ARN at a port.
type Target struct {
	ID   string
	Port int    // zero means the group's
	Zone string // for an address outside the VPC, where it defaults to "all"
}

type registration struct {
	Target
	health string // empty when it follows the estate
}

const (
	healthDraining = "draining"
	typeLambda     = "lambda"
)

// TargetGroup creates a TCP group of type "ip" for the VPC's owner.
func (v *VPC) TargetGroup(name string, port int) *TargetGroup {
	return v.Owner.TargetGroup(v, name, port)
}

// TargetGroup is VPC.TargetGroup for a participant in a shared VPC.
func (g *Region) TargetGroup(v *VPC, name string, port int) *TargetGroup {
	defer g.cloud.lock()()
	tg := &TargetGroup{Meta: g.newELBMeta("targetgroup/" + name), VPC: v, Name: name, Port: port, kind: "ip", addressType: "ipv4", healthProtocol: "TCP"}
	g.groups.add(tg)
	return tg
}

func (g *Region) newELBMeta(path string) Meta {
	g.cloud.seq++
	arn := g.arn(serviceELB, fmt.Sprintf("%s/%016x", path, scramble(g.cloud.seq)))
	return Meta{ID: arn, ARN: arn, Owner: g, seq: g.cloud.seq}
}

// SetType sets the target type: "ip", "instance", "lambda" or "alb".
func (tg *TargetGroup) SetType(targetType string) *TargetGroup {
	defer tg.lock()()
	tg.kind = targetType
	return tg
}

// IPv6 makes the group one of IPv6 addresses.
func (tg *TargetGroup) IPv6() *TargetGroup {
	defer tg.lock()()
	tg.addressType = "ipv6"
	return tg
}

// DisableHealthCheck turns health checks off.
func (tg *TargetGroup) DisableHealthCheck() *TargetGroup {
	defer tg.lock()()
	tg.noHealthCheck = true
	return tg
}

// SetHealthCheckPort sends health checks to one port. Zero sends them to each target's own.
func (tg *TargetGroup) SetHealthCheckPort(port int) *TargetGroup {
	defer tg.lock()()
	tg.healthCheckPort = port
	return tg
}

func (tg *TargetGroup) checkedPort() string {
	if tg.healthCheckPort == 0 {
		return "traffic-port"
	}
	return strconv.Itoa(tg.healthCheckPort)
}

// SetHealthCheck sets what health checks ask, such as "HTTP", "/ready" and
// "200-299". A "TCP" check has no path or matcher. It does not change health.
func (tg *TargetGroup) SetHealthCheck(protocol, path, matcher string) *TargetGroup {
	defer tg.lock()()
	tg.healthProtocol, tg.healthPath, tg.healthMatcher = protocol, path, matcher
	return tg
}

// PreserveClientIP sets the attribute preserve_client_ip.enabled. It does not change health.
func (tg *TargetGroup) PreserveClientIP(on bool) *TargetGroup {
	defer tg.lock()()
	tg.preserveClientIP = on
	return tg
}

// Register registers targets at the group's port.
func (tg *TargetGroup) Register(ids ...string) *TargetGroup {
	return tg.RegisterTargets(targetsOf(ids)...)
}

// Deregister starts draining targets at the group's port.
func (tg *TargetGroup) Deregister(ids ...string) *TargetGroup {
	return tg.DeregisterTargets(targetsOf(ids)...)
}

func targetsOf(ids []string) []Target {
	targets := make([]Target, len(ids))
	for i, id := range ids {
		targets[i].ID = id
	}
	return targets
}

// RegisterTargets registers targets. One that is draining comes back.
func (tg *TargetGroup) RegisterTargets(targets ...Target) *TargetGroup {
	defer tg.lock()()
	for _, t := range targets {
		if r := tg.find(t); r == nil {
			tg.targets = append(tg.targets, &registration{Target: tg.complete(t)})
		} else if r.health == healthDraining {
			r.health = ""
		}
	}
	return tg
}

// DeregisterTargets leaves the targets draining until FinishDraining.
func (tg *TargetGroup) DeregisterTargets(targets ...Target) *TargetGroup {
	defer tg.lock()()
	for _, t := range targets {
		if r := tg.find(t); r != nil {
			r.health = healthDraining
		}
	}
	return tg
}

// FinishDraining drops every draining target.
func (tg *TargetGroup) FinishDraining() *TargetGroup {
	defer tg.lock()()
	tg.targets = slices.DeleteFunc(tg.targets, func(r *registration) bool { return r.health == healthDraining })
	return tg
}

// SetHealth pins the state of the targets with these IDs, or of all if none is
// given: "healthy", "initial", "unhealthy", "unhealthy.draining", "unused",
// "draining" or "unavailable". An empty state follows the estate again.
func (tg *TargetGroup) SetHealth(state string, ids ...string) *TargetGroup {
	defer tg.lock()()
	if _, ok := healthReasons[state]; !ok && state != "" {
		misuse("%q is not a target state", state)
	}
	for _, r := range tg.targets {
		if len(ids) == 0 || slices.Contains(ids, r.ID) {
			r.health = state
		}
	}
	return tg
}

// Targets returns the targets that are registered and not draining.
func (tg *TargetGroup) Targets() []Target {
	defer tg.rlock()()
	var targets []Target
	for _, r := range tg.targets {
		if r.health != healthDraining {
			targets = append(targets, r.Target)
		}
	}
	return targets
}

// Delete removes the group.
func (tg *TargetGroup) Delete() {
	defer tg.lock()()
	tg.Owner.groups.remove(tg)
}

func (tg *TargetGroup) complete(t Target) Target {
	if tg.kind != typeLambda {
		t.Port = cmp.Or(t.Port, tg.Port)
	}
	return t
}

func (tg *TargetGroup) find(t Target) *registration {
	t = tg.complete(t)
	for _, r := range tg.targets {
		if r.ID == t.ID && r.Port == t.Port {
			return r
		}
	}
	return nil
}

var healthReasons = map[string]string{
	"healthy":            "",
	"initial":            "Elb.InitialHealthChecking",
	"unhealthy":          "Target.FailedHealthChecks",
	"unhealthy.draining": "",
	"unused":             "Target.NotInUse",
	healthDraining:       "Target.DeregistrationInProgress",
	"unavailable":        "Target.HealthCheckDisabled",
}

// locate returns a target's subnet, if it has one in the group's VPC, and
// whether anything would answer there.
func (tg *TargetGroup) locate(id string) (s *Subnet, alive bool) {
	if tg.kind == "instance" {
		if i := tg.Owner.instances.byID[id]; i != nil {
			return i.ENI.Subnet, i.state == "running"
		}
		return nil, false
	}
	addr, err := netip.ParseAddr(id)
	if err != nil {
		return nil, true
	}
	for _, s := range tg.VPC.subnets {
		if s.v4.block.Contains(addr) || s.v6.block.Contains(addr) {
			return s, s.holders[addr] != nil || covers(s.delegated, addr)
		}
	}
	// The fake has no routing: any other VPC counts as reachable.
	return nil, !covers(tg.VPC.blocks, addr) && tg.Owner.cloud.addresses[addr.String()] > 0
}

func (tg *TargetGroup) health(r *registration) (state, reason, zone string) {
	s, alive := tg.locate(r.ID)
	switch {
	case tg.kind == "ip" && s != nil:
		zone = tg.Owner.zoneName(s.zone)
	case tg.kind == "ip", tg.kind == typeLambda:
		zone = cmp.Or(r.Zone, "all")
	}
	switch {
	case r.health != "":
		state = r.health
	case !slices.ContainsFunc(tg.balancers, func(lb *LoadBalancer) bool { return s == nil || lb.serves(s.zone) }):
		state = "unused"
	case !alive && tg.kind == "instance":
		return "unused", "Target.InvalidState", zone
	case tg.noHealthCheck:
		state = "unavailable"
	case !alive, tg.blocked(r, s):
		state = "unhealthy"
	default:
		state = "healthy"
	}
	return state, healthReasons[state], zone
}

// blocked reports whether security groups stop every load balancer's health checks of a target in a subnet of the group's VPC.
func (tg *TargetGroup) blocked(r *registration, s *Subnet) bool {
	if s == nil {
		return false
	}
	addr, _ := netip.ParseAddr(r.ID)
	if i := tg.Owner.instances.byID[r.ID]; i != nil {
		addr = netip.MustParseAddr(i.IP)
	}
	eni := s.holders[addr]
	return eni != nil && !slices.ContainsFunc(tg.balancers, func(lb *LoadBalancer) bool {
		return lb.reaches(eni, addr, cmp.Or(tg.healthCheckPort, r.Port))
	})
}
