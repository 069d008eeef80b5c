package judge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// Each case guards against a verdict that rests on something which the run did not see.
func TestIncompleteEvidence(t *testing.T) {
	Cases{
		"a dead address stays unchecked while an endpoint that could hold it is unread": func(w *World) {
			const ip = "10.0.1.99"
			w.Store("network", w.VPC.Endpoint("sqs", w.A).Record("aws_vpc_endpoint.sqs"))
			w.Store("app", Declare(w.Web(ip), ip)...)
			before := w.Expect(Critical("target-dangling", ip))
			w.Deny("DescribeVpcEndpoints")
			w.NoneEnded("endpoints denied", before, w.Expect(Gap("access-denied")))
		},
		"a group does not count as checked while its endpoint is being applied": func(w *World) {
			l := w.StoreLink(w.Link())
			lacking := results.Finding{Rule: "endpoint-eni-unregistered", Account: HomeAccount, Region: HomeRegion, Resource: l.Group.ARN}
			w.Equal("checked before the lock", w.Quiet().Coverage.Checked(lacking), true)
			w.Lock("network")
			w.Equal("checked under the lock", w.Audit().Coverage.Checked(lacking), false)
		},
		"confirming a finding reads the other endpoints of its VPC again": func(w *World) {
			l := w.StoreLink(w.LinkTo(w.VPC.Endpoint("sqs", w.A)))
			l.Endpoint.Move(w.A2)
			other := w.VPC.Endpoint("kms").SetIP(w.A, l.IPs[0])
			w.Store("app", Holding("aws_vpc_endpoint.kms", "vpc_id", w.VPC.ID).With("id", other.ID), w.Anchor())
			w.First(w.Audit(), "target-reassigned")

			w.Collect.ConfirmAfter = time.Millisecond
			w.Collect.Progress = func(stage string, _, _ int) {
				if strings.HasPrefix(stage, "Waiting") {
					other.Move(w.C)
				}
			}
			w.First(w.Audit(), "target-dangling")
		},
	}.Run(t)
}
