package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestENIMismatch(t *testing.T) {
	Cases{
		"an address was added": func(w *World) {
			eni := w.A.ENI("10.0.1.10")
			w.Store("app", eni.Record("aws_network_interface.x"))
			w.Quiet()
			eni.AddIP("10.0.1.9")
			f := w.Expect(Warning("eni-mismatch", eni.ID)).Findings[0]
			w.Equal("expected and actual", []string{f.Expected, f.Actual}, []string{"10.0.1.10", "10.0.1.9, 10.0.1.10"})
		},
		"an address was removed": func(w *World) {
			eni := w.A.ENI("10.0.1.10", "10.0.1.11")
			w.Store("app", eni.Record("data.aws_network_interface.x"))
			copied := eni.Record("data.aws_network_interface.x")
			eni.AddIP("10.0.1.12")
			w.Expect(Info("eni-mismatch", eni.ID))
			eni.RemoveIP("10.0.1.11")
			w.Expect(Info("eni-mismatch", eni.ID))
			w.Store("app", copied, Holding("aws_ssm_parameter.x", "insecure_value", "10.0.1.11"))
			w.Equal("severity once it is copied", w.First(w.Audit(), "eni-mismatch").Severity, results.Warning)
		},
		"IPv6, however it is spelt": func(w *World) {
			w.EnableIPv6()
			eni := w.A.ENI("10.0.1.10", "2001:db8:0:1::a")
			w.Store("app", eni.Record("aws_network_interface.x").With("ipv6_addresses", []string{"2001:DB8:0:1:0:0:0:A"}))
			w.Quiet()
			eni.AddIP("2001:db8:0:1::b")
			w.Expect(Warning("eni-mismatch", eni.ID))
		},
		"lists that the state lacks": func(w *World) {
			w.EnableIPv6()
			eni := w.A.ENI("10.0.1.10", "10.0.1.11", "2001:db8:0:1::a")
			w.Store("app", eni.Record("aws_network_interface.x").Without("private_ips", "ipv6_addresses"))
			w.Quiet()
		},
		"a delegated prefix": func(w *World) {
			w.Store("app", w.A.ENI().AddPrefix("10.0.1.32/28").Record("aws_network_interface.x"))
			w.Quiet()
		},
	}.Run(t)
}
