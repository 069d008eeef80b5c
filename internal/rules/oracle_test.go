package rules_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// design is an estate as plain values. Its methods are the oracle: they try single packets, and share no code with the evaluator.
type design struct {
	// groups holds the load balancer's inbound and outbound rules, and the servers' inbound ones.
	groups [3][]fakeaws.FirewallRule
	// acls holds the entries of the load balancer's subnets and of the servers', by number.
	acls [2][]fakeaws.ACLEntry
	// port is the listener's, and routed says whether its subnets have a route to the internet.
	port   int
	routed bool
}

func holds(cidr, addr string) bool {
	p, err := netip.ParsePrefix(cidr)
	return err == nil && p.Contains(netip.MustParseAddr(addr))
}

func (d design) groupAllows(list int, peer, peerGroup string, port int) bool {
	return slices.ContainsFunc(d.groups[list], func(r fakeaws.FirewallRule) bool {
		return (r.Protocol == "-1" || r.FromPort <= port && port <= r.ToPort) && (r.Peer == peerGroup || holds(r.Peer, peer))
	})
}

func (d design) aclAllows(acl int, egress bool, peer string, port int) bool {
	for _, e := range d.acls[acl] {
		if e.Egress == egress && holds(e.CIDR, peer) && (e.Protocol == "" || e.FromPort <= port && port <= e.ToPort) {
			return !e.Deny
		}
	}
	return false
}

// open reports whether some client on the internet gets an answer from some server.
func (d design) open(front, back string) bool {
	const reply = 40000
	admitted := slices.ContainsFunc([]string{"198.51.100.9", "203.0.113.9", "8.8.8.8"}, func(client string) bool {
		return d.aclAllows(0, false, client, 443) && d.groupAllows(0, client, "", 443) && d.aclAllows(0, true, client, reply)
	})
	served := false
	for _, node := range []string{"10.0.1.9", "10.0.2.9"} {
		for _, server := range []string{"10.0.11.4", "10.0.12.4"} {
			served = served || d.groupAllows(1, server, back, 8080) && d.aclAllows(0, true, server, 8080) && d.aclAllows(1, false, node, 8080) &&
				d.groupAllows(2, node, front, 8080) && d.aclAllows(1, true, node, reply) && d.aclAllows(0, false, server, reply)
		}
	}
	return d.routed && d.port == 443 && admitted && served
}

func drawDesign(t *rapid.T, front, back string) design {
	// The last of the options opens only part of the way, so it comes with another.
	some := func(label string, options ...fakeaws.FirewallRule) []fakeaws.FirewallRule {
		return slices.Compact([]fakeaws.FirewallRule{rapid.SampledFrom(options[:len(options)-1]).Draw(t, label), rapid.SampledFrom(options).Draw(t, label)})
	}
	d := design{port: 443, routed: true, groups: [3][]fakeaws.FirewallRule{
		some("in", FromAnywhere, fakeaws.TCP(443, "198.51.100.0/24"), fakeaws.AllTraffic("0.0.0.0/0"), fakeaws.TCP(443, "203.0.113.0/24")),
		some("out", fakeaws.AllTraffic("0.0.0.0/0"), fakeaws.TCP(8080, back), fakeaws.TCP(8080, "10.0.0.0/16"), fakeaws.TCP(8080, "10.0.11.0/24")),
		some("servers", fakeaws.TCP(8080, front), fakeaws.TCP(8080, "10.0.0.0/16"), fakeaws.AllTraffic("10.0.0.0/8"), fakeaws.TCP(8080, "10.0.2.0/24"))}}
	for acl := range d.acls {
		for _, egress := range []bool{false, true} {
			ranges := rapid.SampledFrom([][][2]int{{{}}, {{}, {1024, 65535}}, {{443, 443}, {1024, 65535}}}).Draw(t, "entries")
			for i, ports := range ranges {
				e := fakeaws.ACLEntry{Number: 100 + i, Egress: egress, CIDR: "0.0.0.0/0"}
				if ports[0] != 0 {
					e.Protocol, e.FromPort, e.ToPort = "tcp", ports[0], ports[1]
				}
				d.acls[acl] = append(d.acls[acl], e)
			}
		}
	}
	return d
}

// site is where a design is built.
type site struct {
	*Site
	acls [2]*fakeaws.NetworkACL
}

func (s *site) build(d design) {
	s.Front.SetIngress(d.groups[0]...).SetEgress(d.groups[1]...)
	s.Back.SetIngress(d.groups[2]...)
	for i, acl := range s.acls {
		for _, number := range []int{1, 100, 101} {
			acl.Remove(number, false).Remove(number, true)
		}
		acl.Put(d.acls[i]...)
	}
	if s.Listener.SetPort(d.port); d.routed {
		s.Out = s.Public.Route("0.0.0.0/0", s.Internet.ID)
	} else {
		s.Out.Delete()
	}
}

// changes returns each design that is one change away, with the ID of the resource that changes.
func (s *site) changes(d design) (changed []design, resources []string) {
	add := func(resource string, change func(*design)) {
		other := d
		change(&other)
		changed, resources = append(changed, other), append(resources, resource)
	}
	for list, rules := range d.groups {
		for i := range rules {
			add([]string{s.Front.ID, s.Front.ID, s.Back.ID}[list], func(d *design) { d.groups[list] = slices.Delete(slices.Clone(rules), i, i+1) })
		}
	}
	for acl, entries := range d.acls {
		for i, e := range entries {
			add(s.acls[acl].ID, func(d *design) { d.acls[acl] = slices.Delete(slices.Clone(entries), i, i+1) })
			e.Number, e.Deny, e.CIDR = 1, true, []string{"0.0.0.0/0", "10.0.0.0/16", "198.51.100.0/24"}[i%3]
			add(s.acls[acl].ID, func(d *design) { d.acls[acl] = append([]fakeaws.ACLEntry{e}, entries...) })
		}
	}
	add(s.Listener.ARN, func(d *design) { d.port = 8443 })
	add(s.Public.ID, func(d *design) { d.routed = false })
	return changed, resources
}

func TestAChangeThatClosesAPathIsCriticalAndUndoingItIsQuiet(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := NewWorld(t)
		s := &site{Site: w.Site()}
		s.acls = [2]*fakeaws.NetworkACL{w.VPC.NetworkACL(w.A, w.B), s.ACL}
		// Health checks take a while to notice, so they must not be what shows the break.
		s.Group.SetHealth("healthy")
		recorded := drawDesign(t, s.Front.ID, s.Back.ID)
		s.build(recorded)
		records := append(s.Records(), s.acls[0].Record("aws_network_acl.front"))
		if rapid.Bool().Draw(t, "standalone rules") {
			for i, r := range recorded.groups[2] {
				records = append(records, s.Back.RecordRule(fmt.Sprintf("aws_vpc_security_group_ingress_rule.back[%d]", i), r))
			}
		}
		w.Store("site", records...)
		changed, resources := s.changes(recorded)
		for i, d := range changed {
			s.build(d)
			report := w.Audit()
			path := report.Paths[slices.IndexFunc(report.Paths, func(p results.Path) bool { return p.Kind == results.PathTargetGroup })]
			named := slices.ContainsFunc(report.Findings, func(f results.Finding) bool {
				return f.Severity == results.Critical && f.Resource == resources[i] && slices.Contains(path.Incidents, f.Incident)
			})
			if open := d.open(s.Front.ID, s.Back.ID); open == (path.Status == results.StatusBroken) || !open && !named {
				t.Fatalf("with a change to %s, open is %t in %+v\nbut the path is %s, with %+v", resources[i], open, d, path.Status, report.Findings)
			}
		}
		s.build(recorded)
		w.Quiet()
	})
}
