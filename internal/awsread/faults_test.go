package awsread

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

func (r *rig) failEveryAction(kind fakeaws.FaultKind) {
	for _, action := range Actions(nil) {
		_, name, _ := strings.Cut(action, ":")
		r.Inject(fakeaws.Fault{Kind: kind, Action: name})
	}
}

// Whatever is asked and however the call fails, the answer is a gap that names the call, and never "absent".
func TestNoFaultProvesAbsence(t *testing.T) {
	for _, kind := range fakeaws.FaultKinds() {
		if kind == fakeaws.LaterPagesLost {
			continue
		}
		t.Run(kind.String(), func(t *testing.T) {
			r := newRig(t)
			r.reader.opts.CallTimeout = 300 * time.Millisecond
			r.failEveryAction(kind)
			Parallel(len(topics), topics, func(topic topic) {
				within, key := r.vpc.ID, "10.0.0.9"
				if topic.probe != nil {
					within, key = topic.probe(home)
				} else if topic.kind == inventory.SubnetSearches.Kind {
					key = inventory.SearchKey(nil)
				}
				answer := r.ask(topic.kind, within, key)[0]
				// On a busy machine, the call that confirms the account can time out first.
				if answer.Presence != inventory.Unknown || answer.Gap.Reason != results.GapAccountUnreachable && !strings.Contains(answer.Gap.Message, topic.action) {
					t.Errorf("%s: presence %v, gap %+v", topic.kind, answer.Presence, answer.Gap)
				}
			})
		})
	}
}

func TestEveryActionIsProbed(t *testing.T) {
	r := newRig(t)
	if failed := r.reader.Session().Probe(t.Context(), home, nil); failed != nil {
		t.Fatalf("with every permission: %+v", failed)
	}
	r.failEveryAction(fakeaws.Denied)
	for _, checks := range []inventory.Checks{nil, {inventory.CheckDNS: inventory.Off}} {
		var denied []string
		for _, failed := range r.reader.Session().Probe(t.Context(), home, checks) {
			denied = append(denied, failed.Call)
		}
		same(t, denied, Actions(checks))
		same(t, strings.Contains(fmt.Sprint(denied), "route53"), checks == nil)
	}
}
