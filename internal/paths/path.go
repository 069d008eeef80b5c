// Package paths builds the graph of stages that a request passes through, and works out whether it gets through.
// A stage's status comes from live facts alone, so that it does not depend on which rules have run.
package paths

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Path is what a request passes through.
type Path struct {
	// Resource is the group, endpoint or route that the path is built around.
	topology.Resource
	Kind results.PathKind
	// InUse is set if a listener forwards to it, a subnet or gateway uses its route table, or a DNS name leads to it.
	InUse bool
	// Nodes are in the order of a request: each comes after those that lead to it, and beside its alternatives.
	Nodes []*Node
	// Group is set for a path through a target group.
	Group *topology.TargetGroup
	// Balancers holds the ARNs of its own load balancers.
	Balancers []string
	// End names where it leaves what can be seen, if it does.
	End string
	// LeftOut lists the checks that are off, and whose stages the path therefore lacks.
	LeftOut []inventory.Check

	Status results.Status
	// Obstacles holds the stages that give a broken or degraded path its status, in order.
	Obstacles []*Node
	// outage says who cannot reach what. It is set only for a broken path in use.
	outage string
	// index gives its stages their names.
	index *topology.Index
}

// Key names a stage, so that a finding can say which one it is about.
type Key = network.Key

// KeyOf returns the key of the stage that a resource is.
func KeyOf(id string) Key { return Key{ID: id} }

// TargetKey returns the key of a group's target. Addresses repeat between VPCs.
func TargetKey(g *topology.TargetGroup, t *topology.Target) Key {
	return Key{Within: g.ARN, ID: t.String()}
}

// SubnetKey returns the key of a subnet as the user of a route table.
func SubnetKey(table, subnet string) Key { return Key{Within: table, ID: subnet} }

// Stage is one live thing on a path. Paths can share a Stage, so it does not change once it is on one.
type Stage struct {
	Kind results.StageKind
	Key
	Name   string
	Status results.Status
	// Detail is a few words on its status.
	Detail string
	// Effect is a sentence on what it does to traffic, if it is broken or degraded.
	Effect string
	// Origins lists where Terraform records it, up to maxOrigins.
	Origins []*inventory.Origin
	// ENIs sets the recorded ENIs of a target or an endpoint against the live ones.
	ENIs []ENIPair
	// Members is set for a stage that stands for many alternatives which many paths share, such as a load balancer's names.
	Members []*Stage
	worst   *Stage
	// Also holds the keys of other things that are at fault in this stage, such as a target's detached ENI.
	Also []Key
	// Clients is set if it stands for a whole VPC or subnet of clients, who are cut off if it is broken.
	Clients bool
	// CutsOff is set if it cuts such clients off though it is only degraded.
	CutsOff bool
	// AsRecorded is set if configuration closes it, and no difference from the states accounts for that.
	AsRecorded bool
	// Firewall is the step that closes a way. It is the zero value if that is secret, and for any other stage.
	Firewall reach.Step
}

// ENIPair is the ENI of one address, as recorded and as it is now.
type ENIPair struct {
	Address        netip.Addr
	Recorded, Live results.Interface
}

// Faulty reports whether traffic is lost at the stage, or gets through only by a failover.
func (s *Stage) Faulty() bool { return s.Status.Rank() >= results.StatusDegraded.Rank() }

// FirstFault returns the stage itself or, if it has members, the first of the worst.
func (s *Stage) FirstFault() *Stage { return cmp.Or(s.worst, s) }

// Held reports whether an apply holds the lock of a state that records the stage.
func (s *Stage) Held(facts *inventory.Facts) bool {
	return slices.ContainsFunc(s.Origins, func(o *inventory.Origin) bool { return !facts.States[o.State].Audited })
}

func (s *Stage) fail(status results.Status, detail, effect string) *Stage {
	s.Status, s.Detail, s.Effect = status, detail, effect
	return s
}

func (s *Stage) broken(detail, effect string) *Stage {
	return s.fail(results.StatusBroken, detail, effect)
}

func (s *Stage) unknown() *Stage { return s.fail(results.StatusUnknown, "not checked", "") }

// maxOrigins keeps a resource that a thousand states look up from repeating them all on each of its paths.
const maxOrigins = 10

// newStage returns a stage that is OK.
func newStage(kind results.StageKind, id, name string, origins ...*inventory.Origin) *Stage {
	if len(origins) > maxOrigins {
		managed := slices.DeleteFunc(slices.Clone(origins), func(o *inventory.Origin) bool { return o.Data })
		origins = slices.Clone(inventory.AppendNew(managed[:min(len(managed), maxOrigins)], origins[:maxOrigins]...)[:maxOrigins])
	}
	return &Stage{Kind: kind, Key: KeyOf(id), Name: name, Status: results.StatusOK, Origins: origins}
}

// Node is a stage in its place on one path.
type Node struct {
	*Stage
	// Hops lead to it. A node with none is where clients start, and one that no hop leaves is something that answers.
	Hops []Hop
	// Idle is set if it is meant to pass no traffic on, as a listener that gives the group a weight of 0 is.
	Idle bool
	// Breaks is set if the path is broken here: no request gets past it or its alternatives.
	Breaks bool

	// column orders the nodes. Those of one column are alternatives.
	column, position int
	leadsOn          bool
	// cut counts, from 1, which of the path's breaks it belongs to.
	cut int
}

// InColumnOf reports whether two nodes are alternatives of one kind.
func (n *Node) InColumnOf(other *Node) bool { return n.column == other.column }

// Beside reports whether two faulty nodes of a path are part of the same break or, if they break nothing, in the same column.
func (n *Node) Beside(other *Node) bool {
	return n.cut == other.cut && (n.Breaks || n.InColumnOf(other))
}

// CompareFaults orders the faulty nodes of a path: those that break it first, and then as a request meets them.
func CompareFaults(a, b *Node) int {
	return cmp.Or(cmp.Compare(cmp.Or(a.cut, math.MaxInt), cmp.Or(b.cut, math.MaxInt)), cmp.Compare(a.position, b.position))
}

// Hop is a step from one stage to the next.
type Hop struct {
	From *Node
	Flow
}

// Flow is the traffic on a hop. The zero Flow is any traffic, or a step that carries none, such as from a name to what it stands for.
type Flow struct {
	Protocol string
	Port     int
}

// columnOrder is the order of a request.
var columnOrder = []results.StageKind{
	results.StageDNSName, results.StageLoadBalancer, results.StageWayIn, results.StageListener, results.StageTargetGroup, results.StageWay, results.StageTarget,
	results.StageAddress, results.StageENI, results.StageOwner, results.StageEndpointService, results.StageProviderBalancer, results.StageProviderPath,
	results.StageSubnet, results.StageRouteTable, results.StageRoute, results.StageNextHop,
	results.StageTransitAttachment, results.StageTransitAssociation, results.StageTransitRoute, results.StageWayOn,
}

// add puts a stage on the path, after some nodes.
func (p *Path) add(s *Stage, flow Flow, after ...*Node) *Node {
	n := &Node{Stage: s, column: slices.Index(columnOrder, s.Kind.Column())}
	n.follow(flow, after...)
	p.Nodes = append(p.Nodes, n)
	return n
}

// follow adds a hop from each of some nodes.
func (n *Node) follow(flow Flow, earlier ...*Node) {
	for _, from := range earlier {
		from.leadsOn, n.Hops = true, append(n.Hops, Hop{from, flow})
	}
}

// nodeSet keeps a path from having a stage twice.
type nodeSet map[Key]*Node

// add is Path.add, unless the set has the stage. It then only adds the hops.
func (set nodeSet) add(p *Path, s *Stage, flow Flow, after ...*Node) *Node {
	if set[s.Key] == nil {
		set[s.Key] = p.add(s, flow)
	}
	set[s.Key].follow(flow, after...)
	return set[s.Key]
}

// Columns returns the runs of nodes that are alternatives of one kind.
func (p *Path) Columns() (columns [][]*Node) {
	for rest := p.Nodes; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(n *Node) bool { return n.column != rest[0].column })
		if end < 0 {
			end = len(rest)
		}
		columns, rest = append(columns, rest[:end]), rest[end:]
	}
	return columns
}

func (p *Path) sortNodes() {
	slices.SortStableFunc(p.Nodes, func(a, b *Node) int { return cmp.Compare(a.column, b.column) })
	for i, n := range p.Nodes {
		n.position = i
	}
}

// maxAlternatives is how many alternatives that other paths share stand on a path one by one.
const maxAlternatives = 8

// bundle returns stages as they are if they are few, and otherwise one stage that stands for them.
// Hundreds of paths can share hundreds of names or routes, and must not each hold them all.
func bundle(id string, stages []*Stage) []*Stage {
	if len(stages) <= maxAlternatives {
		return stages
	}
	all := newStage(stages[0].Kind, id, stages[0].Name+" and others")
	all.Within, all.Members, all.Status = string(all.Kind), stages, StatusOf(stages)
	all.worst = slices.MaxFunc(stages, func(a, b *Stage) int { return cmp.Compare(a.Status.Rank(), b.Status.Rank()) })
	all.Detail, all.Effect = all.worst.Detail, Effects(stages)
	return []*Stage{all}
}
