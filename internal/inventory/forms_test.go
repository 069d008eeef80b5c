package inventory

import (
	"cmp"
	"testing"
)

func TestClassify(t *testing.T) {
	const elb = "arn:aws-cn:elasticloadbalancing:cn-north-1:111122223333:"
	for _, c := range []struct {
		text string
		form Form
		// value is empty if it is the text.
		value string
	}{
		{"eni-0123abcd", FormENI, ""},
		{"subnet-0123456789abcdef0", FormSubnet, ""},
		{"vpce-0123abcd", FormEndpoint, ""},
		{"vpce-svc-0123abcd", FormService, ""},
		{"tgw-attach-0123abcd", FormTransitAttachment, ""},
		{"tgw-rtb-0123abcd", FormTransitRouteTable, ""},
		{"com.amazonaws.vpce.eu-west-1.vpce-svc-0123abcd", FormServiceName, ""},
		{"cn.com.amazonaws.vpce.cn-north-1.vpce-svc-0123abcd", FormServiceName, ""},
		{elb + "targetgroup/api/01ab", FormTargetGroup, ""},
		{elb + "loadbalancer/net/edge/01ab", FormBalancer, ""},
		{"10.0.0.4", FormAddress, ""},
		{"100.64.0.4/32", FormAddress, "100.64.0.4"},
		{"2001:DB8:0::1/128", FormAddress, "2001:db8::1"},
		{"*.vpce-0123abcd-x1-eu-west-1a.s3.eu-west-1.vpce.amazonaws.com.", FormEndpointDNS, "vpce-0123abcd-x1-eu-west-1a.s3.eu-west-1.vpce.amazonaws.com"},
		{"vpce-0123abcd-x1.vpce-svc-0123abcd.eu-west-1.vpce.amazonaws.com", FormEndpointDNS, ""},
		{"dualstack.Web-12.eu-west-1.elb.amazonaws.com.", FormBalancerDNS, "web-12.eu-west-1.elb.amazonaws.com"},
		{"eu-west-1a.edge-01ab.elb.eu-west-1.amazonaws.com", FormBalancerDNS, ""},

		{"subnet-private", FormNone, ""},
		{"tgw-0123abcd", FormNone, ""},
		{"com.amazonaws.eu-west-1.s3", FormNone, ""},
		{elb + "loadbalancer/classic", FormNone, ""},
		{elb + "listener/net/edge/01ab/02cd", FormNone, ""},
		{"10.0.0.0/24", FormNone, ""},
		{"2001:db8::/32", FormNone, ""},
		{"127.0.0.1", FormNone, ""},
		{"169.254.0.1", FormNone, ""},
		{"vpce-0123abcd-x1.example.com", FormNone, ""},
		{"web-12.eu-west-1.elb.example.com", FormNone, ""},
	} {
		want := ""
		if c.form != FormNone {
			want = cmp.Or(c.value, c.text)
		}
		if form, value := Classify(c.text); form != c.form || value != want {
			t.Errorf("Classify(%q) = %v %q, want %v %q", c.text, form, value, c.form, want)
		}
	}
}

func TestParseBalancerDNSName(t *testing.T) {
	for name, want := range map[string]BalancerDNSName{
		"eu-west-1a.my-edge-01ab.elb.eu-west-1.amazonaws.com": {"my-edge-01ab.elb.eu-west-1.amazonaws.com", "my-edge", "eu-west-1", true},
		"internal-web-12.cn-north-1.elb.amazonaws.com.cn":     {"internal-web-12.cn-north-1.elb.amazonaws.com.cn", "internal-web", "cn-north-1", false},
	} {
		if got, ok := ParseBalancerDNSName(name); !ok || got != want {
			t.Errorf("ParseBalancerDNSName(%q) = %+v, want %+v", name, got, want)
		}
	}
}
