package reconcile_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

func TestChecked(t *testing.T) {
	// after raises a finding, mends it, changes something else, and asks whether the next run can vouch for it.
	after := func(want bool, change func(*world)) func(*world) {
		return func(w *world) {
			const ip = "10.0.1.99"
			w.store("other", w.anchor())
			w.store("app", declare(w.web(ip), ip)...)
			f := w.expect(critical("target-dangling", ip)).Findings[0]
			w.a.ENI(ip)
			change(w)
			w.equal("checked", w.audit().Coverage.Checked(f), want)
		}
	}
	cases{
		"mended":                         after(true, func(*world) {}),
		"its state was deleted":          after(true, func(w *world) { w.bucket.Delete(stateKey("app")) }),
		"its state no longer records it": after(true, func(w *world) { w.store("app") }),
		"another state is unreadable":    after(true, func(w *world) { w.damage("other") }),
		"another call fails":             after(true, func(w *world) { w.deny("DescribeSubnets") }),
		"a twin VPC's group cannot verify the same address": after(true, func(w *world) {
			w.store("other", declare(newNetwork(w.home, "10.7").web("10.0.1.99"), "10.0.1.99")...)
		}),
		"its state is locked":             after(false, func(w *world) { w.lock("app") }),
		"its state is unreadable":         after(false, func(w *world) { w.damage("app") }),
		"its state is excluded":           after(false, func(w *world) { w.collect.Exclude = []string{"app.tfstate"} }),
		"its state was not searched for":  after(false, func(w *world) { w.collect.Sources[0].Location = stateURL("other") }),
		"its region is left out":          after(false, func(w *world) { w.collect.Regions = []string{otherRegion} }),
		"its group cannot be read":        after(false, func(w *world) { w.deny("DescribeTargetHealth") }),
		"its address cannot be looked up": after(false, func(w *world) { w.deny("DescribeNetworkInterfaces") }),

		"a target that can no longer be verified": func(w *world) {
			hub := newNetwork(w.home, "10.1")
			w.store("app", declare(w.web("10.1.1.99"), "10.1.1.99")...)
			w.collect.Networks = []collector.Network{{CIDR: netip.MustParsePrefix(hub.vpc.CIDR), VPC: hub.vpc.ID}}
			f := w.expect(critical("target-dangling", "10.1.1.99")).Findings[0]
			w.collect.Networks = nil
			w.equal("checked", w.quiet().Coverage.Checked(f), false)
		},
		"no finding of a moved endpoint ends while any call fails": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a2, w.b2)
			before := w.audit()
			for _, action := range []string{"DescribeVpcEndpoints", "DescribeNetworkInterfaces", "DescribeVpcs", "DescribeSubnets",
				"DescribeTargetGroups", "DescribeTargetHealth", "DescribeLoadBalancers"} {
				w.cloud.ClearFaults()
				w.deny(action)
				w.noneEnded(action, before, w.audit())
			}
		},
		"nor while either state is locked or unreadable": func(w *world) {
			l := w.storeLink(w.link())
			upstream, downstream := l.upstream(), l.downstream()
			l.endpoint.Move(w.a2, w.b2)
			w.b.ENI(l.ips[1])
			before := w.audit()
			w.remembered = before.Coverage.Addresses()
			for state, records := range map[string][]fakeaws.Resource{"network": upstream, "edge": downstream} {
				w.lock(state)
				w.noneEnded(state+" locked", before, w.audit())
				w.bucket.Unlock(stateKey(state))
				w.damage(state)
				w.noneEnded(state+" unreadable", before, w.audit())
				w.store(state, records...)
			}
		},
	}.run(t)
}

// noneEnded fails if a finding is missing from a later report that claims to have checked it.
func (w *world) noneEnded(when string, before, after *reconcile.Report) {
	w.Helper()
	for _, f := range before.Findings {
		if !slices.Contains(fingerprints(after), f.Fingerprint) && after.Coverage.Checked(f) {
			w.Errorf("%s: %s of %s looks resolved", when, f.Rule, f.Resource)
		}
	}
}

func fingerprints(r *reconcile.Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, f.Fingerprint)
	}
	return sorted(all)
}

func TestClosed(t *testing.T) {
	closed := func(w *world, when string, g reconcile.Gap, want bool) {
		w.Helper()
		w.equal("closed "+when, w.audit().Coverage.Closed(g), want)
	}
	cases{
		"a state's gap": func(w *world) {
			w.store("other", w.anchor())
			w.damage("app")
			g := w.expect(gap("state-unreadable")).Gaps[0]
			closed(w, "while it lasts", g, false)
			w.store("app", w.anchor())
			w.lock("app")
			closed(w, "under a lock", g, false)
			w.bucket.Unlock(stateKey("app"))
			closed(w, "once it is read", g, true)
			w.bucket.Delete(stateKey("app"))
			closed(w, "once it is deleted", g, true)
			w.collect.Sources[0].Location = stateURL("other")
			closed(w, "when it is not searched for", g, false)
		},
		"an account's gap": func(w *world) {
			w.store("app", w.anchor(), newNetwork(w.stranger(), "10.0").a.Record("aws_subnet.a"))
			g := w.expect(gap("account-unreachable")).Gaps[0]
			w.ignore(reconcile.Ignore{Gap: "*"})
			closed(w, "when it is only accepted", g, false)
			w.other()
			closed(w, "once the role exists", g, true)
			w.collect.Accounts = []string{homeAccount}
			closed(w, "when the account is left out", g, false)
		},
		"a call's gap": func(w *world) {
			w.storeLink(w.link())
			w.deny("DescribeTargetHealth")
			g := w.expect(gap("access-denied")).Gaps[0]
			closed(w, "while it lasts", g, false)
			w.cloud.ClearFaults()
			w.deny("DescribeTargetGroups")
			closed(w, "when an earlier call fails", g, false)
			w.cloud.ClearFaults()
			closed(w, "once it is allowed", g, true)
		},
	}.run(t)
}

func TestAcceptedAndModified(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.store("vpc", w.a.Record("aws_subnet.a"))
	written := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	w.bucket.SetModified(stateKey("vpc"), written)
	w.a.Delete()
	f := w.audit().Findings[0]
	w.ignore(reconcile.Ignore{Rule: f.Rule})

	c := w.quiet().Coverage
	w.equal("accepted", []bool{c.Accepted(f.Fingerprint), c.Accepted("another")}, []bool{true, false})
	w.equal("modified", []time.Time{c.Modified(f.State), c.Modified("another")}, []time.Time{written, {}})
}

func TestAddresses(t *testing.T) {
	// forgotten moves the endpoint and refreshes its state, so that only the first run knows the old addresses.
	forgotten := func(w *world, l *link, to *network) []reconcile.EndpointAddress {
		remembered := w.quiet().Coverage.Addresses()
		l.endpoint.Move(to.a2, to.b2)
		w.store("network", l.upstream()...)
		return remembered
	}
	cases{
		"they list an endpoint's targets, and no others": func(w *world) {
			l := w.storeLink(w.linkTo(w.vpc.Endpoint("sqs", w.a)))
			other := w.b.ENI().IP
			w.store("app", declare(w.web(other), other)...)
			w.equal("addresses", w.quiet().Coverage.Addresses(), []reconcile.EndpointAddress{{Account: homeAccount, Region: homeRegion,
				Group: l.group.ARN, Address: l.ips[0], Endpoint: l.endpoint.ID, EndpointAccount: homeAccount, EndpointRegion: homeRegion, VPC: w.vpc.ID}})
		},
		"a dangling target that another ENI takes is reassigned": func(w *world) {
			l := w.storeLink(w.link())
			remembered := forgotten(w, l, w.network)
			w.a.ENI(l.ips[0])
			w.expect(critical("target-dangling", l.ips[1]))

			w.remembered = remembered
			report := w.expect(critical("target-reassigned", l.ips[0]), critical("target-dangling", l.ips[1]),
				warning("endpoint-eni-unregistered", eniIDs(l.endpoint)...))
			w.equal("addresses", report.Coverage.Addresses(), remembered)
		},
		"even by a recorded endpoint, if it is of another service": func(w *world) {
			l := w.storeLink(w.linkTo(w.vpc.Endpoint("sqs", w.a)))
			w.remembered = forgotten(w, l, w.network)
			w.store("app", w.vpc.Endpoint("kms").SetIP(w.a, l.ips[0]).Record("aws_vpc_endpoint.kms"))
			w.expect(critical("target-reassigned", l.ips[0]), warning("endpoint-eni-unregistered", eniIDs(l.endpoint)...))
		},
		"they place a central endpoint's old addresses": func(w *world) {
			hub := newNetwork(w.home, "10.1")
			l := w.storeLink(w.linkTo(hub.vpc.Endpoint("sqs", hub.a, hub.b)))
			l.balancer.Delete()
			w.remembered = forgotten(w, l, hub)
			w.expect(critical("target-dangling", l.ips...), warning("endpoint-eni-unregistered", eniIDs(l.endpoint)...))
		},
		"they can be dropped only by a run that read their group": func(w *world) {
			l := w.storeLink(w.link())
			group := reconcile.Finding{Account: homeAccount, Region: homeRegion, Resource: l.group.ARN}
			w.equal("when it was read", w.quiet().Coverage.Checked(group), true)
			w.lock("edge")
			w.equal("when its state is locked", w.audit().Coverage.Checked(group), false)
			w.bucket.Unlock(stateKey("edge"))
			w.damage("edge")
			w.equal("when its state is unreadable", w.audit().Coverage.Checked(group), false)
		},
	}.run(t)
}
