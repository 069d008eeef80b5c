package changes

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

func TestEveryRuleHasSuspects(t *testing.T) {
	// No single call causes these.
	without := []string{"subnet-lookup-stale", "tgw-lookup-stale", "target-declared-twice", "target-group-down"}
	for _, rule := range judge.Rules() {
		has := suspectsByRule[rule.ID] != nil || slices.Contains(followsItsCause, rule.ID)
		if rule.Family == results.FamilyAudit && has == slices.Contains(without, rule.ID) {
			t.Errorf("%s has suspects: %t", rule.ID, has)
		}
	}
}

func TestEveryComparedSettingHasItsCall(t *testing.T) {
	ids := map[*inventory.Subject]string{inventory.OfBalancer: "arn:loadbalancer/", inventory.OfBalancerAttributes: "arn:loadbalancer/",
		inventory.OfListener: "arn:listener/", inventory.OfListenerRule: "arn:listener-rule/", inventory.OfTargetGroup: "arn:targetgroup/",
		inventory.OfInstance: "i-1", inventory.OfENI: "eni-1", inventory.OfEndpoint: "vpce-1", inventory.OfDNSSupport: "vpc-1",
		inventory.OfDNSHostnames: "vpc-1", inventory.OfResolverRule: "rslvr-rr-1"}
	for _, s := range inventory.Settings {
		if len(suspectsByRule[s.Rule](finding{results.Finding{Resource: ids[s.Subject], Clue: results.Clue{Setting: s.Name}}})) != 1 {
			t.Errorf("no call changes the %s of a %s", s.Name, s.Subject.Noun)
		}
	}
}
