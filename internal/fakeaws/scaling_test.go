package fakeaws_test

import (
	"encoding/xml"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestScalingGroups(t *testing.T) {
	e := start(t)
	blue, green := e.vpc.TargetGroup("blue", 80), e.vpc.TargetGroup("green", 80)
	e.home.ScalingGroup("other", 1)
	group := e.home.ScalingGroup("web", 2).Attach(blue).Attach(green).Detach(blue)
	var out struct {
		Code   string `xml:"Error>Code"`
		Groups []struct {
			DesiredCapacity int
			ARNs            []string `xml:"TargetGroupARNs>member"`
			Sources         []string `xml:"TrafficSources>member>Identifier"`
		} `xml:"DescribeAutoScalingGroupsResult>AutoScalingGroups>member"`
	}
	describe := func() {
		const query = "Action=DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=web&AutoScalingGroupNames.member.2=gone"
		if err := xml.Unmarshal(e.post(t, owner, "autoscaling", "", query), &out); err != nil {
			t.Fatal(err)
		}
	}
	describe()
	equal(t, "reply", row(out.Groups), "[{2 ["+green.ARN+"] ["+green.ARN+"]}]")
	equal(t, "record", recorded(group.Record("aws_autoscaling_group.x"), "name", "target_group_arns.0"), "web "+green.ARN)
	equal(t, "attachment", recorded(group.RecordAttachment("aws_autoscaling_attachment.x", blue), "lb_target_group_arn"), blue.ARN)
	equal(t, "source", recorded(group.RecordAttachment("aws_autoscaling_traffic_source_attachment.x", blue), "traffic_source.0.identifier"), blue.ARN)
	e.Inject(fakeaws.Fault{Kind: fakeaws.Throttled})
	describe()
	equal(t, "throttled", row(out.Code, e.Calls("DescribeAutoScalingGroups")), "Throttling 2")
}
