package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestChoicesIgnoreCase(t *testing.T) {
	const text = `{format: JSON, fail_on: Critical, log_format: Json, log_level: "DEBUG ", terraform: [{state: a, command: Tofu}],
		checks: {dns: Required, routes: OFF}, slack: {min_severity: Warning, routes: [{channel: a, min_severity: INFO}]}}`
	if diff := cmp.Diff(mustLoad(t, strings.ReplaceAll(strings.ToLower(text), ` "}`, `"}`)), mustLoad(t, text)); diff != "" {
		t.Error(diff)
	}
	if got := mustLoad(t, "checks: {dns: false}").Checks.DNS; got != "off" {
		t.Errorf("what Helm makes of off is read as %q", got)
	}
}

func TestDatesThatAreNotAmbiguous(t *testing.T) {
	rule := func(date string) string { return `ignore: [{rule: a, reason: b, expires: "` + date + `"}]` }
	for want, spellings := range map[string][]string{
		"2030-06-30": {"2030-06-30", "2030/06/30", "2030.6.30", "20300630", "30/06/2030", "6/30/2030", "30.06.2030", "30 June 2030",
			"30-JUN-2030", "June 30th, 2030", " 2030-06-30 "},
		"2030-05-05":                {"05/05/2030", "5 May 2030"},
		"2030-06-30T00:00:00Z":      {"2030-06-30T00:00:00Z", "2030-06-30 00:00", "30 June 2030 00:00 UTC"},
		"2030-06-30T23:30:00-05:00": {"2030-06-30 23:30:00 -05:00", "2030-06-30T23:30-0500"},
		"2030-08-01":                {"1st August 2030"},
	} {
		for _, spelling := range spellings {
			if got := mustLoad(t, rule(spelling)).Ignore[0].Expires; got != want {
				t.Errorf("%q is read as %q, want %s", spelling, got, want)
			}
		}
	}
	wantErrors(t, map[string]string{
		rule("03/04/2030"):           `line 1: ignore[0].expires: "03/04/2030" can mean 2030-04-03 or 2030-03-04`,
		rule("30/06/30"):             `line 1: ignore[0].expires: "30/06/30" is not a date`,
		rule("2030-06-30T25:00:00Z"): `line 1: ignore[0].expires: "2030-06-30T25:00:00Z" is not a date`,
		rule("June 2030"):            `line 1: ignore[0].expires: "June 2030" is not a date`,
	})
}

func TestBlankSelectorIsRefused(t *testing.T) {
	cases := map[string]string{}
	for _, selector := range []string{"rule", "gap", "state", "address", "resource", "account", "region"} {
		other := "region: us-east-1"
		if selector == "region" {
			other = "rule: a"
		}
		for _, blank := range []string{"", `""`, `" "`, "null"} {
			cases["ignore:\n- reason: a\n  "+other+"\n  "+selector+": "+blank] = "line 4: ignore[0]." + selector + ": is blank"
		}
	}
	wantErrors(t, cases)
}

func TestFileSaysWhichKeysItSets(t *testing.T) {
	for text, want := range map[string]bool{"timeout: 10m": true, "timeout:": false, "call_timeout: 1s": false} {
		if file, err := LoadFile(strings.NewReader(text)); err != nil || file.Sets("timeout") != want {
			t.Errorf("%q: %v, and Sets is not %v", text, err, want)
		}
	}
}
