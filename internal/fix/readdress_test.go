package fix_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func wantInFix(w *World, text string, want bool) {
	w.Helper()
	if fix := strings.Join(w.Fix(), "\n"); strings.Contains(fix, text) != want {
		w.Errorf("holding %q should be %v for:\n%s", text, want, fix)
	}
}

// replace does what `terraform apply -replace` does to the endpoint, and returns the new one.
func replace(w *World, l *Link) *fakeaws.Endpoint {
	l.Endpoint.Delete()
	l.Endpoint = w.VPC.Endpoint("execute-api", w.A2, w.B2)
	w.Store("network", l.Upstream()...)
	return l.Endpoint
}

func TestFixEndsInACleanAudit(t *testing.T) {
	Cases{
		"a successor's addresses are registered": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Remembered = w.Quiet().Coverage.Addresses()
			old := l.Endpoint.ID
			fresh := replace(w, l).IPs()
			w.Equal("calls", newTerminal(w).awsCalls(),
				[]string{elb("register-targets", l.Group, fresh...), elb(wait, l.Group, fresh...), elb("deregister-targets", l.Group, l.IPs...)})
			wantInFix(w, "replace 10.0.1.4 and 10.0.2.4 with 10.0.11.4 and 10.0.12.4", true)

			l.Group.Register(fresh...).Deregister(l.IPs...)
			w.Equal("the incident after the first step", w.Incident(w.Audit()).Resource, old)
			w.Store("edge", l.Downstream()...)
			w.Quiet()
		},
		"with no memory, a likely successor is named but not registered": func(w *World) {
			l := w.StoreLink(w.Link())
			fresh := replace(w, l)
			wantInFix(w, fresh.ID+" to execute-api has 10.0.11.4 and 10.0.12.4", true)
			wantInFix(w, " register-targets", false)
		},
		"it says which values to change, and stops a plan that keeps them": func(w *World) {
			w.StoreLink(w.Link()).Endpoint.Move(w.A2, w.B2)
			wantInFix(w, "change 10.0.1.4 to 10.0.11.4 and 10.0.2.4 to 10.0.12.4", true)
			wantInFix(w, "enidrift plan - --dead-address 10.0.1.4 --dead-address 10.0.2.4 && terraform apply", true)
		},
		"an address that an apply may give out again is not stopped": func(w *World) {
			instance := w.A.Instance()
			w.Store("app", append(Declare(w.Web(instance.IP), instance.IP), instance.Record("aws_instance.x"))...)
			instance.Terminate()
			wantInFix(w, "--dead-address", false)
		},
		"a value that a lookup supplies is not called hard-coded": func(w *World) {
			group := w.Web("10.0.1.99")
			w.Store("app", group.RecordTarget("aws_lb_target_group_attachment.db", "10.0.1.99").DependsOn("data.dns_a_record_set.db"))
			wantInFix(w, "hard-coded", false)
			wantInFix(w, "must replace or remove 10.0.1.99", true)
		},
		"a declared zone and QUIC server ID are kept": func(w *World) {
			group := w.Web()
			w.Store("app", group.RecordTarget("aws_lb_target_group_attachment.x", "192.168.7.7").
				With("availability_zone", "us-east-1a").With("quic_server_id", "0x1a2b3c4d5e6f7a8b"))
			wantInFix(w, " register-targets --target-group-arn "+group.ARN+" --targets Id=192.168.7.7,Port=80,AvailabilityZone=us-east-1a,QuicServerId=0x1a2b3c4d5e6f7a8b ", true)
		},
		"a stopped instance is not registered": func(w *World) {
			instance := w.A.Instance().SetState("stopped")
			for _, records := range [][]fakeaws.Resource{Declare(w.Web().SetType("instance"), instance.ID), Declare(w.Web(), instance.IP)} {
				w.Store("app", records...)
				wantInFix(w, "register-targets", false)
				wantInFix(w, instance.ID+" is stopped", true)
			}
		},
		"it does not wait for checks that failed before the break": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.SetHealth("unhealthy")
			w.Remembered = w.Audit().Coverage.Addresses()
			l.Endpoint.Move(w.A2, w.B2)
			for range 2 {
				wantInFix(w, wait, false)
				wantInFix(w, "deregister-targets", true)
				w.Remembered = w.Audit().Coverage.Addresses()
			}
		},
		"nor for checks that fail on a live target": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.SetHealth("unhealthy")
			l.Endpoint.Move(w.A, w.B2)
			wantInFix(w, wait, false)
		},
	}.Run(t)
}

func TestOnePlanAndApplyForEachState(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Store("vpc", w.A.Record("aws_subnet.a"), w.B.Record("aws_subnet.b"))
	w.Store("app", w.Anchor(), Holding("aws_db_subnet_group.x", "subnet_ids", []string{w.A.ID, w.B.ID}))
	w.A.Delete()
	w.Equal("with one incident", len(w.Audit().Applies), 0)

	w.B.Delete()
	var steps []string
	for _, step := range w.Audit().Applies {
		steps = append(steps, fmt.Sprint(step.Kind, " ", step.State, " ", len(step.Notes)))
	}
	// The second plan has a note for each subnet, beside the two that every plan has.
	w.Equal("steps", steps, []string{"plan " + StateURL("vpc") + " 2", "apply " + StateURL("vpc") + " 0", "plan " + StateURL("app") + " 4", "apply " + StateURL("app") + " 0"})
}

func TestAppliesOfAnOutageComeFirst(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	l, spare := w.Link(), w.VPC.Subnet("10.0.20.0/24", "a")
	w.Store("network", l.Upstream()...)
	// For its own incident this state would come first, since it manages a subnet.
	w.Store("edge", append(l.Downstream(), spare.Record("aws_subnet.spare"))...)
	w.Store("batch", w.Anchor())
	l.Endpoint.Move(w.A2, w.B2)
	w.C.Delete()
	spare.Delete()

	var states []string
	for _, step := range w.Audit().Applies {
		states = append(states, step.State)
	}
	w.Equal("states", slices.Compact(states), []string{StateURL("network"), StateURL("edge"), StateURL("batch")})
}
