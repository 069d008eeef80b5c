package rules_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestServiceMismatch(t *testing.T) {
	type estate struct {
		*Link
		provider *Network
		service  *fakeaws.EndpointService
	}
	// The service is another account's. One endpoint to it is behind a group, and one is not.
	build := func(w *World, owner *fakeaws.Region) (estate, *fakeaws.Endpoint) {
		provider := NewNetwork(owner, "10.9")
		balancer := provider.VPC.LoadBalancer("db", provider.A)
		service := owner.EndpointService(balancer)
		w.Store("provider", service.Record("aws_vpc_endpoint_service.db"), balancer.Record("aws_lb.db"))
		bare := w.VPC.Endpoint(service.Name, w.C)
		w.Store("bare", bare.Record("aws_vpc_endpoint.db"))
		return estate{w.StoreLink(w.LinkTo(w.VPC.Endpoint(service.Name, w.A))), provider, service}, bare
	}
	lastStages := func(w *World, r *judge.Report, want ...string) {
		w.Helper()
		w.Equal("paths", len(r.Paths), 2)
		for _, p := range r.Paths {
			var got []string
			for _, s := range p.Stages[slices.IndexFunc(p.Stages, func(s results.Stage) bool { return s.Kind == results.StageEndpoint })+1:] {
				got = append(got, string(s.Kind)+" "+string(s.Status))
			}
			w.Equal("stages after the endpoint", got, want)
		}
	}
	Cases{
		"healthy": func(w *World) {
			build(w, w.Other())
			lastStages(w, w.Quiet(), "endpoint-service ok", "provider-load-balancer ok")
		},
		"deleted, with its consumers in one incident": func(w *World) {
			e, bare := build(w, w.Other())
			e.service.Delete()
			e.Group.SetHealth("unhealthy")
			r := w.Expect(Critical("service-mismatch", e.service.ID), Critical("endpoint-unavailable", e.Endpoint.ID, bare.ID), Critical("target-group-down", e.Group.ID))
			in := w.Incident(r)
			w.Equal("incident", []any{in.Resource, in.Account, in.Title, len(in.Paths)}, []any{e.service.ID, OtherAccount, "api is down: endpoint service aws_vpc_endpoint_service.db is gone", 2})
			lastStages(w, r, "endpoint-service broken")
		},
		"other load balancer of the same name": func(w *World) {
			e, _ := build(w, w.Other())
			e.service.SetBalancers(e.provider.VPC.LoadBalancer("db", e.provider.B))
			w.Expect(Critical("service-mismatch", e.service.ID))
		},
		"a rejection by a sound service is the endpoint's incident": func(w *World) {
			e, _ := build(w, w.Other())
			e.Endpoint.SetState("rejected")
			w.Equal("cause", w.Incident(w.Expect(Critical("endpoint-unavailable", e.Endpoint.ID))).Resource, e.Endpoint.ID)
		},
		"not permitted": func(w *World) {
			e, _ := build(w, w.Other())
			e.service.SetBalancers(e.provider.VPC.LoadBalancer("other", e.provider.B))
			before := w.Audit()
			w.Deny("DescribeVpcEndpointServiceConfigurations")
			after := w.Expect(Gap("access-denied"))
			w.NoneEnded("denied", before, after)
			lastStages(w, after, "endpoint-service unknown")
		},
		"its account is managed by a state, and cannot be reached": func(w *World) {
			e, _ := build(w, w.Stranger())
			w.Store("provider", e.service.Record("aws_vpc_endpoint_service.x"))
			w.Expect(Gap("account-unreachable"))
		},
		"locked": func(w *World) {
			e, _ := build(w, w.Other())
			e.service.SetBalancers(e.provider.VPC.LoadBalancer("other", e.provider.B))
			w.Lock("provider")
			w.Expect(Gap("state-locked"))
		},
		"a service that no state records is not asked about": func(w *World) {
			build(w, w.Stranger())
			w.Bucket.Delete(StateKey("provider"))
			lastStages(w, w.Quiet())
			w.Equal("calls", w.Cloud.Calls("DescribeVpcEndpointServiceConfigurations"), 0)
		},
	}.Run(t)
}
