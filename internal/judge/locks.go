package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/words"
)

// holdOverdue decides about the findings that an apply with an overdue lock could explain. That apply may
// have crashed, so an incident that costs a path in use its traffic is reported, and names the lock. The others wait.
func holdOverdue(result *rules.Result, paths *pathSet) {
	outages := map[string]bool{}
	for _, f := range result.Findings {
		if paths.isOutage(f) {
			outages[f.Incident()] = true
		}
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f *rules.Finding) bool {
		ids := append([]string{f.Resource}, f.Related...)
		switch state := result.View.OverdueLock(f.At, ids...); {
		case state == "":
		case outages[f.Incident()]:
			nameLock(f, state, result.View.State(state).LockedSince.UTC().Format("2006-01-02 15:04 MST"))
		default:
			for _, id := range ids {
				result.Unchecked[rules.Subject{Rule: f.Rule.ID, ID: id}] = true
			}
			return true
		}
		return false
	})
}

func nameLock(f *rules.Finding, state, since string) {
	f.Why = cmp.Or(f.Why, f.Message) + fmt.Sprintf(" An apply has held the lock of %s since %s, which is too long to explain this.", state, since)
	f.Advice, f.Command = "Find out whether the apply that locks "+words.Quote(state)+" is still running. If not, release its lock with terraform force-unlock", nil
}
