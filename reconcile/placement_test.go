package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// bare drops all that a record says of its own account and region.
func bare(r fakeaws.Resource) fakeaws.Resource {
	return r.Without("arn", "region", "identity", "owner_id", "availability_zone")
}

func (w *world) defaultScope(account, region string) {
	w.collect.Sources[0].Account, w.collect.Sources[0].Region = account, region
}

func TestPlacement(t *testing.T) {
	// placed expects an endpoint in another account and region to be found there, and then missed there.
	placed := func(store func(w *world, far *network, endpoint fakeaws.Resource)) func(*world) {
		return func(w *world) {
			far := newNetwork(w.cloud.Region(w.other().Account, otherRegion), "10.0")
			e := far.vpc.Endpoint("sqs", far.a)
			w.defaultScope(homeAccount, homeRegion)
			store(w, far, e.Record("aws_vpc_endpoint.x"))
			w.quiet()
			e.SetState("deleted")
			f := w.expect(critical("endpoint-missing", e.ID)).Findings[0]
			w.equal("scope", []string{f.Account, f.Region}, []string{otherAccount, otherRegion})
		}
	}
	cases{
		"by its ARN": placed(func(w *world, _ *network, e fakeaws.Resource) {
			w.store("app", w.anchor(), e.Without("region", "identity", "owner_id"))
		}),
		"by its identity": placed(func(w *world, _ *network, e fakeaws.Resource) {
			w.store("app", w.anchor(), e.Without("arn", "region", "owner_id"))
		}),
		"by its owner and region": placed(func(w *world, _ *network, e fakeaws.Resource) {
			w.store("app", w.anchor(), e.Without("arn", "identity"))
		}),
		"by what it refers to, before its siblings": placed(func(w *world, far *network, e fakeaws.Resource) {
			w.store("vpc", far.a.Record("aws_subnet.a"))
			w.store("app", w.anchor(), bare(e))
		}),
		"by its siblings under the same alias, before the default": placed(func(w *world, far *network, e fakeaws.Resource) {
			w.store("app", w.anchor(), far.c.Record("aws_subnet.far").Alias("far"), bare(e).Alias("far"))
		}),
		"by the default": placed(func(w *world, _ *network, e fakeaws.Resource) {
			w.defaultScope(otherAccount, otherRegion)
			w.store("app", w.anchor(), bare(e).Alias("far"))
		}),
		"by its zone, before the default": func(w *world) {
			far := newNetwork(w.cloud.Region(homeAccount, otherRegion), "10.0")
			w.defaultScope(homeAccount, homeRegion)
			w.store("vpc", bare(far.a.Record("aws_subnet.a")).With("availability_zone", far.a.Zone))
			w.quiet()
		},
		"an association by its endpoint": func(w *world) {
			far := newNetwork(w.other(), "10.0")
			e := far.vpc.Endpoint("sqs", far.a, far.b)
			w.store("network", e.Record("aws_vpc_endpoint.x"))
			w.store("app", w.anchor(), bare(e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", far.b)))
			w.quiet()
		},
		"by nothing, and never by the caller": func(w *world) {
			w.store("app", bare(w.a.Record("aws_subnet.a")))
			w.a.Delete()
			w.expect(gap("unplaced"))
		},
		"siblings that disagree": func(w *world) {
			far := newNetwork(w.cloud.Region(homeAccount, otherRegion), "10.0")
			w.store("app", w.anchor(), far.c.Record("aws_subnet.far"), bare(far.a.Record("aws_subnet.a")))
			w.expect(gap("unplaced"))
		},
		"an unreachable account is one gap": func(w *world) {
			w.storeLink(newNetwork(w.stranger(), "10.0").link())
			w.store("far", newNetwork(w.cloud.Region(otherAccount, otherRegion), "10.0").a.Record("aws_subnet.a"))
			w.expect(gap("account-unreachable"))
		},
		"what is left out is counted, and is no gap": func(w *world) {
			w.store("app", w.anchor(), newNetwork(w.stranger(), "10.0").a.Record("aws_subnet.a"))
			w.collect.Accounts = []string{homeAccount}
			w.equal("excluded", w.quiet().Summary.ResourcesExcluded, 1)
		},
	}.run(t)
}

func TestPartitions(t *testing.T) {
	all := cases{}
	for _, region := range []string{"us-gov-west-1", "cn-north-1"} {
		all[region] = func(w *world) {
			w.collect.AWS.Config.Region = region
			w.bucket, w.collect.Sources[0].Location = w.cloud.Bucket("far", region), "s3://far/"
			far := newNetwork(w.cloud.Region(w.other().Account, region), "10.0")
			l := w.storeLink(far.link())
			w.quiet()
			l.endpoint.Move(far.a2, far.b2)
			w.equal("region", w.incident(w.expect(l.stale(), l.dead())).Region, region)
		}
	}
	all.run(t)
}

func TestLooseIDs(t *testing.T) {
	cases{
		"they take the scope in which any state records them": func(w *world) {
			eni := newNetwork(w.other(), "10.0").a.ENI()
			w.store("network", eni.Record("aws_network_interface.x"))
			w.store("app", w.anchor(), holding("aws_flow_log.x", "eni_id", eni.ID))
			w.quiet()
			eni.Delete()
			w.equal("account", w.expect(warning("eni-dangling", eni.ID)).Findings[0].Account, otherAccount)
		},
		"else every scope of their own state": func(w *world) {
			far := newNetwork(w.other(), "10.0")
			w.store("app", w.anchor(), far.c.Record("aws_subnet.far").Alias("far"), fakeaws.Output("subnet", far.a.ID))
			w.quiet()
			far.a.Delete()
			w.expect(warning("subnet-missing", far.a.ID))
		},
		"one of those scopes is out of reach": func(w *world) {
			far := newNetwork(w.stranger(), "10.0")
			w.store("app", w.anchor(), far.c.Record("aws_subnet.far").Alias("far"), fakeaws.Output("subnet", far.a.ID))
			w.expect(gap("account-unreachable"))
		},
		"a state with no scope": func(w *world) {
			w.store("app", holding("random_shuffle.x", "result", []string{w.a.ID}))
			w.expect(gap("unplaced"))
			w.defaultScope(homeAccount, homeRegion)
			w.quiet()
		},
		"from a remote state, finding one is proof and missing it is not": func(w *world) {
			far := newNetwork(w.other(), "10.0")
			w.store("app", w.anchor(), remoteState(map[string]any{"near": w.a.ID}))
			w.quiet()
			w.store("app", w.anchor(), remoteState(map[string]any{"far": far.a.ID}), fakeaws.Output("far", far.a.ID))
			w.expect(gap("unplaced"))
			w.store("network", far.a.Record("aws_subnet.a"))
			w.quiet()
		},
	}.run(t)
}
