package reconcile_test

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// link is a PrivateLink path: a load balancer, a group, and the endpoint whose addresses it targets.
type link struct {
	endpoint *fakeaws.Endpoint
	group    *fakeaws.TargetGroup
	balancer *fakeaws.LoadBalancer
	// enis and ips are the endpoint's when the link was built.
	enis, ips []string
}

// link builds a healthy path in zones a and b.
func (n *network) link() *link { return n.linkTo(n.vpc.Endpoint("execute-api", n.a, n.b)) }

// linkTo builds a healthy path to an endpoint, which may be in another VPC.
func (n *network) linkTo(endpoint *fakeaws.Endpoint) *link {
	group := n.vpc.TargetGroup("api", 443).Register(endpoint.IPs()...)
	return &link{endpoint, group, n.vpc.LoadBalancer("edge", n.a, n.b).Forward(group), eniIDs(endpoint), endpoint.IPs()}
}

// upstream records the endpoint as it is now, with a lookup of each ENI.
func (l *link) upstream() []fakeaws.Resource {
	records := []fakeaws.Resource{l.endpoint.Record("aws_vpc_endpoint.api")}
	for i, eni := range l.endpoint.ENIs() {
		records = append(records, eni.Record(fmt.Sprintf("data.aws_network_interface.api[%d]", i)))
	}
	return records
}

// downstream records the group with the endpoint's present addresses hard-coded.
func (l *link) downstream() []fakeaws.Resource { return declare(l.group, l.endpoint.IPs()...) }

// storeLink records a path in the states "network" and "edge". By name, the downstream one sorts first.
func (w *world) storeLink(l *link) *link {
	w.store("network", l.upstream()...)
	w.store("edge", l.downstream()...)
	return l
}

// stale is what an endpoint's own state shows once all its subnets have changed.
func (l *link) stale() outcome {
	return slices.Concat(warning("endpoint-subnets-mismatch", l.endpoint.ID), warning("endpoint-enis-mismatch", l.endpoint.ID),
		warning("eni-dangling", l.enis...))
}

// dead is what the group shows once all the endpoint's ENIs have been replaced.
func (l *link) dead() outcome {
	return slices.Concat(critical("target-dangling", l.ips...), critical("target-group-down", l.group.ID),
		warning("endpoint-eni-unregistered", eniIDs(l.endpoint)...))
}

// declare records a group and an attachment for each target.
func declare(group *fakeaws.TargetGroup, targets ...string) []fakeaws.Resource {
	records := []fakeaws.Resource{group.Record("aws_lb_target_group." + group.Name)}
	for i, id := range targets {
		records = append(records, group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.%s[%d]", group.Name, i), id))
	}
	return records
}

// web builds a group of targets that are no endpoint's, behind a load balancer.
func (n *network) web(targets ...string) *fakeaws.TargetGroup {
	group := n.vpc.TargetGroup("web", 80).Register(targets...)
	n.vpc.LoadBalancer("web", n.a, n.b).Forward(group)
	return group
}

func eniIDs(endpoint *fakeaws.Endpoint) (ids []string) {
	for _, eni := range endpoint.ENIs() {
		ids = append(ids, eni.ID)
	}
	return ids
}

// anchor places its state in the home account, and is never at fault.
func (w *world) anchor() fakeaws.Resource { return w.c.Record("aws_subnet.anchor") }

// holding records a resource that holds one value.
func holding(address, attribute string, value any) fakeaws.Resource {
	return fakeaws.Generic(address, map[string]any{"id": "x", attribute: value})
}

func remoteState(outputs map[string]any) fakeaws.Resource {
	return fakeaws.Generic("data.terraform_remote_state.network", map[string]any{"backend": "s3", "outputs": map[string]any{"value": outputs}})
}

func ecsService(group *fakeaws.TargetGroup) fakeaws.Resource {
	return holding("aws_ecs_service.app", "load_balancer", []map[string]string{{"target_group_arn": group.ARN}})
}

func filter(name string, values ...string) fakeaws.Filter {
	return fakeaws.Filter{Name: name, Values: values}
}

// transit is a gateway with one VPC attachment and a route to it.
type transit struct {
	gateway    *fakeaws.TransitGateway
	table      *fakeaws.RouteTable
	attachment *fakeaws.TransitAttachment
	route      *fakeaws.Route
}

// transit attaches the network to a new gateway of owner.
func (n *network) transit(owner *fakeaws.Region) transit {
	gateway := owner.TransitGateway()
	if owner != n.vpc.Owner {
		gateway.Share(n.vpc.Owner)
	}
	attachment := gateway.AttachVPC(n.a, n.b)
	return transit{gateway, gateway.DefaultTable(), attachment, gateway.DefaultTable().Route(n.vpc.CIDR, attachment)}
}

const (
	gatewayAddress    = "aws_ec2_transit_gateway.hub"
	attachmentAddress = "aws_ec2_transit_gateway_vpc_attachment.spoke"
	routeAddress      = "aws_ec2_transit_gateway_route.spoke"
	tableLookup       = "data.aws_ec2_transit_gateway_route_table.default"
)

// enableIPv6 gives subnets a and b the blocks 2001:db8:0:1::/64 and 2001:db8:0:2::/64.
func (n *network) enableIPv6() {
	n.vpc.AddCIDR("2001:db8::/56")
	n.a.Set(func(s *fakeaws.SubnetSettings) { s.IPv6CIDR = "2001:db8:0:1::/64" })
	n.b.Set(func(s *fakeaws.SubnetSettings) { s.IPv6CIDR = "2001:db8:0:2::/64" })
}
