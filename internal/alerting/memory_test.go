package alerting

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// checked has checked the findings of the listed accounts.
type checked []string

func (c checked) Checked(f results.Finding) bool { return slices.Contains(c, f.Account) }
func (c checked) Closed(g results.Gap) bool      { return slices.Contains(c, g.Account) }
func (checked) Identity(state string) string     { return "id of " + state }
func (checked) Accepted(string) bool             { return false }
func (checked) Modified(string) time.Time        { return time.Time{} }
func (checked) Addresses() []inventory.Sighting  { return nil }

func (c checked) fateOf(f results.Finding) judge.Fate {
	return (&judge.Report{Coverage: c}).FateOf(f)
}

func everywhere(results.Alert) bool { return true }

// The model is a reader who keeps, for each account's one incident, the critical findings heard of that still hold.
// Runs cover some accounts, and may fail to send.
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
		// An ending that failed may have arrived all the same, so the incident's return is news.
		ending := map[string]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"drift": func(t *rapid.T) {
				account := rapid.SampledFrom(accounts).Draw(t, "account")
				world[account] = rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "x!", "y!"}), rapid.ID).Draw(t, "findings")
			},
			"run": func(t *rapid.T) {
				now = now.Add(time.Minute)
				covered := rapid.SliceOfDistinct(rapid.SampledFrom(accounts), rapid.ID).Draw(t, "covered")
				run := Run{Now: now, Coverage: checked(covered), FateOf: checked(covered).fateOf, Routed: everywhere}
				want := map[string]results.AlertKind{}
				for _, account := range covered {
					heard, open := recorded[account]
					if len(world[account]) == 0 {
						if open {
							recorded[account] = nil
							want[account] = results.AlertResolved
						}
						continue
					}
					a := incidentOf(account, world[account])
					a.Incident.ID = ids[account] + account
					run.Seen = append(run.Seen, a)
					if !open {
						want[account] = results.AlertNew
						continue
					}
					critical := criticalOf(a)
					if ending[account] {
						want[account] = results.AlertReturned
					} else if !subset(critical, sorted(heard)) {
						want[account] = results.AlertWorse
					}
					recorded[account] = slices.DeleteFunc(heard, func(f string) bool { return !slices.Contains(critical, f) })
				}
				var news []results.Alert
				decide := func(m *Memory) { news, _ = m.Decide("d", run) }
				update(decide)
				if len(run.Seen) > 0 && rapid.Bool().Draw(t, "cause is attributed anew") {
					a := &run.Seen[0]
					ids[a.Incident.Account] += "'"
					a.Incident.ID = ids[a.Incident.Account] + a.Incident.Account
					update(decide)
				}
				got := map[string]results.AlertKind{}
				for _, a := range news {
					got[a.Incident.Account] = a.Kind
				}
				if len(news) != len(want) || !cmp.Equal(got, want) {
					t.Fatalf("got %v, want %v", got, want)
				}
				sent := rapid.IntRange(0, len(news)).Draw(t, "sent before a failure")
				update(func(m *Memory) { m.RecordFailure("d", news[sent:]) })
				for _, a := range news[sent:] {
					ending[a.Incident.Account] = ending[a.Incident.Account] || a.Kind == results.AlertResolved
				}
				for _, a := range news[:sent] {
					delete(ending, a.Incident.Account)
					update(func(m *Memory) { m.Record("d", []results.Alert{a}, true, run) })
					if account := a.Incident.Account; a.Kind == results.AlertResolved {
						delete(recorded, account)
					} else {
						recorded[account] = append(recorded[account], criticalOf(a)...)
					}
				}
			},
		})
	})
}

func criticalOf(a results.Alert) (critical []string) {
	for _, f := range a.Findings {
		if f.Severity == results.Critical {
			critical = append(critical, f.Fingerprint)
		}
	}
	return critical
}

func incidentOf(account string, findings []string) results.Alert {
	a := results.Alert{Kind: results.AlertNew, Incident: results.Incident{ID: account, Account: account, Severity: results.Warning}}
	for _, name := range findings {
		f := results.Finding{Fingerprint: fmt.Sprint(account, name), Account: account, Severity: results.Warning}
		if strings.HasSuffix(name, "!") {
			f.Severity, a.Incident.Severity = results.Critical, results.Critical
		}
		a.Findings = append(a.Findings, f)
	}
	return a
}

func TestAnnouncedAfterAnOverlappingRunDroppedIt(t *testing.T) {
	m, now := &Memory{}, time.Unix(1e9, 0)
	run := Run{Now: now, Coverage: checked{}, Seen: []results.Alert{incidentOf("1", []string{"a"})}, Routed: everywhere}
	run.Seen[0].Incident.Locations = []results.Location{{State: "-"}}
	news, _ := m.Decide("d", run)
	clean := Run{Now: now.Add(time.Second), Coverage: checked{"1"}, FateOf: checked{"1"}.fateOf}
	ending, _ := m.Decide("d", clean)
	m.Record("d", ending, true, clean)
	m.Record("d", news, true, run)
	if got := m.OpenStates(); !slices.Equal(got, []string{"-"}) {
		t.Errorf("recorded the states %q", got)
	}
	if got, _ := m.Decide("d", clean); len(got) != 1 || got[0].Kind != results.AlertResolved {
		t.Errorf("got %+v", got)
	}
}
