package paths

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// toEndpoints yields a path for each recorded endpoint, but for those that clients reach only through a group.
func (b *Builder) toEndpoints(fronted map[string]bool) iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		for _, id := range b.EndpointIDs() {
			records := b.EndpointRecords(id)
			i := slices.IndexFunc(records, func(e *inventory.Endpoint) bool {
				return !e.Deposed && e.Scope.Complete() && (len(e.ENIs) > 0 || e.Type == "Gateway")
			})
			if i < 0 || !b.InScope(records[i].Scope) || !b.InFocus(&records[i].Origin, id) {
				continue
			}
			endpoint := topology.Resource{ID: id, Scope: records[i].Scope}
			if records[i].Type == "Gateway" {
				if !yield(b.toGatewayEndpoint(endpoint)) {
					return
				}
				continue
			}
			named := len(b.namesOf(id)) > 0 || b.hasPrivateDNS(endpoint)
			if (named || !fronted[id]) && !yield(b.toEndpoint(endpoint, named)) {
				return
			}
		}
	}
}

// FromEndpoint builds the rest of a path, for traffic that has reached an endpoint on a port.
func (b *Builder) FromEndpoint(endpoint topology.Resource, port int) *Path {
	p := &Path{Resource: endpoint, Kind: results.PathEndpoint}
	b.addService(p, nodeSet{}, p.add(b.endpointStage(endpoint), Flow{}), port)
	return b.finish(p)
}

func (b *Builder) hasPrivateDNS(endpoint topology.Resource) bool {
	live, _ := b.PrivateLink.Endpoint(endpoint)
	return live != nil && live.PrivateDNS || slices.ContainsFunc(b.EndpointRecords(endpoint.ID), func(e *inventory.Endpoint) bool {
		return !e.Deposed && !e.Data && e.PrivateDNS != nil && *e.PrivateDNS
	})
}

func (b *Builder) toEndpoint(endpoint topology.Resource, named bool) *Path {
	p, nodes := &Path{Resource: endpoint, Kind: results.PathEndpoint, InUse: named}, nodeSet{}
	names := append(b.addNames(p, nodes, endpoint.ID, nil), b.addPrivateName(p, endpoint)...)
	names = b.addWayIn(p, nodes, b.Net.IntoEndpoint(endpoint, b.providerPorts(endpoint.ID)), "endpoint "+b.endpointStage(endpoint).Name, Flow{}, names)
	var recorded, current []string
	for _, record := range b.EndpointRecords(endpoint.ID) {
		recorded = append(recorded, record.ENIs...)
	}
	recorded = inventory.Sorted(recorded)
	live, presence := b.PrivateLink.Endpoint(endpoint)
	if live != nil {
		current = live.ENIs
	}
	stage := *b.endpointStage(endpoint)
	var enis []*Node
	for _, id := range inventory.AppendNew(slices.Clone(recorded), current...) {
		pair := ENIPair{Address: b.RecordedAddress(id)}
		if slices.Contains(recorded, id) {
			pair.Recorded = b.RecordedInterface(id)
		}
		if slices.Contains(current, id) {
			pair.Live.ENI = id
			if eni, _ := evidence.Ask(b.AWS, inventory.ENIs, endpoint.Scope, id); eni != nil {
				pair.Live = topology.LiveInterface(eni)
				last := names
				if eni.Primary.IsValid() {
					pair.Address = eni.Primary
					address := newStage(results.StageAddress, eni.Primary.String(), eni.Primary.String())
					address.Within = endpoint.ID
					last = []*Node{p.add(address, Flow{}, names...)}
				}
				enis = append(enis, p.add(b.eniStage(eni, false), Flow{}, last...))
			}
		}
		if presence.Known() {
			stage.ENIs = append(stage.ENIs, pair)
		}
	}
	if len(enis) == 0 {
		enis = names
	}
	b.addService(p, nodes, p.add(&stage, Flow{}, enis...), 0)
	return b.finish(p)
}

// addPrivateName adds the name that private DNS gives an endpoint, if its VPC no longer resolves that.
func (b *Builder) addPrivateName(p *Path, endpoint topology.Resource) []*Node {
	live, _ := b.PrivateLink.Endpoint(endpoint)
	if live == nil || !live.PrivateDNS || !b.includes(p, inventory.CheckDNS) {
		return nil
	}
	var off []*network.Difference
	known := b.AWS.Concluded(func() { off = b.Net.DNSOff(live.VPC) })
	if known && len(off) == 0 {
		return nil
	}
	s := newStage(results.StageDNSName, "private DNS", "its private name").causedBy(off...)
	if s.Within, s.Clients = endpoint.ID, true; len(off) == 0 {
		return []*Node{p.add(s.unknown(), Flow{})}
	}
	effect := fmt.Sprintf("VPC %s has %s off, so the service's usual name does not lead to endpoint %s.", live.VPC, off[0].What, DescribeEndpoint(live))
	return []*Node{p.add(s.broken(off[0].What+" off", effect), Flow{})}
}

// UnavailableEndpoint says why an endpoint in this state carries no traffic, as in "was rejected". It is "" if it does.
func UnavailableEndpoint(state string) string {
	switch state {
	case "pendingacceptance":
		return "is waiting for acceptance"
	case "rejected":
		return "was rejected"
	case "failed", "expired":
		return "has " + state
	}
	return ""
}

// DescribeEndpoint names an endpoint with its service, as in "vpce-1 (execute-api)".
func DescribeEndpoint(live *inventory.LiveEndpoint) string {
	if service := inventory.ServiceName(live.Service); service != "" {
		return fmt.Sprintf("%s (%s)", live.ID, service)
	}
	return live.ID
}

// DescribeVPC names a VPC with its Terraform address, if a state records it.
func DescribeVPC(ix *topology.Index, id string) string {
	if record := ix.VPCRecord(id); record != nil {
		return id + " (" + record.Address + ")"
	}
	return id
}

func (b *Builder) endpointStage(endpoint topology.Resource) *Stage {
	return cached(b.endpointStages, endpoint.ID, func() *Stage {
		s := newStage(results.StageEndpoint, endpoint.ID, endpoint.ID, topology.OriginsOf(b.EndpointRecords(endpoint.ID))...)
		live, presence := b.PrivateLink.Endpoint(endpoint)
		switch {
		case presence == inventory.Absent:
			return s.broken("gone", fmt.Sprintf("Endpoint %s is gone, so its clients cannot reach its service.", endpoint.ID))
		case live == nil:
			return s.unknown()
		}
		s.Name, s.Detail = DescribeEndpoint(live), live.State
		if why := UnavailableEndpoint(live.State); why != "" {
			return s.broken(live.State, fmt.Sprintf("Endpoint %s %s, so it carries no traffic.", s.Name, why))
		}
		if !live.Gateway && len(live.ENIs) == 0 && len(live.Subnets) == 0 {
			return s.broken("no subnets", fmt.Sprintf("Endpoint %s is in no subnet, so it has no address to reach.", s.Name))
		}
		for _, d := range b.Net.SettingDifferences("endpoint-settings-mismatch", endpoint.ID) {
			if d.Standing == network.Declared {
				// Policies are not evaluated.
				s.fail(results.StatusUnknown, "policy changed", "").causedBy(d)
			}
		}
		return s
	})
}

// addService continues a path from an endpoint to its recorded service, and through that service's own paths. port is 0 if any may be used.
func (b *Builder) addService(p *Path, nodes nodeSet, endpoint *Node, port int) {
	record := b.ServiceOfEndpoint(endpoint.ID)
	if record == nil {
		p.End = cmp.Or(p.End, inventory.ServiceOfName(b.serviceOf(endpoint.ID, p)))
	}
	if record == nil || !b.includes(p, inventory.CheckServices) {
		return
	}
	s := newStage(results.StageEndpointService, record.ID, record.ID, &record.Origin)
	service := nodes.add(p, s, Flow{}, endpoint)
	if service.Stage != s {
		return
	}
	switch live, presence := evidence.Ask(b.AWS, inventory.EndpointServices, record.Scope, record.ID); {
	case presence == inventory.Absent:
		s.broken("gone", fmt.Sprintf("Endpoint service %s is gone, so its endpoints carry no traffic.", record.ID))
	case live == nil:
		s.unknown()
	case live.State == "failed" || len(live.Balancers) == 0:
		s.broken(live.State, fmt.Sprintf("Endpoint service %s has no working load balancer, so its endpoints carry no traffic.", record.ID))
	default:
		s.Detail = live.State
		if _, drifted := b.PrivateLink.ServiceDrift(record); drifted {
			s.fail(results.StatusDegraded, "other load balancers",
				fmt.Sprintf("The endpoints of service %s do not reach the load balancers that Terraform recorded.", record.ID))
		}
		for _, arn := range live.Balancers {
			balancer := *b.balancerStage(arn)
			balancer.Kind = results.StageProviderBalancer
			b.addProvider(p, nodes, nodes.add(p, &balancer, Flow{}, service), endpoint.ID, port)
		}
	}
}

// serviceOf returns the service of an endpoint on a path from its record, or from what its targets lead or led to.
func (b *Builder) serviceOf(endpoint string, p *Path) string {
	if records := b.EndpointRecords(endpoint); len(records) > 0 && records[0].Service != "" {
		return records[0].Service
	}
	if p.Group == nil {
		return ""
	}
	for _, t := range p.Group.Targets {
		for _, owner := range []*topology.Owner{t.Now, t.Was} {
			if owner.Endpoint().ID == endpoint && owner.Service != "" {
				return owner.Service
			}
		}
	}
	return ""
}
