package changes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

// suspectsByRule gives the calls that can bring about a rule's finding, the likeliest first.
var suspectsByRule = map[string]func(finding) []suspect{
	"endpoint-missing": named("DeleteVpcEndpoints"),
	"endpoint-unavailable": func(f finding) []suspect {
		return []suspect{f.call("RejectVpcEndpointConnections").in(f.Clue.Account)}
	},
	"endpoint-subnets-mismatch":  func(f finding) []suspect { return []suspect{f.call("ModifyVpcEndpoint").when(f.edits())} },
	"endpoint-enis-mismatch":     func(f finding) []suspect { return []suspect{endpointMoved(f)} },
	"endpoint-settings-mismatch": settingChanged,
	"service-mismatch": func(f finding) []suspect {
		if len(f.Clue.Recorded)+len(f.Clue.Live) == 0 {
			return removals(f)
		}
		return []suspect{f.call("ModifyVpcEndpointServiceConfiguration").when(f.edits())}
	},

	"balancer-missing":  removals,
	"balancer-mismatch": settingChanged,
	"listener-mismatch": listenerChanged,

	"target-group-missing":  named("DeleteTargetGroup"),
	"target-group-empty":    named("DeregisterTargets"),
	"target-group-mismatch": targetGroupChanged,
	"target-missing":        targetCall("DeregisterTargets"),
	"target-unmanaged":      targetCall("RegisterTargets"),
	"target-client-ip": func(f finding) []suspect {
		return []suspect{f.call("ModifyTargetGroupAttributes").when(setsAttribute("preserve_client_ip.enabled", "true"))}
	},

	"security-group-mismatch": groupChanged,
	"network-acl-mismatch":    aclChanged,
	"prefix-list-mismatch":    prefixListChanged,
	"target-blocked":          trafficBlocked,
	"path-broken":             pathClosed,

	"dns-record-mismatch": recordChanged,
	"dns-zone-mismatch":   zoneChanged,
	"resolver-mismatch":   resolverChanged,
	"vpc-mismatch":        settingChanged,

	"subnet-missing": removals,
	"subnet-mismatch": func(f finding) []suspect {
		return []suspect{f.call("ModifySubnetAttribute").setting(nil, "mappubliciponlaunch", "assignipv6addressoncreation")}
	},
	"eni-dangling":            named("DeleteNetworkInterface"),
	"eni-mismatch":            eniChanged,
	"eni-attachment-mismatch": eniMoved,

	"gateway-missing": func(f finding) []suspect {
		if f.is("igw-") && !f.Clue.Gone {
			return f.calls("DetachInternetGateway")
		}
		return removals(f)
	},
	"route-mismatch":     routeChanged,
	"tgw-route-mismatch": transitRouteChanged,
	"tgw-attachment-mismatch": func(f finding) []suspect {
		if f.Clue.Setting == "" {
			return removals(f)
		}
		return settingChanged(f)
	},
	"tgw-association-mismatch": func(f finding) []suspect {
		name := "DisassociateTransitGatewayRouteTable"
		if f.Clue.Setting == "propagation" {
			name = "DisableTransitGatewayRouteTablePropagation"
		}
		return []suspect{f.call(name, firstWith(f.Related, "tgw-rtb-")), f.call("DeleteTransitGatewayVpcAttachment")}
	},
}

// followsItsCause lists the rules that can fire because the incident's own resource was deleted or moved.
var followsItsCause = []string{"target-dangling", "target-reassigned", "endpoint-eni-unregistered", "address-dangling", "address-reassigned",
	"dns-alias-dangling", "endpoint-missing", "eni-dangling", "eni-attachment-mismatch", "pinned-ip-taken", "subnet-missing", "listener-mismatch",
	"gateway-missing", "security-group-mismatch", "network-acl-mismatch", "route-mismatch", "tgw-route-mismatch", "tgw-association-mismatch"}

// removalsByKind holds the calls that take a resource away, by the mark of its ID or ARN. The first match applies.
var removalsByKind = []struct {
	mark  string
	names []string
}{
	{":loadbalancer/", []string{"DeleteLoadBalancer"}},
	{":listener/", []string{"DeleteListener"}},
	{":listener-rule/", []string{"DeleteRule"}},
	{"vpce-svc-", []string{"DeleteVpcEndpointServiceConfigurations"}},
	{"vpce-", []string{"DeleteVpcEndpoints"}},
	{"vpc-", []string{"DeleteVpc"}},
	{"subnet-", []string{"DeleteSubnet"}},
	{"eni-", []string{"DeleteNetworkInterface"}},
	{"sg-", []string{"DeleteSecurityGroup"}},
	{"acl-", []string{"DeleteNetworkAcl"}},
	{"pl-", []string{"DeleteManagedPrefixList"}},
	{"nat-", []string{"DeleteNatGateway"}},
	{"igw-", []string{"DeleteInternetGateway", "DetachInternetGateway"}},
	{"eigw-", []string{"DeleteEgressOnlyInternetGateway"}},
	{"vgw-", []string{"DetachVpnGateway", "DeleteVpnGateway"}},
	{"pcx-", []string{"DeleteVpcPeeringConnection", "RejectVpcPeeringConnection"}},
	{"tgw-attach-", []string{"DeleteTransitGatewayVpcAttachment"}},
	{"tgw-rtb-", []string{"DeleteTransitGatewayRouteTable"}},
	{"tgw-", []string{"DeleteTransitGateway"}},
	{"rtb-", []string{"DeleteRouteTable"}},
	{"rslvr-rr-", []string{"DeleteResolverRule"}},
	{"rslvr-", []string{"DeleteResolverEndpoint"}},
}

// removals returns the calls that delete the finding's resource, or take its addresses away.
func removals(f finding) (all []suspect) {
	switch {
	case f.is("i-"):
		return []suspect{instanceCall(f, "TerminateInstances", f.Resource)}
	case f.is("vpce-") && !f.is("vpce-svc-"):
		all = append(all, endpointMoved(f))
	}
	for _, kind := range removalsByKind {
		if f.is(kind.mark) {
			return append(all, f.calls(kind.names...)...)
		}
	}
	return all
}

func named(name string) func(finding) []suspect {
	return func(f finding) []suspect { return f.calls(name) }
}

func endpointMoved(f finding) suspect {
	return f.call("ModifyVpcEndpoint").when(func(e event) bool { return firstWith(e.Request.Texts(), "subnet-") != "" })
}

// instanceCall is a call that stops or terminates an instance. Repeating one succeeds, and changes nothing.
func instanceCall(f finding, name, instance string) suspect {
	return f.callOn(name, instance).when(func(e event) bool {
		return !anyObject(e.Response, "instanceid", func(item inventory.Params) bool {
			before := item.Find("previousstate")
			return item.Field("instanceid") == instance &&
				(holdsAny(before, "shutting-down", "terminated") || name == "StopInstances" && holdsAny(before, "stopping", "stopped"))
		})
	})
}

// targetCall requires the target's port too, since a call with another port succeeds and does nothing to it.
func targetCall(name string) func(finding) []suspect {
	return func(f finding) []suspect {
		port, _ := f.Clue.Entry.(int)
		return []suspect{f.call(name, firstWith(f.Related, ":targetgroup/")).when(func(e event) bool {
			return anyObject(e.Request, "id", func(target inventory.Params) bool {
				return target.Field("id") == f.Resource && slices.Contains([]string{"", strconv.Itoa(port)}, target.Field("port"))
			})
		})}
	}
}

func targetGroupChanged(f finding) []suspect {
	scalingGroup, detached := f.Clue.Entry.(string)
	if !detached {
		return settingChanged(f)
	}
	return []suspect{f.call("DetachLoadBalancerTargetGroups", scalingGroup), f.call("DetachTrafficSources", scalingGroup), f.callOn("DeleteAutoScalingGroup", scalingGroup)}
}

func listenerChanged(f finding) []suspect {
	switch {
	case f.Clue.Gone:
		return removals(f)
	case f.Clue.Added:
		rule := f.Clue.Aliases[0]
		created := f.callOn("CreateRule", rule).when(func(e event) bool { return holdsAny(e.Response, rule) })
		// Only the reply names a new rule.
		created.ids = nil
		return []suspect{created, f.callOn("ModifyRule", rule).setting(nil, "conditions")}
	case f.Clue.Setting == "":
		f.Clue.Setting = "action"
	}
	return settingChanged(f)
}

// pathClosed also covers a load balancer that is left with no listener. A listener's ARN starts like that of its load balancer.
func pathClosed(f finding) []suspect {
	if all := trafficBlocked(f); len(all) > 0 || !f.is(":loadbalancer/") {
		return all
	}
	listeners := strings.Replace(f.Resource, ":loadbalancer/", ":listener/", 1) + "/"
	deleted := f.callOn("DeleteListener", listeners).when(func(e event) bool { return firstWith(e.Request.Texts(), listeners) != "" })
	deleted.ids = nil
	return []suspect{deleted}
}

// global moves a search to where Route 53 records the calls of an account.
func global(s suspect, account string) suspect {
	s.scope.Region = awsread.GlobalRegion(s.scope.Region)
	return s.in(account)
}

// recordChanged requires one change of the batch to have the record's name, type and set identifier.
func recordChanged(f finding) []suspect {
	key := slices.IndexFunc(f.Related, func(id string) bool { return strings.Contains(id, "/") && !strings.HasPrefix(id, "arn:") })
	if key < 0 {
		return nil
	}
	// A record's key starts with its hosted zone.
	zone, _, _ := strings.Cut(f.Related[key], "/")
	return []suspect{global(f.call("ChangeResourceRecordSets", zone), f.Clue.Account).when(func(e event) bool {
		return anyObject(e.Request, "action", func(change inventory.Params) bool {
			return (change.Field("action") == "DELETE") == f.Clue.Gone && holdsAny(change.Find("name"), f.Resource) &&
				holdsAll(change.Find("type", "setidentifier"), f.Clue.Aliases...)
		})
	})}
}

// zoneChanged searches two accounts, since the owner of the zone and that of the VPC can each end an association.
func zoneChanged(f finding) []suspect {
	if f.Clue.Gone {
		return []suspect{global(f.call("DeleteHostedZone"), f.Clue.Account)}
	}
	vpc, _ := f.Clue.Entry.(string)
	ended := f.call("DisassociateVPCFromHostedZone", vpc)
	return []suspect{global(ended, f.Clue.Account), global(ended, f.Account)}
}

func resolverChanged(f finding) []suspect {
	if f.Clue.Gone {
		return removals(f)
	}
	if vpc, lost := f.Clue.Entry.(string); lost {
		return []suspect{f.call("DisassociateResolverRule", vpc)}
	}
	return settingChanged(f)
}

func eniChanged(f finding) []suspect {
	if f.Clue.Setting != "" {
		return settingChanged(f)
	}
	verb, addresses := "Unassign", f.lost()
	if len(addresses) == 0 {
		verb, addresses = "Assign", f.gained()
	}
	var all []suspect
	for _, address := range addresses {
		name := verb + "PrivateIpAddresses"
		if strings.Contains(address, ":") {
			name = verb + "Ipv6Addresses"
		}
		// If AWS chose the address, only the reply has it.
		all = append(all, f.call(name).when(func(e event) bool { return holdsAny(e.Request, address) || holdsAny(e.Response, address) }))
	}
	return all
}

func eniMoved(f finding) []suspect {
	all := []suspect{f.callOnAlias("DetachNetworkInterface", "eni-attach-")}
	if instance := firstWith(f.Clue.Live, "i-"); instance != "" {
		return append([]suspect{f.call("AttachNetworkInterface", instance)}, all...)
	}
	return all
}

func routeChanged(f finding) []suspect {
	destination, isRoute := f.Clue.Entry.(string)
	switch {
	case f.Clue.Gone:
		return removals(f)
	case f.Clue.Added:
		// The route became a blackhole when its next hop went, and nothing records what that was.
		return nil
	case !isRoute:
		return subnetLeftTable(f)
	case len(f.Clue.Live) == 0:
		return []suspect{f.call("DeleteRoute", destination)}
	case len(f.gained()) > 0:
		// A route to an instance is given as one to its ENI.
		toHop := func(e event) bool { return holdsAny(e.Request, f.Clue.Live...) || e.Request.Has("instanceid") }
		return []suspect{f.call("ReplaceRoute", destination).when(toHop), f.call("CreateRoute", destination).when(toHop)}
	}
	if instance := firstWith(f.Clue.Aliases, "i-"); instance != "" {
		return []suspect{instanceCall(f, "StopInstances", instance)}
	}
	return nil
}

// subnetLeftTable matches by the recorded association, since these calls name neither the subnet nor its old table.
func subnetLeftTable(f finding) []suspect {
	all := []suspect{f.callOnAlias("ReplaceRouteTableAssociation", "rtbassoc-"), f.callOnAlias("DisassociateRouteTable", "rtbassoc-")}
	// A subnet that has no association uses the main table.
	if f.Clue.Setting == "association" {
		slices.Reverse(all)
	}
	return append(all, f.callOn("AssociateRouteTable", firstWith(f.Related, "subnet-"), f.Actual))
}

func transitRouteChanged(f finding) []suspect {
	destination, _ := f.Clue.Entry.(string)
	if f.Clue.Gone {
		return []suspect{f.call("DeleteTransitGatewayRoute", destination), f.call("DeleteTransitGatewayRouteTable")}
	}
	// A call that gave the route its recorded attachment did no harm.
	elsewhere := func(e event) bool { return !holdsAny(e.Request, f.Expected) }
	return []suspect{f.call("ReplaceTransitGatewayRoute", destination).when(elsewhere), f.call("CreateTransitGatewayRoute", destination).when(elsewhere),
		f.call("DeleteTransitGatewayRoute", destination)}
}
