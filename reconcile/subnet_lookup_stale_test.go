package reconcile_test

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

func TestSubnetLookupStale(t *testing.T) {
	// A plural lookup has no AWS ID to expect.
	stale := func(w *world) reconcile.Finding {
		w.Helper()
		return w.expect(warning("subnet-lookup-stale", w.first(w.audit(), "subnet-lookup-stale").Resource)).Findings[0]
	}
	private := filter("tag:Tier", "private")
	cases{
		"the subnet was created anew": func(w *world) {
			w.store("app", w.anchor(), w.a.Record("data.aws_subnet.a"))
			w.quiet()
			w.a.Delete()
			fresh := w.vpc.Subnet(w.a.CIDR, "a")
			report := w.expect(warning("subnet-lookup-stale", w.a.ID), warning("subnet-missing", w.a.ID))
			w.incident(report)
			w.equal("actual", w.first(report, "subnet-lookup-stale").Actual, fresh.ID)
		},
		"its filter matches nothing": func(w *world) {
			w.a.Tag("Tier", "private")
			w.store("app", w.anchor(), w.a.Record("data.aws_subnet.a").Filtered(private))
			w.quiet()
			w.a.Untag("Tier")
			w.expect(warning("subnet-lookup-stale", w.a.ID))
		},
		"a single subnet still matches, among others": func(w *world) {
			w.a.Tag("Tier", "private")
			w.b.Tag("Tier", "private")
			w.store("app", w.anchor(), w.a.Record("data.aws_subnet.a").Filtered(private))
			w.quiet()
		},
		"a plural lookup keeps its fingerprint as its answer changes": func(w *world) {
			w.a.Tag("Tier", "private")
			w.store("app", w.anchor(), w.home.RecordSubnets("data.aws_subnets.private", filter("vpc-id", w.vpc.ID), private))
			w.quiet()
			w.b.Tag("Tier", "private")
			gained := stale(w)
			w.a.Untag("Tier")
			w.equal("fingerprint", stale(w).Fingerprint, gained.Fingerprint)
		},
		"a plural lookup that found nothing": func(w *world) {
			w.store("app", w.anchor(), w.home.RecordSubnets("data.aws_subnets.private", filter("tag:Tier", "priv*")))
			w.quiet()
			w.a.Tag("Tier", "private")
			w.equal("actual", stale(w).Actual, w.a.ID)
		},
		"a sensitive filter": func(w *world) {
			state := fakeaws.NewState(w.a.Record("data.aws_subnet.a").Filtered(private)).JSON()
			w.bucket.Put("app.tfstate", []byte(strings.Replace(string(state),
				`"sensitive_attributes": []`, `"sensitive_attributes": [[{"type": "get_attr", "value": "filter"}]]`, 1)))
			w.quiet()
		},
		"it is asked again as the participant, who cannot see the owner's tags": func(w *world) {
			shared := newNetwork(w.other(), "10.1")
			shared.vpc.Share(w.home)
			shared.a.Tag("Tier", "private")
			w.store("app", w.anchor(), w.home.RecordSubnets("data.aws_subnets.private", filter("vpc-id", shared.vpc.ID), private),
				shared.a.RecordAs(w.home, "data.aws_subnet.a"))
			w.quiet()
			w.equal("calls as the owner", w.cloud.CallsBy(otherAccount, ""), 0)
		},
		"the source's default is not the account that asked": func(w *world) {
			w.collect.Sources[0].Account = w.other().Account
			w.store("app", w.a.Record("data.aws_subnet.a"))
			w.quiet()
		},
		"nothing says who asked by tag": func(w *world) {
			w.store("app", w.a.Record("data.aws_subnet.a").Filtered(private))
			w.expect(gap("unplaced"))
		},
	}.run(t)
}
