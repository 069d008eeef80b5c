package paths

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// nameIndex lists this run's DNS records under each endpoint and load balancer that they lead to, sorted by name.
type nameIndex struct {
	records map[string][]*topology.DNSRecord
	// stages holds the stages for a destination and a list of hosts.
	stages map[[2]string][]*Stage
}

func (b *Builder) namesOf(destination string) []*topology.DNSRecord {
	if b.names == nil {
		b.names = &nameIndex{map[string][]*topology.DNSRecord{}, map[[2]string][]*Stage{}}
		for _, r := range b.DNS.Placed() {
			if r.Home.Complete() && b.InScope(r.Home) && b.InFocus(&r.Origin, r.Key) {
				for _, d := range b.DNS.Destinations(r) {
					b.names.records[d.ID] = append(b.names.records[d.ID], r)
				}
			}
		}
		for _, records := range b.names.records {
			slices.SortFunc(records, func(a, b *topology.DNSRecord) int {
				return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
			})
		}
	}
	return b.names.records[destination]
}

// addNames adds the records that lead to an endpoint or a load balancer, and returns their nodes.
// If every one of the forwarders is a rule for some host names, it adds only those.
func (b *Builder) addNames(p *Path, nodes nodeSet, destination string, forwarders []*topology.Forwarder) (names []*Node) {
	records := b.namesOf(destination)
	if len(records) == 0 || !b.includes(p, inventory.CheckDNS) {
		return nil
	}
	var hosts []string
	if !slices.ContainsFunc(forwarders, func(f *topology.Forwarder) bool { return len(f.Hosts) == 0 }) {
		for _, f := range forwarders {
			hosts = append(hosts, f.Hosts...)
		}
	}
	key := [2]string{destination, strings.Join(hosts, " ")}
	for _, s := range cached(b.names.stages, key, func() (stages []*Stage) {
		for _, r := range withHosts(records, hosts) {
			stages = append(stages, b.nameStage(r))
		}
		return bundle(words.Join(" ", key[:]...), stages)
	}) {
		names = append(names, nodes.add(p, s, Flow{}))
	}
	return names
}

// withHosts returns those of some sorted records that match one of the hosts, or all if there is none.
// Either a host or a record's name can be a wildcard.
func withHosts(records []*topology.DNSRecord, hosts []string) (matching []*topology.DNSRecord) {
	if len(hosts) == 0 {
		return records
	}
	candidates := records
	if !slices.ContainsFunc(hosts, func(host string) bool { return strings.ContainsAny(host, "*?") }) {
		candidates = nil
		for _, start := range inventory.Sorted(append([]string{"*"}, hosts...)) {
			i, _ := slices.BinarySearchFunc(records, start, func(r *topology.DNSRecord, name string) int { return cmp.Compare(r.Name, name) })
			for ; i < len(records) && (records[i].Name == start || start == "*" && strings.HasPrefix(records[i].Name, start)); i++ {
				candidates = append(candidates, records[i])
			}
		}
	}
	for _, r := range candidates {
		if slices.ContainsFunc(hosts, func(host string) bool {
			return doublestar.MatchUnvalidated(host, r.Name) || doublestar.MatchUnvalidated(r.Name, host)
		}) {
			matching = append(matching, r)
		}
	}
	return matching
}

// nameStage judges a record, and then whether its zone still answers wherever it should.
func (b *Builder) nameStage(r *topology.DNSRecord) *Stage {
	s := b.recordStage(r)
	var unresolved []network.Unresolved
	if known := b.AWS.Concluded(func() { unresolved = b.Net.UnresolvedIn(r.HostedZone, r.Name) }); !known && s.Status == results.StatusOK {
		s.unknown()
	}
	if len(unresolved) == 0 || s.Status == results.StatusBroken {
		return s
	}
	var vpcs []string
	for _, u := range unresolved[:min(len(unresolved), maxOrigins)] {
		s.causedBy(u.Difference)
	}
	for _, u := range unresolved {
		vpcs = append(vpcs, u.VPC)
	}
	status := results.StatusDegraded
	if vpcs = inventory.Sorted(vpcs); len(vpcs) >= len(b.ZoneVPCs(r.HostedZone)) && len(inventory.Without(b.ZoneVPCs(r.HostedZone), vpcs)) == 0 {
		status = results.StatusBroken
	}
	s.CutsOff = true
	return s.fail(status, "not resolved in "+words.Few(vpcs), fmt.Sprintf("`%s` no longer resolves as recorded in %s.", r.Name, words.Few(vpcs)))
}

func (b *Builder) recordStage(r *topology.DNSRecord) *Stage {
	s := newStage(results.StageDNSName, r.Key, r.Name, &r.Origin)
	s.Detail = r.Type
	fault := func(status results.Status, detail, effect string) *Stage {
		return s.fail(status, detail, "`"+r.Name+"` "+effect+".")
	}
	live, presence := b.DNS.Live(r)
	if presence == inventory.Absent && b.DNS.StillAnswers(r) {
		s.Detail = "answered by another record"
		return s
	}
	if presence == inventory.Absent {
		return fault(results.StatusBroken, "gone", "has lost its record")
	}
	if live == nil {
		return s.unknown()
	}
	named := b.DNS.Named(r)
	stale := slices.DeleteFunc(b.DNS.StaleCopies(r), func(c *topology.AddressCopy) bool { return !slices.Contains(live.Values, c.Ref.ID) })
	switch matches := r.Matches(live); {
	case len(stale) > 0 && len(stale) == len(live.Values):
		return fault(results.StatusBroken, "stale addresses", "answers only with addresses that no longer lead to their owner")
	case len(stale) > 0:
		return fault(results.StatusDegraded, "stale addresses", fmt.Sprintf("answers with %d of %d addresses that no longer lead to their owner", len(stale), len(live.Values)))
	case matches && named.Gone():
		return fault(results.StatusBroken, "dangling", "points at a name that no longer resolves")
	case !matches && b.DNS.StillLeadsThere(r, live):
		s.Detail = "changed outside Terraform"
	case !matches:
		return fault(results.StatusDegraded, "other values", "now answers with "+cmp.Or(live.Alias, words.List(live.Values)))
	case named.Presence == inventory.Unknown:
		return s.unknown()
	}
	return s
}
