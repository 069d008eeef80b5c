package topology_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// bare drops all that a record says of its own account and region.
func bare(r fakeaws.Resource) fakeaws.Resource {
	return r.Without("arn", "region", "identity", "owner_id", "availability_zone")
}

func defaultScope(w *World, account, region string) {
	w.Collect.Sources[0].Account, w.Collect.Sources[0].Region = account, region
}

func TestPlacement(t *testing.T) {
	// placed expects an endpoint in another account and region to be found there, and then missed there.
	placed := func(store func(w *World, far *Network, endpoint fakeaws.Resource)) func(*World) {
		return func(w *World) {
			far := NewNetwork(w.Cloud.Region(w.Other().Account, OtherRegion), "10.0")
			e := far.VPC.Endpoint("sqs", far.A)
			defaultScope(w, HomeAccount, HomeRegion)
			store(w, far, e.Record("aws_vpc_endpoint.x"))
			w.Quiet()
			e.SetState("deleted")
			f := w.Expect(Critical("endpoint-missing", e.ID)).Findings[0]
			w.Equal("scope", []string{f.Account, f.Region}, []string{OtherAccount, OtherRegion})
		}
	}
	Cases{
		"by its ARN": placed(func(w *World, _ *Network, e fakeaws.Resource) {
			w.Store("app", w.Anchor(), e.Without("region", "identity", "owner_id"))
		}),
		"by its identity": placed(func(w *World, _ *Network, e fakeaws.Resource) {
			w.Store("app", w.Anchor(), e.Without("arn", "region", "owner_id"))
		}),
		"by its owner and region": placed(func(w *World, _ *Network, e fakeaws.Resource) {
			w.Store("app", w.Anchor(), e.Without("arn", "identity"))
		}),
		"by what it refers to, before its siblings": placed(func(w *World, far *Network, e fakeaws.Resource) {
			w.Store("vpc", far.A.Record("aws_subnet.a"))
			w.Store("app", w.Anchor(), bare(e))
		}),
		"by its siblings under the same alias, before the default": placed(func(w *World, far *Network, e fakeaws.Resource) {
			w.Store("app", w.Anchor(), far.C.Record("aws_subnet.far").Alias("far"), bare(e).Alias("far"))
		}),
		"by the default": placed(func(w *World, _ *Network, e fakeaws.Resource) {
			defaultScope(w, OtherAccount, OtherRegion)
			w.Store("app", w.Anchor(), bare(e).Alias("far"))
		}),
		"by its zone, before the default": func(w *World) {
			far := NewNetwork(w.Cloud.Region(HomeAccount, OtherRegion), "10.0")
			defaultScope(w, HomeAccount, HomeRegion)
			w.Store("vpc", bare(far.A.Record("aws_subnet.a")).With("availability_zone", far.A.Zone))
			w.Quiet()
		},
		"an association by its endpoint": func(w *World) {
			far := NewNetwork(w.Other(), "10.0")
			e := far.VPC.Endpoint("sqs", far.A, far.B)
			w.Store("network", e.Record("aws_vpc_endpoint.x"))
			w.Store("app", w.Anchor(), bare(e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", far.B)))
			w.Quiet()
		},
		"by nothing, and never by the caller": func(w *World) {
			w.Store("app", bare(w.A.Record("aws_subnet.a")))
			w.A.Delete()
			w.Expect(Gap("unplaced"))
		},
		"siblings that disagree": func(w *World) {
			far := NewNetwork(w.Cloud.Region(HomeAccount, OtherRegion), "10.0")
			w.Store("app", w.Anchor(), far.C.Record("aws_subnet.far"), bare(far.A.Record("aws_subnet.a")))
			w.Expect(Gap("unplaced"))
		},
		"an unreachable account is one gap": func(w *World) {
			w.StoreLink(NewNetwork(w.Stranger(), "10.0").Link())
			w.Store("far", NewNetwork(w.Cloud.Region(OtherAccount, OtherRegion), "10.0").A.Record("aws_subnet.a"))
			w.Expect(Gap("account-unreachable"))
		},
		"what is left out is counted, and is no gap": func(w *World) {
			w.Store("app", w.Anchor(), NewNetwork(w.Stranger(), "10.0").A.Record("aws_subnet.a"))
			w.Collect.Accounts = []string{HomeAccount}
			w.Equal("excluded", w.Quiet().Summary.ResourcesExcluded, 1)
		},
	}.Run(t)
}

func TestPartitions(t *testing.T) {
	all := Cases{}
	for _, region := range []string{"us-gov-west-1", "cn-north-1"} {
		all[region] = func(w *World) {
			w.Collect.AWS.Config.Region = region
			w.Bucket, w.Collect.Sources[0].Location = w.Cloud.Bucket("far", region), "s3://far/"
			far := NewNetwork(w.Cloud.Region(w.Other().Account, region), "10.0")
			l := w.StoreLink(far.Link())
			w.Quiet()
			l.Endpoint.Move(far.A2, far.B2)
			w.Equal("region", w.Incident(w.Expect(l.Stale(), l.Dead())).Region, region)
		}
	}
	all.Run(t)
}

func TestLooseIDs(t *testing.T) {
	Cases{
		"they take the scope in which any state records them": func(w *World) {
			eni := NewNetwork(w.Other(), "10.0").A.ENI()
			w.Store("network", eni.Record("aws_network_interface.x"))
			w.Store("app", w.Anchor(), Holding("aws_flow_log.x", "eni_id", eni.ID))
			w.Quiet()
			eni.Delete()
			w.Equal("account", w.Expect(Warning("eni-dangling", eni.ID)).Findings[0].Account, OtherAccount)
		},
		"else every scope of their own state": func(w *World) {
			far := NewNetwork(w.Other(), "10.0")
			w.Store("app", w.Anchor(), far.C.Record("aws_subnet.far").Alias("far"), fakeaws.Output("subnet", far.A.ID))
			w.Quiet()
			far.A.Delete()
			w.Expect(Warning("subnet-missing", far.A.ID))
		},
		"one of those scopes is out of reach": func(w *World) {
			far := NewNetwork(w.Stranger(), "10.0")
			w.Store("app", w.Anchor(), far.C.Record("aws_subnet.far").Alias("far"), fakeaws.Output("subnet", far.A.ID))
			w.Expect(Gap("account-unreachable"))
		},
		"a state with no scope": func(w *World) {
			w.Store("app", Holding("random_shuffle.x", "result", []string{w.A.ID}))
			w.Expect(Gap("unplaced"))
			defaultScope(w, HomeAccount, HomeRegion)
			w.Quiet()
		},
		"from a remote state, finding one is proof and missing it is not": func(w *World) {
			far := NewNetwork(w.Other(), "10.0")
			w.Store("app", w.Anchor(), RemoteState(map[string]any{"near": w.A.ID}))
			w.Quiet()
			w.Store("app", w.Anchor(), RemoteState(map[string]any{"far": far.A.ID}), fakeaws.Output("far", far.A.ID))
			w.Expect(Gap("unplaced"))
			w.Store("network", far.A.Record("aws_subnet.a"))
			w.Quiet()
		},
	}.Run(t)
}
