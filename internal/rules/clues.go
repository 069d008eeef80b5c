package rules

import (
	"net/netip"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// clueTo leaves out what is secret in a difference.
func clueTo(d *network.Difference) results.Clue {
	c := results.Clue{Gone: d.Change == network.Gone, Added: d.Change == network.Added}
	if d.Change == network.Changed {
		c.Setting = d.What
	}
	if d.EntryID != "" {
		c.Aliases = []string{d.EntryID}
	}
	if !d.Secret {
		c.Entry, c.Recorded, c.Live = d.Entry, d.Recorded, d.Live
	}
	return c
}

// clueToRoute has the route's destination as its entry, and its next hops as values.
// If it still leads to its ENI, the instance behind that is an alias.
func (p *Pass) clueToRoute(r topology.Route) results.Clue {
	c := results.Clue{Gone: r.Table == nil, Entry: r.Record.Destination, Recorded: []string{r.Record.NextHop}}
	if r.Live == nil || r.Live.Destination != r.Record.Destination {
		return c
	}
	c.Live = []string{r.Live.NextHop}
	if r.Live.NextHop == r.Record.NextHop && strings.HasPrefix(r.Live.NextHop, "eni-") {
		p.AWS.Optionally(func() {
			if eni, _ := evidence.Ask(p.AWS, inventory.ENIs, r.Record.Scope, r.Live.NextHop); eni != nil && eni.Instance != "" {
				c.Aliases = []string{eni.Instance}
			}
		})
	}
	return c
}

// clueToObstacle has the traffic that is blocked as its entry, and the groups or the ACL that block it as live values.
func clueToObstacle(obstacle reach.Step) results.Clue {
	return results.Clue{Entry: obstacle.Traffic, Live: obstacle.IDs}
}

// primaryENIs returns the ENI whose groups are also those of the instance with this ID, if a state records it.
func (p *Pass) primaryENIs(instance string) (ids []string) {
	for i := range p.Instances {
		if record := &p.Instances[i]; record.ID == instance && record.ENI != "" {
			ids = inventory.AppendNew(ids, record.ENI)
		}
	}
	return ids
}

// accountOfZone returns the account that owns a hosted zone, or "" if that is not known.
func (p *Pass) accountOfZone(zone string, near inventory.Scope) (account string) {
	p.AWS.Optionally(func() { account = p.DNS.AccountOfZone(zone, near) })
	return account
}

func textsOf(addrs []netip.Addr) []string {
	texts := make([]string, len(addrs))
	for i, addr := range addrs {
		texts[i] = addr.String()
	}
	return texts
}

// clueToDeparture names the association as the setting that differs if the subnet seems to have none left.
func clueToDeparture(record *inventory.RouteTableAssociation, left topology.Departure) results.Clue {
	c := results.Clue{Aliases: []string{record.ID}}
	if left.Now.Main && record.MainOf == "" {
		c.Setting = "association"
	}
	return c
}
