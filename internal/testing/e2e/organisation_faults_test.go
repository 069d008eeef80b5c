//go:build e2e

package e2e

import (
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	dnstypes "github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"

	"github.com/enidrift/enidrift/internal/results"
)

// fault is one way of breaking the organisation, and the incident that it must give.
type fault struct {
	name string
	// cause changes AWS, and returns a function that undoes the change if that can be done.
	cause    func(organisation) (undo func())
	severity results.Severity
	// rules lists the rules that fire, in order and with spaces between. names is something that the incident must mention.
	rules, names string
}

var reversibleFaults = []fault{
	{"a DNS record is deleted", deleteRecord, results.Critical, "dns-record-mismatch", "sftp.corp.internal"},
	{"a listener rule stops forwarding", answerFixed, results.Critical, "listener-mismatch", "site"},
	{"a target is deregistered", deregister, results.Critical, "target-missing", "orders-db"},
	{"the database's address is freed", deleteDatabaseENI, results.Critical, "target-dangling", "orders-db"},
	{"the service loses its load balancer", detachBalancer, results.Critical, "service-mismatch", "vpce-svc-"},
	{"a route is deleted", deleteGatewayRoute, results.Critical, "route-mismatch", "10.0.0.0/8"},
	{"a route fails over", failOver, results.Warning, "route-mismatch", "0.0.0.0/0"},
	{"a subnet leaves its route table", leaveRouteTable, results.Critical, "route-mismatch", "10.0.0.0/8"},
	{"the firewall checks sources and destinations", checkSourceDest, results.Critical, "eni-mismatch", "0.0.0.0/0"},
	{"an attachment is disassociated", disassociate, results.Critical, "tgw-association-mismatch", "10.0.0.0/8"},
	{"a propagation is disabled", stopPropagating, results.Critical, "tgw-association-mismatch", "propagate"},
	{"a gateway route is deleted", deleteTransitRoute, results.Critical, "tgw-route-mismatch", "0.0.0.0/0"},
	{"appliance mode is turned off", endApplianceMode, results.Warning, "tgw-attachment-mismatch", "appliance mode"},
}

// lastingFaults delete what cannot be made again under its old ID, so they add up.
var lastingFaults = []fault{
	{"a listener is deleted", func(o organisation) func() {
		o.change(o.elb.DeleteListener(o.t.Context(), &elb.DeleteListenerInput{ListenerArn: aws.String(o.id("provider", "aws_lb_listener.db"))}))
		return nil
	}, results.Critical, "listener-mismatch", "5432"},
	{"a load balancer is deleted", func(o organisation) func() {
		o.change(o.elb.DeleteLoadBalancer(o.t.Context(), &elb.DeleteLoadBalancerInput{LoadBalancerArn: aws.String(o.id("edge", "aws_lb.internal"))}))
		return nil
	}, results.Critical, "balancer-missing listener-mismatch", "internal"},
	{"the service is deleted", func(o organisation) func() {
		o.change(o.ec2.DeleteVpcEndpointServiceConfigurations(o.t.Context(), &ec2.DeleteVpcEndpointServiceConfigurationsInput{ServiceIds: []string{*o.service()}}))
		return nil
	}, results.Critical, "service-mismatch", "vpce-svc-"},
	{"an endpoint whose addresses went through tfvars is deleted", func(o organisation) func() {
		o.change(o.ec2.DeleteVpcEndpoints(o.t.Context(), &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*o.endpoint("smtp")}}))
		return nil
	}, results.Critical, "address-dangling endpoint-missing eni-dangling", "vpce-"},
	{"an attachment is deleted", func(o organisation) func() {
		o.change(o.ec2.DeleteTransitGatewayVpcAttachment(o.t.Context(), &ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: o.attachment("data")}))
		return nil
	}, results.Critical, "tgw-attachment-mismatch", "10.0.0.0/8"},
}

func (o organisation) keyed(root, format, key string) *string {
	o.t.Helper()
	return aws.String(o.id(root, fmt.Sprintf(format, key)))
}

func (o organisation) endpoint(name string) *string {
	return o.keyed("endpoints", "module.ep[%q].aws_vpc_endpoint.this", name)
}

func (o organisation) firewall(zone string) *string {
	return o.keyed("network", "aws_network_interface.fw[%q]", zone)
}

func (o organisation) routeTable(vpc string) *string {
	return o.keyed("network", "module.vpc[%q].aws_route_table.private", vpc)
}

func (o organisation) attachment(vpc string) *string {
	return o.keyed("network", "aws_ec2_transit_gateway_vpc_attachment.this[%q]", vpc)
}

func (o organisation) transitTable(name string) *string {
	return o.keyed("network", "aws_ec2_transit_gateway_route_table.this[%q]", name)
}

func (o organisation) service() *string {
	return aws.String(o.id("provider", "aws_vpc_endpoint_service.db"))
}

// change ends the test if a call that changes AWS failed. The SDK cannot read some of
// moto's replies, which does not matter, since the audit that follows shows the change.
func (o organisation) change(_ any, err error) {
	o.t.Helper()
	if err != nil && !errors.As(err, new(*smithy.DeserializationError)) {
		o.t.Fatal(err)
	}
}

// swap sets something to one value, and returns a function that sets it to another.
func swap[T any](set func(T), to, back T) (undo func()) {
	set(to)
	return func() { set(back) }
}

func deleteRecord(o organisation) func() {
	zone := aws.String(o.id("edge", "aws_route53_zone.corp"))
	sets := must(o.dns.ListResourceRecordSets(o.t.Context(), &route53.ListResourceRecordSetsInput{HostedZoneId: zone, StartRecordName: aws.String("sftp.corp.internal.")}))(o.t)
	return swap(func(action dnstypes.ChangeAction) {
		o.change(o.dns.ChangeResourceRecordSets(o.t.Context(), &route53.ChangeResourceRecordSetsInput{HostedZoneId: zone,
			ChangeBatch: &dnstypes.ChangeBatch{Changes: []dnstypes.Change{{Action: action, ResourceRecordSet: &sets.ResourceRecordSets[0]}}}}))
	}, dnstypes.ChangeActionDelete, dnstypes.ChangeActionUpsert)
}

func answerFixed(o organisation) func() {
	return swap(func(action elbtypes.Action) {
		o.change(o.elb.ModifyRule(o.t.Context(), &elb.ModifyRuleInput{RuleArn: o.keyed("edge", "aws_lb_listener_rule.r[%q]", "site"), Actions: []elbtypes.Action{action}}))
	}, elbtypes.Action{Type: elbtypes.ActionTypeEnumFixedResponse,
		FixedResponseConfig: &elbtypes.FixedResponseActionConfig{StatusCode: aws.String("503"), ContentType: aws.String("text/plain")}},
		elbtypes.Action{Type: elbtypes.ActionTypeEnumForward, TargetGroupArn: aws.String(o.id("edge", "module.site.aws_lb_target_group.this"))})
}

func deregister(o organisation) func() {
	group := aws.String(o.id("provider", "module.db.aws_lb_target_group.this"))
	targets := []elbtypes.TargetDescription{{Id: aws.String(databaseAddress), Port: aws.Int32(5432)}}
	o.change(o.elb.DeregisterTargets(o.t.Context(), &elb.DeregisterTargetsInput{TargetGroupArn: group, Targets: targets}))
	return func() {
		o.change(o.elb.RegisterTargets(o.t.Context(), &elb.RegisterTargetsInput{TargetGroupArn: group, Targets: targets}))
	}
}

func deleteDatabaseENI(o organisation) func() {
	found := must(o.ec2.DescribeNetworkInterfaces(o.t.Context(), &ec2.DescribeNetworkInterfacesInput{Filters: []ec2types.Filter{
		{Name: aws.String("subnet-id"), Values: []string{o.subnet("data", "a")}}, {Name: aws.String("private-ip-address"), Values: []string{databaseAddress}}}}))(o.t)
	o.change(o.ec2.DeleteNetworkInterface(o.t.Context(), &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: found.NetworkInterfaces[0].NetworkInterfaceId}))
	return o.createDatabaseENI
}

func detachBalancer(o organisation) func() {
	balancers := []string{o.id("provider", "aws_lb.nlb")}
	return swap(func(in *ec2.ModifyVpcEndpointServiceConfigurationInput) {
		in.ServiceId = o.service()
		o.change(o.ec2.ModifyVpcEndpointServiceConfiguration(o.t.Context(), in))
	}, &ec2.ModifyVpcEndpointServiceConfigurationInput{RemoveNetworkLoadBalancerArns: balancers},
		&ec2.ModifyVpcEndpointServiceConfigurationInput{AddNetworkLoadBalancerArns: balancers})
}

func deleteGatewayRoute(o organisation) func() {
	table, destination := o.routeTable("prod"), aws.String("10.0.0.0/8")
	o.change(o.ec2.DeleteRoute(o.t.Context(), &ec2.DeleteRouteInput{RouteTableId: table, DestinationCidrBlock: destination}))
	return func() {
		o.change(o.ec2.CreateRoute(o.t.Context(), &ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: destination,
			TransitGatewayId: aws.String(o.id("network", "aws_ec2_transit_gateway.hub"))}))
	}
}

func failOver(o organisation) func() {
	return swap(func(zone string) {
		o.change(o.ec2.ReplaceRoute(o.t.Context(), &ec2.ReplaceRouteInput{RouteTableId: o.routeTable("hub"), DestinationCidrBlock: aws.String("0.0.0.0/0"),
			NetworkInterfaceId: o.firewall(zone)}))
	}, "b", "a")
}

func leaveRouteTable(o organisation) func() {
	o.change(o.ec2.DisassociateRouteTable(o.t.Context(), &ec2.DisassociateRouteTableInput{
		AssociationId: o.keyed("network", `module.vpc["data"].aws_route_table_association.private[%q]`, "c")}))
	return func() {
		o.change(o.ec2.AssociateRouteTable(o.t.Context(), &ec2.AssociateRouteTableInput{RouteTableId: o.routeTable("data"), SubnetId: aws.String(o.subnet("data", "c"))}))
	}
}

func checkSourceDest(o organisation) func() {
	return swap(func(on bool) {
		o.change(o.ec2.ModifyNetworkInterfaceAttribute(o.t.Context(), &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: o.firewall("a"),
			SourceDestCheck: &ec2types.AttributeBooleanValue{Value: &on}}))
	}, true, false)
}

func disassociate(o organisation) func() {
	table, attachment := o.transitTable("spokes"), o.attachment("prod")
	o.change(o.ec2.DisassociateTransitGatewayRouteTable(o.t.Context(),
		&ec2.DisassociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: attachment}))
	return func() {
		o.change(o.ec2.AssociateTransitGatewayRouteTable(o.t.Context(),
			&ec2.AssociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: attachment}))
	}
}

func stopPropagating(o organisation) func() {
	table, attachment := o.transitTable("hub"), o.attachment("prod")
	o.change(o.ec2.DisableTransitGatewayRouteTablePropagation(o.t.Context(),
		&ec2.DisableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: attachment}))
	return func() {
		o.change(o.ec2.EnableTransitGatewayRouteTablePropagation(o.t.Context(),
			&ec2.EnableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: attachment}))
	}
}

func deleteTransitRoute(o organisation) func() {
	table, destination := o.transitTable("spokes"), aws.String("0.0.0.0/0")
	o.change(o.ec2.DeleteTransitGatewayRoute(o.t.Context(), &ec2.DeleteTransitGatewayRouteInput{TransitGatewayRouteTableId: table, DestinationCidrBlock: destination}))
	return func() {
		o.change(o.ec2.CreateTransitGatewayRoute(o.t.Context(), &ec2.CreateTransitGatewayRouteInput{TransitGatewayRouteTableId: table,
			DestinationCidrBlock: destination, TransitGatewayAttachmentId: o.attachment("hub")}))
	}
}

func endApplianceMode(o organisation) func() {
	return swap(func(mode ec2types.ApplianceModeSupportValue) {
		o.change(o.ec2.ModifyTransitGatewayVpcAttachment(o.t.Context(), &ec2.ModifyTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: o.attachment("hub"),
			Options: &ec2types.ModifyTransitGatewayVpcAttachmentRequestOptions{ApplianceModeSupport: mode}}))
	}, ec2types.ApplianceModeSupportValueDisable, ec2types.ApplianceModeSupportValueEnable)
}
