package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// NamedResource is the endpoint or load balancer that a generated DNS name stands for.
type NamedResource struct {
	// Resource has no ID for a load balancer that is known only by its name.
	Resource
	Presence inventory.Presence
	// Description is such as "endpoint vpce-1" or "load balancer web".
	Description string
	// LostZone is set if the resource exists, but has left the availability zone that the name is for.
	LostZone string
	// Successor is the recorded resource that has taken its place, and SuccessorName the name that AWS generated for that.
	Successor     Resource
	SuccessorName string

	// certain is set if it can only be in this scope, so that missing it there is proof.
	certain bool
	// classic marks a recorded classic load balancer, which the audit cannot read.
	classic bool
}

// Gone reports whether the name no longer resolves.
func (n NamedResource) Gone() bool { return n.Presence == inventory.Absent || n.LostZone != "" }

// placeName says, from records and memory alone, where to look for what a record's generated name stands for.
func (v *DNS) placeName(r *DNSRecord) NamedResource {
	var n NamedResource
	if name, ok := inventory.ParseBalancerDNSName(r.GeneratedName); ok {
		n = v.placeBalancerName(r, name)
	} else {
		n = v.placeEndpointName(r)
	}
	for _, seen := range v.sightings[r.Key] {
		if scope := (inventory.Scope{Account: seen.Account, Region: inventory.RegionOf(seen.Region)}); seen.Address == r.GeneratedName && !n.certain {
			n.Scope, n.certain = scope, true
		}
	}
	return n
}

func (v *DNS) placeBalancerName(r *DNSRecord, name inventory.BalancerDNSName) NamedResource {
	if b := v.balancerByHost[name.Host]; b != nil {
		return NamedResource{Resource: Resource{b.ARN, b.Scope}, Description: "load balancer " + b.Name, certain: true}
	}
	n := NamedResource{Resource: Resource{Scope: inventory.Scope{Account: r.Scope.Account, Region: name.Region}}, Description: "load balancer " + name.Name,
		classic: slices.ContainsFunc(v.RefsTo(name.Host), func(ref *inventory.Ref) bool { return ref.ResourceType() == "aws_elb" })}
	// Names repeat between accounts, so a namesake counts as its replacement only if it is where the zone answers.
	namesakes := slices.Clone(v.balancersByName[[2]string{name.Name, name.Region}])
	if len(namesakes) > 0 {
		vpcs := v.vpcsOfZone(r, slices.MinFunc(namesakes, func(a, b *inventory.LoadBalancer) int { return a.Scope.Compare(b.Scope) }).Scope)
		namesakes = slices.DeleteFunc(namesakes, func(b *inventory.LoadBalancer) bool { return !slices.Contains(vpcs, b.VPC) })
	}
	if len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(b *inventory.LoadBalancer) bool { return b.ARN != namesakes[0].ARN }) {
		b := namesakes[0]
		n.Scope, n.Successor, n.SuccessorName, n.certain = b.Scope, Resource{b.ARN, b.Scope}, b.DNSName, !v.Partial()
	}
	return n
}

func (v *DNS) placeEndpointName(r *DNSRecord) NamedResource {
	id := inventory.EndpointOfDNSName(r.GeneratedName)
	n := NamedResource{Resource: Resource{ID: id}, Description: "endpoint " + id}
	// An endpoint that is still recorded has no successor: an apply would create it again.
	if records := v.endpoints[id]; len(records) > 0 && records[0].Scope.Complete() {
		n.Scope, n.certain = records[0].Scope, true
		return n
	}
	_, domain, _ := strings.Cut(r.GeneratedName, ".")
	for _, vpc := range v.vpcsOfZone(r, v.scopeOfDomain(domain)) {
		for _, candidate := range v.endpointsOfVPC[vpc] {
			for _, e := range v.endpoints[candidate.ID] {
				if name, same := nameInDomain(e, domain); same && e.ID != id && n.Successor.ID == "" {
					n.Scope, n.Successor, n.SuccessorName, n.certain = candidate.Scope, candidate.Resource, name, !v.Partial()
				}
			}
		}
	}
	if known, ok := v.PlaceEndpoint(id); ok {
		n.Scope, n.certain = known.Scope, true
	}
	return n
}

// scopeOfDomain returns the first scope that has a recorded endpoint with names in a domain, or the zero Scope.
func (v *DNS) scopeOfDomain(domain string) inventory.Scope {
	scope, found := v.domainScopes[domain]
	if found {
		return scope
	}
	for i := range v.Endpoints {
		if e := &v.Endpoints[i]; e.Scope.Complete() && (!scope.Complete() || e.Scope.Compare(scope) < 0) {
			if _, same := nameInDomain(e, domain); same {
				scope = e.Scope
			}
		}
	}
	v.domainScopes[domain] = scope
	return scope
}

// nameInDomain reports whether an endpoint's generated names lie in a domain,
// which stands for a service and a region. It returns the regional name, if that is recorded.
func nameInDomain(e *inventory.Endpoint, domain string) (name string, same bool) {
	for _, recorded := range e.DNSNames {
		form, generated := inventory.Classify(recorded)
		if _, rest, _ := strings.Cut(generated, "."); form == inventory.FormEndpointDNS && rest == domain && (!same || len(generated) < len(name)) {
			name, same = generated, true
		}
	}
	service := inventory.ServiceName(e.Service)
	return name, same || service != "" && strings.HasPrefix(domain, service+"."+e.Scope.Region+".")
}

// Named looks for what a record's generated name stands for. Its Presence is Unasked if the record has no such name.
func (v *DNS) Named(r *DNSRecord) NamedResource {
	n := r.named
	if r.GeneratedName == "" {
		return n
	}
	if n.Presence = inventory.Unknown; !v.aws.Runs(inventory.CheckDNS) {
		return n
	}
	if r.placed != nil && !n.certain {
		v.aws.Need(r.placed)
	}
	if n.Scope.Complete() && !n.classic {
		v.aws.For(inventory.CheckDNS, func() { v.lookUpName(r, &n) })
		if n.Presence == inventory.Present || n.Presence == inventory.Absent && n.certain {
			v.memory.rememberPlace(r.Key, r.GeneratedName, n.Scope)
		}
		if n.Presence != inventory.Absent || n.certain {
			return n
		}
	}

	u := evidence.UnrecordedName(r.DNSRecord, r.GeneratedName, n.Description, n.Scope.Or(r.Scope))
	if n.classic {
		u = evidence.ClassicBalancer(r.DNSRecord, u.Scope)
	}
	if v.InScope(u.Scope) {
		v.aws.CannotSee(inventory.CheckDNS, u)
	}
	n.Presence = inventory.Unknown
	return n
}

func (v *DNS) lookUpName(r *DNSRecord, n *NamedResource) {
	label, _, _ := strings.Cut(r.GeneratedName, ".")
	name, isBalancer := inventory.ParseBalancerDNSName(r.GeneratedName)
	if !isBalancer {
		var live *inventory.LiveEndpoint
		if live, n.Presence = v.privateLink.Endpoint(n.Resource); live != nil {
			n.LostZone = v.lostEndpointZone(n.Resource, live, label)
		}
		return
	}

	var live *inventory.LiveBalancer
	if n.ID != "" {
		live, n.Presence = evidence.Ask(v.aws, inventory.Balancers, n.Scope, n.ID)
	} else if live, n.Presence = evidence.Ask(v.aws, inventory.BalancersByDNSName, n.Scope, name.Host); live != nil {
		n.ID = live.ARN
	}
	if live != nil && inventory.RegionOf(label) == name.Region && name.Host != r.GeneratedName &&
		!slices.ContainsFunc(live.Zones, func(z inventory.BalancerZone) bool { return z.Name == label }) {
		n.LostZone = label
	}
}

// lostEndpointZone returns the zone at the end of a name's first label, if the endpoint has no ENI there.
func (v *DNS) lostEndpointZone(endpoint Resource, live *inventory.LiveEndpoint, label string) string {
	at := strings.Index(label, "-"+endpoint.Scope.Region)
	if at < 0 {
		return ""
	}
	zone := label[at+1:]
	lost := !slices.ContainsFunc(live.ENIs, func(id string) bool {
		eni, _ := v.privateLink.ENI(endpoint, id)
		return eni == nil || eni.Zone == zone
	})
	if !lost {
		return ""
	}
	return zone
}

// Cause returns the named resource as the cause of an incident.
func (n NamedResource) Cause(r *DNSRecord) Resource {
	return Resource{cmp.Or(n.ID, r.GeneratedName), n.Scope}
}
