package awsread

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

// listBalancers visits the load balancers with these ARNs, or all of the region's, until enough says to stop.
func (b *batch) listBalancers(ctx context.Context, arns []string, visit func(*inventory.LiveBalancer), enough func() bool) error {
	req := b.request(describeBalancers, elbBucket)
	return pages(describeBalancers, func(marker *string) (*string, error) {
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeLoadBalancers,
			&elb.DescribeLoadBalancersInput{LoadBalancerArns: arns, PageSize: pageSizeFor(arns), Marker: marker})
		if err != nil {
			return nil, err
		}
		for i := range out.LoadBalancers {
			visit(liveBalancer(&out.LoadBalancers[i]))
		}
		if enough() {
			return nil, nil
		}
		return out.NextMarker, nil
	})
}

func liveBalancer(lb *types.LoadBalancer) *inventory.LiveBalancer {
	live := &inventory.LiveBalancer{ARN: aws.ToString(lb.LoadBalancerArn), Name: aws.ToString(lb.LoadBalancerName), VPC: aws.ToString(lb.VpcId),
		DNSName: inventory.DNSTarget(aws.ToString(lb.DNSName)), Type: lower(lb.Type), SecurityGroups: inventory.Sorted(lb.SecurityGroups),
		InternetFacing: lower(lb.Scheme) == "internet-facing", IPv6: strings.HasPrefix(lower(lb.IpAddressType), "dualstack"),
		Enforcement: lower(aws.ToString(lb.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic))}
	if lb.State != nil {
		live.State = lower(lb.State.Code)
	}
	for _, zone := range lb.AvailabilityZones {
		live.Zones = append(live.Zones, inventory.BalancerZone{Name: aws.ToString(zone.ZoneName), Subnet: aws.ToString(zone.SubnetId)})
		live.Subnets = append(live.Subnets, aws.ToString(zone.SubnetId))
	}
	live.Subnets = inventory.Sorted(live.Subnets)
	return live
}

func (b *batch) balancers(ctx context.Context) {
	b.listOrName(func(arns []string, found answers, enough func() bool) error {
		return b.listBalancers(ctx, arns, func(lb *inventory.LiveBalancer) { found[lb.ARN] = inventory.Balancers.Found(lb) }, enough)
	})
}

// balancersByDNSName lists the region, since the API cannot select by DNS name.
func (b *batch) balancersByDNSName(ctx context.Context) {
	found := answers{}
	err := b.listBalancers(ctx, nil, func(lb *inventory.LiveBalancer) { found[lb.DNSName] = inventory.BalancersByDNSName.Found(lb) },
		func() bool { return allFound(b.questions, found) })
	b.settle(b.questions, found, err)
}

func (b *batch) listeners(ctx context.Context) {
	req := b.request(describeListeners, elbBucket)
	oneByOne(b, inventory.Listeners, func(balancer string) (listeners []inventory.LiveListener, err error) {
		err = pages(describeListeners, func(marker *string) (*string, error) {
			out, err := invoke(ctx, b.Session, req, b.elb.DescribeListeners,
				&elb.DescribeListenersInput{LoadBalancerArn: &balancer, PageSize: aws.Int32(elbPageSize), Marker: marker})
			if err != nil {
				return nil, err
			}
			for _, l := range out.Listeners {
				listeners = append(listeners, inventory.LiveListener{ARN: aws.ToString(l.ListenerArn), Protocol: lower(l.Protocol),
					Port: int(aws.ToInt32(l.Port)), Actions: actionTypes(l.DefaultActions), Forwards: forwards(l.DefaultActions)})
			}
			return out.NextMarker, nil
		})
		slices.SortStableFunc(listeners, func(a, b inventory.LiveListener) int { return cmp.Compare(a.Port, b.Port) })
		return listeners, err
	})
}

func (b *batch) listenerRules(ctx context.Context) {
	req := b.request(describeRules, elbBucket)
	oneByOne(b, inventory.ListenerRules, func(listener string) (rules []inventory.LiveListenerRule, err error) {
		err = pages(describeRules, func(marker *string) (*string, error) {
			out, err := invoke(ctx, b.Session, req, b.elb.DescribeRules,
				&elb.DescribeRulesInput{ListenerArn: &listener, PageSize: aws.Int32(elbPageSize), Marker: marker})
			if err != nil {
				return nil, err
			}
			for _, r := range out.Rules {
				// The default rule's priority is the word "default".
				if priority, err := strconv.Atoi(aws.ToString(r.Priority)); err == nil {
					matches := conditions(r.Conditions)
					rules = append(rules, inventory.LiveListenerRule{ARN: aws.ToString(r.RuleArn), Priority: priority, Actions: actionTypes(r.Actions),
						Forwards: forwards(r.Actions), Conditions: matches, ConditionDigests: inventory.ConditionDigests(matches)})
				}
			}
			return out.NextMarker, nil
		})
		slices.SortStableFunc(rules, func(a, b inventory.LiveListenerRule) int { return cmp.Compare(a.Priority, b.Priority) })
		return rules, err
	})
}

// forwards lists the groups of a forward action, which can name one group, a
// weighted list, or both. A group that is given no weight gets traffic.
func forwards(actions []types.Action) []inventory.Forward {
	var all []inventory.Forward
	for _, action := range actions {
		switch {
		case lower(action.Type) != "forward":
		case action.ForwardConfig != nil && len(action.ForwardConfig.TargetGroups) > 0:
			for _, g := range action.ForwardConfig.TargetGroups {
				all = append(all, inventory.Forward{TargetGroup: aws.ToString(g.TargetGroupArn), Weight: int(*cmp.Or(g.Weight, aws.Int32(1)))})
			}
		case action.TargetGroupArn != nil:
			all = append(all, inventory.Forward{TargetGroup: *action.TargetGroupArn, Weight: 1})
		}
	}
	slices.SortFunc(all, func(a, b inventory.Forward) int { return cmp.Compare(a.TargetGroup, b.TargetGroup) })
	return all
}

func actionTypes(actions []types.Action) (kinds []string) {
	for _, action := range actions {
		kinds = append(kinds, lower(action.Type))
	}
	return inventory.Sorted(kinds)
}

func conditions(all []types.RuleCondition) (conditions []inventory.Condition) {
	for _, c := range all {
		field, values, patterns := aws.ToString(c.Field), c.Values, c.RegexValues
		switch {
		case c.HostHeaderConfig != nil:
			values, patterns = append(values, c.HostHeaderConfig.Values...), append(patterns, c.HostHeaderConfig.RegexValues...)
		case c.PathPatternConfig != nil:
			values, patterns = append(values, c.PathPatternConfig.Values...), append(patterns, c.PathPatternConfig.RegexValues...)
		case c.HttpHeaderConfig != nil:
			field, values, patterns = field+":"+aws.ToString(c.HttpHeaderConfig.HttpHeaderName), c.HttpHeaderConfig.Values, c.HttpHeaderConfig.RegexValues
		case c.HttpRequestMethodConfig != nil:
			values = c.HttpRequestMethodConfig.Values
		case c.SourceIpConfig != nil:
			values = c.SourceIpConfig.Values
		case c.QueryStringConfig != nil:
			for _, pair := range c.QueryStringConfig.Values {
				values = append(values, aws.ToString(pair.Key)+"="+aws.ToString(pair.Value))
			}
		}
		if len(values) > 0 {
			conditions = append(conditions, inventory.Condition{Field: field, Values: inventory.Sorted(values)})
		}
		if len(patterns) > 0 {
			conditions = append(conditions, inventory.Condition{Field: field + inventory.ByRegex, Values: inventory.Sorted(patterns)})
		}
	}
	return conditions
}

const crossZoneKey = "load_balancing.cross_zone.enabled"

func (b *batch) balancerAttributes(ctx context.Context) {
	req := b.request(describeBalancerAttributes, elbBucket)
	oneByOne(b, inventory.BalancerAttributes, func(arn string) (*inventory.LiveBalancerAttributes, error) {
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeLoadBalancerAttributes, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: &arn})
		if err != nil {
			return nil, err
		}
		// An application load balancer does not list it, since it is always on.
		return &inventory.LiveBalancerAttributes{CrossZone: !slices.ContainsFunc(out.Attributes, func(a types.LoadBalancerAttribute) bool {
			return aws.ToString(a.Key) == crossZoneKey && lower(aws.ToString(a.Value)) == "false"
		})}, nil
	})
}
