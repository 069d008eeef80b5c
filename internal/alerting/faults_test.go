package alerting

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

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// flakyStore fails its loads, or every write after the first few.
type flakyStore struct {
	Store
	unreadable bool
	writes     int
}

func (s *flakyStore) Load(ctx context.Context) (*Memory, error) {
	if s.unreadable {
		return nil, errors.New("unreadable")
	}
	return s.Store.Load(ctx)
}

func (s *flakyStore) Update(ctx context.Context, change func(*Memory)) error {
	if s.writes--; s.writes < 0 {
		return errors.New("unwritable")
	}
	return s.Store.Update(ctx, change)
}

func TestFailedSendIsRepeated(t *testing.T) {
	r := webhookRig(t)
	for _, step := range []struct{ incidents, want string }{{"A a", "Warning"}, {"A a b!", "now worse"}, {"Other z?", "Resolved"}} {
		fix := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError})
		wantError(t, r.try(reportOf(step.incidents)), "Slack is failing")
		fix()
		r.run(missing("111"))
		r.run(reportOf(step.incidents), step.want)
		r.run(reportOf(step.incidents))
	}
}

func TestLostDetailsFollowInTheSameThread(t *testing.T) {
	r := botRig(t)
	fix := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, After: 1})
	wantError(t, r.try(reportOf("A a!", "B b")), "Slack is failing")
	root := r.expect("Title of A")[0]
	fix()
	if m := r.run(reportOf("A a!", "B b"), "still open", "fix A", "Warning: Title of B", "fix B"); m[1].ThreadTS != root.TS {
		t.Errorf("got %+v", m[1])
	}
	r.run(reportOf("A a!", "B b"))
}

func TestKillBetweenSendAndRecord(t *testing.T) {
	r := webhookRig(t)
	store := r.store
	for _, step := range []struct{ incidents, want string }{{"A a", "Warning"}, {"Other z?", "Resolved"}} {
		r.store = &flakyStore{Store: store, writes: 1}
		wantError(t, r.try(reportOf(step.incidents)), "unwritable")
		r.expect(step.want)
		r.store = store
		r.run(reportOf(step.incidents), step.want)
		r.run(reportOf(step.incidents))
	}
}

func TestStopKeepsWhatWasSent(t *testing.T) {
	r := botRig(t)
	r.store = NewFile(filepath.Join(t.TempDir(), "memory.json"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.cloud.OnRequest(func(fakeaws.Request) {
		if r.cloud.Calls("chat.postMessage") == 1 {
			stop()
		}
	})
	wantError(t, r.dispatcher().Deliver(ctx, reportOf("A a"), r.now), "the run ended")
	r.expect("Warning: Title of A")
	r.run(reportOf(), "Resolved")
}

func TestBrokenMemoryStillAlerts(t *testing.T) {
	for content, cause := range map[string]string{`{"version": 1, "destin`: "damaged", `{"version": 4}`: "newer enidrift"} {
		r := botRig(t)
		path := filepath.Join(t.TempDir(), "memory.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r.store = NewFile(path)
		for range 2 {
			wantError(t, r.try(with(coverage{modified: r.now}, reportOf("A a", "B b"))), cause)
			r.expect("Alert memory is not working", "apply A", "apply B")
		}
		wantError(t, r.try(reportOf()), cause)
		r.expect("Alert memory is not working")

		daemon := r.dispatcher()
		for range 2 {
			wantError(t, daemon.Fail(t.Context(), errors.New("no credentials"), r.now), cause)
		}
		if got := r.expect("no credentials")[0].Content(); !strings.Contains(got, "may repeat itself") {
			t.Errorf("nothing says why the failure may repeat: %s", got)
		}
		for range 2 {
			wantError(t, daemon.Deliver(t.Context(), reportOf(), r.now), cause)
		}
		r.expect("auditing again")

		wantError(t, daemon.Check(t.Context())[0].Err, cause)
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("the memory was overwritten with %s", after)
		}
	}
}

func TestDaemonPostsABrokenMemoryOnceUntilItRecovers(t *testing.T) {
	r, _ := routedRig(t)
	store := &flakyStore{Store: r.store}
	r.store = store
	daemon := r.dispatcher()
	for range 2 {
		for range 2 {
			wantError(t, daemon.Deliver(t.Context(), reportOf(), r.now), "unwritable")
		}
		r.expect("#ops ⚠️ Alert memory is not working")
		store.writes = 1
		if err := daemon.Deliver(t.Context(), reportOf(), r.now); err != nil {
			t.Fatal(err)
		}
	}
}

// hungStore answers nothing until its caller gives up.
type hungStore struct{ Store }

func (hungStore) Load(ctx context.Context) (*Memory, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func (s hungStore) Update(ctx context.Context, _ func(*Memory)) error {
	_, err := s.Load(ctx)
	return err
}

func TestStopIsNotKeptWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, stop)
		began := time.Now()
		r := recorder{keeper: &keeper{store: hungStore{}, known: &Memory{}}}
		r.record(ctx, func(*Memory) {})
		if r.err == nil || time.Since(began) != time.Second+stopTimeout {
			t.Errorf("recording ended after %s: %v", time.Since(began), r.err)
		}
	})
}

func TestUnwritableMemoryIsStillRead(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a"), "Title of A")
	r.store = &flakyStore{Store: r.store}
	wantError(t, r.try(with(coverage{modified: r.now}, reportOf("A a", "B b"))), "unwritable")
	r.expect("Warning: Title of B")
}

func TestAuditWithoutItsAddressesResolvesNothing(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A reassigned!"), "Title of A")
	r.store = &flakyStore{Store: r.store, unreadable: true, writes: 10}
	r.run(reportOf())
}

func TestOvertakenRunResolvesNothing(t *testing.T) {
	r := webhookRig(t)
	began := r.now
	r.run(reportOf("A a"), "Title of A")
	if err := r.dispatcher().Deliver(t.Context(), reportOf(), began); err != nil {
		t.Fatal(err)
	}
	r.run(reportOf("A a"))

	r.now = r.now.Add(-48 * time.Hour)
	r.run(reportOf(), "Resolved")
}

func TestOverlappingRunsKeepEachOthersRecords(t *testing.T) {
	r := botRig(t)
	r.store = NewFile(filepath.Join(t.TempDir(), "memory.json"))
	var incidents, accounts []string
	for i := range 6 {
		incidents, accounts = append(incidents, fmt.Sprintf("I%d f%d =%d", i, i, i)), append(accounts, fmt.Sprint(i))
	}
	first := r.dispatcher()
	var runs sync.WaitGroup
	for _, incident := range incidents {
		a := r.dispatcher()
		a.log = first.log
		runs.Go(func() {
			if err := a.Deliver(t.Context(), with(coverage{missed: accounts}, reportOf(incident)), r.now); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	r.expect(make([]string, 12)...)
	r.run(reportOf(incidents...))
}
