package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// addSubnet is the command line that puts a link's endpoint back in zone b, at an address unless that is "".
func addSubnet(w *World, l *Link, address string) string {
	line := "aws ec2 modify-vpc-endpoint --vpc-endpoint-id " + l.Endpoint.ID + " --add-subnet-ids " + w.B.ID
	if address != "" {
		line += " --subnet-configurations SubnetId=" + w.B.ID + ",Ipv4=" + address
	}
	return line + " --region us-east-1"
}

func TestFixRestoresALostZone(t *testing.T) {
	Cases{
		"at its old address, so that its target stays": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A)
			w.Equal("calls", newTerminal(w).awsCalls(), []string{addSubnet(w, l, l.IPs[1])})
			w.Equal("states", applied(w), []string{"network"})
		},
		"a target that was taken out meanwhile is registered again": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A)
			l.Group.Deregister(l.IPs[1])
			w.Equal("calls", newTerminal(w).awsCalls(), []string{addSubnet(w, l, l.IPs[1]), elb("register-targets", l.Group, l.IPs[1]), elb(wait, l.Group, l.IPs[1])})
		},
		"an address that is taken is not asked for": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A)
			w.B.ENI(l.IPs[1])
			w.Equal("calls", newTerminal(w).awsCalls(), []string{addSubnet(w, l, ""), elb(wait, l.Group, l.IPs[0]), elb("deregister-targets", l.Group, l.IPs[1])})
		},
		"a subnet that is gone is not added": func(w *World) {
			w.StoreLink(w.Link())
			w.Store("vpc", w.B.Record("aws_subnet.b"))
			w.B.Delete()
			w.Equal("adds it", strings.Contains(strings.Join(w.Fix(), "\n"), "add-subnet-ids"), false)
		},
	}.Run(t)
}

func TestFixCoversBothBreaks(t *testing.T) {
	fixOf := func(w *World, resource string) string {
		all := w.Audit().Incidents
		return strings.Join(all[slices.IndexFunc(all, func(in results.Incident) bool { return in.Resource == resource })].Fix, "\n")
	}
	Cases{
		"a listener is gone and the endpoint has moved": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			listener := l.Balancer.Listeners()[0]
			listener.Delete()
			w.Equal("registers with one break", strings.Contains(fixOf(w, listener.ARN), "register-targets"), false)
			l.Endpoint.Move(w.A2, w.B2)
			for _, resource := range []string{listener.ARN, l.Endpoint.ID} {
				w.Mentions(fixOf(w, resource), "register-targets", StateURL("front"), StateURL("edge"), "also fix incident")
			}
		},
		"a firewall that no state records is closed too": func(w *World) {
			l, firewall := w.StoreLink(w.Link()), w.VPC.SecurityGroup("closed")
			l.Balancer.SetSecurityGroups(firewall)
			w.Store("front", l.Front()...)
			l.Endpoint.Move(w.A2, w.B2)
			w.Mentions(fixOf(w, l.Endpoint.ID), "also closed at", firewall.ID)
		},
	}.Run(t)
}
