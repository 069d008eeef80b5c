package awsread

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

const noSuchID = "00000000000000000"

func probeID(prefix string) func(inventory.Scope) (string, string) {
	return func(inventory.Scope) (string, string) { return "", prefix + noSuchID }
}

func probeRoute(inventory.Scope) (within, key string) { return "tgw-rtb-" + noSuchID, "192.0.2.0/24" }

func probeARN(kind string) func(inventory.Scope) (string, string) {
	return func(s inventory.Scope) (string, string) {
		return "", fmt.Sprintf("arn:%s:elasticloadbalancing:%s:%s:%s/enidrift-doctor/%s",
			inventory.Partition(s.Region), s.Region, s.Account, kind, noSuchID[:16])
	}
}

// Probe tries each of Actions in a scope, and returns a gap for each that fails.
func (s *Session) Probe(ctx context.Context, scope inventory.Scope) []inventory.Gap {
	var questions []inventory.Question
	for kind, source := range sources {
		if source.probe != nil {
			within, key := source.probe(scope)
			questions = append(questions, inventory.Question{Kind: kind, Scope: scope, Within: within, Key: key})
		}
	}
	live := inventory.Live{}
	s.Answer(ctx, questions, live, func(int) {})

	var gaps []inventory.Gap
	for _, answer := range live {
		if answer.Gap != nil {
			gaps = inventory.AppendNew(gaps, *answer.Gap)
		}
	}
	slices.SortFunc(gaps, func(a, b inventory.Gap) int { return cmp.Compare(a.Call, b.Call) })
	return gaps
}
