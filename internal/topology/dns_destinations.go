package topology

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Destinations returns the endpoints and load balancers that a record leads to, or was meant to.
func (v *DNS) Destinations(r *DNSRecord) (all []Resource) {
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
		t := v.copies.Trace(c)
		owner := t.Now
		if t.Verdict != Sound {
			owner = cmp.Or(t.Was, cmp.Or(v.OwnersIn(c.VPC.ID, c.Addr)...))
		}
		if owner != nil && owner.Kind == inventory.OwnerBalancer {
			if b := v.balancerByOwnerID[owner.ID]; b != nil {
				all = inventory.AppendNew(all, Resource{b.ARN, b.Scope})
			}
		} else {
			all = inventory.AppendNew(all, cmp.Or(v.owners.Successor(owner), owner.Endpoint()).Resource)
		}
	}
	return slices.DeleteFunc(all, func(d Resource) bool { return d.ID == "" })
}

// OnPath reports whether a record leads to a recorded endpoint, or to a load balancer that is recorded or is in front of declared targets.
func (v *DNS) OnPath(r *DNSRecord) bool {
	return slices.ContainsFunc(v.Destinations(r), func(d Resource) bool {
		return len(v.endpoints[d.ID]) > 0 || v.RecordsBalancer(d.ID) || len(v.forwardersOfBalancer[d.ID]) > 0 || inventory.IsBalancerARN(d.ID) && v.servesDeclaredTargets(d)
	})
}

// servingBalancers holds the load balancers of one scope that forward to a group with declared targets.
type servingBalancers struct {
	groups  []string
	serving map[string]bool
	read    *evidence.Evidence
}

func (v *DNS) servesDeclaredTargets(balancer Resource) bool {
	if v.serving == nil {
		v.indexServingBalancers()
	}
	s := v.serving[balancer.Scope]
	if s == nil {
		if v.Partial() {
			v.aws.MarkIncomplete()
		}
		return false
	}
	if s.read == nil {
		s.read = v.aws.Conclude(func() {
			for _, arn := range s.groups {
				if live, _ := evidence.Ask(v.aws, inventory.TargetGroups, balancer.Scope, arn); live != nil {
					for _, front := range live.Balancers {
						s.serving[front] = true
					}
				}
			}
		})
	}
	if !s.serving[balancer.ID] && (s.read.Incomplete || v.Partial()) {
		v.aws.MarkIncomplete()
	}
	return s.serving[balancer.ID]
}

func (v *DNS) indexServingBalancers() {
	scopes := map[inventory.Scope]*servingBalancers{}
	v.serving = scopes
	for arn := range v.declared {
		scope := inventory.ScopeOfARN(arn)
		if scopes[scope] == nil {
			scopes[scope] = &servingBalancers{serving: map[string]bool{}}
		}
		scopes[scope].groups = append(scopes[scope].groups, arn)
	}
}

// StillLeadsThere reports whether a record that was changed by hand leads to nothing but the record's own destinations.
func (v *DNS) StillLeadsThere(r *DNSRecord, live *inventory.LiveRecordSet) bool {
	destinations := v.Destinations(r)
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
			if b := v.balancerByHost[value]; b != nil {
				id = b.ARN
			}
		case inventory.FormAddress:
			for _, d := range destinations {
				id = cmp.Or(id, v.privateLink.endpointAddresses(v.vpcs.vpcOf[d.ID]).holder(inventory.SingleAddress(value)).Endpoint.ID)
			}
		default:
		}
		return !slices.ContainsFunc(destinations, func(d Resource) bool { return d.ID == id })
	})
}
