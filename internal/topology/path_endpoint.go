package topology

import (
	"fmt"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// eachEndpointPath builds a path for each recorded interface endpoint that no group's path leads to, or that DNS records lead to directly.
func (v *View) eachEndpointPath(fronted map[string]bool, records map[string][]*DNSRecord, visit func(*Path)) {
	for _, id := range slices.Sorted(maps.Keys(v.endpoints)) {
		i := slices.IndexFunc(v.endpoints[id], func(e *inventory.Endpoint) bool { return !e.Deposed && e.Scope.Complete() && len(e.ENIs) > 0 })
		if i >= 0 && (!fronted[id] || len(records[id]) > 0) && v.InScope(v.endpoints[id][i].Scope) && v.InFocus(&v.endpoints[id][i].Origin, id) {
			visit(v.endpointPath(Resource{id, v.endpoints[id][i].Scope}))
		}
	}
}

func (v *View) endpointPath(endpoint Resource) *Path {
	p := &Path{Resource: endpoint, Kind: PathEndpoint, unreachable: v.unreachable}
	var recorded, current []string
	for _, record := range v.endpoints[endpoint.ID] {
		recorded = append(recorded, record.ENIs...)
	}
	live, presence := v.LiveEndpoint(endpoint)
	if live != nil {
		current = live.ENIs
	}

	var enis []Stage
	for _, id := range inventory.AppendNew(inventory.Sorted(slices.Clone(recorded)), current...) {
		hop := Hop{Status: "as recorded"}
		if record := v.enis[id]; record != nil && record.Primary.IsValid() {
			hop.Target = record.Primary.String()
		}
		if slices.Contains(recorded, id) {
			hop.Recorded = v.recordedInterface(id)
		} else {
			hop.Status, hop.Broken = "not recorded", true
		}
		if !slices.Contains(current, id) {
			hop.Status, hop.Broken = "ENI gone", true
		} else if eni, _ := Ask(v, inventory.ENIs, endpoint.Scope, id); eni != nil {
			hop.Live = liveInterface(eni)
			if eni.Primary.IsValid() {
				hop.Target = eni.Primary.String()
				p.Stages = append(p.Stages, Stage{Kind: StageAddress, ID: hop.Target, Name: hop.Target, Status: OK})
			}
			enis = append(enis, v.eniStage(eni, hop.Target))
		} else {
			hop.Live.ENI = id
		}
		if presence.Known() {
			p.Hops = append(p.Hops, hop)
		}
	}
	p.Stages = append(append(p.Stages, enis...), v.endpointStage(endpoint))
	return p
}

// UnavailableEndpoint says why an endpoint in this state carries no traffic, as in "was rejected". It is "" if it does.
func UnavailableEndpoint(state string) string {
	switch state {
	case "pendingacceptance":
		return "is waiting for acceptance"
	case "rejected":
		return "was rejected"
	case "failed", "expired":
		return "has " + state
	}
	return ""
}

func (v *View) endpointStage(endpoint Resource) Stage {
	s := Stage{Kind: StageEndpoint, ID: endpoint.ID, Name: endpoint.ID, Status: OK, Origins: originsOf(v.endpoints[endpoint.ID])}
	live, presence := v.LiveEndpoint(endpoint)
	switch {
	case presence == inventory.Absent:
		s.Status, s.Detail = Broken, "gone"
		s.Impact = fmt.Sprintf("Endpoint %s is gone, so its clients cannot reach its service.", endpoint.ID)
		return s
	case live == nil:
		s.Status, s.Detail = Unknown, notChecked
		return s
	}
	s.Name, s.Detail = DescribeEndpoint(live), live.State
	if why := UnavailableEndpoint(live.State); why != "" {
		s.Status, s.Impact = Broken, fmt.Sprintf("Endpoint %s %s, so it carries no traffic.", s.Name, why)
	}
	return s
}
