package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var breaksPath = rule{results.Rule{
	ID: "plan-breaks-path", Severity: results.Critical,
	Fires: "A path in use is closed to every client after the apply, and was not before, while a name, an endpoint, a service, a listener or a subnet " +
		"still leads to it. That includes a load balancer that loses its last listener, or leaves the zones of all its targets.",
	Quiet: "Some client still gets through; the path's own route, endpoint, name or listener is destroyed; the path is new or was closed already; " +
		"or what would close it is unknown until the apply, or is in no given state.",
	Fix: "Open the new way in one apply, and close the old one in the next. To retire a path, first remove what leads to it.",
}, checkBreaksPath}

// closure is a path that the apply closes.
type closure struct {
	before, after *paths.Path
	obstacle      *paths.Node
	// changes holds those that close it. It is empty if the plan does not show which do.
	changes []*instance
}

func checkBreaksPath(m *model) []problem {
	v := m.views()
	if v == nil || !slices.ContainsFunc(m.instances, func(in *instance) bool { return in.before.Object.Exists() && !in.Data }) && len(m.given.Refs) == 0 {
		return nil
	}
	closed := filter(v.pathsOf(true), func(p *paths.Path) bool { return p.InUse && obstacleOf(p) != nil })
	if len(closed) == 0 {
		return nil
	}
	earlier := indexPaths(v.pathsOf(false))
	var problems []problem
	for _, p := range closed {
		if before := earlier.predecessorOf(p); before != nil && obstacleOf(before) == nil {
			c := closure{before: before, after: p, obstacle: obstacleOf(p)}
			c.changes = v.causesOf(c)
			problems = append(problems, m.closedPath(c))
		}
	}
	return problems
}

// obstacleOf returns the first stage that closes a path, or nil. Targets and names that lead nowhere are left to the rules that know their causes.
func obstacleOf(p *paths.Path) *paths.Node {
	return first(p.Nodes, func(n *paths.Node) bool {
		return n.Breaks && !slices.Contains([]results.StageKind{results.StageTarget, results.StageTargetGroup, results.StageDNSName}, n.Kind)
	})
}

// pathIndex finds paths by their own ID, and by the ARNs of their listeners and load balancers.
type pathIndex map[string]*paths.Path

func indexPaths(all []*paths.Path) pathIndex {
	index := pathIndex{}
	for _, p := range all {
		for _, id := range slices.Concat(listenersOf(p), p.Balancers) {
			if index[id] == nil || obstacleOf(index[id]) != nil {
				index[id] = p
			}
		}
	}
	for _, p := range all {
		index[p.ID] = p
	}
	return index
}

func listenersOf(p *paths.Path) []string {
	return convert(filter(p.Nodes, func(n *paths.Node) bool { return n.Kind == results.StageListener && !n.Idle }), func(n *paths.Node) string { return n.ID })
}

// predecessorOf returns the path that carried a planned path's requests before, or nil if it is new.
func (index pathIndex) predecessorOf(p *paths.Path) *paths.Path {
	return cmp.Or(convert(append([]string{p.ID}, listenersOf(p)...), func(id string) *paths.Path { return index[id] })...)
}

// causesOf returns the changes to what closes a path or, if there are none, to the rest of the path.
func (v *views) causesOf(c closure) []*instance {
	near := func(nodes ...*paths.Node) (changes []*instance) {
		for _, n := range nodes {
			ids := []string{n.ID, n.Within}
			for _, key := range n.Also {
				ids = append(ids, key.ID, key.Within)
			}
			for _, o := range n.Origins {
				if in := v.instanceAt(o); in != nil {
					ids = append(ids, v.values.idOf(in))
				}
			}
			for _, id := range distinct(ids) {
				changes = append(changes, v.changes[id]...)
			}
		}
		return distinct(changes)
	}
	changes := near(c.obstacle)
	if len(changes) == 0 {
		changes = near(slices.Concat(c.after.Nodes, c.before.Nodes)...)
	}
	// What is created seldom closes anything, so it is named last.
	created := func(in *instance) bool { return in.action == tfstate.Create }
	return append(filter(changes, func(in *instance) bool { return !created(in) }), filter(changes, created)...)
}

func (m *model) closedPath(c closure) problem {
	v := m.viewed
	reported := judge.ReportedPath(c.after)
	// A sensitive number, such as a port, cannot be told from any other in a sentence.
	secret := slices.ContainsFunc(c.changes, (*instance).marked)
	v.hideInPath(&reported, secret)
	name := reported.Name
	if c.obstacle.Kind == results.StageListener {
		name = v.hide(c.before.Name())
	}

	p := problem{root: subject{id: name}, about: []string{reported.ID}, paths: []results.Path{reported}, at: m.locations(c.changes...),
		title: "The apply closes " + name, cause: "The plan closes it at " + v.hide(c.obstacle.Name) + ".",
		expected: "a path that stays open", actual: "closed to every client"}
	p.impact = strings.TrimSpace("Before the apply, nothing recorded closes " + v.hide(c.before.Name()) + ". After it, no client gets through. " + reported.Impact)
	what := "this change"
	if len(c.changes) > 0 {
		p.root, p.chain = m.subjectOf(c.changes[0]), []string{c.changes[0].name()}
		p.cause = listOf(convert(c.changes, describeEdit)) + "."
		what = "the change to " + listOf(resources(c.changes))
	}
	leaders := v.leadersOf(c.after)
	p.at, p.chain = distinct(append(p.at, leaders...)), append(p.chain, name)
	names := listOf(convert(leaders, m.nameOf))

	p.order = edit(nil, "Open the new way in an apply of its own, and make "+what+" only once traffic has moved")
	p.fix = []step{edit(nil, "To retire the path instead, first remove what leads to it"+strings.TrimSuffix(": "+names, ": "),
		"If its clients are gone and it is to stay closed, accept this finding with an ignore rule.")}
	return p
}

// leadersOf returns where the names, services, listeners, endpoints and routes that lead to a path are recorded.
func (v *views) leadersOf(p *paths.Path) (leaders []results.Location) {
	kinds := []results.StageKind{results.StageDNSName, results.StageListener, results.StageRoute}
	if p.Kind == results.PathEndpoint {
		kinds = append(kinds, results.StageEndpoint)
	}
	for _, n := range p.Nodes {
		for _, o := range n.Origins {
			if slices.Contains(kinds, n.Kind) && !o.Data && n.Within != p.ID || n.Kind == results.StageListener && p.Group != nil {
				leaders = append(leaders, o.Location())
			}
		}
	}
	if v.services == nil {
		v.services = map[string][]results.Location{}
		for _, s := range v.after.EndpointServices {
			for _, arn := range s.Balancers {
				v.services[arn] = append(v.services[arn], s.Location())
			}
		}
	}
	for _, arn := range p.Balancers {
		leaders = append(leaders, v.services[arn]...)
	}
	return distinct(leaders)
}

// describeEdit is describeChange for a change whose result is judged.
func describeEdit(in *instance) string {
	switch in.action {
	case tfstate.Create:
		return in.String() + " is created"
	case tfstate.Update:
		return in.String() + " is changed"
	default:
		return describeChange(in)
	}
}

// hideInPath takes out of a reported path what may not be printed, and the stages that only stand for what is not recorded.
func (v *views) hideInPath(p *results.Path, secret bool) {
	p.Account, p.Region = v.values.m.showScope(inventory.Scope{Account: p.Account, Region: p.Region})
	if p.Account == anywhere.Account {
		p.Account, p.Region = "", ""
	}
	p.Stages = filter(p.Stages, func(s results.Stage) bool { return !strings.Contains(s.ID, someTarget) })
	texts := []*string{&p.Name, &p.Impact, &p.Obstacle, &p.EndsAt}
	for i := range p.Stages {
		s := &p.Stages[i]
		// Only what closes the path is known. The rest would be for AWS to say.
		if s.Status == results.StatusUnknown || secret {
			s.Detail = ""
		}
		texts = append(texts, &s.ID, &s.Name, &s.Detail, &s.After)
	}
	if secret {
		p.Impact = ""
	}
	for _, text := range texts {
		*text = v.hide(*text)
	}
}
