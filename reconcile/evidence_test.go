package reconcile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// Each case guards against a verdict that rests on something which the run did not see.
func TestIncompleteEvidence(t *testing.T) {
	cases{
		"a dead address stays unchecked while an endpoint that could hold it is unread": func(w *world) {
			const ip = "10.0.1.99"
			w.store("network", w.vpc.Endpoint("sqs", w.a).Record("aws_vpc_endpoint.sqs"))
			w.store("app", declare(w.web(ip), ip)...)
			before := w.expect(critical("target-dangling", ip))
			w.deny("DescribeVpcEndpoints")
			w.noneEnded("endpoints denied", before, w.expect(gap("access-denied")))
		},
		"a group is not vouched for while its endpoint is being applied": func(w *world) {
			l := w.storeLink(w.link())
			lacking := reconcile.Finding{Rule: "endpoint-eni-unregistered", Account: homeAccount, Region: homeRegion, Resource: l.group.ARN}
			w.equal("checked before the lock", w.quiet().Coverage.Checked(lacking), true)
			w.lock("network")
			w.equal("checked under the lock", w.audit().Coverage.Checked(lacking), false)
		},
		"confirming a finding reads the other endpoints of its VPC again": func(w *world) {
			l := w.storeLink(w.linkTo(w.vpc.Endpoint("sqs", w.a)))
			l.endpoint.Move(w.a2)
			other := w.vpc.Endpoint("kms").SetIP(w.a, l.ips[0])
			w.store("app", holding("aws_vpc_endpoint.kms", "vpc_id", w.vpc.ID).With("id", other.ID), w.anchor())
			w.first(w.audit(), "target-reassigned")

			w.collect.ConfirmAfter = time.Millisecond
			w.collect.Progress = func(stage string, _, _ int) {
				if strings.HasPrefix(stage, "Waiting") {
					other.Move(w.c)
				}
			}
			w.first(w.audit(), "target-dangling")
		},
	}.run(t)
}
