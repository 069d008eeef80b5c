package rules_test

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestSubnetLookupStale(t *testing.T) {
	// A plural lookup has no AWS ID to expect.
	stale := func(w *World) results.Finding {
		w.Helper()
		return w.Expect(Info("subnet-lookup-stale", w.First(w.Audit(), "subnet-lookup-stale").Resource)).Findings[0]
	}
	private := Filter("tag:Tier", "private")
	Cases{
		"the subnet was created anew": func(w *World) {
			w.Store("app", w.Anchor(), w.A.Record("data.aws_subnet.a"))
			w.Quiet()
			w.A.Delete()
			fresh := w.VPC.Subnet(w.A.CIDR, "a")
			report := w.Expect(Info("subnet-lookup-stale", w.A.ID), Warning("subnet-missing", w.A.ID))
			w.Incident(report)
			w.Equal("actual", w.First(report, "subnet-lookup-stale").Actual, fresh.ID)
		},
		"its filter matches nothing": func(w *World) {
			w.A.Tag("Tier", "private")
			w.Store("app", w.Anchor(), w.A.Record("data.aws_subnet.a").Filtered(private))
			w.Quiet()
			w.A.Untag("Tier")
			w.Expect(Warning("subnet-lookup-stale", w.A.ID))
		},
		"a single subnet still matches, among others": func(w *World) {
			w.A.Tag("Tier", "private")
			w.B.Tag("Tier", "private")
			w.Store("app", w.Anchor(), w.A.Record("data.aws_subnet.a").Filtered(private))
			w.Quiet()
		},
		"a plural lookup keeps its fingerprint as its answer changes": func(w *World) {
			w.A.Tag("Tier", "private")
			w.Store("app", w.Anchor(), w.Home.RecordSubnets("data.aws_subnets.private", Filter("vpc-id", w.VPC.ID), private))
			w.Quiet()
			w.B.Tag("Tier", "private")
			gained := stale(w)
			w.A.Untag("Tier")
			w.Equal("fingerprint", stale(w).Fingerprint, gained.Fingerprint)
		},
		"a plural lookup that found nothing": func(w *World) {
			w.Store("app", w.Anchor(), w.Home.RecordSubnets("data.aws_subnets.private", Filter("tag:Tier", "priv*")))
			w.Quiet()
			w.A.Tag("Tier", "private")
			w.Equal("actual", stale(w).Actual, w.A.ID)
		},
		"a plural lookup lost a subnet that a resource copied": func(w *World) {
			w.A.Tag("Tier", "private")
			w.Store("app", w.Anchor(), w.Home.RecordSubnets("data.aws_subnets.private", private), Holding("aws_db_subnet_group.x", "subnet_ids", []string{w.A.ID}))
			w.B.Tag("Tier", "private")
			id := stale(w).Resource
			w.A.Untag("Tier")
			w.Expect(Warning("subnet-lookup-stale", id))
		},
		"a sensitive filter": func(w *World) {
			state := fakeaws.NewState(w.A.Record("data.aws_subnet.a").Filtered(private)).JSON()
			w.Bucket.Put("app.tfstate", []byte(strings.Replace(string(state),
				`"sensitive_attributes": []`, `"sensitive_attributes": [[{"type": "get_attr", "value": "filter"}]]`, 1)))
			w.Quiet()
		},
		"it is asked again as the participant, who cannot see the owner's tags": func(w *World) {
			shared := NewNetwork(w.Other(), "10.1")
			shared.VPC.Share(w.Home)
			shared.A.Tag("Tier", "private")
			w.Store("app", w.Anchor(), w.Home.RecordSubnets("data.aws_subnets.private", Filter("vpc-id", shared.VPC.ID), private),
				shared.A.RecordAs(w.Home, "data.aws_subnet.a"))
			w.Quiet()
			w.Equal("calls as the owner", w.Cloud.CallsBy(OtherAccount, ""), 0)
		},
		"the source's default is not the account that asked": func(w *World) {
			w.Collect.Sources[0].Account = w.Other().Account
			w.Store("app", w.A.Record("data.aws_subnet.a"))
			w.Quiet()
		},
		"nothing says who asked by tag": func(w *World) {
			w.Store("app", w.A.Record("data.aws_subnet.a").Filtered(private))
			w.Expect(Gap("unplaced"))
		},
	}.Run(t)
}
