package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestVPCMismatch(t *testing.T) {
	const rule = "vpc-mismatch"
	Cases{
		"DNS is turned off under a private zone and a private name": func(w *World) {
			w.StoreSite()
			w.Store("sqs", w.VPC.Endpoint("sqs", w.A).SetPrivateDNS(true).Record("aws_vpc_endpoint.sqs"))
			w.Paths(w.Expect(Critical(rule, w.VPC.SetDNS(false, true).ID)), "target-group broken at dns-name", "endpoint broken at dns-name")
		},
		"with no name that needs it, it is a warning": func(w *World) {
			w.Store("vpc", w.VPC.Record("aws_vpc.main"))
			w.Expect(Warning(rule, w.VPC.SetDNS(true, false).ID))
		},
		"turning it on is not even read": func(w *World) {
			w.Store("vpc", w.VPC.SetDNS(false, false).Record("aws_vpc.main"), w.Anchor())
			w.VPC.SetDNS(true, true)
			w.Quiet()
			w.Equal("calls", w.Cloud.Calls("DescribeVpcAttribute"), 0)
		},
	}.Run(t)
}
