package reconcile_test

import (
	"testing"
)

func TestEndpointUnavailable(t *testing.T) {
	all := cases{}
	for state, want := range map[string]func(string, ...string) outcome{
		"failed": critical, "rejected": critical, "expired": critical, "Rejected": critical, "pendingAcceptance": warning,
		"pending": nil, "available": nil,
	} {
		all[state] = func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.SetState(state)
			if want == nil {
				w.quiet()
			} else {
				w.expect(want("endpoint-unavailable", e.ID))
			}
		}
	}
	all.run(t)
}
