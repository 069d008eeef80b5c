package explain

import (
	"strings"
	"testing"
)

func TestParseAcceptsWhatPeoplePaste(t *testing.T) {
	const group = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:targetgroup/Api/0123456789abcdef"
	for text, want := range map[string]string{
		"10.1.0.7": "10.1.0.7", `"10.1.0.7" ,`: "10.1.0.7", "10.1.0.7/32": "10.1.0.7", "10.1.0.7:443": "10.1.0.7", "::ffff:10.1.0.7": "10.1.0.7",
		"FD00:0::7": "fd00::7", "[fd00::7]:443": "fd00::7", "ENI-0123ABCD": "eni-0123abcd", group: group,
		"arn:aws:ec2:eu-west-1:111111111111:vpc-endpoint/vpce-0123abcd":  "vpce-0123abcd",
		"vpce-0123abcd-x1y2z3.execute-api.eu-west-1.vpce.amazonaws.com.": "vpce-0123abcd",
		"com.amazonaws.vpce.eu-west-1.vpce-svc-0123456789abcdef0":        "vpce-svc-0123456789abcdef0",
		"dualstack.internal-web-1234567890.eu-west-1.elb.amazonaws.com":  "internal-web-1234567890.eu-west-1.elb.amazonaws.com",
		"API.Corp.Internal.:443": "name api.corp.internal", "api-20240101": "name api-20240101",
	} {
		q, err := Parse(text)
		if q.isName {
			q.text = "name " + q.text
		}
		if err != nil || q.text != want {
			t.Errorf("%q gave %q, %v; want %q", text, q.text, err, want)
		}
	}
}

func TestParseRefusesTheRestWithoutRepeatingIt(t *testing.T) {
	for _, text := range []string{"", "10.9.0", "10.9.0.256", "10.9.0.0/24", "https://hooks.example.com/SECRET", "arn:aws:s3:::SECRET", "two SECRET words"} {
		if q, err := Parse(text); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gave %+v, %v", text, q, err)
		}
	}
}
