package topology

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Groups sets the declared targets of target groups against the live ones.
type Groups struct {
	part
	memory      *Memory
	owners      *Owners
	privateLink *PrivateLink
	// byARN holds the groups that have been looked at.
	byARN map[string]*TargetGroup
}

// TargetGroup is a target group with its declared and live targets side by side.
type TargetGroup struct {
	ARN, Name string
	Scope     inventory.Scope
	Presence  inventory.Presence
	// Live and Targets are set only if the group and its targets were both read.
	Live    *inventory.LiveTargetGroup
	Targets []*Target
	// Fronts lists the endpoints whose addresses its targets are or were.
	Fronts []Endpoint
	// Origins lists where the group is recorded or, failing that, referred to.
	Origins []*inventory.Origin
	// Declarations lists its attachments that are expected to hold.
	Declarations []*inventory.Target
	// Locked is set if a locked state refers to it, and so may be registering targets.
	Locked bool

	// predecessors gives, for an endpoint in Fronts, the one that it has replaced.
	predecessors map[string]Endpoint

	// read is the evidence for the group and its registrations, and traced for what stands behind its targets.
	read, traced *evidence.Evidence
}

// Target is an ID and port that is declared, registered, or both.
type Target struct {
	ID   string
	Port int
	// State is its health, or "" if it is not registered. Reason is AWS's code for why it is not healthy.
	State, Reason string
	// Declared counts locked and deposed attachments too; Declarations does not.
	Declared     bool
	Declarations []*inventory.Target
	// FailedBefore is set for a misdirected target that already failed its health checks while it was sound.
	FailedBefore bool

	Trace
}

// Origins returns where the target is declared, as far as that is expected to hold.
func (t *Target) Origins() []*inventory.Origin {
	return OriginsOf(t.Declarations)
}

// Traced reports whether everything needed to follow the targets could be read.
func (g *TargetGroup) Traced() bool { return !g.traced.Incomplete }

// Registered reports whether the target is in the group, and not on its way out.
func (t *Target) Registered() bool { return t.State != "" && t.State != "draining" }

// Passing reports whether the target passes its health checks, or has none.
func (t *Target) Passing() bool { return t.State == "healthy" || t.State == "unavailable" }

// Failing reports whether the target fails its health checks.
func (t *Target) Failing() bool { return strings.HasPrefix(t.State, "unhealthy") }

// OnEndpoint reports whether the target is registered, and is a live address of an endpoint.
func (t *Target) OnEndpoint() bool {
	return t.Registered() && t.Verdict == Sound && t.ENI != nil && t.Endpoint().ID != ""
}

// Serving reports whether AWS sends it traffic and the right thing receives it.
func (t *Target) Serving() bool { return t.Passing() && !t.Misdirected() }

func (t *Target) String() string {
	if t.Port == 0 {
		return t.ID
	}
	return net.JoinHostPort(t.ID, strconv.Itoa(t.Port))
}

// CompareTargets orders targets by address or ID, and then by port.
func CompareTargets(a, b *Target) int {
	return cmp.Or(a.Addr.Compare(b.Addr), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Port, b.Port))
}

// Get returns a group for a conclusion that depends on what stands behind its targets.
func (v *Groups) Get(arn string) *TargetGroup {
	g := v.Registrations(arn)
	v.aws.Need(g.traced)
	return g
}

// Registrations returns a group for a conclusion that depends only on what is declared and registered in it.
func (v *Groups) Registrations(arn string) *TargetGroup {
	g := v.byARN[arn]
	if g == nil {
		g = &TargetGroup{ARN: arn, Name: inventory.TargetGroupName(arn), Scope: inventory.ScopeOfARN(arn)}
		v.byARN[arn] = g
		g.read = v.aws.Conclude(func() { v.readGroup(g) })
		g.traced = v.aws.Conclude(func() { v.traceTargets(g) })
	}
	v.aws.Need(g.read)
	v.aws.Optionally(func() { v.aws.Need(g.traced) })
	return g
}

// Audited returns the groups in this run's scope that have been looked at, by ARN.
func (v *Groups) Audited() []*TargetGroup {
	groups := slices.DeleteFunc(slices.Collect(maps.Values(v.byARN)), func(g *TargetGroup) bool { return !v.InScope(g.Scope) })
	slices.SortFunc(groups, func(a, b *TargetGroup) int { return cmp.Compare(a.ARN, b.ARN) })
	return groups
}

func (v *Groups) readGroup(g *TargetGroup) {
	refs := v.RefsTo(g.ARN)
	g.Locked = slices.ContainsFunc(refs, func(ref *inventory.Ref) bool { return ref.Locked })
	for _, record := range v.groupRecords[g.ARN] {
		if record.Auditable() {
			g.Origins = append(g.Origins, &record.Origin)
		}
	}
	recorded := len(g.Origins) > 0
	for _, ref := range refs {
		if !recorded && ref.Auditable() {
			g.Origins = append(g.Origins, ref.Origin)
		}
	}

	var live *inventory.LiveTargetGroup
	if live, g.Presence = evidence.Ask(v.aws, inventory.TargetGroups, g.Scope, g.ARN); g.Presence != inventory.Present {
		return
	}
	registered, presence := evidence.Ask(v.aws, inventory.Health, g.Scope, g.ARN)
	if presence == inventory.Absent {
		g.Presence = presence
	}
	if presence == inventory.Present {
		g.Live = live
		g.pair(v.declared[g.ARN], registered)
	}
}

// pair matches attachments with registrations by ID and port.
func (g *TargetGroup) pair(declared []*inventory.Target, registered []inventory.LiveTarget) {
	type key struct {
		id   string
		port int
	}
	targets := map[key]*Target{}
	get := func(id string, port int) *Target {
		k := key{id, cmp.Or(port, g.Live.Port)}
		if g.Live.Type == "lambda" {
			k.port = 0
		}
		if targets[k] == nil {
			targets[k] = &Target{ID: id, Port: k.port}
			targets[k].Addr, _ = netip.ParseAddr(id)
		}
		return targets[k]
	}
	for _, live := range registered {
		t := get(live.ID, live.Port)
		t.State, t.Reason = live.State, live.Reason
	}
	for _, d := range declared {
		t := get(d.ID, d.Port)
		t.Declared = true
		if d.Auditable() {
			t.Declarations, g.Declarations = append(t.Declarations, d), append(g.Declarations, d)
		}
	}
	g.Targets = slices.DeleteFunc(slices.Collect(maps.Values(targets)), func(t *Target) bool { return t.State == "" && len(t.Declarations) == 0 })
	slices.SortFunc(g.Targets, CompareTargets)
}

var (
	controllerName = regexp.MustCompile(`^k8s-[a-zA-Z0-9]+-[a-zA-Z0-9]+-[0-9a-f]{10}$`)
	controllerTags = []string{"elbv2.k8s.aws/cluster", "ingress.k8s.aws/stack", "service.k8s.aws/stack",
		"ingress.eks.amazonaws.com/stack", "service.eks.amazonaws.com/stack", "eks:eks-cluster-name", "AmazonECSManaged"}
)

// NotControllerManaged reports whether it is known that no controller fills the group.
// Tags draw on the same rate limit as target health, so call it last.
func (v *Groups) NotControllerManaged(g *TargetGroup) bool {
	byController := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(controllerTags, key) })
	}
	if v.filled[g.ARN] || controllerName.MatchString(g.Name) ||
		slices.ContainsFunc(v.Facts.ManagedGroups, func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, g.Name) || doublestar.MatchUnvalidated(glob, g.ARN)
		}) ||
		slices.ContainsFunc(v.groupRecords[g.ARN], func(r *inventory.TargetGroup) bool { return byController(r.TagKeys) }) {
		return false
	}
	keys, presence := evidence.Ask(v.aws, inventory.TagKeys, g.Scope, g.ARN)
	return presence == inventory.Present && !byController(keys)
}

// OnPath reports whether a group has a path.
func (v *Groups) OnPath(g *TargetGroup) bool {
	return v.FilledByTerraform(g) || len(v.ForwardersOf(g.ARN)) > 0
}

// FilledByTerraform reports whether a group has or had declared targets, or fronts an endpoint.
func (v *Groups) FilledByTerraform(g *TargetGroup) bool {
	return v.HasDeclaredTargets(g.ARN) || len(g.Fronts) > 0 || g.Live != nil && len(v.memory.LostDeclaredTargets(g)) > 0
}

// Expected reports whether the target is meant to carry traffic.
func (t *Target) Expected() bool { return t.Registered() || len(t.Declarations) > 0 }

// AllFailing returns how many targets fail their health checks, if every target in use does.
func (g *TargetGroup) AllFailing() (failing int) {
	for _, t := range g.Targets {
		if t.Failing() {
			failing++
		} else if t.Registered() && t.State != "unused" {
			return 0
		}
	}
	return failing
}

// FailsOpen reports whether every target in use fails its checks although some may be alive, and so still get traffic.
func (g *TargetGroup) FailsOpen() bool {
	return g.AllFailing() > 0 && slices.ContainsFunc(g.Targets, func(t *Target) bool { return t.Failing() && !t.Misdirected() })
}
