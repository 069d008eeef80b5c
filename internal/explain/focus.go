package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// focus holds the part of the estate that is audited for an answer.
type focus struct {
	ids    map[string]bool
	places map[results.Location]bool
}

func (f focus) includes(o *inventory.Origin, id string) bool {
	// An output or a lookup can hold any number of unrelated values.
	return f.ids[id] || f.places[o.Location()] && !o.Data && o.ResourceType() != "output"
}

func (f focus) size() int { return len(f.ids) + len(f.places) }

// audit audits the subjects, their copies, and every stage of the paths through them.
func (s *search) audit(opts results.Options, ask topology.Asker) *results.Report {
	f := focus{map[string]bool{}, map[results.Location]bool{}}
	s.Facts.Focus = f.includes
	for _, found := range s.subjects {
		maps.Copy(f.ids, found.near)
		maps.Copy(f.ids, found.stages)
		for _, h := range found.Holders {
			// Another holder is checked for this one value through its ID or address, and its other values do not matter here.
			if h.Role == inventory.Own.String() {
				f.places[h.Location] = true
			}
		}
	}
	s.addRecords(f)
	for {
		ask(func(view *topology.View) { judge.Examine(view) })
		report, before := &judge.Audit(s.Index, judge.Options{Options: opts, Unabridged: true}).Report, f.size()
		for _, found := range s.subjects {
			for _, p := range found.pathsIn(report) {
				for _, stage := range p.Stages {
					f.ids[stage.ID] = true
					for _, at := range stage.Locations {
						f.places[at] = true
					}
				}
			}
		}
		if s.addRecords(f); f.size() == before {
			return report
		}
	}
}

// addRecords adds the DNS records that may lead to something in focus. It goes by
// their values alone, since following every record would take a call for each.
func (s *search) addRecords(f focus) {
	// balancers holds generated DNS names or, for a load balancer that no state records, the name within them.
	balancers, recorded, vpcs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range s.LoadBalancers {
		if f.ids[r.ARN] {
			balancers[r.DNSName], recorded[r.ARN], vpcs[r.VPC] = r.DNSName != "", r.DNSName != "", true
		}
	}
	for id := range f.ids {
		if inventory.IsBalancerARN(id) && !recorded[id] {
			name := strings.ToLower(inventory.BalancerName(id))
			balancers[name], balancers["internal-"+name] = true, true
		}
	}
	for _, r := range s.DNS.Placed() {
		if r.GeneratedName == "" {
			continue
		}
		name, _ := inventory.ParseBalancerDNSName(r.GeneratedName)
		if f.ids[r.GeneratedName] || balancers[name.Host] || balancers[name.Name] || f.ids[inventory.EndpointOfDNSName(r.GeneratedName)] {
			f.places[r.Location()] = true
		}
	}
	for _, c := range s.Copies.All() {
		// States seldom record a load balancer's own addresses, so any address with no other owner may be one.
		mayBeBalancer := vpcs[c.VPC.ID] && !slices.ContainsFunc(s.RecordedOwners(c.Addr), func(o *topology.Owner) bool {
			return o.VPC == c.VPC.ID && o.Kind != inventory.OwnerBalancer
		})
		if mayBeBalancer && c.Record != nil || s.nearAddresses[addressInVPC{c.VPC.ID, c.Addr}] {
			f.places[c.Ref.Location()] = true
		}
	}
}
