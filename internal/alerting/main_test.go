package alerting

import (
	"flag"
	"testing"
)

// TestMain makes the property tests repeatable. Pass -rapid.seed=0 for a random seed, and -rapid.checks for more sequences.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "10", "rapid.steps": "30", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	m.Run()
}
