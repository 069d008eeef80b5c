package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/words"
)

// resource describes what has an ID or ARN. given is its scope, if the query said.
func (s *search) resource(id string, given inventory.Scope) *subject {
	found := newSubject(kindOfID[idPrefix(id)], id)
	s.addNextHop(found, id)
	scopes := s.addHolders(found, id)
	switch {
	case given.Complete():
		scopes = []inventory.Scope{given}
	case len(scopes) == 0 || s.Home(id).Foreign || s.Home(id).Guessed:
		scopes = s.allScopes()
	}

	switch {
	case inventory.IsTargetGroupARN(id):
		s.describeGroup(found, scopes)
	case inventory.IsBalancerARN(id):
		s.describeBalancer(found, scopes)
	case strings.HasPrefix(id, "arn:"):
		s.describeListener(found, scopes)
	default:
		s.describeEC2(found, scopes)
	}
	return found
}

// addHolders adds every place that holds an ID, or a name that stands for it, and returns the scopes in which they put it.
func (s *search) addHolders(found *subject, id string) []inventory.Scope {
	scopes := slices.Clone(s.Home(id).Candidates)
	// Only some kinds of ID are in the index of references. The others are found through the records that link to them.
	form, _ := inventory.Classify(id)
	for kind := range s.Kinds() {
		for record := range kind {
			ref, isRef := record.(*inventory.Ref)
			links, at := record.Links(), record.Where()
			switch {
			case isRef && ref.Referent() == id:
				found.Holders = append(found.Holders, refHolder(ref))
				continue
			case links.ID == id:
				found.Holders = append(found.Holders, recordHolder(at))
			case form == inventory.FormNone && (slices.Contains(links.SameScope, id) || slices.Contains(links.SameRegion, id) || mentions(record, id)):
				found.Holders = append(found.Holders, present.Holder{Location: at.Location()})
			default:
				continue
			}
			if at.Scope.Complete() {
				scopes = inventory.AppendNew(scopes, at.Scope)
			}
		}
	}
	return scopes
}

// mentions reports whether a record holds an ID that its links leave out.
func mentions(record inventory.Record, id string) bool {
	switch r := record.(type) {
	case *inventory.Target:
		return r.ID == id
	case *inventory.Subnet:
		return r.VPC == id
	case *inventory.TargetGroup:
		return r.VPC == id
	case *inventory.Endpoint:
		return r.VPC == id || slices.Contains(r.SecurityGroups, id) || slices.Contains(r.RouteTables, id)
	case *inventory.LoadBalancer:
		return r.VPC == id || slices.Contains(r.SecurityGroups, id)
	case *inventory.Listener:
		return r.ARN == id
	case *inventory.ListenerRule:
		return r.ARN == id || r.Listener == id
	case *inventory.FirewallRule:
		return r.SecurityGroup == id
	case *inventory.TGWAttachment:
		return r.Gateway == id || r.VPC == id
	case *inventory.TransitRouteTable:
		return r.Gateway == id
	}
	return false
}

func (s *search) describeGroup(found *subject, scopes []inventory.Scope) {
	found.Kind = "target group"
	live, ok := lookFor(s, found, inventory.TargetGroups, found.ID, scopes)
	if !ok {
		return
	}
	users := "No load balancer uses it."
	if len(live.Balancers) > 0 {
		users = "It is used by load balancer " + words.Series(mapped(live.Balancers, inventory.BalancerName)) + "."
	}
	found.VPC, found.Now = live.VPC, fmt.Sprintf("It takes targets of type %s. %s", live.Type, users)
	g := s.Groups.Registrations(found.ID)
	if g.Live == nil {
		return
	}
	var targets []string
	for _, t := range g.Targets {
		if t.State != "" {
			targets = append(targets, fmt.Sprintf("%s (%s)", t, t.State))
		} else {
			found.was("%s declares the target %s, which is not registered.", recordedAt(&t.Declarations[0].Origin), t)
		}
	}
	found.Now += " Targets: " + words.List(targets) + "."
}

func (s *search) describeBalancer(found *subject, scopes []inventory.Scope) {
	found.Kind = "load balancer"
	s.nearBalancer(found, found.ID)
	var names []string
	for _, r := range s.LoadBalancers {
		if r.ARN == found.ID {
			names = append(names, r.DNSName)
		}
	}
	if live, ok := lookFor(s, found, inventory.Balancers, found.ID, scopes); ok {
		zones := mapped(live.Zones, func(z inventory.BalancerZone) string { return z.Name })
		found.VPC, names = live.VPC, append(names, live.DNSName)
		found.Now = fmt.Sprintf("The %s load balancer %s is %s, in %s. Its DNS name is %s.", live.Type, live.Name, live.State, words.Series(zones), live.DNSName)
	}
	for i := range s.Refs {
		if ref := &s.Refs[i]; ref.Form == inventory.FormBalancerDNS {
			if name, _ := inventory.ParseBalancerDNSName(ref.ID); slices.Contains(names, name.Host) {
				found.Holders = append(found.Holders, refHolder(ref))
			}
		}
	}
	// It can also be the far end of other parties' paths.
	for _, r := range s.EndpointServices {
		if slices.Contains(r.Balancers, found.ID) {
			s.nearService(found, r.ID)
		}
	}
}

// describeListener takes a listener or one of its rules.
func (s *search) describeListener(found *subject, scopes []inventory.Scope) {
	balancer := inventory.BalancerOfListener(found.ID)
	s.nearBalancer(found, balancer)
	var forwards []inventory.Forward
	if inventory.IsListenerARN(found.ID) {
		found.Kind = "listener"
		all, ok := lookFor(s, found, inventory.Listeners, balancer, scopes)
		if i := slices.IndexFunc(all, func(l inventory.LiveListener) bool { return l.ARN == found.ID }); i >= 0 {
			found.Now, forwards = fmt.Sprintf("It takes %s on port %d of %s.", all[i].Protocol, all[i].Port, inventory.BalancerName(balancer)), all[i].Forwards
		} else if ok {
			found.gone()
		}
	} else {
		found.Kind = "listener rule"
		listener := strings.Replace(found.ID[:strings.LastIndexByte(found.ID, '/')], ":listener-rule/", ":listener/", 1)
		all, ok := lookFor(s, found, inventory.ListenerRules, listener, scopes)
		if i := slices.IndexFunc(all, func(r inventory.LiveListenerRule) bool { return r.ARN == found.ID }); i >= 0 {
			found.Now, forwards = fmt.Sprintf("It has priority %d on a listener of %s.", all[i].Priority, inventory.BalancerName(balancer)), all[i].Forwards
		} else if ok {
			found.Existence, found.Now = present.Absent, "Its listener has no such rule, unless it is the default one."
		}
	}
	if len(forwards) > 0 {
		found.Now += " It forwards to " + words.Series(mapped(forwards, func(f inventory.Forward) string { return inventory.TargetGroupName(f.TargetGroup) })) + "."
	}
}

// balancerByDNSName describes the load balancer that AWS generated a name for.
func (s *search) balancerByDNSName(text string) *subject {
	name, _ := inventory.ParseBalancerDNSName(text)
	for _, r := range s.LoadBalancers {
		if r.DNSName == name.Host {
			return s.resource(r.ARN, inventory.ScopeOfARN(r.ARN))
		}
	}
	found := newSubject("load balancer", text)
	scopes := slices.DeleteFunc(s.allScopes(), func(scope inventory.Scope) bool { return scope.Region != cmp.Or(name.Region, scope.Region) })
	if live, ok := lookFor(s, found, inventory.BalancersByDNSName, name.Host, scopes); ok {
		return s.resource(live.ARN, found.scope())
	}
	found.stages[text] = true
	s.addHolders(found, text)
	return found
}

func mapped[T any](items []T, convert func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = convert(item)
	}
	return texts
}
