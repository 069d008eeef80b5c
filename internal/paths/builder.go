package paths

import (
	"iter"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Builder builds the paths of one pass over the facts. It keeps the stages that paths share, and no path.
type Builder struct {
	*topology.View
	Net   *network.Network
	names *nameIndex
	// endpointStages and balancerStages are by ID, userStages by route table, and transitStages by table and destination.
	endpointStages, balancerStages map[string]*Stage
	userStages, transitStages      map[string][]*Stage
	// provided holds the paths behind the load balancers of endpoint services.
	provided map[string][]provided
}

// NewBuilder returns a builder. Call it once the rules have run, since it builds paths through the groups that they looked at.
func NewBuilder(net *network.Network) *Builder {
	return &Builder{View: net.View, Net: net, provided: map[string][]provided{}, endpointStages: map[string]*Stage{}, balancerStages: map[string]*Stage{},
		userStages: map[string][]*Stage{}, transitStages: map[string][]*Stage{}}
}

// All yields every path in this run's scope, healthy or not.
func (b *Builder) All() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		fronted := map[string]bool{}
		for _, g := range b.Groups.Audited() {
			if !b.Groups.OnPath(g) {
				continue
			}
			for _, endpoint := range g.Fronts {
				fronted[endpoint.ID] = true
			}
			if !yield(b.ThroughGroup(g)) {
				return
			}
		}
		for _, paths := range []iter.Seq[*Path]{b.toListeners(), b.toEndpoints(fronted), b.alongRoutes()} {
			for p := range paths {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// Elsewhere returns the paths through an endpoint or a next hop that are another shard's to report.
// What a fault costs must not depend on how the work is divided.
func (b *Builder) Elsewhere(r topology.Resource) (found []*Path) {
	for _, route := range b.RoutesToHop(r.ID) {
		if route.Scope.Complete() && !b.InScope(route.Scope) && b.runs(inventory.CheckRoutes) {
			if p := b.alongRoute(topology.RouteID(route.Table, route.Destination)); p != nil {
				found = append(found, p)
			}
		}
	}
	if !strings.HasPrefix(r.ID, "vpce-") || len(b.EndpointRecords(r.ID)) == 0 || b.endpointStage(r).Status != results.StatusBroken {
		return found
	}
	for _, arn := range b.Groups.Targeting(r) {
		if !b.InScope(inventory.ScopeOfARN(arn)) {
			found = append(found, b.ThroughGroup(b.Groups.Get(arn)))
		}
	}
	return found
}

func (b *Builder) runs(check inventory.Check) bool {
	return b.Facts.Checks.Mode(check) != inventory.Off
}

// includes reports whether a path is to have the stages of a check, and notes it on the path if not.
func (b *Builder) includes(p *Path, check inventory.Check) bool {
	if !b.runs(check) {
		p.LeftOut = inventory.AppendNew(p.LeftOut, check)
	}
	return b.runs(check)
}

func (b *Builder) finish(p *Path) *Path {
	p.index = b.Index
	p.settle()
	if p.Status == results.StatusBroken && p.InUse && p.Kind != results.PathRoute {
		p.outage = b.outageOf(p)
	}
	return p
}

// cached returns the value for a key, and makes it the first time.
func cached[K comparable, V any](cache map[K]V, key K, build func() V) V {
	value, found := cache[key]
	if !found {
		value = build()
		cache[key] = value
	}
	return value
}
