package preflight

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/topology"
)

// estate answers the audit's questions from one view's records, in place of AWS.
//
// What the records do not hold must close nothing. Mostly the answer is then Unknown. But one unknown
// ACL or route table would hide a security group that admits nobody, so those are answered as open.
type estate struct {
	*topology.Index
	// planned is set for the view after the apply. Only there is anything unsure or gone.
	planned bool
	views   *views
	// gone holds the gateways that the apply destroys.
	gone map[string]bool

	subnetsOfVPC map[string][]*inventory.LiveSubnet
	tablesOfVPC  map[string][]string
	aclsOfVPC    map[string][]string
	// users lists the associations of each route table.
	users     map[string][]*inventory.RouteTableAssociation
	knownVPCs map[string]bool
	// answers has a function for each kind of question that records can answer.
	answers map[inventory.Kind]func(inventory.Question) inventory.Answer
}

// These IDs stand for what no record shows, and let everything through.
const (
	openGroup   = "sg-unrecorded"
	openACL     = "acl-unrecorded"
	openTable   = "rtb-unrecorded"
	openGateway = "vgw-unrecorded"
	someTarget  = "unrecorded"
)

var everywhere = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}

// pathsOf builds every path of the view before or after the apply.
func (v *views) pathsOf(planned bool) []*paths.Path {
	always := func(inventory.Scope) bool { return true }
	facts := &inventory.Facts{Records: v.declared(planned), Live: inventory.Live{}, InScope: always, Permits: always, Partial: true,
		Hints: inventory.Hints{Networks: v.values.m.given.networks}}
	// An audit knows from its memory which load balancers had listeners. Here the view before the apply tells.
	for _, arn := range distinct(convert(v.before.Listeners, func(l inventory.Listener) string { return l.Balancer })) {
		facts.Remembered = append(facts.Remembered, inventory.Sighting{Group: arn, Address: paths.WorkingMark})
	}
	e := &estate{Index: topology.NewIndex(facts), planned: planned, views: v, gone: map[string]bool{},
		answers: map[inventory.Kind]func(inventory.Question) inventory.Answer{}}
	e.answerNetwork()
	e.answerBalancers()
	for {
		view := topology.NewView(e.Index)
		for _, f := range e.Forwarders() {
			for _, forward := range f.Forwards {
				view.Groups.Get(forward.TargetGroup)
			}
		}
		all := slices.Collect(paths.NewBuilder(network.New(view)).All())
		if len(view.AWS.Open) == 0 {
			return all
		}
		for q := range view.AWS.Open {
			answer := inventory.Answer{Presence: inventory.Unknown}
			if find := e.answers[q.Kind]; find != nil {
				answer = find(q)
			}
			facts.Live.Put(q, answer)
		}
	}
}

// declared returns a view's records with the lists that its paths are judged against.
//
// The evaluator takes a path's clients and ports to be those that its records admit. The planned view
// therefore keeps the old ACLs as its records, and those old rules whose ports are no longer open to anyone.
func (v *views) declared(planned bool) inventory.Records {
	r := *v.before
	if planned {
		r = *v.after
		r.ACLEntries, r.ACLSubnets = v.before.ACLEntries, v.before.ACLSubnets
		r.GroupRules = slices.Concat(keepEntries(v.after.GroupRules, func(group string, rule inventory.GroupRule) bool {
			return slices.Contains(v.lists.rules.after[group], rule)
		}), keepEntries(v.before.GroupRules, func(group string, rule inventory.GroupRule) bool {
			return !rule.Egress && !slices.ContainsFunc(v.lists.rules.after[group], func(now inventory.GroupRule) bool { return sharePorts(rule, now) })
		}))
	}
	r.ListCIDRs = nil
	// A table's copy of a route is left out unless AWS has the route. A route that is undone stays, and is then found gone.
	r.Routes = filter(r.Routes, func(route inventory.Route) bool {
		return route.ResourceType() == "aws_route" ||
			slices.Contains(entriesIn(v.lists.routes, planned)[route.Table], inventory.LiveRoute{Destination: route.Destination, NextHop: route.NextHop})
	})
	return r
}

func sharePorts(a, b inventory.GroupRule) bool {
	return a.Egress == b.Egress && (a.Protocol == inventory.AnyProtocol || b.Protocol == inventory.AnyProtocol ||
		a.Protocol == b.Protocol && a.FromPort <= b.ToPort && b.FromPort <= a.ToPort)
}

func keepEntries[E comparable](records []inventory.Entries[E], keep func(parent string, entry E) bool) []inventory.Entries[E] {
	return convert(records, func(r inventory.Entries[E]) inventory.Entries[E] {
		r.Values = filter(r.Values, func(entry E) bool { return keep(r.Parent, entry) })
		return r
	})
}

func entriesIn[E comparable](l list[E], planned bool) map[string][]E {
	if planned {
		return l.after
	}
	return l.before
}

// unsure reports whether the plan leaves something unknown of a resource, which an attribute of this name can refer to.
func (e *estate) unsure(id, attribute string) bool {
	return e.planned && (e.views.unsure[id] || e.views.unsure[attribute])
}

// answer has the estate answer a topic. find reports false for what it does not know.
func answer[V any](e *estate, topic inventory.Topic[V], find func(key string) (V, bool)) {
	e.answers[topic.Kind] = func(q inventory.Question) inventory.Answer {
		if value, known := find(q.Key); known {
			return topic.Found(value)
		}
		if e.gone[q.Key] {
			return inventory.Answer{Presence: inventory.Absent}
		}
		return inventory.Answer{Presence: inventory.Unknown}
	}
}

// withSettings gives a live value its recorded settings, so that the two do not differ.
func withSettings[V any](e *estate, subject *inventory.Subject, id string, live *V) *V {
	for _, record := range e.SettingsOf(id) {
		for _, value := range record.Values {
			if s := inventory.Settings[value.Index]; s.Subject == subject {
				live, _ = s.With(live, value.Values).(*V)
			}
		}
	}
	return live
}

// byID indexes records, and prefers a managed one to a lookup's.
func byID[T any, P interface {
	*T
	inventory.Record
}](records []T, id func(*T) string) map[string]*T {
	index := map[string]*T{}
	for i := range records {
		if r := &records[i]; index[id(r)] == nil || P(index[id(r)]).Where().Data {
			index[id(r)] = r
		}
	}
	return index
}
