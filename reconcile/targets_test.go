package reconcile_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestRepeatedCIDRs(t *testing.T) {
	cases{
		"a twin VPC neither hides nor shares a break": func(w *world) {
			l, twin := w.storeLink(w.link()), newNetwork(w.home, "10.0").link()
			w.equal("addresses", twin.ips, l.ips)
			w.store("twin", slices.Concat(twin.upstream(), twin.downstream())...)
			w.quiet()
			l.endpoint.Move(w.a2, w.b2)
			w.incident(w.expect(l.stale(), l.dead()))
		},
		"an endpoint's address in a twin VPC is nobody's former one": func(w *world) {
			w.store("twin", newNetwork(w.home, "10.0").link().upstream()...)
			w.store("app", declare(w.web(w.a.ENI("10.0.1.4").IP), "10.0.1.4")...)
			w.quiet()
		},
	}.run(t)
}

func TestSharedVPC(t *testing.T) {
	// participate targets an endpoint of the VPC's owner from a group of the home account.
	participate := func(w *world, owner *fakeaws.Region) (*network, *link) {
		shared := newNetwork(owner, "10.1")
		shared.vpc.Share(w.home)
		e := shared.vpc.Endpoint("sqs", shared.a, shared.b)
		group := w.home.TargetGroup(shared.vpc, "api", 443).Register(e.IPs()...)
		l := &link{e, group, w.home.LoadBalancer(shared.vpc, "edge", shared.a, shared.b).Forward(group), eniIDs(e), e.IPs()}
		w.store("edge", l.downstream()...)
		return shared, l
	}
	cases{
		"with the owner's role and state": func(w *world) {
			shared, l := participate(w, w.other())
			w.storeLink(l)
			w.quiet()
			l.endpoint.Move(shared.a2, shared.b2)
			w.incident(w.expect(l.stale(), l.dead()))
		},
		"with the owner's role alone": func(w *world) {
			shared, l := participate(w, w.other())
			w.quiet()
			l.endpoint.Move(shared.a2, shared.b2)
			w.expect(critical("target-dangling", l.ips...))
		},
		"without the owner's role": func(w *world) {
			shared, l := participate(w, w.stranger())
			w.expect(gap("account-unreachable"))
			l.endpoint.Move(shared.a2, shared.b2)
			w.expect(gap("account-unreachable"))
		},
		"with the owner left out": func(w *world) {
			participate(w, w.stranger())
			w.collect.Accounts = []string{homeAccount}
			w.expect()
		},
		"a participant's own ENIs need no role": func(w *world) {
			shared := newNetwork(w.stranger(), "10.1")
			shared.vpc.Share(w.home)
			eni := w.home.ENI(shared.a)
			w.store("app", append(declare(w.home.TargetGroup(shared.vpc, "web", 80).Register(eni.IP), eni.IP),
				bare(eni.Record("aws_network_interface.x")), shared.a.RecordAs(w.home, "data.aws_subnet.a"))...)
			w.quiet()
		},
	}.run(t)
}

func TestCentralEndpoints(t *testing.T) {
	central := func(w *world, owner *fakeaws.Region) (*network, *link) {
		hub := newNetwork(owner, "10.1")
		return hub, w.storeLink(w.linkTo(hub.vpc.Endpoint("sqs", hub.a, hub.b)))
	}
	moved := func(owner func(*world) *fakeaws.Region) func(*world) {
		return func(w *world) {
			hub, l := central(w, owner(w))
			l.balancer.Delete()
			w.equal("not verified", w.quiet().Summary.TargetsNotVerified, 0)
			l.endpoint.Move(hub.a2, hub.b2)
			hub.b.ENI(l.ips[1])
			w.incident(w.expect(l.stale(), critical("target-dangling", l.ips[0]), critical("target-reassigned", l.ips[1]),
				warning("endpoint-eni-unregistered", eniIDs(l.endpoint)...)))
		}
	}
	mapped := func(cidr string, vpc *fakeaws.VPC, account string) []collector.Network {
		return []collector.Network{{CIDR: netip.MustParsePrefix(cidr), VPC: vpc.ID, Account: account}}
	}
	cases{
		"in another VPC":     moved(func(w *world) *fakeaws.Region { return w.home }),
		"in another account": moved((*world).other),
		"in an account out of reach": func(w *world) {
			central(w, w.stranger())
			w.expect(gap("account-unreachable"))
		},
		"that no state records, until the config maps its CIDR": func(w *world) {
			hub, l := central(w, w.other())
			w.bucket.Delete(stateKey("network"))
			l.endpoint.Move(hub.a)
			w.equal("not verified", w.quiet().Summary.TargetsNotVerified, 2)
			w.collect.Networks = mapped("10.1.0.0/16", hub.vpc, otherAccount)
			w.equal("not verified", w.expect(critical("target-dangling", l.ips[1])).Summary.TargetsNotVerified, 0)
		},
		"whose addresses an endpoint in a twin VPC has too": func(w *world) {
			hub, _ := central(w, w.home)
			w.store("twin", newNetwork(w.home, "10.1").link().upstream()...)
			w.equal("not verified", w.quiet().Summary.TargetsNotVerified, 2)
			w.collect.Networks = append(mapped("10.0.0.0/8", w.vpc, ""), mapped("10.1.0.0/16", hub.vpc, "")...)
			w.equal("not verified", w.quiet().Summary.TargetsNotVerified, 0)
		},
		"mapped to the wrong account": func(w *world) {
			hub, _ := central(w, w.other())
			w.bucket.Delete(stateKey("network"))
			w.collect.Networks = mapped("10.1.0.0/16", hub.vpc, "")
			w.expect(gap("unplaced"))
		},
		"mapped to a VPC that lacks the address": func(w *world) {
			central(w, w.home)
			w.collect.Networks = mapped("10.0.0.0/8", newNetwork(w.home, "10.2").vpc, "")
			w.expect(gap("unplaced"))
		},
		"whose mapped VPC was deleted": func(w *world) {
			hub, l := central(w, w.home)
			w.collect.Networks = mapped("10.1.0.0/16", hub.vpc, "")
			l.balancer.Delete()
			hub.vpc.Delete()
			w.incident(w.expect(critical("endpoint-missing", l.endpoint.ID), warning("eni-dangling", l.enis...),
				warning("subnet-missing", hub.a.ID, hub.b.ID), critical("target-dangling", l.ips...)))
		},
	}.run(t)
}

func TestHiddenENIs(t *testing.T) {
	hide := func(l *link, v fakeaws.Visibility) {
		for _, eni := range l.endpoint.ENIs() {
			eni.SetVisibility(v)
		}
	}
	cases{
		"shown on request": func(w *world) {
			hide(w.storeLink(w.link()), fakeaws.Managed)
			w.quiet()
		},
		"never shown": func(w *world) {
			hide(w.storeLink(w.link()), fakeaws.Hidden)
			w.expect(gap("hidden-eni"))
		},
		"never shown, and known only by their description": func(w *world) {
			l := w.link()
			w.store("edge", append(l.downstream(), l.upstream()[1:]...)...)
			hide(l, fakeaws.Hidden)
			w.expect(gap("hidden-eni"))
		},
		"never shown, and added by an association": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			record := e.Record("aws_vpc_endpoint.sqs")
			eni := e.Move(w.a, w.b).ENI(w.b).SetVisibility(fakeaws.Hidden)
			w.store("network", record, e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b), fakeaws.Output("eni", eni.ID))
			w.expect(gap("hidden-eni"))
		},
	}.run(t)
}
