package reconcile

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/inventory"
)

// group is a target group with its declared and live targets side by side.
type group struct {
	arn, name string
	scope     inventory.Scope
	presence  inventory.Presence
	// live and targets are set only if the group and its targets were both read.
	live    *inventory.LiveTargetGroup
	targets []*target
	// fronts lists the endpoints whose addresses its targets are or were.
	fronts []endpointRef
	// origins lists where the group is recorded or, failing that, referred to.
	origins []*inventory.Origin
	// declarations lists its attachments that are expected to hold.
	declarations []*inventory.Target
	// busy is set if a locked state refers to it, and so may be registering targets.
	busy bool
}

// target is an ID and port that is declared, registered, or both.
type target struct {
	id   string
	port int
	// state is its health, or "" if it is not registered.
	state string
	// declared counts locked and deposed attachments too; declarations does not.
	declared     bool
	declarations []*inventory.Target

	placement
}

func (t *target) registered() bool { return t.state != "" && t.state != "draining" }

// serving reports whether AWS sends it traffic and the right thing receives it.
func (t *target) serving() bool {
	return (t.state == "healthy" || t.state == "unavailable") && !t.astray()
}

func (t *target) String() string {
	if t.port == 0 {
		return t.id
	}
	return net.JoinHostPort(t.id, strconv.Itoa(t.port))
}

// eachGroup calls check for each recorded or referenced group that was read in full.
func (a *audit) eachGroup(check func(*group)) {
	a.eachRef("arn:", func(arn string, _ []*inventory.Ref) {
		if g := a.group(arn); g.live != nil {
			check(g)
		}
	})
}

func (a *audit) group(arn string) *group {
	if g := a.groups[arn]; g != nil {
		return g
	}
	g := &group{arn: arn, name: inventory.TargetGroupName(arn), scope: inventory.ScopeOfARN(arn)}
	a.groups[arn] = g
	for _, record := range a.groupRecords[arn] {
		if record.Auditable() {
			g.origins = append(g.origins, &record.Origin)
		}
	}
	recorded := len(g.origins) > 0
	for _, ref := range a.refs[arn] {
		g.busy = g.busy || ref.Locked
		if !recorded && ref.Auditable() {
			g.origins = append(g.origins, &ref.Origin)
		}
	}

	var live *inventory.LiveTargetGroup
	if live, g.presence = ask(a, inventory.TargetGroups, g.scope, arn); g.presence != inventory.Present {
		return g
	}
	registered, presence := ask(a, inventory.Health, g.scope, arn)
	if presence == inventory.Absent {
		g.presence = presence
	}
	if presence == inventory.Present {
		g.live = live
		g.pair(a.declared[arn], registered)
		a.placeTargets(g)
	}
	return g
}

// pair matches attachments with registrations by ID and port.
func (g *group) pair(declared []*inventory.Target, registered []inventory.LiveTarget) {
	type key struct {
		id   string
		port int
	}
	targets := map[key]*target{}
	get := func(id string, port int) *target {
		k := key{id, cmp.Or(port, g.live.Port)}
		if g.live.Type == "lambda" {
			k.port = 0
		}
		if targets[k] == nil {
			targets[k] = &target{id: id, port: k.port}
			targets[k].addr, _ = netip.ParseAddr(id)
		}
		return targets[k]
	}
	for _, live := range registered {
		get(live.ID, live.Port).state = live.State
	}
	for _, d := range declared {
		t := get(d.ID, d.Port)
		t.declared = true
		if d.Auditable() {
			t.declarations, g.declarations = append(t.declarations, d), append(g.declarations, d)
		}
	}
	g.targets = slices.DeleteFunc(slices.Collect(maps.Values(targets)), func(t *target) bool { return t.state == "" && len(t.declarations) == 0 })
	slices.SortFunc(g.targets, compareTargets)
}

func compareTargets(a, b *target) int {
	return cmp.Or(a.addr.Compare(b.addr), cmp.Compare(a.id, b.id), cmp.Compare(a.port, b.port))
}

var (
	controllerName = regexp.MustCompile(`^k8s-[a-zA-Z0-9]+-[a-zA-Z0-9]+-[0-9a-f]{10}$`)
	controllerTags = []string{"elbv2.k8s.aws/cluster", "ingress.k8s.aws/stack", "service.k8s.aws/stack",
		"ingress.eks.amazonaws.com/stack", "service.eks.amazonaws.com/stack", "eks:eks-cluster-name", "AmazonECSManaged"}
)

// handFilled reports whether it is known that no controller fills the group.
// Tags draw on the same rate limit as target health, so call it last.
func (a *audit) handFilled(g *group) bool {
	byController := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(controllerTags, key) })
	}
	if a.filled[g.arn] || controllerName.MatchString(g.name) ||
		slices.ContainsFunc(a.ManagedGroups, func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, g.name) || doublestar.MatchUnvalidated(glob, g.arn)
		}) ||
		slices.ContainsFunc(a.groupRecords[g.arn], func(r *inventory.TargetGroup) bool { return byController(r.TagKeys) }) {
		return false
	}
	keys, presence := ask(a, inventory.TagKeys, g.scope, g.arn)
	return presence == inventory.Present && !byController(keys)
}

// cause is the endpoint that the group fronts, so that a whole path is one incident, or else the group.
func (g *group) cause() cause {
	if len(g.fronts) > 0 {
		return g.fronts[0].cause
	}
	return cause{g.arn, g.scope}
}

// about starts a verdict on a whole group.
func (g *group) about() verdict {
	return verdict{scope: g.scope, resource: g.arn, cause: g.cause(), at: g.origins, remedy: remedy{group: g}}
}

// aboutTarget starts a verdict on one target.
func (a *audit) aboutTarget(g *group, t *target) verdict {
	v := g.about()
	v.resource, v.identity, v.related = t.id, []string{g.arn, strconv.Itoa(t.port)}, []string{g.arn}
	switch instance := a.instances[t.id]; {
	case t.endpoint.id != "":
		v.cause = t.endpoint.cause
	case instance != nil && t.verdict == dead:
		v.cause = cause{instance.ID, g.scope}
	case t.verdict == dead && t.addr.IsValid() && !t.outside:
		v.cause = cmp.Or(a.addressCause(g, t.addr), v.cause)
	}
	if len(t.declarations) > 0 {
		v.at = originsOf(t.declarations)
	}
	return v
}

func originsOf(declarations []*inventory.Target) []*inventory.Origin {
	origins := make([]*inventory.Origin, len(declarations))
	for i, d := range declarations {
		origins[i] = &d.Origin
	}
	return origins
}
