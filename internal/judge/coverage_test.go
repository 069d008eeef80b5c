package judge_test

import (
	"net/netip"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestChecked(t *testing.T) {
	// after raises a finding, fixes it, changes something else, and asks whether the next run checked it.
	after := func(want bool, change func(*World)) func(*World) {
		return func(w *World) {
			const ip = "10.0.1.99"
			w.Store("other", w.Anchor())
			w.Store("app", Declare(w.Web(ip), ip)...)
			f := w.Expect(Critical("target-dangling", ip)).Findings[0]
			w.A.ENI(ip)
			change(w)
			w.Equal("checked", w.Audit().Coverage.Checked(f), want)
		}
	}
	Cases{
		"fixed":                          after(true, func(*World) {}),
		"its state was deleted":          after(true, func(w *World) { w.Bucket.Delete(StateKey("app")) }),
		"its state no longer records it": after(true, func(w *World) { w.Store("app") }),
		"another state is unreadable":    after(true, func(w *World) { w.Damage("other") }),
		"another call fails":             after(true, func(w *World) { w.Deny("DescribeSubnets") }),
		"a twin VPC's group cannot verify the same address": after(true, func(w *World) {
			w.Store("other", Declare(NewNetwork(w.Home, "10.7").Web("10.0.1.99"), "10.0.1.99")...)
		}),
		"its state is locked":             after(false, func(w *World) { w.Lock("app") }),
		"its state is unreadable":         after(false, func(w *World) { w.Damage("app") }),
		"its state is excluded":           after(false, func(w *World) { w.Collect.Exclude = []string{"app.tfstate"} }),
		"its state was not searched for":  after(false, func(w *World) { w.Collect.Sources[0].Location = StateURL("other") }),
		"its region is left out":          after(false, func(w *World) { w.Collect.Regions = []string{OtherRegion} }),
		"its group cannot be read":        after(false, func(w *World) { w.Deny("DescribeTargetHealth") }),
		"its address cannot be looked up": after(false, func(w *World) { w.Deny("DescribeNetworkInterfaces") }),

		"a target that can no longer be verified": func(w *World) {
			hub := NewNetwork(w.Home, "10.1")
			w.Store("app", Declare(w.Web("10.1.1.99"), "10.1.1.99")...)
			w.Collect.Networks = []collect.Network{{CIDR: netip.MustParsePrefix(hub.VPC.CIDR), VPC: hub.VPC.ID}}
			f := w.Expect(Critical("target-dangling", "10.1.1.99")).Findings[0]
			w.Collect.Networks = nil
			w.Equal("checked", w.Audit().Coverage.Checked(f), false)
		},
		"no finding of a moved endpoint ends while any call fails": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A2, w.B2)
			before := w.Audit()
			for _, action := range []string{"DescribeVpcEndpoints", "DescribeNetworkInterfaces", "DescribeVpcs", "DescribeSubnets",
				"DescribeTargetGroups", "DescribeTargetHealth", "DescribeLoadBalancers"} {
				w.Cloud.ClearFaults()
				w.Deny(action)
				w.NoneEnded(action, before, w.Audit())
			}
		},
		"nor while either state is locked or unreadable": func(w *World) {
			l := w.StoreLink(w.Link())
			upstream, downstream := l.Upstream(), l.Downstream()
			l.Endpoint.Move(w.A2, w.B2)
			w.B.ENI(l.IPs[1])
			before := w.Audit()
			w.Remembered = before.Coverage.Addresses()
			for state, records := range map[string][]fakeaws.Resource{"network": upstream, "edge": downstream} {
				w.Lock(state)
				w.NoneEnded(state+" locked", before, w.Audit())
				w.Bucket.Unlock(StateKey(state))
				w.Damage(state)
				w.NoneEnded(state+" unreadable", before, w.Audit())
				w.Store(state, records...)
			}
		},
	}.Run(t)
}

func TestClosed(t *testing.T) {
	closed := func(w *World, when string, g results.Gap, want bool) {
		w.Helper()
		w.Equal("closed "+when, w.Audit().Coverage.Closed(g), want)
	}
	Cases{
		"a state's gap": func(w *World) {
			w.Store("other", w.Anchor())
			w.Damage("app")
			g := w.Expect(Gap("state-unreadable")).Gaps[0]
			closed(w, "while it lasts", g, false)
			w.Store("app", w.Anchor())
			w.Lock("app")
			closed(w, "under a lock", g, false)
			w.Bucket.Unlock(StateKey("app"))
			closed(w, "once it is read", g, true)
			w.Bucket.Delete(StateKey("app"))
			closed(w, "once it is deleted", g, true)
			w.Collect.Sources[0].Location = StateURL("other")
			closed(w, "when it is not searched for", g, false)
		},
		"an account's gap": func(w *World) {
			w.Store("app", w.Anchor(), NewNetwork(w.Stranger(), "10.0").A.Record("aws_subnet.a"))
			g := w.Expect(Gap("account-unreachable")).Gaps[0]
			w.Ignore(results.Ignore{Gap: "*"})
			closed(w, "when it is only accepted", g, false)
			w.Other()
			closed(w, "once the role exists", g, true)
			w.Collect.Accounts = []string{HomeAccount}
			closed(w, "when the account is left out", g, false)
		},
		"a call's gap": func(w *World) {
			w.StoreLink(w.Link())
			w.Deny("DescribeTargetHealth")
			g := w.Expect(Gap("access-denied")).Gaps[0]
			closed(w, "while it lasts", g, false)
			w.Cloud.ClearFaults()
			w.Deny("DescribeTargetGroups")
			closed(w, "when an earlier call fails", g, false)
			w.Cloud.ClearFaults()
			closed(w, "once it is allowed", g, true)
		},
	}.Run(t)
}

func TestAcceptedAndModified(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Store("vpc", w.A.Record("aws_subnet.a"))
	written := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	w.Bucket.SetModified(StateKey("vpc"), written)
	w.A.Delete()
	f := w.Audit().Findings[0]
	w.Ignore(results.Ignore{Rule: f.Rule})

	c := w.Quiet().Coverage
	w.Equal("accepted", []bool{c.Accepted(f.Fingerprint), c.Accepted("another")}, []bool{true, false})
	w.Equal("modified", []time.Time{c.Modified(f.State), c.Modified("another")}, []time.Time{written, {}})
}

func TestAddresses(t *testing.T) {
	// forgotten moves the endpoint and refreshes its state, so that only the first run knows the old addresses.
	forgotten := func(w *World, l *Link, to *Network) []inventory.Sighting {
		remembered := w.Quiet().Coverage.Addresses()
		l.Endpoint.Move(to.A2, to.B2)
		w.Store("network", l.Upstream()...)
		return remembered
	}
	Cases{
		"they list each declared target with its owner": func(w *World) {
			l := w.StoreLink(w.LinkTo(w.VPC.Endpoint("sqs", w.A)))
			server := w.B.Instance()
			web := w.Web(server.IP, w.B.ENI().IP)
			w.Store("app", append(Declare(web, server.IP), server.Record("aws_instance.x"), ECSService(web))...)
			ofEndpoint := inventory.Sighting{Account: HomeAccount, Region: HomeRegion, EndpointAccount: HomeAccount, EndpointRegion: HomeRegion,
				VPC: w.VPC.ID, Declared: true}
			ofServer := ofEndpoint
			ofEndpoint.Group, ofEndpoint.Address, ofEndpoint.Endpoint, ofEndpoint.Service = l.Group.ARN, l.IPs[0], l.Endpoint.ID, "com.amazonaws.us-east-1.sqs"
			ofServer.Group, ofServer.Address, ofServer.OwnerKind, ofServer.Owner, ofServer.ENI = web.ARN, server.IP, "instance", server.ID, server.ENI.ID
			ofServer.State, ofServer.Type = StateURL("app"), "aws_instance"
			w.Equal("addresses", w.Quiet().Coverage.Addresses(), []inventory.Sighting{ofEndpoint, ofServer})
		},
		"a dangling target that another ENI takes is reassigned": func(w *World) {
			l := w.StoreLink(w.Link())
			remembered := forgotten(w, l, w.Network)
			w.A.ENI(l.IPs[0])
			w.Expect(Critical("target-dangling", l.IPs[1]))

			w.Remembered = remembered
			report := w.Expect(Critical("target-reassigned", l.IPs[0]), Critical("target-dangling", l.IPs[1]),
				Warning("endpoint-eni-unregistered", ENIIDs(l.Endpoint)...))
			w.Equal("addresses", report.Coverage.Addresses(), remembered)
		},
		"even by a recorded endpoint, if it is of another service": func(w *World) {
			l := w.StoreLink(w.LinkTo(w.VPC.Endpoint("sqs", w.A)))
			w.Remembered = forgotten(w, l, w.Network)
			w.Store("app", w.VPC.Endpoint("kms").SetIP(w.A, l.IPs[0]).Record("aws_vpc_endpoint.kms"))
			w.Expect(Critical("target-reassigned", l.IPs[0]), Warning("endpoint-eni-unregistered", ENIIDs(l.Endpoint)...))
		},
		"they place a central endpoint's old addresses": func(w *World) {
			hub := NewNetwork(w.Home, "10.1")
			l := w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A, hub.B)))
			l.Balancer.Delete()
			w.Remembered = forgotten(w, l, hub)
			w.Expect(Critical("target-dangling", l.IPs...), Warning("endpoint-eni-unregistered", ENIIDs(l.Endpoint)...))
		},
		"they can be dropped only by a run that read their group": func(w *World) {
			l := w.StoreLink(w.Link())
			group := results.Finding{Account: HomeAccount, Region: HomeRegion, Resource: l.Group.ARN}
			w.Equal("when it was read", w.Quiet().Coverage.Checked(group), true)
			w.Lock("edge")
			w.Equal("when its state is locked", w.Audit().Coverage.Checked(group), false)
			w.Bucket.Unlock(StateKey("edge"))
			w.Damage("edge")
			w.Equal("when its state is unreadable", w.Audit().Coverage.Checked(group), false)
		},
	}.Run(t)
}

func TestWhatARuleDidNotJudgeIsNotFixed(t *testing.T) {
	Cases{
		"a record that is out of focus": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A2, w.B2)
			before := w.Audit()
			c, err := collect.New(w.Collect)
			w.Equal("error", err, nil)
			ix, err := c.Collect(w.Context())
			w.Equal("error", err, nil)
			ix.Facts.Focus = func(*inventory.Origin, string) bool { return false }
			after := judge.Audit(ix, w.Options)
			w.Equal("findings", after.Findings, []results.Finding{})
			w.NoneEnded("focused", before, after)
		},
		"a reassigned target that can no longer be placed": func(w *World) {
			far := NewNetwork(w.Home, "10.1")
			l := w.StoreLink(w.LinkTo(far.VPC.Endpoint("sqs", far.A)))
			l.Endpoint.Move(far.A2)
			far.A.Instance(l.IPs[0])
			before := w.Audit()
			f := w.First(before, "target-reassigned")
			w.Store("network", w.Anchor())
			w.Equal("checked", w.Audit().Coverage.Checked(f), false)
		},
	}.Run(t)
}
