package paths

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// provided is a provider's own path from one of its load balancers on, as one stage.
type provided struct {
	*Stage
	ports []int
}

// providerStages returns a stage for each group that a service's load balancer is recorded with.
func (b *Builder) providerStages(balancer string) []provided {
	if stages, built := b.provided[balancer]; built {
		return stages
	}
	// Services can front each other's endpoints, even in a ring.
	b.provided[balancer] = nil
	var stages []provided
	for _, arn := range b.GroupsOfBalancer(balancer) {
		p := b.throughGroup(b.Groups.Get(arn), balancer)
		if !p.InUse {
			continue
		}
		s := provided{Stage: newStage(results.StageProviderPath, arn, p.Name(), p.Group.Origins...)}
		if s.Within, s.Status = balancer, p.Status; len(p.Obstacles) > 0 {
			first := p.Obstacles[0]
			s.Detail, s.Effect = first.Name+": "+first.Detail, first.Effect
		}
		for _, n := range p.Obstacles[:min(len(p.Obstacles), maxAlternatives)] {
			s.Also = append(append(s.Also, n.Key), n.Also...)
		}
		for _, f := range b.ForwardersOfGroup(arn) {
			s.ports = append(s.ports, f.Port)
		}
		stages = append(stages, s)
	}
	b.provided[balancer] = stages
	return stages
}

// addProvider continues a consumer's path from the provider's load balancer. port is the one that the consumer uses, or 0 for any.
func (b *Builder) addProvider(p *Path, nodes nodeSet, balancer *Node, endpoint string, port int) {
	if balancer.Status == results.StatusBroken || !b.includes(p, inventory.CheckListeners) {
		return
	}
	stages := b.providerStages(balancer.ID)
	if onPort := slices.DeleteFunc(slices.Clone(stages), func(s provided) bool { return !slices.Contains(s.ports, port) }); len(onPort) > 0 {
		stages = onPort
	}
	for _, s := range stages {
		own := *s.Stage
		if own.Faulty() {
			own.Effect += " Endpoint " + endpoint + " is one of its consumers."
		}
		nodes.add(p, &own, Flow{}, balancer)
	}
}

// providerPorts returns what the recorded listeners behind an endpoint's service take.
func (b *Builder) providerPorts(endpoint string) (ports []inventory.Service) {
	for _, arn := range cmp.Or(b.ServiceOfEndpoint(endpoint), &inventory.EndpointService{}).Balancers {
		for _, f := range b.ForwardersOfBalancer(arn) {
			if f.Port != 0 && f.Protocol != "udp" {
				ports = inventory.AppendNew(ports, inventory.Port("tcp", f.Port))
			}
		}
	}
	return ports
}
