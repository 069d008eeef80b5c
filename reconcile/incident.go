package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// incidents tells the story of each cause. findings come in the order of their rules.
func (a *audit) incidents(findings []*finding, roots []Root) []Incident {
	byIncident := map[string][]*finding{}
	for _, f := range findings {
		byIncident[f.Incident] = append(byIncident[f.Incident], f)
	}
	fronting := map[string][]*group{}
	for _, g := range a.groups {
		for _, endpoint := range g.fronts {
			fronting[endpoint.id] = append(fronting[endpoint.id], g)
		}
	}

	var incidents []Incident
	for id, own := range byIncident {
		lead := own[0]
		groups := map[string]*group{}
		for _, g := range fronting[lead.cause.id] {
			groups[g.arn] = g
		}
		for _, f := range own {
			if f.group != nil {
				groups[f.group.arn] = f.group
			}
		}
		involved := slices.SortedFunc(maps.Values(groups), func(a, b *group) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.arn, b.arn)) })

		in := Incident{ID: id, Title: lead.title, Cause: cmp.Or(lead.why, lead.message), Impact: impact(lead, involved),
			Account: lead.cause.scope.Account, Region: lead.cause.scope.Region, Resource: lead.cause.id,
			Path: a.path(lead.cause, involved, own), Steps: a.fix(own, involved, roots)}
		for _, record := range a.endpoints[lead.cause.id] {
			in.Locations = append(in.Locations, Location{record.State, record.Address})
		}
		incidents = append(incidents, in)
	}
	return incidents
}

func impact(lead *finding, groups []*group) string {
	var parts []string
	for _, g := range groups {
		total, serving, unused := 0, 0, 0
		for _, t := range g.targets {
			if t.registered() || len(t.declarations) > 0 {
				total++
			}
			if t.serving() {
				serving++
			} else if t.state == "unused" {
				unused++
			}
		}
		switch {
		case total == 0:
			parts = append(parts, fmt.Sprintf("`%s` has no targets, so it carries no traffic.", g.name))
		case unused > 0 && len(g.live.Balancers) == 0:
			parts = append(parts, fmt.Sprintf("%d of %d targets of `%s` can carry traffic, but no load balancer uses it.", serving, total, g.name))
		default:
			parts = append(parts, fmt.Sprintf("%d of %d targets of `%s` can carry traffic.", serving, total, g.name))
		}
	}
	return cmp.Or(strings.Join(parts, " "), lead.rule.impact)
}

// maxSoundHops keeps a large group's healthy targets from burying the broken ones.
const maxSoundHops = 6

// path lists the targets of the groups, then the endpoint's ENIs that are no target.
func (a *audit) path(root cause, groups []*group, findings []*finding) []Hop {
	var hops []Hop
	for _, g := range groups {
		flagged := map[string]bool{}
		for _, f := range findings {
			if f.group == g {
				flagged[f.Resource] = true
			}
		}
		targets := slices.Clone(g.targets)
		for _, t := range toRegister(g, findings) {
			if _, listed := slices.BinarySearchFunc(g.targets, t, compareTargets); !listed {
				targets = append(targets, t)
			}
		}
		sound := 0
		for _, t := range targets {
			hop := a.hop(g, t, flagged[t.id])
			if !hop.Broken {
				if sound++; sound > maxSoundHops {
					continue
				}
			}
			hops = append(hops, hop)
		}
	}
	if records := a.endpoints[root.id]; len(records) > 0 && !slices.ContainsFunc(groups, func(g *group) bool { return len(g.targets) > 0 }) {
		hops = append(hops, a.endpointHops(root, records)...)
	}
	return hops
}

func (a *audit) hop(g *group, t *target, flagged bool) Hop {
	hop := Hop{Group: g.name, Target: t.String(), Recorded: t.was.Interface, Live: liveInterface(t.holder), Broken: true}
	if t.holder != nil && hop.Recorded.ENI == "" && a.holdings[holding{t.holder.ID, t.addr}] {
		hop.Recorded = a.recordedInterface(t.holder.ID)
	}
	switch {
	case t.state == "":
		hop.Status = "not registered"
	case t.state == "draining":
		hop.Status, hop.Broken = t.state, len(t.declarations) > 0
	case t.verdict == dead && t.addr.IsValid():
		hop.Status = "dead address"
	case t.verdict == dead:
		hop.Status = "instance gone"
	case t.verdict == reassigned:
		hop.Status = "wrong ENI"
	case flagged && !t.declared:
		hop.Status = "not declared"
	default:
		hop.Status, hop.Broken = t.state, strings.HasPrefix(t.state, "unhealthy")
	}
	return hop
}

// endpointHops sets an endpoint's recorded ENIs against its live ones. It asks
// nothing new: an ENI that no rule has read is shown by its ID alone.
func (a *audit) endpointHops(root cause, records []*inventory.Endpoint) []Hop {
	answer := a.Live[inventory.Question{Kind: inventory.Endpoints.Kind, Scope: root.scope, Key: root.id}]
	if !answer.Presence.Known() {
		return nil
	}
	var recorded, live []string
	for _, record := range records {
		recorded = append(recorded, record.ENIs...)
	}
	if endpoint := inventory.Endpoints.Value(answer); endpoint != nil {
		live = endpoint.ENIs
	}

	var hops []Hop
	for _, id := range inventory.AppendNew(inventory.Sorted(recorded), live...) {
		hop := Hop{Status: "as recorded"}
		if record := a.enis[id]; record != nil && record.Primary.IsValid() {
			hop.Target = record.Primary.String()
		}
		if slices.Contains(recorded, id) {
			hop.Recorded = a.recordedInterface(id)
		} else {
			hop.Status, hop.Broken = "not recorded", true
		}
		if !slices.Contains(live, id) {
			hop.Status, hop.Broken = "ENI gone", true
		} else if eni := inventory.ENIs.Value(a.Live[inventory.Question{Kind: inventory.ENIs.Kind, Scope: root.scope, Key: id}]); eni != nil {
			hop.Live = liveInterface(eni)
			if eni.Primary.IsValid() {
				hop.Target = eni.Primary.String()
			}
		} else {
			hop.Live.ENI = id
		}
		hops = append(hops, hop)
	}
	return hops
}

func liveInterface(eni *inventory.LiveENI) Interface {
	if eni == nil {
		return Interface{}
	}
	return Interface{ENI: eni.ID, Subnet: eni.Subnet, Zone: eni.Zone}
}
