package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
)

func TestEndpointUnavailable(t *testing.T) {
	all := Cases{}
	for state, want := range map[string]func(string, ...string) Outcome{
		"failed": Critical, "rejected": Critical, "expired": Critical, "Rejected": Critical, "pendingAcceptance": Warning,
		"pending": nil, "available": nil,
	} {
		all[state] = func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.SetState(state)
			if want == nil {
				w.Quiet()
			} else {
				w.Expect(want("endpoint-unavailable", e.ID))
			}
		}
	}
	all.Run(t)
}
