package tfstate

import "regexp"

// recorder makes the records of one resource type, managed or looked up.
type recorder struct {
	// record reads whichever attributes it needs, and reports false if the instance lacks its identity.
	// A type without one only helps to place others.
	record func(*recording) bool
	// essential types must have their identity, or the state counts as damaged.
	// A lookup of one also shows an account that the state's provider can see.
	essential bool
	// managedOnly types have a lookup of the same name, which is not recorded.
	managedOnly bool
	// holdsOnly types matter for the references that they hold. An instance with none needs no dependencies.
	holdsOnly bool
}

func essential(record func(*recording) bool) recorder {
	return recorder{record: record, essential: true}
}
func optional(record func(*recording) bool) recorder { return recorder{record: record} }
func managed(record func(*recording) bool) recorder {
	return recorder{record: record, managedOnly: true}
}

// recorders is the only list of the resource types that records are made of,
// apart from the owners of addresses in roles.txt. Every type is searched for references.
var recorders = map[string]recorder{
	"aws_caller_identity": essential(nil),
	"aws_region":          essential(nil),

	"aws_vpc":                             essential((*recording).vpc),
	"aws_default_vpc":                     optional((*recording).vpc),
	"aws_vpc_ipv4_cidr_block_association": managed((*recording).secondaryCIDR),
	"aws_vpc_ipv6_cidr_block_association": managed((*recording).secondaryCIDR),
	"aws_subnet":                          essential((*recording).subnet),
	"aws_default_subnet":                  essential((*recording).subnet),
	"aws_subnets":                         essential((*recording).subnetList),
	"aws_subnet_ids":                      essential((*recording).subnetList),
	"aws_network_interface":               essential((*recording).eni),
	"aws_network_interfaces":              essential((*recording).eniList),
	"aws_network_interface_attachment":    essential((*recording).eniAttachment),
	"aws_instance":                        essential((*recording).instance),
	"aws_instances":                       optional((*recording).instanceList),

	"aws_vpc_endpoint":                            essential((*recording).endpoint),
	"aws_vpc_endpoint_subnet_association":         essential((*recording).subnetAssociation),
	"aws_vpc_endpoint_security_group_association": managed((*recording).endpointSetting),
	"aws_vpc_endpoint_route_table_association":    managed((*recording).endpointSetting),
	"aws_vpc_endpoint_private_dns":                managed((*recording).endpointSetting),
	"aws_vpc_endpoint_policy":                     managed(nil),
	"aws_vpc_endpoint_service":                    managed((*recording).endpointService),

	"aws_lb_target_group":                       essential((*recording).targetGroup),
	"aws_alb_target_group":                      essential((*recording).targetGroup),
	"aws_lb_target_group_attachment":            essential((*recording).target),
	"aws_alb_target_group_attachment":           essential((*recording).target),
	"aws_codedeploy_deployment_group":           managed((*recording).deploymentGroup),
	"aws_ecs_service":                           managed((*recording).ecsService),
	"aws_autoscaling_group":                     managed((*recording).scalingGroup),
	"aws_autoscaling_attachment":                managed((*recording).scalingAttachment),
	"aws_autoscaling_traffic_source_attachment": managed((*recording).scalingAttachment),
	"aws_lb":                optional((*recording).loadBalancer),
	"aws_alb":               optional((*recording).loadBalancer),
	"aws_lb_listener":       managed((*recording).listener),
	"aws_alb_listener":      managed((*recording).listener),
	"aws_lb_listener_rule":  managed((*recording).listenerRule),
	"aws_alb_listener_rule": managed((*recording).listenerRule),

	"aws_route_table":                     optional((*recording).routeTable),
	"aws_default_route_table":             managed((*recording).routeTable),
	"aws_route":                           managed((*recording).route),
	"aws_route_table_association":         managed((*recording).routeTableAssociation),
	"aws_main_route_table_association":    managed((*recording).routeTableAssociation),
	"aws_route_tables":                    optional((*recording).routeTableList),
	"aws_internet_gateway":                optional((*recording).gateway),
	"aws_internet_gateway_attachment":     managed((*recording).gateway),
	"aws_egress_only_internet_gateway":    managed((*recording).gateway),
	"aws_vpn_gateway":                     optional((*recording).otherNextHop),
	"aws_ec2_carrier_gateway":             optional((*recording).otherNextHop),
	"aws_ec2_local_gateway":               optional((*recording).otherNextHop),
	"aws_networkmanager_vpc_attachment":   optional((*recording).otherNextHop),
	"aws_nat_gateway":                     optional((*recording).gateway),
	"aws_vpc_peering_connection":          optional((*recording).gateway),
	"aws_vpc_peering_connection_accepter": optional((*recording).gateway),

	"aws_ec2_transit_gateway":                         essential((*recording).transitGateway),
	"aws_ec2_transit_gateway_route_table":             essential((*recording).transitRouteTable),
	"aws_ec2_transit_gateway_route":                   essential((*recording).transitRoute),
	"aws_ec2_transit_gateway_attachment":              essential((*recording).tgwAttachment),
	"aws_ec2_transit_gateway_vpc_attachment":          essential((*recording).tgwAttachment),
	"aws_ec2_transit_gateway_vpc_attachment_accepter": essential((*recording).tgwAttachment),
	"aws_ec2_transit_gateway_vpn_attachment":          essential((*recording).tgwAttachment),
	"aws_vpn_connection":                              essential((*recording).vpnConnection),
	"aws_ec2_transit_gateway_route_table_association": managed((*recording).transitAssociation),
	"aws_ec2_transit_gateway_route_table_propagation": managed((*recording).transitAssociation),

	"aws_route53_zone":                      optional((*recording).hostedZone),
	"aws_route53_zone_association":          managed((*recording).zoneAssociation),
	"aws_route53_record":                    {record: (*recording).dnsRecord, managedOnly: true, holdsOnly: true},
	"aws_route53_resolver_endpoint":         managed((*recording).resolverEndpoint),
	"aws_route53_resolver_rule_association": managed((*recording).resolverAssociation),
	"aws_route53_resolver_rule":             managed((*recording).resolverRule),

	"aws_security_group":                  optional((*recording).securityGroup),
	"aws_default_security_group":          managed((*recording).securityGroup),
	"aws_security_group_rule":             managed((*recording).securityGroupRule),
	"aws_vpc_security_group_ingress_rule": managed((*recording).securityGroupRule),
	"aws_vpc_security_group_egress_rule":  managed((*recording).securityGroupRule),
	"aws_network_acl":                     managed((*recording).networkACL),
	"aws_default_network_acl":             managed((*recording).networkACL),
	"aws_network_acl_rule":                managed((*recording).networkACLRule),
	"aws_network_acl_association":         managed((*recording).networkACLAssociation),
	"aws_ec2_managed_prefix_list":         managed((*recording).prefixList),
	"aws_ec2_managed_prefix_list_entry":   managed((*recording).prefixList),
}

// foreignTypes matches the network resources of the awscc provider, which are named as not verified.
var foreignTypes = regexp.MustCompile(`^awscc_(elasticloadbalancingv2_|route53_|route53resolver_|ec2_.*(route|subnet|vpc|security_group|network_|gateway|prefix_list))`)

func init() {
	for kind := range attributeRoles {
		if !isRecorded(kind) && ownerKindOf(kind) != "" {
			recorders[kind] = optional(nil)
		}
	}
}

func isRecorded(kind string) bool {
	_, ok := recorders[kind]
	return ok
}

// The shapes of the strings that records keep, other than IDs.
var (
	zoneName    = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+){1,5}$`)
	serviceName = regexp.MustCompile(`^[a-z]+(\.[\w-]+){2,8}$`)
	brokerID    = regexp.MustCompile(`^(b-[0-9a-f-]+|arn:aws[a-z-]*:kafka:[\w:/-]+)$`)
	targetID    = regexp.MustCompile(`^((i|eni)-[0-9a-z]+|arn:aws[\w:/.$-]+)$`)
	quicServer  = regexp.MustCompile(`^0x[0-9a-fA-F]{16}$`)
	groupName   = regexp.MustCompile(`^[\w-]{1,32}$`)
)

// oneOf returns text if it is among the values, and otherwise "". AWS adds values, so another is not malformed.
func oneOf(text string, values ...string) string {
	for _, value := range values {
		if text == value {
			return value
		}
	}
	return ""
}
