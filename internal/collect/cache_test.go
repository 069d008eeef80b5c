package collect_test

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/inventory"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// States place each other's records, so what one audit worked out must not outlive the state that it came from.
func TestKeptStatesArePlacedAfresh(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		e := NewEstate(t)
		e.Scatter()
		records := func(c *collect.Collector) inventory.Records {
			snapshot, err := c.States(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return snapshot.Facts.Records
		}
		daemon := newCollector(e.World)
		for _, key := range e.Bucket.Keys() {
			if diff := cmp.Diff(records(newCollector(e.World)), records(daemon), cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}, inventory.Name{})); diff != "" {
				t.Fatalf("records (-fresh +kept):\n%s", diff)
			}
			e.Bucket.Put(key, stateOf())
		}
	})
}
