package awsread

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

const noSuchID = "00000000000000000"

// probe makes up a question for a scope.
type probe func(inventory.Scope) (within, key string)

func probeID(prefix string) probe {
	return func(inventory.Scope) (string, string) { return "", prefix + noSuchID }
}

func probeRoute(inventory.Scope) (within, key string) { return "tgw-rtb-" + noSuchID, "192.0.2.0/24" }

func probeRecord(inventory.Scope) (within, key string) { return "Z" + noSuchID, "example.com" }

func probeListener(s inventory.Scope) (within, key string) {
	_, balancer := probeARN("listener/app")(s)
	return "", balancer + "/" + noSuchID[:16]
}

func probeARN(kind string) probe {
	return func(s inventory.Scope) (string, string) {
		return "", fmt.Sprintf("arn:%s:elasticloadbalancing:%s:%s:%s/enidrift-doctor/%s",
			inventory.Partition(s.Region), s.Region, s.Account, kind, noSuchID[:16])
	}
}

// FailedProbe is an action that could not be used, and the check that needs it.
type FailedProbe struct {
	results.Gap
	Check inventory.Check
}

// Probe tries each of Actions in a scope, and returns those that fail, in the order of their names.
func (s *Session) Probe(ctx context.Context, scope inventory.Scope, checks inventory.Checks) []FailedProbe {
	if _, err := s.scoped(ctx, scope); err != nil {
		return []FailedProbe{{Gap: *gapOf(err, scope)}}
	}
	var mu sync.Mutex
	var failed []FailedProbe
	Parallel(len(topics), topics, func(t topic) {
		if t.probe == nil || checks.Mode(t.check) == inventory.Off {
			return
		}
		within, key := t.probe(scope)
		s.run(ctx, &batch{probing: true, questions: []inventory.Question{{Kind: t.kind, Scope: scope, Within: within, Key: key}},
			record: func(_ inventory.Question, a inventory.Answer) {
				mu.Lock()
				defer mu.Unlock()
				if a.Gap != nil {
					failed = append(failed, FailedProbe{*a.Gap, t.check})
				}
			}})
	})
	slices.SortFunc(failed, func(a, b FailedProbe) int { return cmp.Compare(a.Call, b.Call) })
	return failed
}
