package topology

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Shadow returns a rule that no state records, and that takes all the requests of a recorded listener or rule to somewhere else. It is nil if there is none.
func (v *Balancing) Shadow(f *Forwarder) *inventory.LiveListenerRule {
	// A default action that forwards nothing is there for other rules to override.
	listener := v.Listener(f.Listener)
	if listener == nil || !strings.HasPrefix(listener.Protocol, "http") || !f.IsRule() && len(f.Forwards) == 0 {
		return nil
	}
	own := &inventory.LiveListenerRule{Priority: math.MaxInt, Forwards: listener.Forwards, Actions: listener.Actions}
	if f.IsRule() {
		if own = v.Rule(f.ARN); own == nil {
			return nil
		}
	}
	rules, _ := evidence.Ask(v.aws, inventory.ListenerRules, inventory.ScopeOfARN(f.ARN), f.Listener)
	for i := range rules {
		other := &rules[i]
		if other.Priority >= own.Priority {
			break
		}
		if _, recorded := slices.BinarySearchFunc(v.forwarders, other.ARN, func(f *Forwarder, arn string) int { return cmp.Compare(f.ARN, arn) }); recorded || !takesAll(other, own) {
			continue
		}
		if slices.ContainsFunc(other.Forwards, func(to inventory.Forward) bool { return to.Weight > 0 && WeightOf(own.Forwards, to.TargetGroup) > 0 }) {
			return nil
		}
		return other
	}
	return nil
}

// takesAll reports whether a rule matches every request that another does.
func takesAll(wide, narrow *inventory.LiveListenerRule) bool {
	return !slices.ContainsFunc(wide.Conditions, func(c inventory.Condition) bool {
		return !matchesEverything(c) && !slices.ContainsFunc(narrow.Conditions, func(other inventory.Condition) bool {
			return strings.EqualFold(c.Field, other.Field) && !slices.ContainsFunc(other.Values, func(value string) bool { return !matchesValue(c, value) })
		})
	})
}

func matchesEverything(c inventory.Condition) bool {
	everything := map[string][]string{"path-pattern": {"*", "/*"}, "host-header": {"*", "*.*"}, "source-ip": {"0.0.0.0/0"}}[c.Field]
	return slices.ContainsFunc(c.Values, func(value string) bool { return slices.Contains(everything, value) })
}

// matchesValue reports whether a condition matches all that another's value does. It knows only a wildcard at either end.
func matchesValue(c inventory.Condition, value string) bool {
	return slices.ContainsFunc(c.Values, func(pattern string) bool {
		start, starts := strings.CutSuffix(pattern, "*")
		end, ends := strings.CutPrefix(pattern, "*")
		wild := !strings.HasSuffix(c.Field, inventory.ByRegex)
		return pattern == value || wild && (starts && strings.HasPrefix(value, start) || ends && strings.HasSuffix(value, end))
	})
}
