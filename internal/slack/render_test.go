package slack

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

var hostile = []string{"<!channel>", "<@U123>", "<https://evil.example|click>", "https://evil.example", "www.evil.example", "@here",
	"`", "``", "```", "*", "&lt;!here&gt;", "\n", "\r", "\x1b[2J", "\u202e", "\u2028", "\xff", "界", "plain ",
	strings.Repeat("&", 700), strings.Repeat(`"`, 700), strings.Repeat("long ", 200)}

// ownMarkup is all that may stand between angle brackets.
var ownMarkup = regexp.MustCompile(`<(https://eu-west-1\.console\.aws\.amazon\.com/[^<>| ]+\|[a-z0-9 -]+|https://drift\.example/(#incident-[0-9A-Za-z]+)?\|latest report|!date\^[^<>]+|@U0ONCALL)>`)

// codeSpan is where a host name may stand as it is.
var codeSpan = regexp.MustCompile("`[^`<>]+`")

func hostileAlert(t *rapid.T) results.Alert {
	word := func() string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(hostile), 0, 4).Draw(t, "word"), "")
	}
	many := func() int { return rapid.SampledFrom([]int{0, 1, 2, 40}).Draw(t, "many") }
	name := word()
	a := results.Alert{Mentions: []string{"U0ONCALL", "U1><!channel"}, Since: time.Unix(1e9, 0), Run: name, Error: name,
		Kind: rapid.SampledFrom([]results.AlertKind{results.AlertNew, results.AlertNew, results.AlertWorse, results.AlertReminder,
			results.AlertReturned, results.AlertRegrouped, results.AlertPathDown, results.AlertInfoOnly, results.AlertNotAudited,
			results.AlertResolved, results.AlertGap, results.AlertGap, results.AlertFailed, results.AlertRecovered}).Draw(t, "kind"),
		Gap: results.Gap{Reason: rapid.SampledFrom([]results.GapReason{results.GapReason(name), results.NoticeLockStale, results.NoticeCheckNotPermitted}).Draw(t, "reason"),
			Message: word(), State: name, Account: name, Region: name, Call: name},
		Incident: results.Incident{Severity: results.Critical, Title: word(), Cause: word(), Impact: name, Account: name,
			Region: rapid.SampledFrom([]string{"eu-west-1", name}).Draw(t, "region"), Resource: "vpce-1" + word()}}
	a.Until, a.FlapWindow, a.Fixed = a.Since.Add(time.Hour), time.Duration(many())*time.Hour, many()
	a.Incident.ID, a.Incident.Change = name, &results.Change{Call: word(), Identity: name, Via: name}
	for range many() {
		a.Formerly, a.GoneStates = append(a.Formerly, name), append(a.GoneStates, name)
		a.Incident.Paths = append(a.Incident.Paths, results.Path{Name: name, Status: results.Status(name), Impact: name, Stages: []results.Stage{
			{Kind: results.StageKind(name), Status: results.StatusUnknown}, {Name: name, Detail: name, Status: results.StatusBroken}}})
	}
	for i := range many() {
		a.Incident.Locations = append(a.Incident.Locations, results.Location{State: fmt.Sprint(i/5, name), Address: fmt.Sprint(i, name)})
		a.Findings = append(a.Findings, results.Finding{Rule: name, Message: name, Related: []string{group, group + name}})
	}
	for range many() {
		a.Incident.Path = append(a.Incident.Path, results.Hop{Group: name, Target: name, Status: name, Live: results.Interface{ENI: name, Zone: name}})
	}
	argument := word()
	for range many() {
		a.Incident.Steps = append(a.Incident.Steps, results.Step{Summary: name, Commands: []string{"run '" + argument + "' && true"}})
	}
	return a
}

func checkMessage(t *rapid.T, m message) {
	encoded, _ := json.Marshal(m.blockKit())
	if len(m.blocks) > 50 || len(encoded) > maxMessage || len(m.fallback()) > 3000 {
		t.Fatalf("%d blocks, %d bytes, and %d of fallback", len(m.blocks), len(encoded), len(m.fallback()))
	}
	if s := codeSpan.ReplaceAllString(ownMarkup.ReplaceAllString(m.fallback(), ""), ""); strings.ContainsAny(s, "<>@`") || strings.Contains(s, "evil.example") || strings.Contains(s, "://") {
		t.Fatalf("the fallback is unsafe: %q", s)
	}
	for _, b := range m.blocks {
		if b.kind != dividerBlock && (b.text.mrkdwn == "" || len(b.text.mrkdwn) > 3000) {
			t.Fatalf("a block has %d bytes", len(b.text.mrkdwn))
		}
		s := ownMarkup.ReplaceAllString(b.text.mrkdwn, "")
		fences := strings.Count(s, "```")
		if strings.ContainsAny(s, "<>") || fences != 0 && (fences != 2 || !strings.HasSuffix(s, "\n```")) {
			t.Fatalf("markup got through: %q", s)
		}
		outside, command, isStep := strings.Cut(s, "\nrun '")
		if strings.Contains(outside, "https://") || strings.Contains(outside, "@here") ||
			strings.Contains(codeSpan.ReplaceAllString(strings.Split(outside, "```")[0], ""), "www.") {
			t.Fatalf("a link or a ping got through: %q", s)
		}
		if isStep && !strings.HasSuffix(command, "' &amp;&amp; true\n```") {
			t.Fatalf("a command was cut: %q", s)
		}
	}
	if strings.ContainsFunc(m.plain(), func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Fatalf("the preview is unsafe: %q", m.plain())
	}
}

func TestHostileTextIsHarmlessAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alerts := rapid.SliceOfN(rapid.Custom(hostileAlert), 1, 4).Draw(t, "alerts")
		l, a := layout{report: "https://drift.example/"}, alerts[0]
		checkMessage(t, l.gather(slices.Repeat(alerts, rapid.SampledFrom([]int{1, 1, 2, 15}).Draw(t, "times")), alerts[0].Run))
		tally := results.Tally{Open: slices.Repeat([]results.Incident{a.Incident}, 50), Total: 60}
		for _, m := range []message{l.cardMessage(a, mentions(a)), followUp(a), details(a), l.endCard(a), endReply(a), supersededCard(a), l.digestNow(tally)} {
			checkMessage(t, m)
		}
		if changed := changeFound(a); a.Incident.Change.Call != "" {
			checkMessage(t, changed)
		}
	})
}

func TestFixStepsAreExactOrLeftOutWithAllThatFollow(t *testing.T) {
	const command = "cd 'a <b> &amp; `c` https://x\n# @here' && ls > out"
	step := func(command string) results.Step { return results.Step{Summary: "Look", Commands: []string{command}} }
	for name, bad := range map[string]string{"long": strings.Repeat("x", 3000), "fence": "cd '```'", "hidden": "cd '\u202e'"} {
		blocks := fixSteps(present.Steps([]results.Step{step(command), step(bad), step("deregister")}), maxMessage)
		if len(blocks) != 2 || html.UnescapeString(blocks[0].text.mrkdwn) != "*Fix*\n```\n# 1. Look.\n"+command+"\n```" ||
			!strings.Contains(blocks[1].text.plain, "Steps 2 to 3 of the fix are left out") {
			t.Errorf("%s: got %+v", name, blocks)
		}
	}
}

func TestDigestAccountsForEveryIncident(t *testing.T) {
	for _, n := range []int{2, 6, 11, 500} {
		var alerts []results.Alert
		for range n {
			in := movedEndpoint().Incidents[0]
			alerts = append(alerts, results.Alert{Kind: results.AlertNew, Incident: in})
		}
		plain := layout{}.gather(alerts, "").plain()
		leftOut := 0
		if match := regexp.MustCompile(`(\d+) incidents? left out`).FindStringSubmatch(plain); match != nil {
			_, _ = fmt.Sscan(match[1], &leftOut)
		}
		if shown := strings.Count(plain, "vpce-0a1 moved"); shown+leftOut != n || n <= 11 && leftOut > 0 {
			t.Errorf("of %d incidents, %d are shown and %d counted", n, shown, leftOut)
		}
	}
}

func TestCauseIsNotRepeatedAsAFinding(t *testing.T) {
	const cause, other = "Subnet subnet-0a is gone.", "The lookup now finds another subnet."
	plain := details(results.Alert{Kind: results.AlertNew, Incident: results.Incident{Cause: cause}, Findings: []results.Finding{
		{Rule: "subnet-missing", Resource: "subnet-0a", Message: cause, Explains: true},
		{Rule: "subnet-lookup-stale", Resource: "subnet-0a", Message: other},
	}}).plain()
	if strings.Count(plain, cause) != 1 || !strings.Contains(plain, "subnet-missing subnet-0a\n") || !strings.Contains(plain, other) {
		t.Errorf("got:\n%s", plain)
	}
}

func TestConsoleLinks(t *testing.T) {
	for _, tc := range [][3]string{
		{"cn-north-1", "eni-0a", "<https://console.amazonaws.cn/ec2/home?region=cn-north-1#NetworkInterface:networkInterfaceId=eni-0a|eni-0a>"},
		{"us-gov-west-1", "subnet-0a", "<https://console.amazonaws-us-gov.com/vpcconsole/home?region=us-gov-west-1#SubnetDetails:subnetId=subnet-0a|subnet-0a>"},
		{"us-east-1", group, "<https://eu-west-1.console.aws.amazon.com/ec2/home?region=eu-west-1#TargetGroup:targetGroupArn=" + group + "|target group api>"},
		{"us-iso-east-1", "eni-0a", ""},
		{"eusc-de-east-1", "eni-0a", ""},
		{"evil.example/", "eni-0a", ""},
		{"eu-west-1", "10.0.0.1", ""},
	} {
		if link, _ := consoleLink(tc[0], tc[1]); link.mrkdwn != tc[2] {
			t.Errorf("%s %s: got %q", tc[0], tc[1], link.mrkdwn)
		}
	}
}

func TestThreeIncidentsFitAPhone(t *testing.T) {
	report := movedEndpoint()
	a := results.Alert{Kind: results.AlertNew, Incident: report.Incidents[0], Findings: report.Findings}
	a.Incident.Steps = slices.Repeat([]results.Step{{Summary: "Register the new address", Commands: []string{"aws elbv2 register-targets " + group}}}, 6)
	m := layout{}.gather(slices.Repeat([]results.Alert{a}, 3), "")
	plain := m.plain()
	if len(m.blocks) > 8 || len(plain) > 1100 || strings.Contains(plain, "aws elbv2") || strings.Count(plain, "Register the new address") != 3 {
		t.Errorf("%d blocks and %d bytes:\n%s", len(m.blocks), len(plain), plain)
	}
	if thread := details(a).plain(); strings.Count(thread, "aws elbv2") != 6 || !strings.Contains(thread, "app.tfstate") || !strings.Contains(thread, "target-dangling") {
		t.Errorf("the thread lacks the rest:\n%s", thread)
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{59 * time.Second: "under a minute", time.Minute: "1 minute", time.Hour: "1 hour",
		125 * time.Minute: "2 hours 5 minutes", 24*time.Hour + time.Minute: "1 day", 51 * time.Hour: "2 days 3 hours"} {
		if got := span(d); got != want {
			t.Errorf("%s: got %q", d, got)
		}
	}
}

func TestHostNamesCanBePasted(t *testing.T) {
	a := results.Alert{Kind: results.AlertNew, Incident: results.Incident{Severity: results.Critical,
		Title: "www.shop.com is down: listener edge:443 is gone", Impact: "Requests through `edge` (api.corp.internal) fail."}}
	m := layout{}.cardMessage(a, text{})
	for _, shown := range []string{m.fallback(), m.blocks[0].text.mrkdwn} {
		if !strings.Contains(shown, "`www.shop.com` is down: listener edge:443 is gone") || !strings.Contains(shown, "(`api.corp.internal`) fail.") {
			t.Errorf("got %q", shown)
		}
	}
}
