package topology

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// recordedService returns the record of the endpoint service that a recorded endpoint connects to, or nil if no state manages it.
func (v *View) recordedService(endpoint string) *inventory.EndpointService {
	for _, record := range v.endpoints[endpoint] {
		for _, service := range v.services[inventory.ServiceOfName(record.Service)] {
			if !service.Deposed && service.Scope.Complete() {
				return service
			}
		}
	}
	return nil
}

// ServiceDrift reports whether a recorded endpoint service is known to be gone,
// in which case live is nil, or to have other load balancers.
func (v *View) ServiceDrift(record *inventory.EndpointService) (live *inventory.LiveEndpointService, drifted bool) {
	live, presence := Ask(v, inventory.EndpointServices, record.Scope, record.ID)
	return live, presence == inventory.Absent ||
		live != nil && record.Balancers != nil && !slices.Equal(inventory.Sorted(slices.Clone(record.Balancers)), live.Balancers)
}

// ServiceCause returns the endpoint service behind a cause that is one of its
// endpoints, if that service has drifted. It returns any other cause as it is.
func (v *View) ServiceCause(cause Resource) Resource {
	if record := v.recordedService(cause.ID); record != nil && record.Auditable() {
		v.Optionally(func() {
			if _, drifted := v.ServiceDrift(record); drifted {
				cause = Resource{record.ID, record.Scope}
			}
		})
	}
	return cause
}

// BehindService reports whether a recorded endpoint service sends its traffic to a load balancer.
func (v *View) BehindService(balancer string) bool {
	return slices.ContainsFunc(v.EndpointServices, func(s inventory.EndpointService) bool {
		return !s.Deposed && slices.Contains(s.Balancers, balancer)
	})
}

// addServices continues a path from its endpoints to their recorded services and those services' load balancers.
func (v *View) addServices(p *Path) {
	var services, balancers []Stage
	for _, endpoint := range p.Stages {
		record := v.recordedService(endpoint.ID)
		if record == nil {
			continue
		}
		s := Stage{Kind: StageEndpointService, ID: record.ID, Name: record.ID, Status: OK, After: endpoint.ID, Origins: originsOf(v.services[record.ID])}
		switch live, presence := Ask(v, inventory.EndpointServices, record.Scope, record.ID); {
		case presence == inventory.Absent:
			s.Status, s.Detail = Broken, "gone"
			s.Impact = fmt.Sprintf("Endpoint service %s is gone, so its endpoints carry no traffic.", record.ID)
		case live == nil:
			s.Status, s.Detail = Unknown, notChecked
		case live.State == "failed" || len(live.Balancers) == 0:
			s.Status, s.Detail = Broken, live.State
			s.Impact = fmt.Sprintf("Endpoint service %s has no working load balancer, so its endpoints carry no traffic.", record.ID)
		default:
			s.Detail = live.State
			for _, arn := range live.Balancers {
				balancer := v.balancerStage(StageProviderBalancer, arn)
				balancer.After = record.ID
				balancers = addStage(balancers, balancer)
			}
		}
		services = addStage(services, s)
	}
	p.Stages = append(append(p.Stages, services...), balancers...)
}
