package memory

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/reconcile"
)

// checked vouches for the findings of the listed accounts.
type checked []string

func (c checked) Checked(f reconcile.Finding) bool     { return slices.Contains(c, f.Account) }
func (c checked) Closed(g reconcile.Gap) bool          { return slices.Contains(c, g.Account) }
func (checked) Identity(state string) string           { return "id of " + state }
func (checked) Accepted(string) bool                   { return false }
func (checked) Modified(string) time.Time              { return time.Time{} }
func (checked) Addresses() []reconcile.EndpointAddress { return nil }

func everywhere(reconcile.Alert) bool { return true }

func TestVersion1OpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	m, err := decode(data)
	if err != nil {
		t.Fatal(err)
	}
	again, _ := m.encode()
	if diff := cmp.Diff(strings.ReplaceAll(string(data), "\r\n", "\n"), string(again)); diff != "" {
		t.Errorf("(-stored +written again):\n%s", diff)
	}

	// The hashed keys are part of the format.
	known := reconcile.Gap{Reason: "access-denied", State: "s3://states/db.tfstate", Account: "222222222222", Region: "eu-west-1", Call: "ec2:DescribeSubnets"}
	news, _ := m.Decide(Key("channel", "ops"), Run{Name: "s3://states/", Now: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC),
		Coverage: checked{"111111111111"}, Seen: []reconcile.Alert{{Kind: reconcile.AlertGap, Gap: known}}, Routed: everywhere})
	if len(news) != 2 || news[0].Kind != reconcile.AlertResolved || len(news[0].Threads) != 1 || news[1].Kind != reconcile.AlertRecovered {
		t.Errorf("got %+v", news)
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for data, want := range map[string]error{
		`{"version": 1`:                    ErrDamaged,
		`{"version": 1} {}`:                ErrDamaged,
		`{}`:                               ErrDamaged,
		`null`:                             ErrDamaged,
		`[1]`:                              ErrDamaged,
		"\x00\x00":                         ErrDamaged,
		`{"version": 1, "other": 1}`:       ErrDamaged,
		`{"version": 4, "lineage": "abc"}`: ErrDamaged,
		`{"version": 1, "destinations": {"d": null}}`:                     ErrDamaged,
		`{"version": 1, "destinations": {"d": {"incidents": {"i": {}}}}}`: ErrDamaged,
		`{"version": 2, "destinations": []}`:                              ErrNewer,
		``:                                                                nil,
	} {
		if _, err := decode([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", data, err, want)
		}
	}
}

// The model is a reader who keeps, for each account's one incident, the critical findings heard of that still hold.
// Runs cover some accounts, and may fail to send or die before they record.
func TestNoAlertIsLostAndNoneRepeats(t *testing.T) {
	accounts := []string{"1", "2", "3"}
	rapid.Check(t, func(t *rapid.T) {
		store := NewInProcess()
		update := func(change func(*Memory)) {
			if err := store.Update(t.Context(), change); err != nil {
				t.Fatal(err)
			}
		}
		now := time.Unix(1e9, 0)
		world, ids, recorded := map[string][]string{}, map[string]string{}, map[string][]string{}
		t.Repeat(map[string]func(*rapid.T){
			"drift": func(t *rapid.T) {
				account := rapid.SampledFrom(accounts).Draw(t, "account")
				world[account] = rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "x!", "y!"}), rapid.ID).Draw(t, "findings")
			},
			"run": func(t *rapid.T) {
				now = now.Add(time.Minute)
				covered := rapid.SliceOfDistinct(rapid.SampledFrom(accounts), rapid.ID).Draw(t, "covered")
				run := Run{Now: now, Coverage: checked(covered), Routed: everywhere}
				want := map[string]reconcile.AlertKind{}
				for _, account := range covered {
					heard, open := recorded[account]
					if len(world[account]) == 0 {
						if open {
							want[account] = reconcile.AlertResolved
						}
						continue
					}
					a := incidentOf(account, world[account])
					a.Incident.ID = ids[account] + account
					run.Seen = append(run.Seen, a)
					if !open {
						want[account] = reconcile.AlertNew
						continue
					}
					critical := slices.Collect(maps.Keys(criticalOf(a)))
					if !subset(critical, heard) {
						want[account] = reconcile.AlertWorse
					}
					recorded[account] = slices.DeleteFunc(heard, func(f string) bool { return !slices.Contains(critical, f) })
				}
				var news []reconcile.Alert
				decide := func(m *Memory) { news, _ = m.Decide("d", run) }
				update(decide)
				if len(run.Seen) > 0 && rapid.Bool().Draw(t, "cause is attributed anew") {
					a := &run.Seen[0]
					ids[a.Incident.Account] += "'"
					a.Incident.ID = ids[a.Incident.Account] + a.Incident.Account
					update(decide)
				}
				got := map[string]reconcile.AlertKind{}
				for _, a := range news {
					got[a.Incident.Account] = a.Kind
				}
				if len(news) != len(want) || !cmp.Equal(got, want) {
					t.Fatalf("got %v, want %v", got, want)
				}
				for _, a := range news[:rapid.IntRange(0, len(news)).Draw(t, "recorded before the run ends")] {
					update(func(m *Memory) { m.Record("d", []reconcile.Alert{a}, true, run) })
					if account := a.Incident.Account; a.Kind == reconcile.AlertResolved {
						delete(recorded, account)
					} else {
						recorded[account] = slices.AppendSeq(recorded[account], maps.Keys(criticalOf(a)))
					}
				}
			},
		})
	})
}

func incidentOf(account string, findings []string) reconcile.Alert {
	a := reconcile.Alert{Kind: reconcile.AlertNew, Incident: reconcile.Incident{ID: account, Account: account, Severity: reconcile.Warning}}
	for _, name := range findings {
		f := reconcile.Finding{Fingerprint: fmt.Sprint(account, name), Account: account, Severity: reconcile.Warning}
		if strings.HasSuffix(name, "!") {
			f.Severity, a.Incident.Severity = reconcile.Critical, reconcile.Critical
		}
		a.Findings = append(a.Findings, f)
	}
	return a
}

func TestAnnouncedAfterAnOverlappingRunDroppedIt(t *testing.T) {
	m, now := &Memory{}, time.Unix(1e9, 0)
	run := Run{Now: now, Coverage: checked{}, Seen: []reconcile.Alert{incidentOf("1", []string{"a"})}, Routed: everywhere}
	run.Seen[0].Incident.Locations = []reconcile.Location{{State: "-"}}
	news, _ := m.Decide("d", run)
	clean := Run{Now: now.Add(time.Second), Coverage: checked{"1"}}
	if got, _ := m.Decide("d", clean); len(got) > 0 {
		t.Fatalf("what was never announced ended with %+v", got)
	}
	m.Record("d", news, true, run)
	if got := m.ledger("d").Incidents["1"].Findings[0].States; !slices.Equal(got, []string{"id of -"}) {
		t.Errorf("recorded the states %q", got)
	}
	if got, _ := m.Decide("d", clean); len(got) != 1 || got[0].Kind != reconcile.AlertResolved {
		t.Errorf("got %+v", got)
	}
}
