package audittest

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// Link is a PrivateLink path: a load balancer, a group, and the endpoint whose addresses it targets.
type Link struct {
	Endpoint *fakeaws.Endpoint
	Group    *fakeaws.TargetGroup
	Balancer *fakeaws.LoadBalancer
	// enis and ips are the endpoint's when the link was built.
	ENIs, IPs []string
}

// Link builds a healthy path in zones a and b.
func (n *Network) Link() *Link { return n.LinkTo(n.VPC.Endpoint("execute-api", n.A, n.B)) }

// LinkTo builds a healthy path to an endpoint, which may be in another VPC.
func (n *Network) LinkTo(endpoint *fakeaws.Endpoint) *Link {
	group := n.VPC.TargetGroup("api", 443).Register(endpoint.IPs()...)
	return &Link{endpoint, group, n.VPC.LoadBalancer("edge", n.A, n.B).Forward(group), ENIIDs(endpoint), endpoint.IPs()}
}

// Upstream records the endpoint as it is now, with a lookup of each ENI.
func (l *Link) Upstream() []fakeaws.Resource {
	records := []fakeaws.Resource{l.Endpoint.Record("aws_vpc_endpoint.api")}
	for i, eni := range l.Endpoint.ENIs() {
		records = append(records, eni.Record(fmt.Sprintf("data.aws_network_interface.api[%d]", i)))
	}
	return records
}

// Downstream records the group with the endpoint's present addresses hard-coded.
func (l *Link) Downstream() []fakeaws.Resource { return Declare(l.Group, l.Endpoint.IPs()...) }

// Front records the load balancer and its listener.
func (l *Link) Front() []fakeaws.Resource {
	return []fakeaws.Resource{l.Balancer.Record("aws_lb.edge"), l.Balancer.Listeners()[0].Record("aws_lb_listener.edge")}
}

// StoreLink records a path in the states "network" and "edge". By name, the downstream one sorts first.
func (w *World) StoreLink(l *Link) *Link {
	w.Store("network", l.Upstream()...)
	w.Store("edge", l.Downstream()...)
	return l
}

// Stale is what an endpoint's own state shows once all its subnets have changed.
func (l *Link) Stale() Outcome {
	return slices.Concat(Warning("endpoint-subnets-mismatch", l.Endpoint.ID), Warning("endpoint-enis-mismatch", l.Endpoint.ID),
		Warning("eni-dangling", l.ENIs...))
}

// Dead is what the group shows once all the endpoint's ENIs have been replaced.
func (l *Link) Dead() Outcome {
	return slices.Concat(Critical("target-dangling", l.IPs...), Critical("target-group-down", l.Group.ID),
		Warning("endpoint-eni-unregistered", ENIIDs(l.Endpoint)...))
}

// Declare records a group and an attachment for each target.
func Declare(group *fakeaws.TargetGroup, targets ...string) []fakeaws.Resource {
	records := []fakeaws.Resource{group.Record("aws_lb_target_group." + group.Name)}
	for i, id := range targets {
		records = append(records, group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.%s[%d]", group.Name, i), id))
	}
	return records
}

// Web builds a group of targets that are no endpoint's, behind a load balancer.
func (n *Network) Web(targets ...string) *fakeaws.TargetGroup {
	group := n.VPC.TargetGroup("web", 80).Register(targets...)
	n.VPC.LoadBalancer("web", n.A, n.B).Forward(group)
	return group
}

func ENIIDs(endpoint *fakeaws.Endpoint) (ids []string) {
	for _, eni := range endpoint.ENIs() {
		ids = append(ids, eni.ID)
	}
	return ids
}

// Anchor places its state in the home account, and is never at fault.
func (w *World) Anchor() fakeaws.Resource { return w.C.Record("aws_subnet.anchor") }

// Holding records a resource that holds one value.
func Holding(address, attribute string, value any) fakeaws.Resource {
	return fakeaws.Generic(address, map[string]any{"id": "x", attribute: value})
}

func RemoteState(outputs map[string]any) fakeaws.Resource {
	return fakeaws.Generic("data.terraform_remote_state.network", map[string]any{"backend": "s3", "outputs": map[string]any{"value": outputs}})
}

func ECSService(group *fakeaws.TargetGroup) fakeaws.Resource {
	return Holding("aws_ecs_service.app", "load_balancer", []map[string]string{{"target_group_arn": group.ARN}})
}

func Filter(name string, values ...string) fakeaws.Filter {
	return fakeaws.Filter{Name: name, Values: values}
}

// Transit is a gateway with one VPC attachment and a route to it.
type Transit struct {
	Gateway    *fakeaws.TransitGateway
	Table      *fakeaws.RouteTable
	Attachment *fakeaws.TransitAttachment
	Route      *fakeaws.Route
}

// Transit attaches the network to a new gateway of owner.
func (n *Network) Transit(owner *fakeaws.Region) Transit {
	gateway := owner.TransitGateway()
	if owner != n.VPC.Owner {
		gateway.Share(n.VPC.Owner)
	}
	attachment := gateway.AttachVPC(n.A, n.B)
	return Transit{gateway, gateway.DefaultTable(), attachment, gateway.DefaultTable().Route(n.VPC.CIDR, attachment)}
}

const (
	GatewayAddress    = "aws_ec2_transit_gateway.hub"
	AttachmentAddress = "aws_ec2_transit_gateway_vpc_attachment.spoke"
	RouteAddress      = "aws_ec2_transit_gateway_route.spoke"
	TableLookup       = "data.aws_ec2_transit_gateway_route_table.default"
)

// EnableIPv6 gives subnets a and b the blocks 2001:db8:0:1::/64 and 2001:db8:0:2::/64.
func (n *Network) EnableIPv6() {
	n.VPC.AddCIDR("2001:db8::/56")
	n.A.Set(func(s *fakeaws.SubnetSettings) { s.IPv6CIDR = "2001:db8:0:1::/64" })
	n.B.Set(func(s *fakeaws.SubnetSettings) { s.IPv6CIDR = "2001:db8:0:2::/64" })
}
