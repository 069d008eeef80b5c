package report

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
)

var formats = []string{"text", "markdown", "json", "html", "sarif"}

// extensions holds the formats that have golden files.
var extensions = map[string]string{"text": ".txt", "markdown": ".md", "json": ".json", "sarif": ".sarif"}

func TestGolden(t *testing.T) {
	rules := []results.Rule{{ID: "target-dangling", Severity: results.Critical,
		Fires: "A registered address belongs to no ENI. Or an instance is gone.", Quiet: "Draining targets.", Fix: "Register the live addresses."}}
	for format, extension := range extensions {
		golden(t, "audit"+extension, render(t, auditSample(), Options{Format: format, Version: "1.2.3", Rules: rules}))
		golden(t, "plan"+extension, render(t, planSample(), Options{Format: format, Plan: true}))
	}
}

func TestOnlyACompleteRunReadsAsClean(t *testing.T) {
	summary := results.Summary{States: 1, StatesAudited: 1, Resources: 2}
	gaps := []results.Gap{{Reason: "timeout", Message: "Out of time."}}
	for _, c := range []struct {
		draft results.Report
		plan  bool
		want  string
	}{
		{results.Report{Summary: summary}, false, "No drift found.\nAudited 1 of 1 state: 2 resources.\n"},
		{results.Report{Summary: summary}, true, "No problem found in the plan.\nChecked the plan against 1 of 1 state"},
		{results.Report{}, false, "Nothing to check"},
		{results.Report{Summary: summary, Gaps: gaps}, false, "Incomplete: 1 gap"},
		{results.Report{Gaps: gaps}, true, "Incomplete: 1 gap"},
	} {
		if got := render(t, compose(c.draft), Options{Plan: c.plan}); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q first", got, c.want)
		}
		for _, format := range []string{"text", "markdown"} {
			got := render(t, compose(c.draft), Options{Format: format, Plan: c.plan})
			if incomplete := strings.HasSuffix(got, "incomplete.\n") && !strings.Contains(got, "found"); incomplete != (c.draft.Gaps != nil) {
				t.Errorf("%s with %d gaps:\n%s", format, len(c.draft.Gaps), got)
			}
		}
	}
}

func TestColourChangesNoText(t *testing.T) {
	coloured, uncoloured := render(t, auditSample(), Options{Color: true}), render(t, auditSample(), Options{})
	if stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, ""); stripped == coloured || stripped != uncoloured {
		t.Errorf("with colour:\n%q", coloured)
	}
}

func TestTextFitsItsWidth(t *testing.T) {
	for line := range strings.SplitSeq(render(t, auditSample(), Options{}), "\n") {
		if len(line) > width && !strings.HasPrefix(line, "aws ") && !strings.HasPrefix(line, "Audited") && !strings.HasPrefix(line, "2 incidents") {
			t.Errorf("%d columns: %s", len(line), line)
		}
	}
}

func TestCommandsAreShownWholeOrNotAtAll(t *testing.T) {
	r := auditSample()
	const safe = "(cd -- 'two\n  lines ``` | <b>' &&\nterraform plan)"
	r.Incidents[0].Steps = []results.Step{{Summary: "First\x1b", Commands: []string{safe}},
		{Summary: "Second", Commands: []string{"cd -- 'a\tb'"}}, {Summary: "Third", Commands: []string{"deregister"}}}
	for _, format := range []string{"text", "markdown"} {
		got := render(t, r, Options{Format: format})
		if !strings.Contains(got, "\n# 1. First\\x1b.\n"+safe+"\n") || !strings.Contains(got, "Step 2 holds invisible characters") ||
			strings.Contains(got, "Second") || strings.Contains(got, "deregister") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestLongListsAreCappedAndSaySo(t *testing.T) {
	var draft results.Report
	for i := range 300 {
		id := fmt.Sprintf("%03d", i)
		draft.Incidents = append(draft.Incidents, results.Incident{ID: id, Title: "Incident " + id, Cause: strings.Repeat("word ", 300)})
		draft.Findings = append(draft.Findings,
			results.Finding{Incident: id, Fingerprint: id, Rule: "eni-dangling", Severity: results.Warning, Resource: id, Locations: at("a", id)},
			results.Finding{Incident: "000", Fingerprint: "x" + id, Rule: "target-missing", Severity: results.Critical, Resource: id, Message: id, Locations: at(id, id)})
		draft.Gaps = append(draft.Gaps, results.Gap{Reason: "state-unreadable", State: id, Message: strings.Repeat("word ", 30)})
		draft.Notices = append(draft.Notices, results.Notice{Reason: "lock-stale", State: id, Message: strings.Repeat("word ", 30)})
		first := &draft.Incidents[0]
		first.Path = append(first.Path, results.Hop{Group: "api", Target: "target-" + id, Broken: i == 299})
		first.Steps, first.Locations = append(first.Steps, results.Step{Summary: "Step " + id}), append(first.Locations, at("000", id)...)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		got := render(t, compose(draft), Options{Format: format})
		for _, want := range []string{"more incidents", "more gaps", "more notices", "276 more targets", "286 more findings",
			"291 more states", "290 more addresses", "more steps", "target-299"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
		if format == "markdown" && len(got) > 65_536 {
			t.Errorf("%d bytes do not fit in a GitHub comment", len(got))
		}
	}
}

func TestWriteLeavesTheReportAlone(t *testing.T) {
	r := auditSample()
	slices.Reverse(r.Incidents)
	before := render(t, r, Options{Format: "json"})
	for _, format := range formats {
		render(t, r, Options{Format: format})
	}
	if render(t, r, Options{Format: "json"}) != before {
		t.Error("the report changed")
	}
}

func TestWriteReportsErrors(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, format := range formats {
		if err := Write(closed, auditSample(), Options{Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", format, err)
		}
	}
	if Write(io.Discard, auditSample(), Options{Format: "xml"}) == nil {
		t.Error("an unknown format passed")
	}
}

func TestArtifactURI(t *testing.T) {
	for state, want := range map[string]string{
		"s3://bucket/env:/a b/x.tfstate": "s3/bucket/env:/a%20b/x.tfstate", "./plan.json": "plan.json", "-": "stdin",
		"/srv/a#1?.json": "file:///srv/a%231%3F.json", `C:\infra\plan.json`: "file:///C:/infra/plan.json", `infra\plan.json`: "infra/plan.json",
		"env:/100%[é]": "./env:/100%25%5B%C3%A9%5D",
	} {
		if got := artifactURI(state); got != want {
			t.Errorf("%s: got %s, want %s", state, got, want)
		}
	}
}

func TestEachStateIsPlannedOnceAtTheEnd(t *testing.T) {
	r := auditSample()
	r.Applies = []results.Step{{Kind: results.StepPlan, Summary: "Save a plan", Commands: []string{"terraform plan -out=shared"}}}
	for _, format := range []string{"text", "markdown"} {
		got := render(t, r, Options{Format: format})
		if strings.Count(got, "terraform plan") != 1 || strings.Index(got, "-out=shared") < strings.LastIndex(got, "at the end of this report") ||
			strings.Count(got, "at the end of this report") != 2 || !strings.Contains(got, "register-targets") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}
