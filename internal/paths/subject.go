package paths

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Subject is what people would say is down if a path were.
type Subject struct {
	// Noun and Name say which resource it is named after, as "target group" and "api" do.
	Noun, Name string
	// phrase can start a sentence.
	phrase string
	kind   subjectKind
}

// subjectKind orders subjects, the best known first.
type subjectKind int

const (
	wholeHost subjectKind = iota
	partOfHost
	namelessService
	endpointAccess
	routedTraffic
)

func (s Subject) String() string { return s.phrase }

// IsHost reports whether the subject is a bare host name.
func (s Subject) IsHost() bool { return s.kind == wholeHost }

// HostSubject returns the subject that a DNS name is.
func HostSubject(name string) Subject { return Subject{"DNS record", name, name, wholeHost} }

// Distinct sorts subjects, the best known first, and drops repeats.
func Distinct(subjects []Subject) []Subject {
	slices.SortFunc(subjects, func(a, b Subject) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.phrase, b.phrase)) })
	return slices.Compact(subjects)
}

// Subjects returns what depends on the path. There is at least one.
func (p *Path) Subjects(ix *topology.Index) []Subject {
	var hosts []Subject
	for _, n := range p.Nodes {
		if n.Kind != results.StageDNSName || n.Within == p.ID {
			continue
		}
		if n.Members == nil {
			hosts = append(hosts, HostSubject(n.Name))
		}
		for _, member := range n.Members {
			hosts = append(hosts, HostSubject(member.Name))
		}
	}
	own := p.ownSubject(ix)
	switch {
	case len(hosts) == 0:
		return []Subject{own}
	case p.sharesItsHosts(ix):
		// The name still answers for the load balancer's other groups.
		own.phrase, own.kind = own.phrase+" at "+hosts[0].Name, partOfHost
		return []Subject{own}
	}
	return hosts
}

// ownSubject names a path without its host names.
func (p *Path) ownSubject(ix *topology.Index) Subject {
	named := func(kind results.StageKind) *Node {
		return p.Nodes[max(0, slices.IndexFunc(p.Nodes, func(n *Node) bool { return n.Kind == kind }))]
	}
	switch p.Kind {
	case results.PathTargetGroup:
		// Modules often let Terraform generate a group's own name.
		return Subject{"target group", p.Group.Name, cmp.Or(ix.NameTag(p.ID), p.Group.Name), namelessService}
	case results.PathListener:
		name := named(results.StageListener).Name
		return Subject{"listener", name, name, namelessService}
	case results.PathEndpoint:
		name := EndpointName(ix, p.ID, "")
		phrase := "Access to " + name
		// Many VPCs have an endpoint for the same service.
		if vpc := ix.VPCOf(p.ID); vpc != "" && ix.NameTag(p.ID) == "" {
			phrase += " from " + ix.NameOf(vpc)
		}
		return Subject{"endpoint", name, phrase, endpointAccess}
	case results.PathRoute:
	}
	table, destination := ix.NameOf(named(results.StageRouteTable).ID), named(results.StageRoute).Name
	return Subject{"route", "to " + destination + " in " + table, "Traffic from " + table + " to " + destination, routedTraffic}
}

// sharesItsHosts reports whether the path's load balancers are recorded to send some requests for its names to another group.
func (p *Path) sharesItsHosts(ix *topology.Index) bool {
	for _, arn := range p.Balancers {
		all := ix.ForwardersOfBalancer(arn)
		for _, own := range all {
			if own.ARN != p.ID && topology.WeightOf(own.Forwards, p.ID) == 0 {
				continue
			}
			if slices.ContainsFunc(all, func(other *topology.Forwarder) bool {
				sameHost := len(own.Hosts) == 0 || len(inventory.Without(own.Hosts, other.Hosts)) < len(own.Hosts)
				return sameHost && slices.ContainsFunc(other.Forwards, func(f inventory.Forward) bool { return f.Weight > 0 && f.TargetGroup != p.ID })
			}) {
				return true
			}
		}
	}
	return false
}

// EndpointName returns an endpoint's Name tag, or else the AWS service that it is for. service stands in if no state records that.
func EndpointName(ix *topology.Index, id, service string) string {
	if records := ix.EndpointRecords(id); len(records) > 0 {
		service = cmp.Or(inventory.ServiceName(records[0].Service), service)
	}
	if strings.HasPrefix(service, "vpce-svc-") {
		// A private service's name is only another ID.
		service = ""
	}
	return cmp.Or(ix.NameTag(id), service, ix.NameOf(id))
}
