package changes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func call(name, request string, args ...any) fakeaws.Event {
	return fakeaws.Event{Name: name, Request: fmt.Sprintf(request, args...)}
}

func replied(e fakeaws.Event, response string, args ...any) fakeaws.Event {
	e.Response = fmt.Sprintf(response, args...)
	return e
}

// blames requires that later calls which only look alike are not blamed, with the guilty call or without it.
// While that is missing, the search by hand must be for it.
func blames(w *World, where *fakeaws.Region, guilty fakeaws.Event, innocent ...fakeaws.Event) {
	w.Helper()
	for _, e := range innocent {
		e.Identity = bob
		where.LogEvent(e)
	}
	if got := change(w); got == nil || got.Call != "" || !strings.Contains(got.Lookup, "AttributeValue="+guilty.Name+" ") {
		w.Errorf("before the call appears: got %+v", got)
	}
	names(w, where, guilty)
}

// names logs a call by alice, and requires that she is named.
func names(w *World, where *fakeaws.Region, guilty fakeaws.Event) {
	w.Helper()
	guilty.Time, guilty.Identity = ago(5), alice
	where.LogEvent(guilty)
	if got := change(w); got == nil || got.Call != guilty.Name || got.Identity != alice {
		w.Errorf("got %+v, want %s by alice", got, guilty.Name)
	}
}

func revoke(direction string, group *fakeaws.SecurityGroup, port int, cidr string) fakeaws.Event {
	return call("RevokeSecurityGroup"+direction, `{"groupId":%q,"ipPermissions":{"items":[{"ipProtocol":"6","fromPort":%d,"toPort":%[2]d,"groups":{},`+
		`"ipRanges":{"items":[{"cidrIp":%q}]}}]}}`, group.ID, port, cidr)
}

// lostRule returns a group that has lost a declared inbound rule for port 443, whose ID is sgr-1.
func lostRule(w *World, peer string) *fakeaws.SecurityGroup {
	rule := fakeaws.TCP(443, peer)
	group := w.VPC.SecurityGroup("api").SetIngress(rule)
	w.Store("network", w.Anchor(), group.Record("aws_security_group.api"), group.RecordRule("aws_vpc_security_group_ingress_rule.api", rule).With("security_group_rule_id", "sgr-1"))
	group.SetIngress()
	return group
}

func TestFirewallCalls(t *testing.T) {
	const clients = "10.8.0.0/16"
	Cases{
		"a rule by its direction, port and peer": func(w *World) {
			group := lostRule(w, clients)
			blames(w, w.Home, revoke("Ingress", group, 443, clients),
				revoke("Egress", group, 443, clients), revoke("Ingress", group, 22, clients), revoke("Ingress", group, 443, "10.9.0.0/16"),
				replied(revoke("Ingress", group, 443, clients), `{"unknownIpPermissionSet":{"items":[{"ipProtocol":"tcp","fromPort":443,"toPort":443,"cidrIp":%q}]}}`, clients))
		},
		"a rule that only the reply describes": func(w *World) {
			peer := w.VPC.SecurityGroup("clients")
			group := lostRule(w, peer.ID)
			names(w, w.Home, replied(call("RevokeSecurityGroupIngress", `{"groupId":%q,"securityGroupRuleIds":{"items":[{"securityGroupRuleId":"sgr-2"}]}}`, group.ID),
				`{"revokedSecurityGroupRuleSet":{"items":[{"groupId":%q,"ipProtocol":"tcp","fromPort":443,"toPort":443,"referencedGroupId":%q}]}}`, group.ID, peer.ID))
		},
		"an edit by the rule's ID": func(w *World) {
			group := lostRule(w, clients)
			edit := func(id string) fakeaws.Event {
				return call("ModifySecurityGroupRules", `{"Request":{"GroupId":%q,"SecurityGroupRule":{"tag":1,"SecurityGroupRuleId":%q,`+
					`"SecurityGroupRule":{"CidrIpv4":"10.9.0.0/16","FromPort":443,"ToPort":443,"IpProtocol":"tcp"}}}}`, group.ID, id)
			}
			w.Home.LogEvent(edit("sgr-2"))
			names(w, w.Home, edit("sgr-1"))
		},
		"a group that no state records": func(w *World) {
			l, group := w.Link(), w.VPC.SecurityGroup("vpce")
			l.Endpoint.SetSecurityGroups(group)
			w.StoreLink(l)
			blames(w, w.Home, call("RevokeSecurityGroupIngress", `{"groupId":%q,"ipProtocol":"tcp","fromPort":0,"toPort":1024,"cidrIp":"10.0.0.0/16","ipPermissions":{}}`, group.ID),
				revoke("Egress", group, 443, "0.0.0.0/0"), revoke("Ingress", group, 22, "0.0.0.0/0"), revoke("Ingress", group, 443, "192.0.2.0/24"),
				call("ModifyVpcEndpoint", "%s", modify(l.Endpoint.ID, fmt.Sprintf(`"AddSecurityGroupId":{"tag":1,"content":%q}`, group.ID))))
		},
		"an instance's groups, swapped through its ENI": func(w *World) {
			open, closed := w.VPC.SecurityGroup("open").SetIngress(fakeaws.AllTraffic("0.0.0.0/0")), w.VPC.SecurityGroup("closed")
			host := w.A.Instance()
			host.ENI.SetSecurityGroups(open)
			group := w.VPC.TargetGroup("web", 80).SetType("instance").Register(host.ID)
			w.VPC.LoadBalancer("web", w.A, w.B).Forward(group)
			w.Store("web", append(Declare(group, host.ID), host.Record("aws_instance.web"))...)
			host.ENI.SetSecurityGroups(closed)
			w.Home.LogEvent(call("ModifyNetworkInterfaceAttribute", `{"networkInterfaceId":%q,"description":"web"}`, host.ENI.ID))
			in := call("ModifyNetworkInterfaceAttribute", `{"networkInterfaceId":%q,"groupSet":{"items":[{"groupId":%q}]}}`, host.ENI.ID, closed.ID)
			names(w, w.Home, in)
		},
		"an ACL entry by its number and direction": func(w *World) {
			acl := w.VPC.NetworkACL(w.A).Put(fakeaws.ACLEntry{Number: 100, CIDR: clients})
			w.Store("network", w.Anchor(), acl.Record("aws_network_acl.a"))
			acl.Remove(100, false)
			const request = `{"networkAclId":%q,"ruleNumber":%d,"egress":%t}`
			blames(w, w.Home, call("DeleteNetworkAclEntry", request, acl.ID, 100, false),
				call("DeleteNetworkAclEntry", request, acl.ID, 100, true), call("DeleteNetworkAclEntry", request, acl.ID, 110, false))
		},
		"an added denial": func(w *World) {
			l := w.StoreLink(w.Link())
			acl := w.VPC.NetworkACL(w.A, w.B).Put(fakeaws.ACLEntry{Number: 100, CIDR: "0.0.0.0/0"}, fakeaws.ACLEntry{Number: 100, Egress: true, CIDR: "0.0.0.0/0"})
			w.Store("front", append(l.Front(), w.VPC.Record("aws_vpc.a"), acl.Record("aws_network_acl.a"))...)
			acl.Put(fakeaws.ACLEntry{Number: 10, Deny: true, Protocol: "tcp", FromPort: 443, ToPort: 443, CIDR: "0.0.0.0/0"})
			const request = `{"networkAclId":%q,"ruleNumber":10,"egress":false,"ruleAction":"deny","icmpTypeCode":{},"portRange":{"from":%d,"to":%[2]d},"aclProtocol":"6","cidrBlock":"0.0.0.0/0"}`
			blames(w, w.Home, call("CreateNetworkAclEntry", request, acl.ID, 443), call("CreateNetworkAclEntry", request, acl.ID, 22))
		},
		"a prefix list's entry": func(w *World) {
			list := w.Home.PrefixList("clients", clients)
			w.Store("network", w.Anchor(), list.Record("aws_ec2_managed_prefix_list.a"))
			list.SetEntries()
			const request = `{"Request":{"PrefixListId":%q,%q:{"tag":1,"Cidr":%q}}}`
			blames(w, w.Home, call("ModifyManagedPrefixList", request, list.ID, "RemoveEntry", clients),
				call("ModifyManagedPrefixList", request, list.ID, "AddEntry", clients), call("ModifyManagedPrefixList", request, list.ID, "RemoveEntry", "10.9.0.0/16"))
		},
	}.Run(t)
}

func TestRoutingCalls(t *testing.T) {
	routed := func(w *World, hop string, more ...fakeaws.Resource) *fakeaws.VPCRouteTable {
		table := w.VPC.RouteTable(w.A)
		w.Store("network", append(more, table.Record("aws_route_table.a"), table.Route("0.0.0.0/0", hop).Record("aws_route.a"),
			table.RecordAssociation("aws_route_table_association.a", w.A).With("id", "rtbassoc-1"))...)
		return table
	}
	Cases{
		"a deleted table": func(w *World) {
			table := routed(w, w.VPC.NextHop("nat").ID)
			w.A.Disassociate()
			table.Delete()
			blames(w, w.Home, call("DeleteRouteTable", `{"routeTableId":%q}`, table.ID))
		},
		"a swapped table": func(w *World) {
			routed(w, w.VPC.NextHop("nat").ID)
			other := w.VPC.RouteTable(w.A)
			const request = `{"associationId":%q,"routeTableId":%q}`
			blames(w, w.Home, call("ReplaceRouteTableAssociation", request, "rtbassoc-1", other.ID), call("ReplaceRouteTableAssociation", request, "rtbassoc-2", other.ID))
		},
		"a subnet with no table": func(w *World) {
			routed(w, w.VPC.NextHop("nat").ID)
			w.A.Disassociate()
			blames(w, w.Home, call("DisassociateRouteTable", `{"associationId":"rtbassoc-1"}`), call("DisassociateRouteTable", `{"associationId":"rtbassoc-2"}`))
		},
		"a route that leads elsewhere": func(w *World) {
			nat, other := w.VPC.NextHop("nat"), w.VPC.NextHop("igw")
			table := routed(w, nat.ID)
			table.Route("0.0.0.0/0", other.ID)
			const request = `{"routeTableId":%q,"destinationCidrBlock":"0.0.0.0/0","gatewayId":%q}`
			blames(w, w.Home, call("ReplaceRoute", request, table.ID, other.ID), call("ReplaceRoute", request, table.ID, nat.ID))
		},
		"a stopped appliance": func(w *World) {
			appliance := w.B.Instance()
			routed(w, appliance.ENI.SetSourceDestCheck(false).ID)
			appliance.SetState("stopped")
			stop := func(before string) fakeaws.Event {
				return replied(call("StopInstances", `{"instancesSet":{"items":[{"instanceId":%q}]}}`, appliance.ID),
					`{"instancesSet":{"items":[{"instanceId":%q,"currentState":{"name":"stopping"},"previousState":{"name":%q}}]}}`, appliance.ID, before)
			}
			blames(w, w.Home, stop("running"), stop("stopped"))
		},
		"a detached internet gateway": func(w *World) {
			gateway := w.VPC.NextHop("igw")
			routed(w, gateway.ID, gateway.Record("aws_internet_gateway.a"))
			gateway.Detach()
			blames(w, w.Home, call("DetachInternetGateway", `{"internetGatewayId":%q,"vpcId":%q}`, gateway.ID, w.VPC.ID))
		},
		"a detached ENI": func(w *World) {
			eni := w.A.ENI().Attach(w.A.Instance(), 1)
			w.Store("network", w.Anchor(), eni.RecordAttachment("aws_network_interface_attachment.a").With("attachment_id", "eni-attach-1"))
			eni.Detach()
			blames(w, w.Home, call("DetachNetworkInterface", `{"attachmentId":"eni-attach-1"}`), call("DetachNetworkInterface", `{"attachmentId":"eni-attach-2"}`))
		},
		"a lost address": func(w *World) {
			eni := w.A.ENI("10.0.1.20", "10.0.1.21")
			w.Store("network", eni.Record("aws_network_interface.a"))
			eni.RemoveIP("10.0.1.21")
			const request = `{"networkInterfaceId":%q,"privateIpAddressesSet":{"items":[{"privateIpAddress":%q}]}}`
			blames(w, w.Home, call("UnassignPrivateIpAddresses", request, eni.ID, "10.0.1.21"),
				call("UnassignPrivateIpAddresses", request, eni.ID, "10.0.1.22"), call("AssignPrivateIpAddresses", request, eni.ID, "10.0.1.22"))
		},
	}.Run(t)
}

func TestDNSCalls(t *testing.T) {
	Cases{
		"a record in a central zone": func(w *World) {
			central, l := w.Other(), w.StoreLink(w.Link())
			zone := central.HostedZone("corp.internal", w.VPC)
			record := zone.Alias(AliasName, l.Balancer.DNSName)
			w.Store("front", append(l.Front(), w.VPC.Record("aws_vpc.a"), record.Record("aws_route53_record.api"))...)
			w.Store("dns", zone.Record("aws_route53_zone.corp"), central.VPC("10.9.0.0/16").Record("aws_vpc.hub"))
			record.Delete()
			w.Equal("account to search", change(w).LookupAccount, central.Account)
			const request = `{"hostedZoneId":%q,"changeBatch":{"changes":[{"action":%q,"resourceRecordSet":{"name":%q,"type":%q}}]}}`
			const name = "ChangeResourceRecordSets"
			blames(w, central, call(name, request, zone.ID, "DELETE", AliasName, "A"),
				call(name, request, zone.ID, "DELETE", AliasName, "TXT"), call(name, request, zone.ID, "UPSERT", AliasName, "A"))
		},
		"a zone's VPC": func(w *World) {
			other := w.Home.VPC("10.9.0.0/16")
			zone := w.Home.HostedZone("corp.internal", other, w.VPC)
			w.Store("dns", w.VPC.Record("aws_vpc.a"), zone.Record("aws_route53_zone.corp"), zone.RecordAssociation("aws_route53_zone_association.a", w.VPC))
			zone.SetVPCs(other)
			const request = `{"hostedZoneId":%q,"vPC":{"vPCId":%q}}`
			blames(w, w.Home, call("DisassociateVPCFromHostedZone", request, zone.ID, w.VPC.ID), call("DisassociateVPCFromHostedZone", request, zone.ID, "vpc-0"))
		},
		"a Resolver rule's VPC": func(w *World) {
			rule := w.VPC.ResolverEndpoint(w.A, w.B).Rule("corp.example", "192.0.2.53").Associate(w.VPC)
			w.Store("dns", w.VPC.Record("aws_vpc.a"), rule.Record("aws_route53_resolver_rule.a"), rule.RecordAssociation("aws_route53_resolver_rule_association.a", w.VPC))
			rule.Disassociate(w.VPC)
			const request = `{"resolverRuleId":%q,"vPCId":%q}`
			blames(w, w.Home, call("DisassociateResolverRule", request, rule.ID, w.VPC.ID), call("DisassociateResolverRule", request, rule.ID, "vpc-0"))
		},
		"a VPC's setting": func(w *World) {
			w.Store("network", w.VPC.SetDNS(true, true).Record("aws_vpc.a"))
			w.VPC.SetDNS(true, false)
			const request = `{"vpcId":%q,%q:{"value":false}}`
			blames(w, w.Home, call("ModifyVpcAttribute", request, w.VPC.ID, "enableDnsHostnames"), call("ModifyVpcAttribute", request, w.VPC.ID, "enableNetworkAddressUsageMetrics"))
		},
	}.Run(t)
}

func TestBalancingCalls(t *testing.T) {
	// checked returns the call that sets the path of a group whose check has changed to /new.
	checked := func(w *World) func(path string, minutes int, who string) {
		l := w.Link()
		l.Group.SetHealthCheck("HTTP", "/old", "200")
		w.StoreLink(l)
		l.Group.SetHealthCheck("HTTP", "/new", "200")
		return func(path string, minutes int, who string) {
			e := call("ModifyTargetGroup", `{"targetGroupArn":%q,"healthCheckPath":%q,"healthCheckIntervalSeconds":%d}`, l.Group.ARN, path, minutes)
			e.Time, e.Identity = ago(minutes), who
			w.Home.LogEvent(e)
		}
	}
	Cases{
		"a setting that a later call only repeats": func(w *World) {
			set := checked(w)
			set("/new", 40, bob)
			set("/old", 30, bob)
			set("/new", 20, alice)
			set("/new", 10, bob)
			w.Equal("who", change(w).Identity, alice)
		},
		"a setting that was put back, before a call that has yet to appear": func(w *World) {
			set := checked(w)
			set("/new", 40, bob)
			set("/old", 30, bob)
			w.Equal("who", change(w).Identity, "")
		},
		"a target on another port": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Deregister(l.IPs[0])
			const request = `{"targetGroupArn":%q,"targets":[{"id":%q,"port":%d}]}`
			blames(w, w.Home, call("DeregisterTargets", request, l.Group.ARN, l.IPs[0], 443), call("DeregisterTargets", request, l.Group.ARN, l.IPs[0], 80))
		},
		"a listener's port": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			listener := l.Balancer.Listeners()[0].SetPort(8443)
			blames(w, w.Home, call("ModifyListener", `{"listenerArn":%q,"port":8443}`, listener.ARN), call("ModifyListener", `{"listenerArn":%q,"sslPolicy":"new"}`, listener.ARN))
		},
		"a load balancer's subnets": func(w *World) {
			lb := w.VPC.LoadBalancer("edge", w.A, w.B)
			w.Store("front", lb.Record("aws_lb.edge"))
			lb.Move(w.A)
			blames(w, w.Home, call("SetSubnets", `{"loadBalancerArn":%q,"subnets":[%q]}`, lb.ARN, w.A.ID))
		},
		"an Auto Scaling attachment": func(w *World) {
			group := w.Web()
			scaling := w.Home.ScalingGroup("web", 2).Attach(group)
			w.Store("web", group.Record("aws_lb_target_group.web"), scaling.RecordAttachment("aws_autoscaling_attachment.web", group))
			scaling.Detach(group)
			const request = `{"autoScalingGroupName":%q,"targetGroupARNs":[%q]}`
			blames(w, w.Home, call("DetachLoadBalancerTargetGroups", request, "web", group.ARN), call("DetachLoadBalancerTargetGroups", request, "other", group.ARN))
		},
	}.Run(t)
}
