package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestPrefixListMismatch(t *testing.T) {
	const rule = "prefix-list-mismatch"
	offices := func(w *World) *fakeaws.PrefixList {
		s, list := w.Site(), w.Home.PrefixList("offices", "198.51.100.0/24", "203.0.113.0/24")
		s.Front.SetIngress(fakeaws.TCP(443, list.ID))
		w.Store("site", append(s.Records(), list.Record("aws_ec2_managed_prefix_list.offices"))...)
		return list
	}
	Cases{
		"one entry is lost, and then all": func(w *World) {
			list := offices(w).SetEntries("198.51.100.0/24")
			w.Paths(w.Expect(Warning(rule, list.ID)), "target-group degraded at way-in")
			list.SetEntries()
			w.Incident(w.Paths(w.Expect(Critical(rule, list.ID, list.ID)), "target-group broken at way-in"))
		},
		"an added entry is quiet, and a wider one is info": func(w *World) {
			list := offices(w).SetEntries("198.51.100.0/24", "203.0.113.0/24", "192.0.2.0/24")
			w.Paths(w.Quiet())
			list.SetEntries("198.51.100.0/22", "203.0.113.0/24")
			w.Paths(w.Expect(Info(rule, list.ID)))
		},
	}.Run(t)
}
