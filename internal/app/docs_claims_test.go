package app

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// These tests hold the commands to what the manual and the help say of them.

func TestDocsChoicesTakeAnyCase(t *testing.T) {
	w := newWorld(t)
	w.run("rules", "--format", "JSON").want(exitClean, nil).says(`"target-dangling"`)
	w.run("demo", "--format", "Markdown").want(exitClean, nil).says("## enidrift audit")
}

func TestDocsWhoChangedItCanBeCopiedFromMarkdown(t *testing.T) {
	newWorld(t).run("demo", "--format", "markdown").says("`arn:aws:sts::111111111111:assumed-role/admin/example`, through the console")
}

func TestDocsHelpOffersNoFormatWhereThereIsNoReport(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{"doctor", "iam-policy"} {
		if help := w.run(command, "--help").says("--role-name").stdout; strings.Contains(help, "--format") || strings.Contains(help, "--fail-on") {
			t.Errorf("%s offers flags that have no effect on it:\n%s", command, help)
		}
	}
	w.run("iam-policy", "--state", allStates, "--format", "json", "--once").want(exitClean, nil)
}

func TestDocsAnUnreachableAccountIsOneGap(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.Region(otherAccount, "us-east-1"))
	table := p.vpc.RouteTable(p.subnets[0])
	w.bucket.Put("path.tfstate", p.state())
	w.bucket.Put("routes.tfstate", fakeaws.NewState(table.Record("aws_route_table.a"),
		table.Route("0.0.0.0/0", p.vpc.NextHop("nat").ID).Record("aws_route.a")).JSON())

	if listed := w.audit().want(exitGaps, nil, "account-unreachable").report.NotVerified; len(listed) > 0 {
		t.Errorf("the account is a gap, and is also listed as not verified: %+v", listed)
	}
	// A state manages something there, so it is a gap even where only an optional check needs the account.
	w.audit("--state", allStates+"routes.tfstate").want(exitGaps, nil, "account-unreachable")
}

func TestDocsAPlansImpactReadsWithoutItsCause(t *testing.T) {
	newWorld(t).run("plan", root+"internal/preflight/testdata/move-subnets-aws5.json", "--format", "markdown").
		says("**Impact:** The apply changes the endpoint, and then fails when it looks up a deleted ENI.")
}
