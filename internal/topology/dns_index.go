package topology

import (
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// dnsIndex joins the records of hosted zones, and finds load balancers by their names.
type dnsIndex struct {
	// zoneVPCs holds the recorded VPCs of each private zone, sorted, and publicZones the zones that have none.
	zoneVPCs    map[string][]string
	publicZones map[string]bool
	// privateZones also holds those that are only looked up.
	privateZones map[string]bool
	// These find recorded load balancers by their DNS name, by the end of their ARN, and by their name and region.
	balancerByHost, balancerByOwnerID map[string]*inventory.LoadBalancer
	balancersByName                   map[[2]string][]*inventory.LoadBalancer
	// domainScopes holds the answers of scopeOfDomain.
	domainScopes map[string]inventory.Scope
}

func newDNSIndex(r *inventory.Records) dnsIndex {
	x := dnsIndex{zoneVPCs: map[string][]string{}, publicZones: map[string]bool{}, privateZones: map[string]bool{}, domainScopes: map[string]inventory.Scope{},
		balancerByHost: map[string]*inventory.LoadBalancer{}, balancerByOwnerID: map[string]*inventory.LoadBalancer{},
		balancersByName: map[[2]string][]*inventory.LoadBalancer{}}
	for _, z := range r.HostedZones {
		x.zoneVPCs[z.ID] = append(x.zoneVPCs[z.ID], z.VPCs...)
		x.privateZones[z.ID] = x.privateZones[z.ID] || z.Private
		x.publicZones[z.ID] = x.publicZones[z.ID] || !z.Private && !z.Data
	}
	for _, a := range r.ZoneAssociations {
		x.zoneVPCs[a.HostedZone] = append(x.zoneVPCs[a.HostedZone], a.VPC)
	}
	for zone, vpcs := range x.zoneVPCs {
		x.zoneVPCs[zone] = inventory.Sorted(vpcs)
	}
	for i := range r.LoadBalancers {
		b := &r.LoadBalancers[i]
		_, id, _ := strings.Cut(b.ARN, ":loadbalancer/")
		x.balancerByHost[b.DNSName], x.balancerByOwnerID[id] = b, b
		if name, ok := inventory.ParseBalancerDNSName(b.DNSName); ok && !b.Deposed {
			key := [2]string{name.Name, name.Region}
			x.balancersByName[key] = append(x.balancersByName[key], b)
		}
	}
	return x
}

// ZoneVPCs returns the VPCs that states associate with a private zone, sorted.
func (x *dnsIndex) ZoneVPCs(zone string) []string { return x.zoneVPCs[zone] }
