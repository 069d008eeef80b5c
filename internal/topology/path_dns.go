package topology

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/inventory"
)

// destinations returns the endpoints and load balancers that a record leads to, or was meant to.
func (v *View) destinations(r *DNSRecord) (all []Resource) {
	if r.GeneratedName != "" {
		n := v.Named(r)
		if n.Presence == inventory.Absent && n.Successor.ID != "" {
			n.Resource = n.Successor
		}
		all = append(all, n.Resource)
	}
	for _, c := range r.copies {
		if c.VPC.ID == "" {
			continue
		}
		t := v.TraceCopy(c)
		owner := t.Now
		if t.Verdict != Sound {
			owner = cmp.Or(t.Was, cmp.Or(v.ownersIn(c.VPC.ID, c.Addr)...))
		}
		if owner != nil && owner.Kind == inventory.OwnerBalancer {
			if b := v.balancersByName().byOwnerID[owner.ID]; b != nil {
				all = inventory.AppendNew(all, Resource{b.ARN, b.Scope})
			}
		} else {
			all = inventory.AppendNew(all, cmp.Or(v.Successor(owner), owner.Endpoint()).Resource)
		}
	}
	return slices.DeleteFunc(all, func(d Resource) bool { return d.ID == "" })
}

// RecordOnPath reports whether a record leads to a recorded endpoint, or to a load balancer in front of declared targets.
func (v *View) RecordOnPath(r *DNSRecord) bool {
	return slices.ContainsFunc(v.destinations(r), func(d Resource) bool {
		return len(v.endpoints[d.ID]) > 0 || inventory.IsBalancerARN(d.ID) && v.servesDeclaredTargets(d)
	})
}

// servingBalancers holds the load balancers of one scope that forward to a group with declared targets.
type servingBalancers struct {
	groups   []string
	serving  map[string]bool
	evidence *Evidence
}

func (v *View) servesDeclaredTargets(balancer Resource) bool {
	if v.copies.servingScope == nil {
		v.indexServingBalancers()
	}
	s := v.copies.servingScope[balancer.Scope]
	if s == nil {
		if v.Partial() {
			v.MarkIncomplete()
		}
		return false
	}
	if s.evidence == nil {
		s.evidence = v.gather(func() {
			for _, arn := range s.groups {
				if live, _ := Ask(v, inventory.TargetGroups, balancer.Scope, arn); live != nil {
					for _, front := range live.Balancers {
						s.serving[front] = true
					}
				}
			}
		})
	}
	if !s.serving[balancer.ID] && (s.evidence.Incomplete || v.Partial()) {
		v.MarkIncomplete()
	}
	return s.serving[balancer.ID]
}

// indexServingBalancers starts from what recorded listeners say, which holds even once a listener is gone.
func (v *View) indexServingBalancers() {
	scopes := map[inventory.Scope]*servingBalancers{}
	v.copies.servingScope = scopes
	for arn := range v.declared {
		scope := inventory.ScopeOfARN(arn)
		if scopes[scope] == nil {
			scopes[scope] = &servingBalancers{serving: map[string]bool{}}
		}
		scopes[scope].groups = append(scopes[scope].groups, arn)
	}
	note := func(o *inventory.Origin, balancer string, forwards []inventory.Forward) {
		if s := scopes[o.Scope]; s != nil && slices.ContainsFunc(forwards, func(f inventory.Forward) bool { return len(v.declared[f.TargetGroup]) > 0 }) {
			s.serving[balancer] = true
		}
	}
	for i := range v.Listeners {
		note(&v.Listeners[i].Origin, v.Listeners[i].Balancer, v.Listeners[i].Forwards)
	}
	for i := range v.ListenerRules {
		note(&v.ListenerRules[i].Origin, v.ListenerRules[i].Balancer, v.ListenerRules[i].Forwards)
	}
}

// recordsByDestination lists this run's records under each endpoint and load balancer that they lead to.
func (v *View) recordsByDestination() map[string][]*DNSRecord {
	records := map[string][]*DNSRecord{}
	for _, r := range v.PlacedRecords() {
		if r.Home.Complete() && v.InScope(r.Home) && v.InFocus(&r.Origin, r.Key) {
			for _, d := range v.destinations(r) {
				records[d.ID] = append(records[d.ID], r)
			}
		}
	}
	return records
}

// addDNSNames puts the records that lead to a path's load balancers, or to its endpoint, at its start.
func (v *View) addDNSNames(p *Path, byDestination map[string][]*DNSRecord) {
	entries := []string{p.ID}
	if p.Group != nil {
		entries = v.BalancersOf(p.Group)
	}
	var stages []Stage
	for _, entry := range entries {
		for _, r := range byDestination[entry] {
			if p.Group == nil || v.routesHost(entry, p.Group, r.Name) {
				stages = addStage(stages, v.dnsStage(r))
			}
		}
	}
	if len(stages) == 0 {
		return
	}
	slices.SortFunc(stages, func(a, b Stage) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	p.Stages, p.InUse = append(stages, p.Stages...), p.InUse || p.Kind == PathEndpoint
}

// routesHost reports whether a load balancer may send requests for a name to a group.
// It does not if every recorded way to the group is a rule for other host names.
func (v *View) routesHost(balancer string, g *TargetGroup, name string) bool {
	if v.copies.hostsOfRule == nil {
		v.copies.hostsOfRule = map[string][]string{}
		for i := range v.ListenerRules {
			v.copies.hostsOfRule[v.ListenerRules[i].ARN] = v.ListenerRules[i].Hosts
		}
	}
	recorded := false
	for _, f := range v.forwardersOfGroup[g.ARN] {
		if f.Balancer != balancer {
			continue
		}
		recorded = true
		// Either the rule's host or the record's name can be a wildcard.
		if hosts := v.copies.hostsOfRule[f.ARN]; len(hosts) == 0 || slices.ContainsFunc(hosts, func(host string) bool {
			return doublestar.MatchUnvalidated(host, name) || doublestar.MatchUnvalidated(name, host)
		}) {
			return true
		}
	}
	return !recorded
}

func (v *View) dnsStage(r *DNSRecord) Stage {
	s := Stage{Kind: StageDNSName, ID: r.Key, Name: r.Name, Status: OK, Detail: r.Type, Origins: []*inventory.Origin{&r.Origin}}
	fault := func(status Status, detail, impact string) Stage {
		s.Status, s.Detail, s.Impact = status, detail, "`"+r.Name+"` "+impact+"."
		return s
	}
	live, presence := v.LiveRecord(r)
	if presence == inventory.Absent {
		return fault(Broken, "gone", "has lost its record")
	}
	if live == nil {
		s.Status, s.Detail = Unknown, notChecked
		return s
	}

	named := v.Named(r)
	stale := slices.DeleteFunc(v.StaleCopies(r), func(c *AddressCopy) bool { return !slices.Contains(live.Values, c.Ref.ID) })
	switch matches := r.Matches(live); {
	case len(stale) > 0 && len(stale) == len(live.Values):
		return fault(Broken, "stale addresses", "answers only with addresses that no longer lead to their owner")
	case len(stale) > 0:
		return fault(Degraded, "stale addresses", fmt.Sprintf("answers with %d of %d addresses that no longer lead to their owner", len(stale), len(live.Values)))
	case matches && named.Gone():
		return fault(Broken, "dangling", "points at a name that no longer resolves")
	case !matches && v.stillLeadsThere(r, live):
		s.Detail = "changed outside Terraform"
	case !matches:
		return fault(Degraded, "other values", "now answers with "+cmp.Or(live.Alias, List(live.Values)))
	case named.Presence == inventory.Unknown:
		s.Status, s.Detail = Unknown, notChecked
	}
	return s
}

// stillLeadsThere reports whether a record that was changed by hand leads to nothing but the record's own destinations.
func (v *View) stillLeadsThere(r *DNSRecord, live *inventory.LiveRecordSet) bool {
	destinations := v.destinations(r)
	values := live.Values
	if live.Alias != "" {
		values = []string{live.Alias}
	}
	return !slices.ContainsFunc(values, func(value string) bool {
		var id string
		switch form, value := inventory.Classify(value); form {
		case inventory.FormEndpointDNS:
			id = inventory.EndpointOfDNSName(value)
		case inventory.FormBalancerDNS:
			if b := v.balancersByName().byHost[value]; b != nil {
				id = b.ARN
			}
		case inventory.FormAddress:
			for _, d := range destinations {
				id = cmp.Or(id, v.endpointAddresses(v.vpcs().vpcOf[d.ID]).holder(inventory.SingleAddress(value)).Endpoint.ID)
			}
		default:
		}
		return !slices.ContainsFunc(destinations, func(d Resource) bool { return d.ID == id })
	})
}
