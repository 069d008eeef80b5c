package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestOneOwnerIsOneIncident(t *testing.T) {
	// pinned makes two ENIs with a description, and a group that targets the addresses which lookups of them found.
	pinned := func(w *World, description string) (enis []*fakeaws.ENI, records []fakeaws.Resource) {
		enis = []*fakeaws.ENI{w.A.ENI().SetDescription(description), w.B.ENI().SetDescription(description)}
		group := w.Web(enis[0].IP, enis[1].IP)
		records = append(Declare(group), w.A.Record("aws_subnet.a"), w.B.Record("aws_subnet.b"))
		for i, eni := range enis {
			records = append(records, eni.Record(fmt.Sprintf("data.aws_network_interface.node[%d]", i)),
				group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.node[%d]", i), eni.IP).DependsOn("data.aws_network_interface.node"))
		}
		return enis, records
	}
	lose := func(enis []*fakeaws.ENI) (gone Outcome) {
		for _, eni := range enis {
			eni.Delete()
			gone = append(append(gone, Warning("eni-dangling", eni.ID)...), Critical("target-dangling", eni.IP)...)
		}
		return gone
	}
	Cases{
		"a deleted load balancer and its nodes": func(w *World) {
			lb := w.VPC.ApplicationLoadBalancer("inner", w.A, w.B)
			_, id, _ := strings.Cut(lb.ARN, ":loadbalancer/")
			enis, records := pinned(w, "ELB "+id)
			w.Store("app", append(records, lb.Record("aws_lb.inner"))...)
			w.Quiet()
			lb.Delete()
			w.Equal("title", w.Incident(w.Expect(lose(enis), Critical("balancer-missing", lb.ARN))).Title, "web is down: load balancer inner is gone")
		},
		"the ENIs of one broker": func(w *World) {
			enis, records := pinned(w, "Amazon MQ network interface for broker b-03a6")
			w.Store("app", records...)
			w.Equal("resource", w.Incident(w.Expect(lose(enis))).Resource, "b-03a6")
		},
		"an instance that was replaced by hand": func(w *World) {
			old, fresh := w.A.Instance(), w.A.Instance()
			group := w.Web(old.IP)
			w.Store("app", append(Declare(group, old.IP), w.A.Record("aws_subnet.a"), old.Record("aws_instance.x"))...)
			old.Terminate()
			group.Register(fresh.IP)
			w.Incident(w.Audit())
			group.Deregister(old.IP)
			if fix := strings.Join(w.Fix(), "\n"); !strings.Contains(fix, "replace "+old.IP+" with "+fresh.IP) {
				w.Errorf("the fix does not adopt the new target:\n%s", fix)
			}
		},
	}.Run(t)
}
