package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestNetworkACLMismatch(t *testing.T) {
	const rule = "network-acl-mismatch"
	// managingDefault also records the ACL of the load balancer's subnets.
	managingDefault := func(w *World) *fakeaws.NetworkACL {
		w.StoreSite()
		w.Store("default", w.VPC.DefaultACL().Record("aws_default_network_acl.main"))
		return w.VPC.DefaultACL()
	}
	Cases{
		"the replies' entry is deleted": func(w *World) {
			s := w.StoreSite()
			s.ACL.Remove(100, true)
			s.Group.SetHealth("unhealthy")
			w.Incident(w.Paths(w.Expect(Critical(rule, s.ACL.ID), Info("target-group-down", s.Group.ID)), "target-group broken at way", "route broken at way-on"))
		},
		"it was only given another number": func(w *World) {
			s := w.StoreSite()
			s.ACL.Remove(100, false).Put(fakeaws.ACLEntry{Number: 200, CIDR: "0.0.0.0/0"})
			w.Paths(w.Expect(Info(rule, s.ACL.ID)))
		},
		"an added denial closes the way to both targets, and the fix removes it": func(w *World) {
			s := w.StoreSite()
			s.ACL.Put(fakeaws.ACLEntry{Number: 1, Deny: true, Protocol: "tcp", FromPort: 8080, ToPort: 8080, CIDR: w.VPC.CIDR})
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.ACL.ID)), "target-group broken at way"))
			w.Mentions(in.Impact, "2 of 2 targets")
			w.Mentions(in.Fix[0], "aws ec2 delete-network-acl-entry --network-acl-id "+s.ACL.ID+" --ingress --rule-number 1")
		},
		"part of the internet is blocked, and then all of it": func(w *World) {
			acl := managingDefault(w)
			acl.Put(fakeaws.ACLEntry{Number: 1, Deny: true, CIDR: "203.0.113.7/32"})
			w.Paths(w.Expect(Info(rule, acl.ID)))
			acl.Put(fakeaws.ACLEntry{Number: 2, Deny: true, Protocol: "tcp", FromPort: 443, ToPort: 443, CIDR: "0.0.0.0/0"})
			w.Paths(w.Expect(Info(rule, acl.ID), Critical(rule, acl.ID)), "target-group broken at way-in", "route broken at way-on")
		},
		"a denial of remote desktop costs nothing": func(w *World) {
			acl := managingDefault(w)
			acl.Put(fakeaws.ACLEntry{Number: 1, Deny: true, Protocol: "tcp", FromPort: 3389, ToPort: 3389, CIDR: "0.0.0.0/0"})
			w.Paths(w.Expect(Info(rule, acl.ID)))
		},
		"a subnet is moved to a closed ACL": func(w *World) {
			s := w.StoreSite()
			w.VPC.NetworkACL(w.A2)
			w.Paths(w.Expect(Critical(rule, s.ACL.ID)), "target-group degraded at way", "route degraded at way-on")
		},
		"a lost inline entry for one address is info once nothing has that address": func(w *World) {
			eni := w.A.Instance().ENI
			acl := w.VPC.NetworkACL(w.B2).Put(fakeaws.ACLEntry{Number: 50, CIDR: eni.IP + "/32"})
			w.Store("acl", acl.Record("aws_network_acl.extra"))
			acl.Remove(50, false)
			w.Expect(Warning(rule, acl.ID))
			eni.Delete()
			w.Expect(Info(rule, acl.ID))
		},
		"the inline list lags behind a destroyed entry": func(w *World) {
			s := w.Site()
			s.ACL.Put(fakeaws.ACLEntry{Number: 50, Deny: true, CIDR: "10.7.0.0/16"})
			w.Store("site", append(s.Records(), s.ACL.RecordRule("aws_network_acl_rule.in", ACLIn))...)
			s.ACL.Remove(50, false)
			w.Paths(w.Expect(Info(rule, s.ACL.ID)))
		},
		"a default ACL's subnets are a mirror": func(w *World) {
			managingDefault(w)
			w.VPC.NetworkACL(w.A).Put(ACLIn, ACLOut)
			w.Paths(w.Quiet())
		},
		"it is gone": func(w *World) {
			acl := w.VPC.NetworkACL().Put(ACLIn, ACLOut)
			w.Store("acl", acl.Record("aws_network_acl.spare"))
			acl.Delete()
			w.Expect(Warning(rule, acl.ID))
		},
	}.Run(t)
}
