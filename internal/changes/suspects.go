package changes

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// call describes an API call that can bring about a rule's findings.
type call struct {
	name string
	// on, if set, limits it to resources whose ARN holds this text.
	on string
	// with, if set, requires the request to name a related ID too: one that holds any of these texts.
	with []string
	// relatedOnly is set if the call does not name the finding's own resource.
	relatedOnly bool
	// about, if set, tells the change from others that the same call makes: a parameter's name or value must hold one of these, in any case.
	about []string
}

const changeRecords = "ChangeResourceRecordSets"

func words(texts ...string) []string { return texts }

var (
	ofGroup       = words(":targetgroup/")
	ofDestination = words("/", "pl-")
	endpointMoved = call{name: "ModifyVpcEndpoint", about: words("subnet-")}
)

// callsByRule holds the calls that act on a finding's own resource, the likeliest first.
var callsByRule = map[string][]call{
	"endpoint-missing":           {{name: "DeleteVpcEndpoints"}},
	"endpoint-unavailable":       {{name: "RejectVpcEndpointConnections"}},
	"endpoint-subnets-mismatch":  {endpointMoved},
	"endpoint-enis-mismatch":     {endpointMoved},
	"endpoint-settings-mismatch": {{name: "ModifyVpcEndpoint", about: words("sg-", "rtb-", "privatednsenabled")}},
	"service-mismatch": {{name: "DeleteVpcEndpointServiceConfigurations"},
		{name: "ModifyVpcEndpointServiceConfiguration", about: words(":loadbalancer/")}},

	"balancer-missing": {{name: "DeleteLoadBalancer"}},
	"listener-mismatch": {{name: "DeleteListener", on: ":listener/"}, {name: "ModifyListener", on: ":listener/", about: words("defaultactions")},
		{name: "DeleteRule", on: ":listener-rule/"}, {name: "ModifyRule", on: ":listener-rule/", about: words("actions")}},
	"dns-record-mismatch": {{name: changeRecords, with: words("/")}},

	"target-group-missing": {{name: "DeleteTargetGroup"}},
	"target-group-empty":   {{name: "DeregisterTargets"}},
	"target-group-down":    {{name: "ModifyTargetGroup", about: words("healthcheck", "matcher")}},
	"target-missing":       {{name: "DeregisterTargets", with: ofGroup}},
	"target-unmanaged":     {{name: "RegisterTargets", with: ofGroup}},
	"target-client-ip":     {{name: "ModifyTargetGroupAttributes", about: words("preserve_client_ip")}},
	"target-blocked": {{name: "RevokeSecurityGroupIngress", with: words("sg-"), relatedOnly: true},
		{name: "RevokeSecurityGroupEgress", with: words("sg-"), relatedOnly: true},
		{name: "ModifySecurityGroupRules", with: words("sg-"), relatedOnly: true},
		{name: "ModifyVpcEndpoint", with: words("vpce-"), relatedOnly: true, about: words("sg-")}},

	"subnet-missing":  {{name: "DeleteSubnet"}},
	"subnet-mismatch": {{name: "ModifySubnetAttribute"}},
	"eni-dangling":    {{name: "DeleteNetworkInterface"}},
	"eni-mismatch": {{name: "AssignPrivateIpAddresses"}, {name: "UnassignPrivateIpAddresses"},
		{name: "ModifyNetworkInterfaceAttribute", about: words("sourcedestcheck")}},
	// DetachNetworkInterface names only the attachment, which is gone by now.
	"eni-attachment-mismatch": {{name: "AttachNetworkInterface"}},

	"route-mismatch": {{name: "DeleteRoute", with: ofDestination}, {name: "ReplaceRoute", with: ofDestination}},
	"tgw-route-mismatch": {{name: "DeleteTransitGatewayRoute", with: ofDestination},
		{name: "ReplaceTransitGatewayRoute", with: ofDestination}},
	"tgw-attachment-mismatch": {{name: "DeleteTransitGatewayVpcAttachment"}, {name: "ModifyTransitGatewayVpcAttachment"}},
	"tgw-association-mismatch": {{name: "DisassociateTransitGatewayRouteTable", with: words("tgw-rtb-")},
		{name: "DisableTransitGatewayRouteTablePropagation", with: words("tgw-rtb-")}},
}

// followsItsCause lists the rules that can fire because the incident's own resource was deleted or moved.
var followsItsCause = words("target-dangling", "target-reassigned", "endpoint-eni-unregistered", "address-dangling", "address-reassigned",
	"dns-alias-dangling", "endpoint-missing", "eni-dangling", "eni-attachment-mismatch", "pinned-ip-taken", "subnet-missing",
	"route-mismatch", "tgw-route-mismatch", "tgw-association-mismatch")

// callsByCause holds the calls that delete or move a resource, by what its ID or ARN holds. The first match applies.
var callsByCause = []struct {
	mark  string
	calls []call
}{
	{":loadbalancer/", []call{{name: "DeleteLoadBalancer"}}},
	{"arn:", nil},
	{"vpce-svc-", []call{{name: "DeleteVpcEndpointServiceConfigurations"}}},
	{"vpce-", []call{endpointMoved, {name: "DeleteVpcEndpoints"}}},
	{"vpc-", []call{{name: "DeleteVpc"}}},
	{"subnet-", []call{{name: "DeleteSubnet"}}},
	{"eni-", []call{{name: "DeleteNetworkInterface"}}},
	{"nat-", []call{{name: "DeleteNatGateway"}}},
	{"pcx-", []call{{name: "DeleteVpcPeeringConnection"}}},
	{"tgw-attach-", []call{{name: "DeleteTransitGatewayVpcAttachment"}}},
	{"tgw-rtb-", []call{{name: "DeleteTransitGatewayRouteTable"}}},
	{"rtb-", []call{{name: "DeleteRouteTable"}}},
	{"i-", []call{{name: "TerminateInstances"}}},
}

// suspect is a call that would explain an incident, if its request names all of ids.
type suspect struct {
	query
	ids, about []string
}

// query is one search of CloudTrail.
type query struct {
	scope inventory.Scope
	name  string
}

// suspectsOf returns the calls behind the findings of the rule that leads an incident. The rest are its effects.
func suspectsOf(in results.Incident, findings []results.Finding, ruleOrder map[string]int) []suspect {
	if len(findings) == 0 {
		return nil
	}
	lead := slices.MinFunc(findings, func(a, b results.Finding) int { return ruleOrder[a.Rule] - ruleOrder[b.Rule] }).Rule
	var all []suspect
	if slices.Contains(followsItsCause, lead) {
		for _, kind := range callsByCause {
			if strings.Contains(in.Resource, kind.mark) {
				all = suspectsFor(kind.calls, results.Finding{Account: in.Account, Region: in.Region, Resource: in.Resource})
				break
			}
		}
	}
	var own []suspect
	for _, f := range findings {
		if f.Rule == lead {
			if f.Resource == in.Resource && callsByRule[lead] != nil {
				all = nil
			}
			own = append(own, suspectsFor(callsByRule[lead], f)...)
		}
	}
	return append(all, own...)
}

func suspectsFor(calls []call, f results.Finding) (all []suspect) {
	for _, c := range calls {
		if !strings.Contains(f.Resource, c.on) {
			continue
		}
		s := suspect{query: query{inventory.Scope{Account: f.Account, Region: f.Region}, c.name}, about: c.about}
		if c.name == changeRecords {
			s.scope.Region = awsread.GlobalRegion(f.Region)
		}
		if !c.relatedOnly {
			s.ids = []string{f.Resource}
		}
		if c.with == nil {
			all = append(all, s)
		}
		for _, related := range f.Related {
			if !holdsAny(related, c.with) {
				continue
			}
			if c.name == changeRecords {
				// A record's key starts with its hosted zone.
				related, _, _ = strings.Cut(related, "/")
			}
			all = append(all, suspect{s.query, append(slices.Clip(s.ids), related), s.about})
		}
	}
	return all
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// comparableForm returns a value in the form in which IDs, DNS names and hosted zones are compared.
func comparableForm(value string) string {
	return inventory.DNSName(strings.TrimPrefix(value, "/hostedzone/"))
}

// matches requires whole values, so that 10.0.0.1 is not found in 10.0.0.12.
func (s suspect) matches(event *inventory.Event, values map[string]bool) bool {
	if slices.ContainsFunc(s.ids, func(id string) bool { return !values[comparableForm(id)] }) {
		return false
	}
	return s.about == nil || slices.ContainsFunc(slices.Concat(event.Keys, event.Values), func(text string) bool { return holdsAny(strings.ToLower(text), s.about) })
}
