package app

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestLateAnswerToWhoChangedItIsPostedOnce(t *testing.T) {
	const who = "arn:aws:sts::111111111111:assumed-role/admin/alice"
	w := newWorld(t)
	w.Slack().Channel("network")
	w.env["SLACK_BOT_TOKEN"], w.env["SLACK_API_URL"], w.env["ENIDRIFT_SLACK_CHANNEL"] = fakeaws.SlackToken, w.Slack().APIURL(), "#network"
	memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
	p := w.stored("a.tfstate")
	wantSearches := func(n int) {
		t.Helper()
		if got := w.Calls("LookupEvents"); got != n {
			t.Fatalf("%d searches so far, want %d", got, n)
		}
	}

	w.audit(memory).want(exitClean, nil)
	wantSearches(0)
	p.move()
	w.run("--state", allStates, memory).says("CloudTrail shows no matching call", "aws cloudtrail lookup-events")
	wantSearches(1)

	w.home.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint", Identity: who, UserAgent: fakeaws.AgentCLI,
		Request: fmt.Sprintf(`{"ModifyVpcEndpointRequest":{"VpcEndpointId":%q,"RemoveSubnetId":{"tag":1,"content":%q}}}`, p.endpoint.ID, p.subnets[0].ID)})
	w.audit(memory).says(who)
	w.audit(memory).want(exitFindings, moved).says(who)
	wantSearches(2)

	told := 0
	for _, post := range w.Slack().Messages() {
		if post.ThreadTS != "" && strings.Contains(post.Content(), "assumed-role/admin/alice") {
			told++
		}
	}
	if told != 1 {
		t.Errorf("the thread was told who it was %d times, want once", told)
	}
}
