package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// checkSourceDestChecks is the part of eni-mismatch that reports a source/destination
// check which was turned on while a route leads to the ENI. Turning it off stops nothing.
func checkSourceDestChecks(p *Pass) {
	check := func(o *inventory.Origin, id string, recorded *bool) {
		if recorded != nil && !*recorded && len(p.RoutesToHop(id)) > 0 {
			p.Check(o, id, func() { p.checkSourceDestCheck(o, id) })
		}
	}
	for i := range p.ENIs {
		check(&p.ENIs[i].Origin, p.ENIs[i].ID, p.ENIs[i].SourceDestCheck)
	}
	for i := range p.Instances {
		check(&p.Instances[i].Origin, p.Instances[i].ENI, p.Instances[i].SourceDestCheck)
	}
}

func (p *Pass) checkSourceDestCheck(o *inventory.Origin, id string) {
	live, _ := p.Owners.LiveENI(id)
	if live == nil || !live.SourceDestCheck {
		return
	}
	var destinations []string
	for _, record := range p.RoutesToHop(id) {
		if !record.Scope.Complete() {
			continue
		}
		if r, _ := p.Routing.Route(record); r.Live != nil && r.Live.NextHop == id && topology.DropsForwarded(live, record.Destination) {
			destinations = append(destinations, record.Destination)
		}
	}
	if len(destinations) == 0 {
		return
	}
	remedy := fix.UndoUnlessEdited(o)
	if o.Data {
		remedy = fix.Remedy{Advice: "Turn the source/destination check of " + id + " off again, wherever that ENI is managed"}
	}
	p.Report(Verdict{Scope: o.Scope, Resource: id, Identity: []string{"source_dest_check"}, At: at(o), Cause: p.Causes.OfENI(id),
		Clue:  results.Clue{Setting: "source/destination check", Live: []string{"true"}, Aliases: []string{live.Instance}},
		Title: fmt.Sprintf("ENI %s drops the traffic that is routed to it", id),
		Message: fmt.Sprintf("The source/destination check of ENI %s was turned on, but it is the next hop for %s.",
			id, words.Series(inventory.Sorted(destinations))),
		Impact: "The ENI drops all traffic that is not addressed to it.", Expected: "source_dest_check = false", Actual: "source_dest_check = true", Remedy: remedy})
}
