package alerting

import (
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// search runs an audit whose search of CloudTrail, if it is asked for one, has this outcome. It returns the time searched from.
func (r *rig) search(report *judge.Report, outcome results.Change, want ...string) (since time.Time) {
	r.t.Helper()
	r.now = r.now.Add(15 * time.Minute)
	d := r.dispatcher()
	d.Addresses(r.t.Context())
	for _, since = range d.ChangesToLookUp(report, r.now) {
		report.Incidents[0].Change = &outcome
	}
	if err := d.Deliver(r.t.Context(), report, r.now); err != nil {
		r.t.Fatal(err)
	}
	r.expect(want...)
	return since
}

func broken(incident string) *judge.Report {
	return onPath(results.StatusBroken, reportOf(incident))
}

var (
	notFound = results.Change{Lookup: "aws cloudtrail lookup-events"}
	found    = results.Change{Call: "ModifyVpcEndpoint", Identity: "role/<!channel>", Via: "console"}
)

func TestLateAnswerGoesToTheThreadAndIsNotLookedUpAgain(t *testing.T) {
	r := botRig(t)
	r.search(onPath(results.StatusOK, reportOf()), found)
	sound := r.now
	r.search(onPath(results.StatusUnknown, reportOf()), found)
	first := r.search(broken("A a!"), notFound, "Title of A", "aws cloudtrail lookup-events")
	second := r.search(broken("A a!"), found, "*Change:* ModifyVpcEndpoint by role/&lt;!channel&gt;, through the console.")
	if !first.Equal(sound) || !second.Equal(sound) {
		t.Errorf("searched from %s and %s, want %s", first, second, sound)
	}
	if posts := r.slack.Messages(); posts[2].ThreadTS != posts[0].TS || posts[2].Broadcast {
		t.Errorf("the answer is not a quiet reply: %+v", posts[2])
	}
	r.shows("*Change:* ModifyVpcEndpoint")

	for _, id := range []string{"A", "Renamed"} {
		report := broken(id + " a!")
		if since := r.search(report, notFound); !since.IsZero() || *report.Incidents[0].Change != found {
			t.Errorf("%s: searched from %s, and has %+v", id, since, report.Incidents[0].Change)
		}
	}

	r.search(onPath(results.StatusOK, reportOf()), found, "Resolved")
	sound = r.now
	if since := r.search(broken("A a!"), notFound, "back again", "lookup-events"); !since.Equal(sound) {
		t.Errorf("the next outage was searched from %s, want %s", since, sound)
	}
}

func TestSearchIsTriedThreeTimes(t *testing.T) {
	r := webhookRig(t)
	first := r.search(broken("A a!"), notFound, "Title of A")
	if want := r.now.Add(-time.Hour); !first.Equal(want) {
		t.Errorf("searched from %s, want %s", first, want)
	}
	for try, want := range []time.Time{first, first, {}, {}} {
		report := broken("A a!")
		if since := r.search(report, notFound); !since.Equal(want) || *report.Incidents[0].Change != notFound {
			t.Errorf("run %d searched from %s, and has %+v", try+2, since, report.Incidents[0].Change)
		}
	}
}

func TestWithoutMemoryEachRunSearchesTheLastHour(t *testing.T) {
	r := webhookRig(t)
	r.store = nil
	for range 4 {
		if since := r.search(broken("A a!"), found, "*Change:* ModifyVpcEndpoint"); r.now.Sub(since) != time.Hour {
			t.Errorf("searched from %s", since)
		}
	}
	if since := r.search(broken("A a?"), found); !since.IsZero() {
		t.Error("an info incident was searched for")
	}
}
