package topology_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestRepeatedCIDRs(t *testing.T) {
	Cases{
		"a twin VPC neither hides nor shares a break": func(w *World) {
			l, twin := w.StoreLink(w.Link()), NewNetwork(w.Home, "10.0").Link()
			w.Equal("addresses", twin.IPs, l.IPs)
			w.Store("twin", slices.Concat(twin.Upstream(), twin.Downstream())...)
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)
			w.Incident(w.Expect(l.Stale(), l.Dead()))
		},
		"an endpoint's address in a twin VPC is nobody's former one": func(w *World) {
			w.Store("twin", NewNetwork(w.Home, "10.0").Link().Upstream()...)
			w.Store("app", Declare(w.Web(w.A.ENI("10.0.1.4").IP), "10.0.1.4")...)
			w.Quiet()
		},
	}.Run(t)
}

func TestSharedVPC(t *testing.T) {
	// participate targets an endpoint of the VPC's owner from a group of the home account.
	participate := func(w *World, owner *fakeaws.Region) (*Network, *Link) {
		shared := NewNetwork(owner, "10.1")
		shared.VPC.Share(w.Home)
		e := shared.VPC.Endpoint("sqs", shared.A, shared.B)
		group := w.Home.TargetGroup(shared.VPC, "api", 443).Register(e.IPs()...)
		l := &Link{Endpoint: e, Group: group, Balancer: w.Home.LoadBalancer(shared.VPC, "edge", shared.A, shared.B).Forward(group), ENIs: ENIIDs(e), IPs: e.IPs()}
		w.Store("edge", l.Downstream()...)
		return shared, l
	}
	Cases{
		"with the owner's role and state": func(w *World) {
			shared, l := participate(w, w.Other())
			w.StoreLink(l)
			w.Quiet()
			l.Endpoint.Move(shared.A2, shared.B2)
			w.Incident(w.Expect(l.Stale(), l.Dead()))
		},
		"with the owner's role alone": func(w *World) {
			shared, l := participate(w, w.Other())
			w.Quiet()
			l.Endpoint.Move(shared.A2, shared.B2)
			w.Expect(Critical("target-dangling", l.IPs...))
		},
		"without the owner's role": func(w *World) {
			shared, l := participate(w, w.Stranger())
			w.Expect(Gap("account-unreachable"))
			l.Endpoint.Move(shared.A2, shared.B2)
			w.Expect(Gap("account-unreachable"))
		},
		"with the owner left out": func(w *World) {
			participate(w, w.Stranger())
			w.Collect.Accounts = []string{HomeAccount}
			w.Expect()
		},
		"a participant's own ENIs need no role": func(w *World) {
			shared := NewNetwork(w.Stranger(), "10.1")
			shared.VPC.Share(w.Home)
			eni := w.Home.ENI(shared.A)
			w.Store("app", append(Declare(w.Home.TargetGroup(shared.VPC, "web", 80).Register(eni.IP), eni.IP),
				bare(eni.Record("aws_network_interface.x")), shared.A.RecordAs(w.Home, "data.aws_subnet.a"))...)
			w.Quiet()
		},
	}.Run(t)
}

func TestCentralEndpoints(t *testing.T) {
	central := func(w *World, owner *fakeaws.Region) (*Network, *Link) {
		hub := NewNetwork(owner, "10.1")
		return hub, w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A, hub.B)))
	}
	moved := func(owner func(*World) *fakeaws.Region) func(*World) {
		return func(w *World) {
			hub, l := central(w, owner(w))
			l.Balancer.Delete()
			w.Equal("not verified", w.Quiet().Summary.TargetsNotVerified, 0)
			l.Endpoint.Move(hub.A2, hub.B2)
			hub.B.ENI(l.IPs[1])
			w.Incident(w.Expect(l.Stale(), Critical("target-dangling", l.IPs[0]), Critical("target-reassigned", l.IPs[1]),
				Warning("endpoint-eni-unregistered", ENIIDs(l.Endpoint)...)))
		}
	}
	mapped := func(cidr string, vpc *fakeaws.VPC, account string) []collect.Network {
		return []collect.Network{{CIDR: netip.MustParsePrefix(cidr), VPC: vpc.ID, Account: account}}
	}
	Cases{
		"in another VPC":     moved(func(w *World) *fakeaws.Region { return w.Home }),
		"in another account": moved((*World).Other),
		"in an account out of reach": func(w *World) {
			central(w, w.Stranger())
			w.Expect(Gap("account-unreachable"))
		},
		"that no state records, until the config maps its CIDR": func(w *World) {
			hub, l := central(w, w.Other())
			w.Bucket.Delete(StateKey("network"))
			l.Endpoint.Move(hub.A)
			w.Equal("not verified", w.Quiet().Summary.TargetsNotVerified, 2)
			w.Collect.Networks = mapped("10.1.0.0/16", hub.VPC, OtherAccount)
			w.Equal("not verified", w.Expect(Critical("target-dangling", l.IPs[1])).Summary.TargetsNotVerified, 0)
		},
		"whose addresses an endpoint in a twin VPC has too": func(w *World) {
			hub, _ := central(w, w.Home)
			w.Store("twin", NewNetwork(w.Home, "10.1").Link().Upstream()...)
			w.Equal("not verified", w.Quiet().Summary.TargetsNotVerified, 2)
			w.Collect.Networks = append(mapped("10.0.0.0/8", w.VPC, ""), mapped("10.1.0.0/16", hub.VPC, "")...)
			w.Equal("not verified", w.Quiet().Summary.TargetsNotVerified, 0)
		},
		"mapped to the wrong account": func(w *World) {
			hub, _ := central(w, w.Other())
			w.Bucket.Delete(StateKey("network"))
			w.Collect.Networks = mapped("10.1.0.0/16", hub.VPC, "")
			w.Expect(Gap("unplaced"))
		},
		"mapped to a VPC that lacks the address": func(w *World) {
			central(w, w.Home)
			w.Collect.Networks = mapped("10.0.0.0/8", NewNetwork(w.Home, "10.2").VPC, "")
			w.Expect(Gap("unplaced"))
		},
		"whose mapped VPC was deleted": func(w *World) {
			hub, l := central(w, w.Home)
			w.Collect.Networks = mapped("10.1.0.0/16", hub.VPC, "")
			l.Balancer.Delete()
			hub.VPC.Delete()
			w.Incident(w.Expect(Critical("endpoint-missing", l.Endpoint.ID), Warning("eni-dangling", l.ENIs...),
				Warning("subnet-missing", hub.A.ID, hub.B.ID), Critical("target-dangling", l.IPs...)))
		},
	}.Run(t)
}

func TestHiddenENIs(t *testing.T) {
	hide := func(l *Link, v fakeaws.Visibility) {
		for _, eni := range l.Endpoint.ENIs() {
			eni.SetVisibility(v)
		}
	}
	Cases{
		"shown on request": func(w *World) {
			hide(w.StoreLink(w.Link()), fakeaws.Managed)
			w.Quiet()
		},
		"never shown": func(w *World) {
			hide(w.StoreLink(w.Link()), fakeaws.Hidden)
			w.Expect(Gap("hidden-eni"))
		},
		"never shown, and known only by their description": func(w *World) {
			l := w.Link()
			w.Store("edge", append(l.Downstream(), l.Upstream()[1:]...)...)
			hide(l, fakeaws.Hidden)
			w.Expect(Gap("hidden-eni"))
		},
		"never shown, and added by an association": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			record := e.Record("aws_vpc_endpoint.sqs")
			eni := e.Move(w.A, w.B).ENI(w.B).SetVisibility(fakeaws.Hidden)
			w.Store("network", record, e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B), fakeaws.Output("eni", eni.ID))
			w.Expect(Gap("hidden-eni"))
		},
	}.Run(t)
}
