package fakeaws

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Listener is a load balancer's listener: TCP on a network load balancer, and HTTP on an application one.
type Listener struct {
	Meta
	Balancer *LoadBalancer
	Port     int

	action
	rules table[*ListenerRule]
}

// ListenerRule is a rule of a listener. While it has no condition of its own,
// it has the path pattern "/rule-N", where N is its first priority.
type ListenerRule struct {
	Meta
	Listener *Listener
	Priority int

	action
	defaultPath  string
	hosts, paths []string
	headers      []condition
}

const (
	actionForward  = "forward"
	actionRespond  = "fixed-response"
	actionRedirect = "redirect"
)

// action is what a listener or rule does. Its zero value responds with 404.
type action struct {
	forwards []Weighted
	status   int
	redirect bool
}

func (a action) actionType() string {
	switch {
	case len(a.forwards) > 0:
		return actionForward
	case a.redirect:
		return actionRedirect
	}
	return actionRespond
}

func (a action) statusCode() string { return strconv.Itoa(cmp.Or(a.status, http.StatusNotFound)) }

const (
	fieldHost   = "host-header"
	fieldPath   = "path-pattern"
	fieldHeader = "http-header"
)

type condition struct {
	field  string
	header string // for fieldHeader
	values []string
}

// Weighted is a target group's share of a forward action.
type Weighted struct {
	Group  *TargetGroup
	Weight int
}

func evenly(groups ...*TargetGroup) []Weighted {
	var forwards []Weighted
	for _, tg := range groups {
		forwards = append(forwards, Weighted{tg, 1})
	}
	return forwards
}

// Listen adds a listener that forwards evenly to the groups. With none, it gives a fixed response.
func (lb *LoadBalancer) Listen(port int, groups ...*TargetGroup) *Listener {
	defer lb.lock()()
	if lb.listenerOn(port) != nil {
		misuse("%s already listens on %d", lb.Name, port)
	}
	return lb.listen(port, evenly(groups...))
}

func (lb *LoadBalancer) listen(port int, forwards []Weighted) *Listener {
	l := &Listener{Meta: lb.newPart(":loadbalancer/", ":listener/"), Balancer: lb, Port: port, action: action{forwards: forwards}}
	lb.listeners.add(l)
	lb.Owner.listeners.add(l)
	lb.relink()
	return l
}

// newPart names a listener or rule after its parent.
func (m *Meta) newPart(parentType, partType string) Meta {
	seq := m.Owner.cloud.nextPart()
	arn := fmt.Sprintf("%s/%016x", strings.Replace(m.ARN, parentType, partType, 1), scramble(seq))
	return Meta{ID: arn, ARN: arn, Owner: m.Owner, seq: seq}
}

// Listeners returns the listeners, oldest first.
func (lb *LoadBalancer) Listeners() []*Listener {
	defer lb.rlock()()
	return slices.Clone(lb.listeners.all)
}

func (lb *LoadBalancer) listenerOn(port int) *Listener {
	if i := slices.IndexFunc(lb.listeners.all, func(l *Listener) bool { return l.Port == port }); i >= 0 {
		return lb.listeners.all[i]
	}
	return nil
}

func (l *Listener) protocol() string {
	if l.Balancer.Type == "network" {
		return "TCP"
	}
	return "HTTP"
}

// Forward replaces the default action, as Listen sets it.
func (l *Listener) Forward(groups ...*TargetGroup) *Listener { return l.Weigh(evenly(groups...)...) }

// Weigh is Forward with weights.
func (l *Listener) Weigh(forwards ...Weighted) *Listener {
	return l.act(action{forwards: slices.Clone(forwards)})
}

// Respond replaces the default action with a fixed response.
func (l *Listener) Respond(status int) *Listener { return l.act(action{status: status}) }

// Redirect replaces the default action with a permanent redirect to HTTPS on port 443.
func (l *Listener) Redirect() *Listener { return l.act(action{redirect: true}) }

func (l *Listener) act(a action) *Listener {
	defer l.lock()()
	l.action = a
	l.Balancer.relink()
	return l
}

// SetPort moves the listener to another port, under the same ARN.
func (l *Listener) SetPort(port int) *Listener {
	defer l.lock()()
	if other := l.Balancer.listenerOn(port); other != nil && other != l {
		misuse("%s already listens on %d", l.Balancer.Name, port)
	}
	l.Port = port
	return l
}

// Delete removes the listener and its rules.
func (l *Listener) Delete() {
	defer l.lock()()
	l.delete()
}

func (l *Listener) delete() {
	l.Balancer.listeners.remove(l)
	l.Owner.listeners.remove(l)
	l.Balancer.relink()
}

// Rule adds a rule that forwards evenly to the groups. With none, it gives a fixed response.
func (l *Listener) Rule(priority int, groups ...*TargetGroup) *ListenerRule {
	defer l.lock()()
	rule := &ListenerRule{Meta: l.newPart(":listener/", ":listener-rule/"), Listener: l, Priority: priority,
		action: action{forwards: evenly(groups...)}, defaultPath: "/rule-" + strconv.Itoa(priority)}
	l.rules.add(rule)
	l.Balancer.relink()
	return rule
}

// Forward replaces the rule's action, as Rule sets it.
func (r *ListenerRule) Forward(groups ...*TargetGroup) *ListenerRule {
	return r.Weigh(evenly(groups...)...)
}

// Weigh is Forward with weights.
func (r *ListenerRule) Weigh(forwards ...Weighted) *ListenerRule {
	return r.act(action{forwards: slices.Clone(forwards)})
}

// Respond replaces the rule's action with a fixed response.
func (r *ListenerRule) Respond(status int) *ListenerRule { return r.act(action{status: status}) }

// Redirect replaces the rule's action with a permanent redirect to HTTPS on port 443.
func (r *ListenerRule) Redirect() *ListenerRule { return r.act(action{redirect: true}) }

func (r *ListenerRule) act(a action) *ListenerRule {
	defer r.lock()()
	r.action = a
	r.Listener.Balancer.relink()
	return r
}

// SetPriority changes the priority, under the same ARN. It lets two rules share one, so that they can swap.
func (r *ListenerRule) SetPriority(priority int) *ListenerRule {
	defer r.lock()()
	r.Priority = priority
	return r
}

// SetHosts replaces the host-header condition. With no hosts, it removes it.
func (r *ListenerRule) SetHosts(hosts ...string) *ListenerRule {
	defer r.lock()()
	r.hosts = slices.Clone(hosts)
	return r
}

// SetPaths is SetHosts for the path-pattern condition.
func (r *ListenerRule) SetPaths(patterns ...string) *ListenerRule {
	defer r.lock()()
	r.paths = slices.Clone(patterns)
	return r
}

// SetHeader is SetHosts for the http-header condition of one header.
func (r *ListenerRule) SetHeader(name string, values ...string) *ListenerRule {
	defer r.lock()()
	r.headers = slices.DeleteFunc(r.headers, func(c condition) bool { return c.header == name })
	r.headers = append(r.headers, condition{fieldHeader, name, slices.Clone(values)})
	return r
}

// conditions is empty only for a listener's default rule.
func (r *ListenerRule) conditions() []condition {
	all := append([]condition{{field: fieldHost, values: r.hosts}, {field: fieldPath, values: r.paths}}, r.headers...)
	all = slices.DeleteFunc(all, func(c condition) bool { return len(c.values) == 0 })
	if len(all) == 0 && r.defaultPath != "" {
		return []condition{{field: fieldPath, values: []string{r.defaultPath}}}
	}
	return all
}

// Delete removes the rule.
func (r *ListenerRule) Delete() {
	defer r.lock()()
	r.Listener.rules.remove(r)
	r.Listener.Balancer.relink()
}
