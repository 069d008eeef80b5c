package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Status says whether a path or a stage carries traffic. Its values are those of reconcile.Status.
type Status string

// The statuses of paths and stages.
const (
	OK       Status = "ok"
	Unknown  Status = "unknown"
	Degraded Status = "degraded"
	Broken   Status = "broken"
)

// Rank orders statuses from OK up to Broken.
func (s Status) Rank() int { return slices.Index([]Status{OK, Unknown, Degraded, Broken}, s) }

// PathKind says what a path is built around. Its values are those of reconcile.PathKind.
type PathKind string

// The kinds of path.
const (
	PathTargetGroup PathKind = "target-group"
	PathEndpoint    PathKind = "endpoint"
	PathRoute       PathKind = "route"
)

// StageKind says what sort of thing a stage is. Its values are those of reconcile.StageKind.
type StageKind string

// The kinds of stage.
const (
	StageDNSName          StageKind = "dns-name"
	StageLoadBalancer     StageKind = "load-balancer"
	StageListener         StageKind = "listener"
	StageTargetGroup      StageKind = "target-group"
	StageTarget           StageKind = "target"
	StageAddress          StageKind = "address"
	StageENI              StageKind = "eni"
	StageEndpoint         StageKind = "endpoint"
	StageOwner            StageKind = "owner"
	StageEndpointService  StageKind = "endpoint-service"
	StageProviderBalancer StageKind = "provider-load-balancer"

	StageSubnet             StageKind = "subnet"
	StageRouteTable         StageKind = "route-table"
	StageRoute              StageKind = "route"
	StageNextHop            StageKind = "next-hop"
	StageTransitAttachment  StageKind = "transit-gateway-attachment"
	StageTransitAssociation StageKind = "transit-gateway-association"
	StageTransitRoute       StageKind = "transit-gateway-route"
)

// column returns the kind that stands for all those which are alternatives of this one.
func (k StageKind) column() StageKind {
	if k == StageEndpoint {
		return StageOwner
	}
	return k
}

// Path is what a request passes through.
type Path struct {
	// Resource is the group, endpoint or route that the path is built around.
	Resource
	Kind PathKind
	// InUse is set if a listener forwards to it, a subnet uses its route table, or a DNS record holds it.
	InUse bool
	// Stages are in the order of a request. Neighbours of one kind are alternatives.
	Stages []Stage
	// Group is set for a path through a target group.
	Group *TargetGroup
	// Hops sets the recorded ENIs of its addresses against the live ones.
	Hops []Hop

	// unreachable, if set, gives the sentence that ends the impact of a broken path in use.
	unreachable func(*Path) string
}

// Stage is one live thing on a path.
type Stage struct {
	Kind     StageKind
	ID, Name string
	Status   Status
	// Detail is a few words on its status.
	Detail string
	// Impact is a sentence on what it does to traffic, if it is broken or degraded.
	Impact string
	// After is the ID of the earlier stage that leads here, or "" if all of the previous kind do.
	After   string
	Origins []*inventory.Origin
}

// Hop is one address of a path, with its ENI as recorded and as it is now.
type Hop struct {
	Group, Target  string
	Recorded, Live Interface
	Status         string
	Broken         bool
}

// EachPath builds every path in this run's scope, healthy or not, and hands each to visit.
// It keeps none, since a large estate has tens of thousands. Call it once every group has been looked at.
func (v *View) EachPath(visit func(*Path)) {
	// No finding rests on what paths ask.
	scratch := &Evidence{}
	hand := func(p *Path) {
		visit(p)
		scratch.Reset()
	}
	v.ledger.Track(scratch, func() {
		records, fronted := v.recordsByDestination(), map[string]bool{}
		finish := func(p *Path) {
			v.addDNSNames(p, records)
			v.addServices(p)
			hand(p)
		}
		for _, g := range v.AuditedGroups() {
			if v.OnPath(g) {
				for _, endpoint := range g.Fronts {
					fronted[endpoint.ID] = true
				}
				finish(v.GroupPath(g))
			}
		}
		v.eachEndpointPath(fronted, records, finish)
		v.eachRoutePath(hand)
	})
}

// columns returns the runs of stages that share a kind.
func (p *Path) columns() (columns [][]Stage) {
	for rest := p.Stages; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(s Stage) bool { return s.Kind.column() != rest[0].Kind.column() })
		if end < 0 {
			end = len(rest)
		}
		columns, rest = append(columns, rest[:end]), rest[end:]
	}
	return columns
}

// statusOf gives the status of alternatives: they are broken only if all are.
func statusOf(column []Stage) Status {
	worst := slices.MaxFunc(column, func(a, b Stage) int { return cmp.Compare(a.Status.Rank(), b.Status.Rank()) }).Status
	if worst == Broken && slices.ContainsFunc(column, func(s Stage) bool { return s.Status != Broken }) {
		return Degraded
	}
	return worst
}

// Fault returns the path's status, and the first stages that give it that status. A path that is OK has none.
func (p *Path) Fault() (status Status, stages []Stage) {
	status = OK
	for _, column := range p.columns() {
		if own := statusOf(column); own.Rank() > status.Rank() {
			status, stages = own, column
		}
	}
	return status, slices.DeleteFunc(slices.Clone(stages), func(s Stage) bool { return s.Status.Rank() < status.Rank() })
}

// Impact says what the path's first broken stage, or else its first degraded one, does to traffic.
func (p *Path) Impact() string {
	status, stages := p.Fault()
	if status != Broken && status != Degraded {
		return ""
	}
	var sentences []string
	for _, s := range stages {
		sentences = inventory.AppendNew(sentences, s.Impact)
	}
	if status == Broken && p.InUse && p.unreachable != nil {
		sentences = append(sentences, p.unreachable(p))
	}
	return joinSentences(sentences...)
}

// unnamed holds the kinds of stage that a path's name leaves out, since people do not know them by name.
var unnamed = []StageKind{StageTarget, StageAddress, StageENI, StageSubnet}

// Name gives the path by the names that people use, as in "api.corp.internal > internal:443 > api".
func (p *Path) Name() string {
	var parts []string
	columns := p.columns()
	for i, column := range columns {
		kind := column[0].Kind
		// A listener's name includes its load balancer's.
		if slices.Contains(unnamed, kind) || kind == StageLoadBalancer && i+1 < len(columns) && columns[i+1][0].Kind == StageListener {
			continue
		}
		name := column[0].Name
		if slices.ContainsFunc(column, func(s Stage) bool { return s.Name != name }) {
			name += " and others"
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, " > ")
}

// Break marks the stages with this ID as broken, for a fault that a rule found and the stage's own facts do not show.
func (p *Path) Break(id, detail, impact string) {
	for i := range p.Stages {
		if s := &p.Stages[i]; s.ID == id {
			s.Status, s.Detail, s.Impact = Broken, detail, impact
		}
	}
}

// addStage appends a stage, unless the path has it already.
func addStage(stages []Stage, s Stage) []Stage {
	if i := slices.IndexFunc(stages, func(other Stage) bool { return other.Kind == s.Kind && other.ID == s.ID }); i >= 0 {
		if stages[i].After != s.After {
			stages[i].After = ""
		}
		return stages
	}
	return append(stages, s)
}

// notChecked is the detail of a stage whose facts could not be read.
const notChecked = "not checked"

// originsOf returns where records are, leaving out deposed ones.
func originsOf[R interface{ Where() *inventory.Origin }](records []R) []*inventory.Origin {
	var origins []*inventory.Origin
	for _, r := range records {
		if !r.Where().Deposed {
			origins = append(origins, r.Where())
		}
	}
	return origins
}
