package alerting

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// sample returns a stored sample with the memory that it holds.
func sample(t *testing.T, name string) (string, *Memory) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	m, err := decode(data)
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), m
}

func indented(t *testing.T, m *Memory) string {
	t.Helper()
	data, err := m.encode(0)
	must(t, err)
	var out bytes.Buffer
	must(t, json.Indent(&out, data, "", " "))
	return out.String()
}

// wantMigrated compares a migrated sample with the one that holds the result.
func wantMigrated(t *testing.T, m *Memory, name string) {
	t.Helper()
	want, _ := sample(t, name)
	if diff := cmp.Diff(want, indented(t, m)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFormat2MigratesWhole(t *testing.T) {
	_, m := sample(t, "version-2.json")
	wantMigrated(t, m, "version-2-migrated.json")

	const announced = `"told": {"at": "2026-03-01T03:15:00Z"`
	for fields, want := range map[string]phase{
		`"told": {}`:                                              phaseWaiting,
		`"sending": "new"`:                                        phaseAnnouncing,
		`"sending": "new", "due": "returned"`:                     phaseReturning,
		announced + `}`:                                           phaseOpen,
		announced + `}, "migrated": true`:                         phaseMigrated,
		announced + `}, "due": "regrouped"`:                       phaseRegrouped,
		announced + `}, "sending": "resolved"`:                    phaseEnding,
		announced + `, "ending": "path-down"}`:                    phasePathDown,
		announced + `, "ending": "info-only"}`:                    phaseInfoOnly,
		announced + `, "ending": "info-only"}, "due": "returned"`: phaseReturned,
	} {
		m, err := decode([]byte(`{"version": 2, "destinations": {"d": {"incidents": {"i": {"findings": [{"verdicts": [{}]}], ` + fields + `}}}}}`))
		must(t, err)
		if got := m.Destinations["d"].Incidents["i"].Phase; got != want {
			t.Errorf("%s: got phase %q, want %q", fields, got, want)
		}
	}
}

func TestFormat3OpensWhole(t *testing.T) {
	stored, m := sample(t, "version-3.json")
	if diff := cmp.Diff(stored, indented(t, m)); diff != "" {
		t.Errorf("(-stored +written again):\n%s", diff)
	}
	for _, record := range []any{Memory{}, history{}, incident{}, told{}, loss{}, taken{}, verdict{}, circumstances{}, ended{}, digest{}, gap{}, failure{}, search{}} {
		for field := range reflect.TypeOf(record).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !strings.Contains(stored, `"`+name+`":`) {
				t.Errorf("the sample lacks %T's field %q", record, name)
			}
		}
	}
}

func TestFormat1MigratesWhole(t *testing.T) {
	_, m := sample(t, "version-1.json")
	wantMigrated(t, m, "version-1-migrated.json")

	// The hashed keys are part of the format.
	known := results.Gap{Reason: "access-denied", State: "s3://states/db.tfstate", Account: "222222222222", Region: "eu-west-1", Call: "ec2:DescribeSubnets"}
	covered, now := checked{"111111111111"}, time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)
	m.Prune(now)
	news, _ := m.Decide(Key("channel", "ops"), Run{Name: "s3://states/", Now: now,
		Coverage: covered, FateOf: covered.fateOf, Seen: []results.Alert{{Kind: results.AlertGap, Gap: known}}, Routed: everywhere})
	if len(news) != 2 || news[0].Kind != results.AlertResolved || news[1].Kind != results.AlertRecovered ||
		!slices.Equal(news[0].Threads, []string{"C0123456789/1772334900.000100"}) || len(m.Addresses()) != 1 {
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
		`{"version": 4, "destinations": []}`:                              ErrNewer,
		``:                                                                ErrDamaged,
		`{"version": 2, "other": 1}`:                                      ErrDamaged,
		`{"version": 2, "destinations": {"d": {"incidents": {"i": null}}}}`:             ErrDamaged,
		`{"version": 1, "destinations": {"d": {"gaps": {"g": null}}}}`:                  ErrDamaged,
		`{"version": 2, "addresses": {"g": {"shared": {}, "entries": [{"other": 1}]}}}`: ErrDamaged,
		"\ufeff{\"version\": 2}\r\n":                                                    nil,
	} {
		if _, err := decode(append([]byte{}, data...)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", data, err, want)
		}
	}
}

func TestEveryFieldOfAnAddressIsStored(t *testing.T) {
	var full inventory.Sighting
	for field, value := range reflect.ValueOf(&full).Elem().Fields() {
		if value.Kind() == reflect.Bool {
			value.SetBool(true)
		} else {
			value.SetString(field.Name)
		}
	}
	want := []inventory.Sighting{{Group: full.Group}, full}
	data, err := (&Memory{Owners: table[*addressGroup]{full.Group: {Entries: want}}}).encode(0)
	must(t, err)
	m, err := decode(data)
	must(t, err)
	if diff := cmp.Diff(want, m.Addresses()); diff != "" {
		t.Errorf("(-stored +read):\n%s", diff)
	}
}
