package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/memory"
)

// alertFlakyStore fails its loads, or every write after the first few.
type alertFlakyStore struct {
	memory.Store
	unreadable bool
	writes     int
}

func (s *alertFlakyStore) Load(ctx context.Context) (*memory.Memory, error) {
	if s.unreadable {
		return nil, errors.New("unreadable")
	}
	return s.Store.Load(ctx)
}

func (s *alertFlakyStore) Update(ctx context.Context, change func(*memory.Memory)) error {
	if s.writes--; s.writes < 0 {
		return errors.New("unwritable")
	}
	return s.Store.Update(ctx, change)
}

func TestAlertFailedSendIsRepeated(t *testing.T) {
	r := alertWebhookRig(t)
	for _, step := range []struct{ incidents, want string }{{"A a", "Warning"}, {"A a b!", "now worse"}, {"Other z?", "Resolved"}} {
		mend := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError})
		alertWantError(t, r.try(alertReport(step.incidents)), "Slack is failing")
		mend()
		r.run(alertMissing("111"))
		r.run(alertReport(step.incidents), step.want)
		r.run(alertReport(step.incidents))
	}
}

func TestAlertLostDetailsFollowInTheSameThread(t *testing.T) {
	r := alertBotRig(t)
	mend := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, After: 1})
	alertWantError(t, r.try(alertReport("A a!", "B b")), "Slack is failing")
	root := r.expect("Title of A")[0]
	mend()
	if m := r.run(alertReport("A a!", "B b"), "still open", "mend A", "Warning: Title of B", "mend B"); m[1].ThreadTS != root.TS {
		t.Errorf("got %+v", m[1])
	}
	r.run(alertReport("A a!", "B b"))
}

func TestAlertKillBetweenSendAndRecord(t *testing.T) {
	r := alertWebhookRig(t)
	store := r.store
	for _, step := range []struct{ incidents, want string }{{"A a", "Warning"}, {"Other z?", "Resolved"}} {
		r.store = &alertFlakyStore{Store: store, writes: 1}
		alertWantError(t, r.try(alertReport(step.incidents)), "unwritable")
		r.expect(step.want)
		r.store = store
		r.run(alertReport(step.incidents), step.want)
		r.run(alertReport(step.incidents))
	}
}

func TestAlertStopKeepsWhatWasSent(t *testing.T) {
	r := alertBotRig(t)
	r.store = memory.NewFile(filepath.Join(t.TempDir(), "memory.json"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Hang, After: 1, Times: 1})
	r.cloud.OnRequest(func(fakeaws.Request) {
		if r.cloud.Calls("chat.postMessage") == 2 {
			stop()
		}
	})
	alertWantError(t, r.alerter().deliver(ctx, alertReport("A a"), r.now), "stopped")
	r.expect("Warning: Title of A")
	r.run(alertReport(), "Resolved")
}

func TestAlertBrokenMemoryStillAlerts(t *testing.T) {
	for content, cause := range map[string]string{`{"version": 1, "destin`: "damaged", `{"version": 2}`: "newer enidrift"} {
		r := alertBotRig(t)
		path := filepath.Join(t.TempDir(), "memory.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r.store = memory.NewFile(path)
		for range 2 {
			alertWantError(t, r.try(alertWith(alertCoverage{modified: r.now}, alertReport("A a", "B b"))), cause)
			r.expect("Alert memory is not working")
		}
		alertWantError(t, r.try(alertReport()), cause)
		r.expect("Alert memory is not working")

		daemon := r.alerter()
		for range 2 {
			alertWantError(t, daemon.fail(t.Context(), errors.New("no credentials"), r.now), cause)
		}
		if got := r.expect("no credentials")[0].Content(); !strings.Contains(got, "may repeat itself") {
			t.Errorf("nothing says why the failure may repeat: %s", got)
		}
		for range 2 {
			alertWantError(t, daemon.deliver(t.Context(), alertReport(), r.now), cause)
		}
		r.expect("auditing again")

		alertWantError(t, daemon.check(t.Context())[0].Err, cause)
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("the memory was overwritten with %s", after)
		}
	}
}

func TestAlertDaemonPostsABrokenMemoryOnceUntilItRecovers(t *testing.T) {
	r, _ := alertRoutedRig(t)
	store := &alertFlakyStore{Store: r.store}
	r.store = store
	daemon := r.alerter()
	for range 2 {
		for range 2 {
			alertWantError(t, daemon.deliver(t.Context(), alertReport(), r.now), "unwritable")
		}
		r.expect("#ops ⚠️ Alert memory is not working")
		store.writes = 1
		if err := daemon.deliver(t.Context(), alertReport(), r.now); err != nil {
			t.Fatal(err)
		}
	}
}

// alertHungStore answers nothing until its caller gives up.
type alertHungStore struct{ memory.Store }

func (alertHungStore) Load(ctx context.Context) (*memory.Memory, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func (s alertHungStore) Update(ctx context.Context, _ func(*memory.Memory)) error {
	_, err := s.Load(ctx)
	return err
}

func TestAlertStopIsNotKeptWaiting(t *testing.T) {
	for name, work := range map[string]func(context.Context, *alerter) error{
		"fail": func(ctx context.Context, a *alerter) error { return a.fail(ctx, errors.New("no state"), time.Now()) },
		"record": func(ctx context.Context, a *alerter) error {
			a.dryRun = false
			return a.record(ctx, a.router.destinations[0], nil, true, memory.Run{})
		},
	} {
		// A dry run keeps off the network, which a fake clock cannot wait for.
		synctest.Test(t, func(t *testing.T) {
			r := &alertRig{t: t, cfg: config.Config{DryRun: true}, store: alertHungStore{}}
			ctx, stop := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, stop)
			began := time.Now()
			if err := work(ctx, r.alerter()); err == nil || time.Since(began) != time.Second+alertStopTimeout {
				t.Errorf("%s ended after %s: %v", name, time.Since(began), err)
			}
		})
	}
}

func TestAlertUnwritableMemoryIsStillRead(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertReport("A a"), "Title of A")
	r.store = &alertFlakyStore{Store: r.store}
	alertWantError(t, r.try(alertWith(alertCoverage{modified: r.now}, alertReport("A a", "B b"))), "unwritable")
	r.expect("Warning: Title of B")
}

func TestAlertAuditWithoutItsAddressesResolvesNothing(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertReport("A reassigned!"), "Title of A")
	r.store = &alertFlakyStore{Store: r.store, unreadable: true, writes: 10}
	r.run(alertReport())
}

func TestAlertOvertakenRunResolvesNothing(t *testing.T) {
	r := alertWebhookRig(t)
	began := r.now
	r.run(alertReport("A a"), "Title of A")
	if err := r.alerter().deliver(t.Context(), alertReport(), began); err != nil {
		t.Fatal(err)
	}
	r.run(alertReport("A a"))

	r.now = r.now.Add(-48 * time.Hour)
	r.run(alertReport(), "Resolved")
}

func TestAlertOverlappingRunsKeepEachOthersRecords(t *testing.T) {
	r := alertBotRig(t)
	r.store = memory.NewFile(filepath.Join(t.TempDir(), "memory.json"))
	var incidents, accounts []string
	for i := range 6 {
		incidents, accounts = append(incidents, fmt.Sprintf("I%d f%d =%d", i, i, i)), append(accounts, fmt.Sprint(i))
	}
	first := r.alerter()
	var runs sync.WaitGroup
	for _, incident := range incidents {
		a := r.alerter()
		a.log = first.log
		runs.Go(func() {
			if err := a.deliver(t.Context(), alertWith(alertCoverage{missed: accounts}, alertReport(incident)), r.now); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	r.expect(make([]string, 12)...)
	r.run(alertReport(incidents...))
}
