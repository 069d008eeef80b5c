package fakeaws

import "slices"

// EndpointService is an endpoint service. Only its owner sees it.
type EndpointService struct {
	Meta
	Name string // what VPC.Endpoint takes to connect to it

	state     string
	balancers []*LoadBalancer
}

// EndpointService creates a service in front of the load balancers.
func (g *Region) EndpointService(balancers ...*LoadBalancer) *EndpointService {
	defer g.cloud.lock()()
	s := &EndpointService{Meta: g.newPartMeta("vpce-svc", "vpc-endpoint-service"), state: "Available", balancers: slices.Clone(balancers)}
	s.Name = "com.amazonaws.vpce." + g.Name + "." + s.ID
	g.services.add(s)
	return s
}

// SetBalancers replaces the load balancers.
func (s *EndpointService) SetBalancers(balancers ...*LoadBalancer) *EndpointService {
	defer s.lock()()
	s.balancers = slices.Clone(balancers)
	return s
}

// SetState sets the state in its wire spelling, such as "Failed", and changes nothing else.
func (s *EndpointService) SetState(state string) *EndpointService {
	defer s.lock()()
	s.state = state
	return s
}

// Delete removes the service and, as AWS would first demand, rejects its endpoints in every account.
func (s *EndpointService) Delete() {
	defer s.lock()()
	s.Owner.services.remove(s)
	for _, g := range s.Owner.cloud.regions {
		for _, e := range g.endpoints.all {
			if e.Service == s.Name {
				e.state = "rejected"
			}
		}
	}
}

var serviceKind = kind[*EndpointService]{
	list: "serviceConfigurationSet", idParam: "ServiceId", idFilter: "service-id", notFound: "InvalidVpcEndpointServiceId.NotFound",
	filters: map[string]attribute[*EndpointService]{"service-name": single(func(s *EndpointService) string { return s.Name })},
	write: func(d *document, s *EndpointService, viewer *Region) {
		d.text("serviceId", s.ID)
		d.text("serviceName", s.Name)
		d.text("serviceState", s.state)
		d.flag("acceptanceRequired", false)
		d.texts("networkLoadBalancerArnSet", "item", idsOf(s.balancers))
		d.tags(&s.Meta, viewer)
	},
}
