package fakeaws_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetGroups(t *testing.T) {
	e, ctx := start(t), t.Context()
	client := elb.NewFromConfig(e.config(owner, region))
	api, lambda, gone := e.vpc.TargetGroup("api", 443), e.vpc.TargetGroup("fn", 0).SetType("lambda").DisableHealthCheck(), e.vpc.TargetGroup("gone", 80)
	lb := e.vpc.LoadBalancer("front", e.b).Forward(api)
	api.Tag("team", "net")
	gone.Delete()
	byARN := func(arns ...string) (*elb.DescribeTargetGroupsOutput, error) {
		return client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{TargetGroupArns: arns})
	}

	first := must(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{PageSize: aws.Int32(1)}))
	g := first.TargetGroups[0]
	equal(t, "group", []any{*g.TargetGroupName, int(*g.Port), *g.VpcId, string(g.TargetType), string(g.IpAddressType), *g.HealthCheckEnabled, g.LoadBalancerArns},
		[]any{"api", 443, e.vpc.ID, "ip", "ipv4", true, []string{lb.ARN}})
	second := must(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{Marker: first.NextMarker}))
	g = second.TargetGroups[0]
	equal(t, "second page", []any{*g.TargetGroupArn, g.Port == nil, *g.HealthCheckEnabled, second.NextMarker == nil}, []any{lambda.ARN, true, false, true})

	equal(t, "one missing", code(byARN(api.ARN, gone.ARN)), "TargetGroupNotFound")
	equal(t, "20 ARNs", code(byARN(slices.Repeat([]string{api.ARN}, 20)...)), "")
	equal(t, "21 ARNs", code(byARN(slices.Repeat([]string{api.ARN}, 21)...)), "ValidationError")
	equal(t, "another account's", code(byARN(strings.Replace(api.ARN, owner, guest, 1))), "ValidationError")
	equal(t, "large page", code(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{PageSize: aws.Int32(401)})), "ValidationError")
	equal(t, "health of a missing group", code(client.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: &gone.ARN})), "TargetGroupNotFound")
	equal(t, "tags of a missing group", code(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: []string{api.ARN, gone.ARN}})), "TargetGroupNotFound")
	equal(t, "tag", *must(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: []string{api.ARN}})).TagDescriptions[0].Tags[0].Value, "net")

	query := &elb.DescribeLoadBalancersInput{LoadBalancerArns: []string{lb.ARN}}
	zone := must(client.DescribeLoadBalancers(ctx, query)).LoadBalancers[0].AvailabilityZones[0]
	equal(t, "zone", []string{*zone.ZoneName, *zone.SubnetId}, []string{"us-east-1b", e.b.ID})
	lb.Delete()
	equal(t, "deleted load balancer", code(client.DescribeLoadBalancers(ctx, query)), "LoadBalancerNotFound")
}

func TestTargetHealthFollowsTheEstate(t *testing.T) {
	e := start(t)
	client := elb.NewFromConfig(e.config(owner, region))
	check := func(what string, g *fakeaws.TargetGroup, want ...string) {
		t.Helper()
		var got []string
		for _, d := range must(client.DescribeTargetHealth(t.Context(), &elb.DescribeTargetHealthInput{TargetGroupArn: &g.ARN})).TargetHealthDescriptions {
			row := fmt.Sprintf("%s:%d %s %s %s", *d.Target.Id, *d.Target.Port, aws.ToString(d.Target.AvailabilityZone), d.TargetHealth.State, d.TargetHealth.Reason)
			got = append(got, strings.Join(strings.Fields(row), " "))
		}
		equal(t, what, got, want)
	}
	ep := e.vpc.Endpoint("sts", e.a)
	g := e.vpc.TargetGroup("api", 443).Register(ep.IPs()...)
	const target = "10.0.0.4:443 us-east-1a "

	check("no load balancer", g, target+"unused Target.NotInUse")
	lb := e.vpc.LoadBalancer("front", e.b).Forward(g)
	check("zone not served", g, target+"unused Target.NotInUse")
	lb.Move(e.a, e.b)
	check("served", g, target+"healthy")
	ep.Move(e.b)
	check("ENI deleted", g, target+"unhealthy Target.FailedHealthChecks")
	check("pinned", g.SetHealth("initial"), target+"initial Elb.InitialHealthChecking")
	check("deregistered", g.Deregister("10.0.0.4"), target+"draining Target.DeregistrationInProgress")
	equal(t, "targets while draining", g.Targets(), nil)
	check("drained", g.FinishDraining())

	far := e.Region(guest, region).VPC("10.9.0.0/16").Subnet("10.9.0.0/24", "a").ENI()
	check("outside the VPC", g.RegisterTargets(fakeaws.Target{ID: far.IP, Port: 80}), "10.9.0.4:80 all healthy")
	check("unchecked", g.DisableHealthCheck(), "10.9.0.4:80 all unavailable Target.HealthCheckDisabled")

	i := e.a.Instance().SetState("stopped")
	hosts := e.vpc.TargetGroup("hosts", 22).SetType("instance").Register(i.ID)
	lb.Forward(hosts)
	check("stopped instance", hosts, i.ID+":22 unused Target.InvalidState")
}
