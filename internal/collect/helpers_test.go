package collect_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestMain(m *testing.M) { Main(m) }

func stateOf(resources ...fakeaws.Resource) []byte { return fakeaws.NewState(resources...).JSON() }

// doomed returns a subnet's state, and the finding that it gives now that the subnet is deleted.
func doomed(subnet *fakeaws.Subnet) ([]byte, Outcome) {
	state := stateOf(subnet.Record("aws_subnet.doomed"))
	subnet.Delete()
	return state, Warning("subnet-missing", subnet.ID)
}

func useSources(w *World, locations ...string) {
	w.Collect.Sources = nil
	for _, location := range locations {
		w.Collect.Sources = append(w.Collect.Sources, collect.Source{Location: location})
	}
}

func setEnv(w *World, variables map[string]string) {
	w.Collect.Getenv = func(name string) string { return variables[name] }
}

// serveTLS serves a handler on loopback, makes the audit trust it, and returns its URL.
func serveTLS(w *World, handler http.Handler) string {
	server := httptest.NewTLSServer(handler)
	w.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	w.Collect.HTTPClient = server.Client()
	return server.URL
}

func newCollector(w *World) *collect.Collector {
	w.Helper()
	c, err := collect.New(w.Collect)
	if err != nil {
		w.Fatalf("collect.New: %v", err)
	}
	return c
}

// auditWith audits with a collector that may have been used before, within a timeout unless that is 0.
func auditWith(w *World, c *collect.Collector, timeout time.Duration) *judge.Report {
	w.Helper()
	ctx := w.Context()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	snapshot, err := c.Collect(ctx)
	if err != nil {
		w.Fatalf("Collect: %v", err)
	}
	return judge.Audit(snapshot, w.Options)
}

// read returns what the sources hold, without asking AWS about it.
func read(w *World) *inventory.Facts {
	w.Helper()
	snapshot, err := newCollector(w).States(w.Context())
	if err != nil {
		w.Fatalf("States: %v", err)
	}
	return snapshot.Facts
}

func stateNames(facts *inventory.Facts) []string { return slices.Sorted(maps.Keys(facts.States)) }

// says fails unless the printed form of a value holds each text.
func says(w *World, value any, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if said := fmt.Sprint(value); !strings.Contains(said, text) {
			w.Errorf("%q is not in: %s", text, said)
		}
	}
}

// hides fails if anything in a report holds a secret.
func hides(w *World, r *judge.Report, secrets ...string) {
	w.Helper()
	for _, secret := range secrets {
		if said := fmt.Sprintf("%+v", *r); strings.Contains(said, secret) {
			w.Errorf("the report shows %q: %s", secret, said)
		}
	}
}

// before runs do before the first request for an action is served.
func before(w *World, action string, do func()) {
	var once sync.Once
	w.Cloud.OnRequest(func(r fakeaws.Request) {
		if r.Action == action {
			once.Do(do)
		}
	})
}
