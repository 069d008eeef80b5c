package alerting

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// estate is what the life cycle's property test audits.
type estate interface {
	// actions break and fix it, split and merge its incidents, and move or delete its states.
	actions() map[string]func(*rapid.T)
	// audit may suffer a fault of AWS if faulty is set.
	audit(t *rapid.T, d *Dispatcher, remembered []inventory.Sighting, faulty bool) *judge.Report
	// truth is what an audit would find with every state in place and no fault.
	truth() *judge.Report
	// heal fixes everything, and brings back every state.
	heal()
}

// mortalStore belongs to a process that is killed just before one of its writes.
type mortalStore struct {
	Store
	slack *fakeaws.Slack
	// writesLeft is negative for a process that lives. recorded counts Slack's messages at the last write.
	writesLeft, recorded int
	dead                 atomic.Bool
	kill                 func()
}

func (s *mortalStore) Update(ctx context.Context, change func(*Memory)) error {
	if s.writesLeft--; s.writesLeft == -1 {
		s.kill()
	}
	if s.dead.Load() {
		return errors.New("killed")
	}
	s.recorded = len(s.slack.Messages())
	return s.Store.Update(ctx, change)
}

// life is a bot and a webhook that hear of one estate, run after run.
type life struct {
	estate
	cloud        *fakeaws.Cloud
	cfg          config.Config
	env          map[string]string
	store        Store
	now          time.Time
	bot, webhook *reader
}

func newLife(t *rapid.T, e estate) *life {
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cloud.Close)
	slack := cloud.Slack()
	slack.Channel("bot")
	l := &life{estate: e, cloud: cloud, cfg: config.Default(), store: NewInProcess(), now: time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC),
		env: map[string]string{"SLACK_API_URL": slack.APIURL(), "SLACK_BOT_TOKEN": fakeaws.SlackToken, "HOOK": slack.Channel("webhook").Webhook().URL()},
		bot: newReader(slack, "bot"), webhook: newReader(slack, "webhook")}
	l.cfg.Alerts.Grace = 0
	l.cfg.Slack.Routes = []config.Route{{Channel: "bot"}, {WebhookEnv: "HOOK"}}
	l.cfg.Slack.Mentions = []string{rapid.SampledFrom([]string{"U0ONCALL", "here"}).Draw(t, "mention")}
	return l
}

// run audits once, with some trouble or none, and checks the channels.
func (l *life) run(t *rapid.T, trouble string) {
	l.now = l.now.Add(15 * time.Minute)
	slack := l.cloud.Slack()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	defer l.cloud.ClearFaults()
	store := &mortalStore{Store: l.store, slack: slack, writesLeft: -1, recorded: len(slack.Messages())}
	store.kill = func() { store.dead.Store(true); cancel() }
	switch trouble {
	case "Slack fault":
		l.cloud.Inject(fakeaws.Fault{Kind: rapid.SampledFrom([]fakeaws.FaultKind{fakeaws.Expired, fakeaws.ForeignBody}).Draw(t, "fault"),
			After: rapid.IntRange(0, 4).Draw(t, "after"), Times: rapid.IntRange(0, 1).Draw(t, "times")})
	case "kill":
		store.writesLeft = rapid.IntRange(0, 4).Draw(t, "writes")
	}
	d, err := New(l.cfg, func(name string) string { return l.env[name] }, store, io.Discard, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	report := l.audit(t, d, d.Addresses(ctx), trouble == "AWS fault")
	err = d.Deliver(ctx, report, l.now)
	if err != nil && trouble != "Slack fault" && trouble != "kill" {
		t.Fatal(err)
	}
	for _, m := range slack.Messages()[store.recorded:] {
		l.bot.orphans[m.TS] = store.dead.Load()
	}

	due, truth := dueIn(report), sync.OnceValue(func() subject { return faultsIn(l.truth()) })
	t.Logf("%s: %v, error %v\n%s", l.now.Format(time.Kitchen), due, err, l.transcript())
	// No message says "Resolved" while one of its findings stands or its path is broken.
	if err := errors.Join(l.bot.readCards(due, truth), l.webhook.readPosts(due, truth, err == nil, len(report.Gaps) == 0)); err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(l.bot.about, func(ts string, _ subject) bool { return l.bot.orphans[ts] })
	if err == nil {
		l.checkDelivered(t, report, due)
	}
}

func (l *life) checkDelivered(t *rapid.T, report *judge.Report, due audited) {
	// Every incident that is due has exactly one open message.
	cards, digests := l.bot.openCards()
	for title, about := range due {
		// A message keeps its title while its worst findings cannot be checked.
		if len(report.Gaps) > 0 && cards[title] == 0 && l.bot.hasOpen(about) {
			continue
		}
		if cards[title] != 1 && (cards[title] > 1 || digests[title] == 0) {
			t.Fatalf("%q has %d open messages, and is in %d digests", title, cards[title], digests[title])
		}
		if !l.webhook.hasOpen(about) {
			t.Fatalf("the webhook has no open message about %q", title)
		}
	}
	// A break after a "Resolved" is always posted. A warning can join an incident that is open already.
	for _, f := range report.Findings {
		for _, r := range []*reader{l.bot, l.webhook} {
			if r.resolved[f.Fingerprint] && f.Severity == results.Critical {
				t.Fatalf("#%s last heard that %s was resolved", r.channel, f.Fingerprint)
			}
		}
	}
}

func (r *reader) hasOpen(about subject) bool {
	for _, other := range r.about {
		if other.overlaps(about) {
			return true
		}
	}
	return false
}

// transcript shows what the last run sent, for a failure's log.
func (l *life) transcript() string {
	var lines []string
	for _, m := range l.cloud.Slack().Messages()[l.bot.posts:] {
		if m.ThreadTS == "" || m.Broadcast {
			lines = append(lines, "  post #"+m.Channel+" "+m.TS+" "+m.Text)
		}
	}
	for _, m := range l.cloud.Slack().Updates()[l.bot.edits:] {
		lines = append(lines, "  edit "+m.TS+" "+m.Text)
	}
	return strings.Join(lines, "\n")
}

func checkLifeCycle(t *rapid.T, e estate) {
	l := newLife(t, e)
	actions := map[string]func(*rapid.T){
		"time passes": func(t *rapid.T) {
			l.now = l.now.Add(rapid.SampledFrom([]time.Duration{time.Hour, 25 * time.Hour}).Draw(t, "time"))
			l.run(t, "")
		},
		"the clock steps back": func(t *rapid.T) {
			l.now = l.now.Add(-rapid.SampledFrom([]time.Duration{20 * time.Minute, 50 * time.Minute, 3 * time.Hour}).Draw(t, "step"))
		},
	}
	// Most changes are followed by a run, and some by another change.
	for name, change := range e.actions() {
		actions[name] = func(t *rapid.T) {
			change(t)
			if next := rapid.SampledFrom([]string{"", "", "", "", "no run", "no run", "AWS fault", "Slack fault", "kill"}).Draw(t, "then"); next != "no run" {
				l.run(t, next)
			}
		}
	}
	t.Repeat(actions)

	// Once all is fixed and checked, and the flap window has passed, no message is open.
	e.heal()
	l.run(t, "")
	l.now = l.now.Add(l.cfg.Alerts.FlapWindow)
	l.run(t, "")
	if open := l.bot.stillOpen(); len(open) > 0 {
		t.Fatalf("still open: %q", open)
	}
	if m, err := l.store.Load(t.Context()); err != nil || len(m.OpenStates()) > 0 {
		t.Fatalf("the memory still has incidents in %q: %v", m.OpenStates(), err)
	}
}

func TestLifeCycleOfInventedIncidents(t *testing.T) {
	t.Parallel()
	// Thirteen incidents at once make a digest.
	for _, parts := range []int{1, 2, 3, 4, 6, 13} {
		t.Run(strconv.Itoa(parts), rapid.MakeCheck(func(t *rapid.T) { checkLifeCycle(t, newInvented(t, parts)) }))
	}
}
