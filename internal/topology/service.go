package topology

import (
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// ServiceOfEndpoint returns the record of the endpoint service that a recorded endpoint connects to, or nil if no state manages it.
func (ix *Index) ServiceOfEndpoint(endpoint string) *inventory.EndpointService {
	for _, record := range ix.endpoints[endpoint] {
		for _, service := range ix.services[inventory.ServiceOfName(record.Service)] {
			if !service.Deposed && service.Scope.Complete() {
				return service
			}
		}
	}
	return nil
}

// ServiceDrift reports whether a recorded endpoint service is known to be gone,
// in which case live is nil, or to have other load balancers.
func (v *PrivateLink) ServiceDrift(record *inventory.EndpointService) (live *inventory.LiveEndpointService, drifted bool) {
	live, presence := evidence.Ask(v.aws, inventory.EndpointServices, record.Scope, record.ID)
	return live, presence == inventory.Absent ||
		live != nil && record.Balancers != nil && !slices.Equal(inventory.Sorted(slices.Clone(record.Balancers)), live.Balancers)
}

// ServiceOfBalancer returns the ID of a recorded endpoint service that sends its traffic to a load balancer, or "".
func (ix *Index) ServiceOfBalancer(balancer string) string { return ix.serviceOfBalancer[balancer] }
