package report

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// GitHub code scanning refuses a run with more results, and shows no more locations or description.
const (
	maxResults     = 25_000
	maxRelated     = 99
	maxDescription = 1024
)

var sarifLevels = map[results.Severity]string{results.Critical: "error", results.Warning: "warning", results.Info: "note"}

// sarifReasons names the notifications of the sections whose entries have no reason of their own.
var sarifReasons = map[present.SectionKind]string{present.PathsDown: "path-down", present.NotVerified: "not-verified", present.SkippedChecks: "check-skipped"}

func sarif(r *results.Report, o Options) sarifLog {
	driver := sarifDriver{Name: "enidrift", Version: o.Version, Rules: []sarifRule{}}
	ruleIndex := map[string]int{}
	describe := func(rule results.Rule) {
		if _, found := ruleIndex[rule.ID]; !found {
			ruleIndex[rule.ID], driver.Rules = len(driver.Rules), append(driver.Rules, sarifRuleOf(rule))
		}
	}
	for _, rule := range o.Rules {
		describe(rule)
	}
	incidents := map[string]results.Incident{}
	for _, in := range r.Incidents {
		incidents[in.ID] = in
	}

	findings, rest := capped(r.Findings, maxResults, "finding")
	listed := make([]sarifResult, len(findings))
	for i, f := range findings {
		describe(results.Rule{ID: f.Rule, Severity: f.Severity})
		listed[i] = sarifResultOf(f, incidents[f.Incident], ruleIndex[f.Rule])
	}

	// Gaps leave the execution successful: GitHub would drop all the results of one that is not.
	invocation := sarifInvocation{ExecutionSuccessful: true, Notifications: []sarifNotification{}}
	notify := func(level, reason, message string) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{Level: level, Descriptor: sarifReference{reason}, Message: sarifText(message)})
	}
	for _, section := range present.Sections(r) {
		level := "note"
		if section.Kind == present.Gaps {
			level = "warning"
		}
		for _, remark := range section.Remarks {
			reason, about := remark.Subject, fields(remark.Place, Printable)
			if shared, found := sarifReasons[section.Kind]; found {
				reason, about = shared, words.Join(", ", remark.Subject, about)
			}
			notify(level, reason, words.Join(": ", about, remark.Message))
		}
	}
	if rest != "" {
		notify("warning", "results-left-out", rest)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{{
		Tool: sarifTool{driver}, Invocations: []sarifInvocation{invocation}, Results: listed,
		Properties: sarifRunProperties{Complete: len(r.Gaps) == 0, Summary: r.Summary}}}}
}

func sarifRuleOf(rule results.Rule) sarifRule {
	fires := []rune(cmp.Or(rule.Fires, rule.ID))
	full := string(fires[:min(len(fires), maxDescription)])
	short, _, _ := strings.Cut(full, ". ")
	return sarifRule{ID: rule.ID, ShortDescription: sarifText(strings.TrimSuffix(short, ".") + "."), FullDescription: sarifText(full),
		Help:                 sarifText(words.Join(" ", full, labelled("Stays quiet for:", rule.Quiet), labelled("Fix:", rule.Fix))),
		DefaultConfiguration: sarifConfiguration{cmp.Or(sarifLevels[rule.Severity], "warning")}}
}

func sarifResultOf(f results.Finding, in results.Incident, ruleIndex int) sarifResult {
	message := words.Join(" ", f.Message, in.Impact)
	if f.Explains {
		message = words.Join(" ", in.Cause, in.Impact)
	}
	// GitHub shows no logical location, and a state is seldom a file that it can open.
	if f.Address != "" {
		message += " At " + f.Address + " in " + present.StateName(f.State) + "."
	}
	first := results.Location{State: f.State, Address: f.Address}
	result := sarifResult{RuleID: f.Rule, RuleIndex: ruleIndex, Level: cmp.Or(sarifLevels[f.Severity], "warning"), Message: sarifText(message),
		Locations: []sarifLocation{sarifLocationOf(first, f.Resource)},
		// GitHub tracks alerts by primaryLocationLineHash alone.
		PartialFingerprints: map[string]string{"enidrift/v1": f.Fingerprint, "primaryLocationLineHash": f.Fingerprint + ":1"},
		Properties: sarifResultProperties{Incident: f.Incident, Account: f.Account, Region: f.Region, Resource: f.Resource,
			State: f.State, Expected: f.Expected, Actual: f.Actual}}
	others := slices.DeleteFunc(slices.Clone(f.Locations), func(at results.Location) bool { return at == first })
	for i, at := range others[:min(len(others), maxRelated)] {
		related := sarifLocationOf(at, f.Resource)
		related.ID = i + 1
		result.RelatedLocations = append(result.RelatedLocations, related)
	}
	return result
}

func sarifLocationOf(at results.Location, resource string) sarifLocation {
	return sarifLocation{
		PhysicalLocation: sarifPhysicalLocation{ArtifactLocation: sarifArtifact{artifactURI(at.State)}, Region: sarifRegion{StartLine: 1}},
		LogicalLocations: []sarifLogicalLocation{{FullyQualifiedName: cmp.Or(at.Address, resource), Kind: "resource"}}}
}

var windowsDrive = regexp.MustCompile(`^[A-Za-z]:[\\/]`)

// artifactURI turns a state's name into a URI reference. GitHub refuses every
// scheme but file, so s3://bucket/key becomes the relative s3/bucket/key.
func artifactURI(state string) string {
	var u url.URL
	switch scheme, rest, isURL := strings.Cut(state, "://"); {
	case isURL:
		u.Path = scheme + "/" + rest
	case state == "" || state == "-":
		u.Path = "stdin"
	case windowsDrive.MatchString(state):
		u.Scheme, u.Path = "file", "/"+strings.ReplaceAll(state, `\`, "/")
	case path.IsAbs(state):
		u.Scheme, u.Path = "file", path.Clean(state)
	default:
		u.Path = path.Clean(strings.TrimLeft(strings.ReplaceAll(state, `\`, "/"), "/"))
	}
	// net/url leaves brackets as they are, though RFC 3986 allows none in a path.
	return strings.NewReplacer("[", "%5B", "]", "%5D").Replace(u.String())
}

// sarifText escapes what SARIF reads as a placeholder or an embedded link.
func sarifText(s string) sarifMessage {
	s = strings.NewReplacer("{", "{{", "}", "}}").Replace(Printable(s))
	if strings.Contains(s, "](") {
		s = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(s)
	}
	return sarifMessage{s}
}
