package reconcile_test

import (
	"testing"
)

func TestENIMismatch(t *testing.T) {
	cases{
		"an address was added": func(w *world) {
			eni := w.a.ENI("10.0.1.10")
			w.store("app", eni.Record("aws_network_interface.x"))
			w.quiet()
			eni.AddIP("10.0.1.9")
			f := w.expect(warning("eni-mismatch", eni.ID)).Findings[0]
			w.equal("expected and actual", []string{f.Expected, f.Actual}, []string{"10.0.1.10", "10.0.1.9, 10.0.1.10"})
		},
		"an address was removed": func(w *world) {
			eni := w.a.ENI("10.0.1.10", "10.0.1.11")
			w.store("app", eni.Record("data.aws_network_interface.x"))
			eni.RemoveIP("10.0.1.11")
			w.expect(warning("eni-mismatch", eni.ID))
		},
		"IPv6, however it is spelt": func(w *world) {
			w.enableIPv6()
			eni := w.a.ENI("10.0.1.10", "2001:db8:0:1::a")
			w.store("app", eni.Record("aws_network_interface.x").With("ipv6_addresses", []string{"2001:DB8:0:1:0:0:0:A"}))
			w.quiet()
			eni.AddIP("2001:db8:0:1::b")
			w.expect(warning("eni-mismatch", eni.ID))
		},
		"lists that the state lacks": func(w *world) {
			w.enableIPv6()
			eni := w.a.ENI("10.0.1.10", "10.0.1.11", "2001:db8:0:1::a")
			w.store("app", eni.Record("aws_network_interface.x").Without("private_ips", "ipv6_addresses"))
			w.quiet()
		},
		"a delegated prefix": func(w *world) {
			w.store("app", w.a.ENI().AddPrefix("10.0.1.32/28").Record("aws_network_interface.x"))
			w.quiet()
		},
	}.run(t)
}
