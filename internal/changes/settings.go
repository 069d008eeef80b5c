package changes

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// settingCall is the call that changes one setting of one kind of resource.
type settingCall struct {
	setting, mark, name string
	// how completes the suspect with what the request must hold.
	how func(finding, suspect) suspect
}

// settingCalls has a line for each of inventory.Settings, and for the settings that rules compare by themselves.
var settingCalls = []settingCall{
	{"subnets", ":loadbalancer/", "SetSubnets", toLive("subnets", "subnetmappings")},
	{"security groups", ":loadbalancer/", "SetSecurityGroups", toLive("securitygroups")},
	{"PrivateLink enforcement", ":loadbalancer/", "SetSecurityGroups", toLive("enforcesecuritygroupinboundrulesonprivatelinktraffic")},
	{"cross-zone load balancing", ":loadbalancer/", "ModifyLoadBalancerAttributes", func(_ finding, s suspect) suspect {
		return s.when(setsAttribute("load_balancing.cross_zone.enabled", "false"))
	}},

	{"port", ":listener/", "ModifyListener", toLive("port")},
	{"protocol", ":listener/", "ModifyListener", toLive("protocol")},
	{"action", ":listener/", "ModifyListener", toLive("defaultactions")},
	{"action", ":listener-rule/", "ModifyRule", toLive("actions")},
	{"conditions", ":listener-rule/", "ModifyRule", toLive("conditions")},
	{"priority", ":listener-rule/", "SetRulePriorities", func(f finding, s suspect) suspect {
		return s.when(func(e event) bool {
			return anyObject(e.Request, "rulearn", func(pair inventory.Params) bool {
				return pair.Field("rulearn") == f.Resource && slices.Contains(f.Clue.Live, pair.Field("priority"))
			})
		})
	}},

	{"health check protocol", ":targetgroup/", "ModifyTargetGroup", toLive("healthcheckprotocol")},
	{"health check port", ":targetgroup/", "ModifyTargetGroup", toLive("healthcheckport")},
	{"health check path", ":targetgroup/", "ModifyTargetGroup", toLive("healthcheckpath")},
	{"health check matcher", ":targetgroup/", "ModifyTargetGroup", toLive("matcher")},

	{"security groups", "i-", "ModifyInstanceAttribute", toLive("groupset")},
	{"security groups", "eni-", "ModifyNetworkInterfaceAttribute", toLive("groupset")},
	{"source/destination check", "i-", "ModifyInstanceAttribute", toLive("sourcedestcheck")},
	{"source/destination check", "eni-", "ModifyNetworkInterfaceAttribute", toLive("sourcedestcheck")},

	{"security groups", "vpce-", "ModifyVpcEndpoint", byEdits},
	{"route tables", "vpce-", "ModifyVpcEndpoint", byEdits},
	{"private DNS", "vpce-", "ModifyVpcEndpoint", toLive("privatednsenabled")},
	{"policy", "vpce-", "ModifyVpcEndpoint", toLive("policydocument", "resetpolicy")},

	{"DNS resolution", "vpc-", "ModifyVpcAttribute", toLive("enablednssupport")},
	{"DNS hostnames", "vpc-", "ModifyVpcAttribute", toLive("enablednshostnames")},
	{"target addresses", "rslvr-rr-", "UpdateResolverRule", toLive("targetips")},

	{"subnets", "tgw-attach-", "ModifyTransitGatewayVpcAttachment", byEdits},
	{"appliance mode", "tgw-attach-", "ModifyTransitGatewayVpcAttachment", toLive("appliancemodesupport")},
}

// settingChanged returns the calls that change the finding's setting, on its resource or on an alias of that.
func settingChanged(f finding) (all []suspect) {
	for _, id := range append([]string{f.Resource}, f.Clue.Aliases...) {
		for _, c := range settingCalls {
			if c.setting == f.Clue.Setting && marked(id, c.mark) {
				all = append(all, c.how(f, f.callOn(c.name, id)))
			}
		}
	}
	return all
}

// toLive is for a parameter that overwrites the setting. It must hold the live values, and none that is lost.
func toLive(parameter ...string) func(finding, suspect) suspect {
	return func(f finding, s suspect) suspect {
		return s.setting(f.Clue.Live, parameter...).when(func(e event) bool { return !holdsAny(e.Request.Find(parameter...), f.lost()...) })
	}
}

func byEdits(f finding, s suspect) suspect { return s.when(f.edits()) }

// setsAttribute tests a call that takes a list of keys and values.
func setsAttribute(key, value string) test {
	return func(e event) bool {
		return anyObject(e.Request, "key", func(pair inventory.Params) bool { return pair.Field("key") == key && pair.Field("value") == value })
	}
}
