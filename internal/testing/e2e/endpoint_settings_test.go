//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/results"
)

func TestEndpointSettingsSecurityGroupsAndClientAddresses(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "stacks/endpoint-settings")
	s.init()
	s.run("apply", "-auto-approve")
	s.write("enidrift.yaml", "{states: [terraform.tfstate], checks: {listeners: required, firewall: required, changes: off}}")
	enidrift := []string{"enidrift", "--config", "enidrift.yaml"}

	ctx, config := t.Context(), *awsread.Loopback(motoURL(t))
	network, balancers := ec2.NewFromConfig(config), elb.NewFromConfig(config)
	group, securityGroup := s.attributes("aws_lb_target_group", "arn")[0], s.attributes("aws_security_group", "id")[0]
	balancer := must(balancers.CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{Name: aws.String("endpoint-settings"),
		Type: elbtypes.LoadBalancerTypeEnumNetwork, Subnets: s.attributes("aws_subnet", "id")}))(t).LoadBalancers[0]
	must(balancers.CreateListener(ctx, &elb.CreateListenerInput{LoadBalancerArn: balancer.LoadBalancerArn, Port: aws.Int32(443), Protocol: elbtypes.ProtocolEnumTcp,
		DefaultActions: []elbtypes.Action{{Type: elbtypes.ActionTypeEnumForward, TargetGroupArn: &group}}}))(t)
	s.audit(nil, enidrift...)

	// moto sends no health checks, so a tag makes the targets fail.
	setFailing := func(targets string) {
		must(balancers.AddTags(ctx, &elb.AddTagsInput{ResourceArns: []string{group}, Tags: []elbtypes.Tag{{Key: aws.String("unhealthy"), Value: &targets}}}))(t)
	}
	setFailing("all")
	s.audit(map[string]int{"target-group-down": 1}, enidrift...)
	must(network.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &securityGroup, IpPermissions: []ec2types.IpPermission{{
		IpProtocol: aws.String("tcp"), FromPort: aws.Int32(443), ToPort: aws.Int32(443), IpRanges: []ec2types.IpRange{{CidrIp: aws.String("10.77.0.0/16")}}}}}))(t)
	blocked := onlyIncident(t, s.audit(map[string]int{"target-group-down": 1, "security-group-mismatch": 1}, enidrift...))
	if want := securityGroup + " has no inbound rule for TCP port 443 from 10.77.1.0/24"; !strings.Contains(blocked.Impact, want) {
		t.Errorf("the impact lacks %q: %s", want, blocked.Impact)
	}
	s.paste(blocked)
	setFailing("none")

	must(network.ModifyVpcEndpoint(ctx, &ec2.ModifyVpcEndpointInput{VpcEndpointId: &s.attributes("aws_vpc_endpoint_route_table_association", "vpc_endpoint_id")[0],
		RemoveRouteTableIds: s.attributes("aws_route_table", "id")}))(t)
	s.paste(onlyIncident(t, s.audit(map[string]int{"endpoint-settings-mismatch": 1}, enidrift...)))
	s.audit(nil, enidrift...)

	// This apply refreshes the gateway endpoint's own list, and then removes the association behind it.
	s.run("apply", "-auto-approve", "-var", "associate=false", "-var", "preserve_client_ip=true")
	var report results.Report
	if err := json.Unmarshal([]byte(s.exec(enidrift[0], append(enidrift[1:], "--format", "json")...).stdout), &report); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.Rule+" "+string(f.Severity))
	}
	if want := "target-client-ip critical, endpoint-settings-mismatch info"; strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// moto lacks CloudTrail. That it answers every other probe shows that their replies are recognised.
func TestDoctorTriesEveryActionOnMoto(t *testing.T) {
	t.Parallel()
	s := &stack{t: t, dir: t.TempDir()}
	motoURL(t)
	r := s.exec("enidrift", "doctor")
	if r.code != 0 || strings.Count(r.stdout, "will not run here") != 1 || !strings.Contains(r.stdout, "the changes check will not run here") {
		t.Errorf("exit %d:\n%s%s", r.code, r.stdout, r.stderr)
	}
}
