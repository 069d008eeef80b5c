package tfstate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// elbARN returns the resource's own ARN, which old providers record only as its id.
func (r *recording) elbARN(valid func(string) bool) string {
	if arn := r.shaped("arn", valid); arn != "" {
		return r.intern(arn)
	}
	return r.intern(r.shaped("id", valid))
}

// placedBy returns the record's origin in the scope of an ARN.
func (r *recording) placedBy(arn string) inventory.Origin {
	origin := r.origin
	origin.Scope = r.scopeOf(placing{arn: string(withoutResource([]byte(arn)))})
	return origin
}

func (r *recording) protocol() string {
	return oneOf(strings.ToUpper(r.text("protocol")), "TCP", "TLS", "HTTP", "HTTPS", "UDP", "TCP_UDP", "GENEVE", "QUIC", "TCP_QUIC")
}

func (r *recording) targetGroup() bool {
	arn := r.elbARN(inventory.IsTargetGroupARN)
	g := inventory.TargetGroup{Origin: r.placedBy(arn), ARN: arn, VPC: r.vpcID(), Type: oneOf(r.text("target_type"), "ip", "instance", "lambda", "alb"),
		Protocol: r.protocol(), Port: r.number("port", 0), PreserveClientIP: r.flag("preserve_client_ip")}
	for _, tag := range r.byKey("tags") {
		g.TagKeys = append(g.TagKeys, r.intern(tag.path))
	}
	// A lookup by name fails too, unless a new group has taken the name.
	r.ownID(inventory.FormTargetGroup, g.ARN, true)
	return keep(&r.state.TargetGroups, g, g.ARN)
}

func (r *recording) target() bool {
	group := r.intern(r.shaped("target_group_arn", inventory.IsTargetGroupARN))
	t := inventory.Target{Origin: r.placedBy(group), Group: group, Port: r.number("port", 0),
		AvailabilityZone: cmp.Or(r.origin.Zone.String(), oneOf(r.text("availability_zone"), "all")), QUICServerID: r.shaped("quic_server_id", quicServer.MatchString)}
	if id := r.text("target_id"); isAddr(id) {
		t.ID = r.intern(parseAddr(id).String())
	} else {
		t.ID = targetID.FindString(id)
	}
	r.ref(inventory.Ref{ID: t.Group, Attribute: inventory.NameOf("target_group_arn"), Form: inventory.FormTargetGroup})
	return keep(&r.state.Targets, t, t.Group, t.ID)
}

var balancerTypes = map[string]string{"app": "application", "net": "network", "gwy": "gateway"}

func (r *recording) loadBalancer() bool {
	arn := r.elbARN(inventory.IsBalancerARN)
	_, suffix, _ := strings.Cut(arn, "/")
	shortType, _, _ := strings.Cut(suffix, "/")
	b := inventory.LoadBalancer{Origin: r.placedBy(arn), ARN: arn, Name: inventory.BalancerName(arn), VPC: r.vpcID(),
		Type:    cmp.Or(oneOf(r.text("load_balancer_type"), "application", "network", "gateway"), balancerTypes[shortType]),
		Subnets: r.internAll(r.ids("subnets", "subnet-")), SecurityGroups: r.ids("security_groups", "sg-"), Internal: r.flag("internal")}
	if name := inventory.DNSTarget(r.text("dns_name")); isDNSName(name) {
		b.DNSName = r.intern(name)
	}
	r.ownID(inventory.FormBalancer, b.ARN, true)
	return keep(&r.state.LoadBalancers, b, b.ARN)
}

func (r *recording) listener() bool {
	arn := r.elbARN(inventory.IsListenerARN)
	l := inventory.Listener{Origin: r.placedBy(arn), ARN: arn, Port: r.number("port", 0), Protocol: r.protocol(), Forwards: r.forwards("default_action"),
		Balancer: r.intern(cmp.Or(r.shaped("load_balancer_arn", inventory.IsBalancerARN), inventory.BalancerOfListener(arn)))}
	return keep(&r.state.Listeners, l, l.ARN)
}

func (r *recording) listenerRule() bool {
	arn := r.elbARN(inventory.IsListenerRuleARN)
	rule := inventory.ListenerRule{Origin: r.placedBy(arn), ARN: arn, Listener: r.intern(r.shaped("listener_arn", inventory.IsListenerARN)),
		Balancer: r.intern(inventory.BalancerOfListener(arn)), Priority: r.number("priority", 0), Hosts: r.hosts(), Forwards: r.forwards("action")}
	return keep(&r.state.ListenerRules, rule, rule.ARN, rule.Listener)
}

// hosts returns the names in a rule's host condition, or nil if that holds anything but plain names and wildcards.
func (r *recording) hosts() (names []string) {
	if r.in.holdsSensitive("condition") {
		return nil
	}
	for _, condition := range r.blocks("condition") {
		for _, header := range condition.blocks("host_header") {
			for _, value := range header.list("values", anyText) {
				names = append(names, inventory.DNSName(value))
			}
			if len(header.list("regex_values", anyText)) > 0 || slices.ContainsFunc(names, func(name string) bool { return !isDNSName(name) }) {
				return nil
			}
		}
	}
	return names
}

// forwards reads the groups of a list of actions. A single group can be in target_group_arn, in a forward block, or in both.
func (r *recording) forwards(attribute string) []inventory.Forward {
	var groups []inventory.Forward
	for _, action := range r.blocks(attribute) {
		// Changing an action's type can leave its old group behind.
		if kind := action.text("type"); kind != "" && !strings.EqualFold(kind, "forward") {
			continue
		}
		var weighted []inventory.Forward
		for _, forward := range action.blocks("forward") {
			for _, group := range forward.blocks("target_group") {
				f := inventory.Forward{TargetGroup: r.intern(group.shaped("arn", inventory.IsTargetGroupARN)), Weight: group.number("weight", 1)}
				keep(&weighted, f, f.TargetGroup)
			}
		}
		if arn := action.shaped("target_group_arn", inventory.IsTargetGroupARN); arn != "" && (len(weighted) != 1 || weighted[0].TargetGroup != arn) {
			weighted = []inventory.Forward{{TargetGroup: r.intern(arn), Weight: 1}}
		}
		groups = append(groups, weighted...)
	}
	// A network load balancer reports no weight for its only group, which a state records as 0.
	if len(groups) == 1 && !strings.Contains(r.text("arn")+r.text("id"), "/app/") {
		groups[0].Weight = max(groups[0].Weight, 1)
	}
	slices.SortFunc(groups, func(a, b inventory.Forward) int { return strings.Compare(a.TargetGroup, b.TargetGroup) })
	return groups
}
