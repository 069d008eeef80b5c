package collect_test

import (
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// storeVersion stores a state of the one lineage that these tests share.
func storeVersion(w *World, name string, serial int, age time.Duration, resources ...fakeaws.Resource) {
	state := fakeaws.NewState(resources...)
	state.Lineage, state.Serial = "any text", serial
	w.Bucket.Put(StateKey(name), state.JSON())
	w.Bucket.SetModified(StateKey(name), time.Now().Add(-age))
}

func subnets(all ...*fakeaws.Subnet) (records []fakeaws.Resource) {
	for _, subnet := range all {
		records = append(records, subnet.Record("aws_subnet.s[\""+subnet.CIDR+"\"]"))
	}
	return records
}

func TestOldCopies(t *testing.T) {
	Cases{
		"is passed over, and what only it manages is not verified": func(w *World) {
			storeVersion(w, "net-2026", 3, 0, subnets(w.A, w.B, w.C)...)
			storeVersion(w, "net", 9, time.Hour, subnets(w.A, w.B)...)
			w.C.Delete()
			r := w.Quiet()
			says(w, r.Notices, "state-copy", StateURL("net-2026"), "serial 3", StateURL("net")+" (serial 9)")
			w.Equal("states and passed over", []int{r.Summary.States, r.Summary.PassedOver}, []int{1, 1})
			if len(r.NotVerified) != 1 || r.NotVerified[0].Resource != w.C.ID {
				w.Errorf("not verified: %+v", r.NotVerified)
			}
		},
		"a copy of a copy names the newest": func(w *World) {
			storeVersion(w, "a", 1, 0, subnets(w.A, w.B, w.C)...)
			storeVersion(w, "b", 2, 0, subnets(w.B, w.C, w.A2)...)
			storeVersion(w, "c", 3, 0, subnets(w.C, w.A2, w.B2)...)
			facts := read(w)
			w.Equal("states", stateNames(facts), []string{StateURL("c")})
			says(w, facts.Notices[0], StateURL("a"), "of "+StateURL("c"))
		},
		"of equals the one written last is kept, unless the other is being applied": func(w *World) {
			storeVersion(w, "net", 4, time.Hour, subnets(w.A, w.B)...)
			storeVersion(w, "saved", 4, 0, subnets(w.A, w.B)...)
			w.Equal("states", stateNames(read(w)), []string{StateURL("saved")})
			w.B.Delete()
			applying(useLockTable(w), "net")
			w.Expect(Gap("state-locked"))
		},
		"of one serial, the part is a copy of the whole": func(w *World) {
			storeVersion(w, "part", 4, 0, subnets(w.A)...)
			storeVersion(w, "whole", 4, time.Hour, subnets(w.A, w.B, w.C)...)
			w.Equal("states", stateNames(read(w)), []string{StateURL("whole")})
		},
		"a state that was split from another, or seeded from it, is none": func(w *World) {
			storeVersion(w, "half", 2, 0, subnets(w.A, w.B)...)
			storeVersion(w, "rest", 5, 0, subnets(w.A, w.C)...)
			storeVersion(w, "staging", 1, 0, subnets(w.A2, w.B2)...)
			w.Equal("states", w.Quiet().Summary.StatesAudited, 3)
		},
		"the same resources under another lineage are none": func(w *World) {
			storeVersion(w, "net", 5, 0, subnets(w.A, w.B)...)
			w.Store("imported", subnets(w.A, w.B)...)
			w.Equal("states", w.Quiet().Summary.StatesAudited, 2)
		},
		"a finding in what has become a copy ends once the newer state is audited": func(w *World) {
			storeVersion(w, "saved", 4, 0, subnets(w.A, w.B, w.C)...)
			w.C.Delete()
			open := w.Expect(Warning("subnet-missing", w.C.ID))
			storeVersion(w, "net", 5, 0, subnets(w.A, w.B)...)
			w.Lock("net")
			w.NoneEnded("locked", open, w.Expect(Gap("state-locked")))
			w.Bucket.Unlock(StateKey("net"))
			w.Equal("checked", w.Quiet().Coverage.Checked(open.Findings[0]), true)
		},
	}.Run(t)
}
