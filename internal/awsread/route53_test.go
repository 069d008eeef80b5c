package awsread

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

func TestHostedZones(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	public, private := r.region.HostedZone("example.com"), r.region.HostedZone("corp.internal", r.vpc)
	theirs := r.Region("222222222222", home.Region).HostedZone("corp.internal")
	same(t, one(r, inventory.HostedZones, "", private.ID), &inventory.LiveHostedZone{ID: private.ID, Name: "corp.internal", Private: true})
	same(t, one(r, inventory.HostedZoneVPCs, "", private.ID), []inventory.ZoneVPC{{ID: r.vpc.ID, Region: home.Region}})
	// Another account's zone is absent from this one, and is not taken for a missing permission.
	r.want(r.ask(inventory.HostedZones.Kind, "", public.ID, theirs.ID), 1, 1, 0)

	private.Delete()
	r.want(r.ask(inventory.HostedZoneVPCs.Kind, "", private.ID), 0, 1, 0)
	r.want(r.ask(inventory.RecordSets.Kind, private.ID, "a.corp.internal", "b.corp.internal"), 0, 2, 0)
}

func TestRecordSets(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	zone := r.region.HostedZone("corp.internal", r.vpc)
	zone.Weighted("*.api", "A", "blue", 0, "10.0.0.9", "10.0.0.10")
	zone.Weighted("*.api", "A", "green", 5).SetAlias("dualstack.Web-1.us-east-1.elb.amazonaws.com")
	zone.Failover("*.api", "AAAA", "PRIMARY", "2001:DB8:0::1")
	zone.RecordSet("*.api", "TXT", `"a secret"`)
	zone.RecordSet("db", "CNAME", "Other.corp.internal.")

	const name = "*.api.corp.internal"
	same(t, one(r, inventory.RecordSets, zone.ID, name), []inventory.LiveRecordSet{
		{Name: name, Type: "A", SetIdentifier: "blue", Values: []string{"10.0.0.10", "10.0.0.9"}, Weight: new(0)},
		{Name: name, Type: "A", SetIdentifier: "green", Alias: "web-1.us-east-1.elb.amazonaws.com", Weight: new(5)},
		{Name: name, Type: "AAAA", SetIdentifier: "primary", Values: []string{"2001:db8::1"}, Failover: "primary"},
		{Name: name, Type: "TXT"}})
	same(t, one(r, inventory.RecordSets, zone.ID, "db.corp.internal")[0].Values, []string{"other.corp.internal"})

	r.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost})
	r.want(r.ask(inventory.RecordSets.Kind, zone.ID, name), 0, 0, 1)
}

func TestBigZoneIsReadOnlyWhereAsked(t *testing.T) {
	r := newRig(t)
	zone := r.region.HostedZone("corp.internal", r.vpc)
	var names []string
	for i := range 3000 {
		names = append(names, zone.RecordSet(fmt.Sprintf("host%04d", i), "A", "10.0.0.9").Name)
	}
	r.want(r.ask(inventory.RecordSets.Kind, zone.ID, names[2999], names[5], names[6], "gone.corp.internal"), 3, 1, 0)
	r.wantCalls("ListResourceRecordSets", 2)
	r.ResetCalls()
	r.want(r.ask(inventory.RecordSets.Kind, zone.ID, names...), 3000, 0, 0)
	r.wantCalls("ListResourceRecordSets", 10)
}

func TestRecordSetsAreWholeAtAnyPageSize(t *testing.T) {
	r := newRig(t)
	label := rapid.SampledFrom([]string{"a", "a-b", "a.a", "*.a", "0.a", "b", "_c"})
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 5).Draw(t, "page size")
		r.Set(func(s *fakeaws.Settings) { s.PageSize = size })
		zone, sets := r.region.HostedZone("test"), map[string]int{}
		for i, name := range rapid.SliceOfN(label, 0, 8).Draw(t, "records") {
			sets[zone.Weighted(name, "A", fmt.Sprint(i), 1, "10.0.0.9").Name]++
		}
		asked := rapid.SliceOfNDistinct(rapid.Map(label, func(l string) string { return l + ".test" }), 1, 4, rapid.ID).Draw(t, "asked")
		for i, answer := range r.ask(inventory.RecordSets.Kind, zone.ID, asked...) {
			want := sets[asked[i]]
			if got := len(inventory.RecordSets.Value(answer)); got != want || (want == 0) != (answer.Presence == inventory.Absent) {
				t.Fatalf("%s has %d sets and presence %v, want %d", asked[i], got, answer.Presence, want)
			}
		}
	})
}

func TestRegionsAndShardsShareRoute53(t *testing.T) {
	r := newRig(t)
	zone, west := r.region.HostedZone("corp.internal", r.vpc), inventory.Scope{Account: home.Account, Region: "eu-west-1"}
	questions := []inventory.Question{{Kind: inventory.HostedZones.Kind, Scope: home, Key: zone.ID}, {Kind: inventory.HostedZones.Kind, Scope: west, Key: zone.ID}}
	live := inventory.Live{}
	r.reader.Session().Inquire(live, func(int, int) {}).Round(t.Context(), questions, nil)
	r.want([]inventory.Answer{live.Get(questions[0]), live.Get(questions[1])}, 2, 0, 0)
	r.wantCalls("ListHostedZones", 1)

	shard := New(Options{})
	shard.ShareAccountLimits(5)
	if l := shard.limiter(home, route53Bucket); l != shard.limiter(west, route53Bucket) || l.tokens.Limit() != 1 || l.tokens.Burst() != 5 {
		t.Errorf("one shard of five may make %v calls a second and %d at once, want 1 and 5 for all regions together", l.tokens.Limit(), l.tokens.Burst())
	}
	if got := shard.limiter(home, elbBucket).tokens.Limit(); got != 5 {
		t.Errorf("a shard may make %v ELB calls a second in a region of its own, want 5", got)
	}
}
