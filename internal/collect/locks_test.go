package collect_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func useLockTable(w *World) *fakeaws.LockTable {
	w.Collect.AWS.Buckets = map[string]collect.Bucket{"states": {LockTable: "locks"}}
	return w.Home.LockTable("locks")
}

func applying(table *fakeaws.LockTable, name string) {
	table.Lock("states", StateKey(name), fakeaws.OperationApply, time.Now())
}

func TestLockTable(t *testing.T) {
	Cases{
		"is read only for the states behind a finding": func(w *World) {
			table := useLockTable(w)
			for i := range 200 {
				w.Store(fmt.Sprint("app", i), Holding("aws_lambda_function.f", "subnet_ids", []string{w.A.ID}), w.Anchor())
			}
			l := w.StoreLink(w.Link())
			w.Quiet()
			w.Equal("keys read for a healthy estate", table.KeysRead(), 0)

			l.Endpoint.Move(w.A2, w.B2)
			w.Expect(l.Stale(), l.Dead())
			w.Equal("keys read", table.KeysRead(), 2)
		},
		"excuses a group that another state is adding targets to": func(w *World) {
			table, first := useLockTable(w), w.A.ENI()
			group := w.Web(first.IP)
			w.Store("web", Declare(group, first.IP)...)
			w.Store("more", w.Anchor(), group.Record("data.aws_lb_target_group.web"))
			second := w.A.ENI()
			group.Register(second.IP)
			w.Expect(Warning("target-unmanaged", second.IP))
			applying(table, "more")
			w.Expect(Gap("state-locked"))
		},
		"excuses a lookup of what another state is replacing": func(w *World) {
			table, eni := useLockTable(w), w.A.ENI()
			w.Store("owner", eni.Record("aws_network_interface.x"))
			w.Store("user", w.Anchor(), Holding("aws_eip.x", "network_interface", eni.ID))
			eni.Delete()
			applying(table, "owner")
			w.Expect(Gap("state-locked"))
		},
		"an apply that ends just before its lock is read is no finding": func(w *World) {
			table := useLockTable(w)
			state, _ := doomed(w.A2)
			w.Bucket.Put(StateKey("net"), state)
			applying(table, "net")
			before(w, "BatchGetItem", func() {
				w.Store("net", w.Anchor())
				table.Unlock("states", StateKey("net"))
			})
			w.Quiet()
		},
		"a lock that cannot be read holds the findings back": func(w *World) {
			useLockTable(w)
			state, finding := doomed(w.A2)
			w.Bucket.Put(StateKey("net"), state)
			open := w.Expect(finding)
			w.Deny("BatchGetItem")
			w.NoneEnded("denied", open, w.Expect(Gap("access-denied")))
		},
		"a half-written state resolves nothing": func(w *World) {
			table, daemon := useLockTable(w), newCollector(w)
			state, finding := doomed(w.A2)
			w.Bucket.Put(StateKey("net"), state)
			open := w.Expect(finding)
			auditWith(w, daemon, 0)

			applying(table, "net")
			w.Store("net", w.Anchor())
			w.NoneEnded("the same collector", open, auditWith(w, daemon, 0))
			w.NoneEnded("the same collector, later", open, auditWith(w, daemon, 0))
			next := newCollector(w)
			next.Watch(open.Coverage.Identity(StateURL("net")))
			w.NoneEnded("a collector that was told", open, auditWith(w, next, 0))

			table.Unlock("states", StateKey("net"))
			w.Equal("checked after the apply", auditWith(w, daemon, 0).Coverage.Checked(open.Findings[0]), true)
			keys := table.KeysRead()
			auditWith(w, daemon, 0)
			w.Equal("keys read once all is well", table.KeysRead(), keys)
		},
		"a call that hangs leaves time to read the locks": func(w *World) {
			useLockTable(w)
			state, _ := doomed(w.A2)
			w.Bucket.Put(StateKey("net"), state)
			w.StoreLink(w.Link())
			w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Action: "DescribeTargetHealth"})
			w.First(auditWith(w, newCollector(w), 8*time.Second), "subnet-missing")
		},
		"reading is paced": func(w *World) {
			table := useLockTable(w)
			state, _ := doomed(w.A2)
			for i := range 100 {
				w.Bucket.Put(StateKey(fmt.Sprint("app", i)), []byte(fmt.Sprintf(`{"lineage": "", %s, "lineage": ""}`, state[1:len(state)-2])))
			}
			// At this budget, 25 keys are read at once and then 2.5 a second.
			w.Collect.AWS.Budget = 0.5
			auditWith(w, newCollector(w), 4*time.Second)
			if n := table.KeysRead(); n > 35 {
				w.Errorf("%d keys were read within four seconds", n)
			}
		},
	}.Run(t)
}

func TestLockFile(t *testing.T) {
	Cases{
		"says how old an apply's lock is": func(w *World) {
			for name, age := range map[string]time.Duration{"fresh": 14 * time.Minute, "overdue": 15 * time.Minute, "stale": 3 * time.Hour, "plan": time.Hour} {
				w.Store(name, Holding("terraform_data."+name, "input", name))
				operation := map[bool]string{true: fakeaws.OperationPlan, false: fakeaws.OperationApply}[name == "plan"]
				w.Bucket.Lock(StateKey(name), operation, time.Now().Add(-age))
			}
			got := map[string][3]bool{}
			for name, info := range read(w).States {
				got[name] = [3]bool{info.Audited, !info.LockedSince.IsZero(), info.LockOverdue}
			}
			w.Equal("audited, locked and overdue", got, map[string][3]bool{StateURL("fresh"): {false, true, false},
				StateURL("overdue"): {false, true, true}, StateURL("stale"): {true, false, false}, StateURL("plan"): {true, false, false}})
		},
		"an apply that ends between the listing and the reading of its lock is no finding": func(w *World) {
			w.Store("net", w.A2.Record("aws_subnet.old"))
			var gets int
			w.Cloud.OnRequest(func(r fakeaws.Request) {
				switch r.Action {
				case "GetCallerIdentity":
					w.Lock("net")
					w.A2.Delete()
				case "GetObject":
					if gets++; gets == 2 {
						w.Store("net", w.Anchor())
						w.Bucket.Unlock(StateKey("net"))
					}
				}
			})
			w.Quiet()
		},
		"a first apply is a locked state": func(w *World) {
			w.Store("net", w.Anchor())
			w.Lock("new")
			w.Expect(Gap("state-locked"))
			w.Bucket.Lock(StateKey("new"), fakeaws.OperationPlan, time.Now())
			w.Equal("states", w.Quiet().Summary.States, 1)
		},
	}.Run(t)
}
