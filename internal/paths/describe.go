package paths

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// Impact says what the path's obstacles do to traffic. It is "" if it has none.
func (p *Path) Impact() string {
	stages := make([]*Stage, len(p.Obstacles))
	for i, n := range p.Obstacles {
		stages[i] = n.Stage
	}
	return words.Join(" ", Effects(stages), p.outage)
}

// Outage says who cannot reach what, by the names that people use. It is "" unless the path is in use and broken.
func (p *Path) Outage() string { return p.outage }

// maxEffects is how many stages an impact describes.
const maxEffects = 3

// Effects says what the faulty ones among some stages do to traffic.
func Effects(stages []*Stage) string {
	var said []string
	others := 0
	for _, s := range stages {
		switch {
		case !s.Faulty() || slices.Contains(said, s.Effect):
		case len(said) < maxEffects:
			said = append(said, s.Effect)
		default:
			others++
		}
	}
	if others > 0 {
		said = append(said, fmt.Sprintf("Other stages that are broken or degraded: %d.", others))
	}
	return words.Join(" ", said...)
}

// unnamed holds the kinds of stage that a path's name leaves out, since people do not know them by name.
var unnamed = []results.StageKind{results.StageTarget, results.StageAddress, results.StageENI, results.StageSubnet,
	results.StageWayIn, results.StageWay, results.StageWayOn, results.StageProviderPath}

// Name gives the path by the names that people use, as in "api.corp.internal > internal:443 > api".
func (p *Path) Name() string {
	var parts []string
	columns := slices.DeleteFunc(p.Columns(), func(column []*Node) bool { return slices.Contains(unnamed, column[0].Kind) })
	for i, column := range columns {
		kind := column[0].Kind
		// A listener's name includes its load balancer's.
		if kind == results.StageLoadBalancer && i+1 < len(columns) && columns[i+1][0].Kind == results.StageListener {
			continue
		}
		name := p.nameOf(column[0].Stage)
		if column[0].Members == nil && slices.ContainsFunc(column, func(n *Node) bool { return n.Name != column[0].Name }) {
			name += " and others"
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, " > ")
}

// nameOf puts a resource's name in the place of its ID.
func (p *Path) nameOf(s *Stage) string {
	if p.index == nil || s.ID == "" {
		return s.Name
	}
	return strings.Replace(s.Name, s.ID, p.index.NameOf(s.ID), 1)
}

// maxNamedServices keeps a group of many instances from filling a sentence.
const maxNamedServices = 2

// outageOf says who cannot reach what along a broken path to a group or an endpoint.
func (b *Builder) outageOf(p *Path) string {
	var hosts, balancers, services []string
	var vpc string
	for _, n := range p.Nodes {
		switch {
		case n.Kind == results.StageDNSName:
			hosts = inventory.AppendNew(hosts, n.Name)
		case len(services) > maxNamedServices:
		case n.Kind == results.StageOwner:
			services = inventory.AppendNew(services, n.Name)
		case n.Kind == results.StageEndpoint || n.Kind == results.StageNextHop:
			vpc = b.VPCOf(n.ID)
			if service := inventory.ServiceName(b.serviceOf(n.ID, p)); service != "" {
				services = inventory.AppendNew(services, service)
			}
		}
	}
	if g := p.Group; g != nil {
		if p.Obstacles[0].Kind == results.StageTarget && g.FailsOpen() {
			return ""
		}
		if vpc == "" && g.Live != nil {
			vpc = g.Live.VPC
		}
	}
	for _, arn := range p.Balancers {
		balancers = append(balancers, "`"+inventory.BalancerName(arn)+"`")
	}
	parts := []string{"Requests"}
	if len(hosts) > 0 {
		parts = append(parts, "to", words.Few(hosts))
	}
	if len(balancers) > 0 {
		parts = append(parts, "through load balancer", words.Few(balancers))
	}
	if p.Kind == results.PathListener {
		return strings.Join(parts, " ") + " do not get their recorded answer."
	}
	if len(services) == 0 || len(services) > maxNamedServices {
		services = []string{"their targets"}
	}
	parts = append(parts, "cannot reach", words.Series(services))
	if vpc != "" {
		parts = append(parts, "in", DescribeVPC(b.Index, vpc))
	}
	return strings.Join(parts, " ") + "."
}

// IsLedTo reports whether a recorded DNS record or an endpoint service leads to the path. Private DNS does not count.
func (p *Path) IsLedTo(ix *topology.Index) bool {
	return slices.ContainsFunc(p.Nodes, func(n *Node) bool { return n.Kind == results.StageDNSName && n.Within != p.ID }) ||
		slices.ContainsFunc(p.Balancers, func(arn string) bool { return ix.ServiceOfBalancer(arn) != "" })
}
