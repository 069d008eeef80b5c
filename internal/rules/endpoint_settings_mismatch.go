package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var endpointSettingsMismatch = Rule{
	ID:       "endpoint-settings-mismatch",
	Severity: results.Warning,
	Fires: "An endpoint's security groups, route tables or private DNS differ from the recorded ones plus the associations in any state. " +
		"Where associations manage a list, an entry that only the endpoint's own record still has is info, since that record lags until a refresh. " +
		"So is an added entry while some state is unreadable. " +
		"It also fires for a policy with another meaning, whose text is never printed. Policies are not evaluated, so its path is then unknown.",
	Quiet:  "Lookups; the default security group that an association replaced; an endpoint that is not available.",
	Fix:    UsualFix,
	Impact: "Which clients can use the endpoint is no longer what Terraform recorded.",
	check:  checkEndpointSettingsMismatch,
}

// endpointSettings is all that the states say of one live endpoint's settings.
type endpointSettings struct {
	topology.Resource
	live *inventory.LiveEndpoint
	// record is nil if no audited state manages the endpoint.
	record       *inventory.Endpoint
	associations []*inventory.EndpointSetting
}

func checkEndpointSettingsMismatch(p *Pass) {
	p.checkSettings(nil)
	check := func(o *inventory.Origin, id string, record *inventory.Endpoint) {
		p.Check(o, id, func() {
			s := endpointSettings{Resource: topology.Resource{ID: id, Scope: o.Scope}, record: record, associations: p.EndpointSettingsOf(id)}
			if slices.ContainsFunc(s.associations, func(a *inventory.EndpointSetting) bool { return a.Locked }) {
				p.AWS.MarkIncomplete()
				return
			}
			if s.live, _ = p.PrivateLink.Endpoint(s.Resource); s.live == nil {
				return
			}
			if s.live.State != "available" {
				// Its settings are not in force, so an earlier finding is neither confirmed nor fixed.
				p.AWS.MarkIncomplete()
				return
			}
			var own inventory.Endpoint
			if record != nil {
				own = *record
			}
			p.compareEndpointList(s, network.EndpointGroups, own.SecurityGroups, s.live.SecurityGroups, func(a *inventory.EndpointSetting) string { return a.SecurityGroup })
			p.compareEndpointList(s, network.EndpointTables, own.RouteTables, s.live.RouteTables, func(a *inventory.EndpointSetting) string { return a.RouteTable })
			p.comparePrivateDNS(s, own.PrivateDNS)
		})
	}
	managed := map[string]bool{}
	for i := range p.Endpoints {
		if e := &p.Endpoints[i]; !e.Data {
			managed[e.ID] = true
			check(&e.Origin, e.ID, e)
		}
	}
	for i := range p.EndpointSettings {
		if a := &p.EndpointSettings[i]; !managed[a.Endpoint] && a.Auditable() {
			managed[a.Endpoint] = true
			check(&a.Origin, a.Endpoint, nil)
		}
	}
}

// compareEndpointList compares one list setting. own is nil if the endpoint's own list is not recorded.
func (p *Pass) compareEndpointList(s endpointSettings, setting string, own, live []string, member func(*inventory.EndpointSetting) string) {
	var associated []string
	var origins []*inventory.Origin
	replacesDefault := false
	for _, a := range s.associations {
		// A deposed association may have been destroyed or not, so it counts only while it is in force.
		if id := member(a); id != "" && (!a.Deposed || slices.Contains(live, id)) {
			associated, replacesDefault = append(associated, id), replacesDefault || a.ReplacesDefault
			if !slices.Contains(live, id) {
				origins = append(origins, &a.Origin)
			}
		}
	}
	if own == nil {
		own = live
	}
	lostOwn := inventory.Without(own, slices.Concat(live, associated))
	if replacesDefault && len(lostOwn) == 1 {
		own, lostOwn = inventory.Without(own, lostOwn), nil
	}
	expected := inventory.Sorted(slices.Concat(own, associated))
	if slices.Equal(expected, live) {
		return
	}

	v := s.verdict(setting)
	gained := len(inventory.Without(live, expected)) > 0
	switch {
	case len(origins) > 0:
	case len(associated) == 0 && slices.ContainsFunc(lostOwn, func(id string) bool { return !p.OnlyMirrors(s.record, id) }):
	case gained:
		v.Severity = p.infoIfPartial()
	default:
		v.Severity = results.Info
	}
	if gained || len(lostOwn) > 0 {
		origins = append(origins, &s.record.Origin)
	}
	v.Clue.Recorded, v.Clue.Live = expected, live
	v.At, v.Expected, v.Actual = origins, words.List(expected), words.List(live)
	v.Message = fmt.Sprintf("Among its %s, endpoint %s %s.", setting, s.ID, difference(expected, live))
	p.Report(v)
}

// comparePrivateDNS lets an aws_vpc_endpoint_private_dns overrule the endpoint's own record, which lags behind it.
func (p *Pass) comparePrivateDNS(s endpointSettings, expected *bool) {
	var origin *inventory.Origin
	if expected != nil {
		origin = &s.record.Origin
	}
	for _, a := range s.associations {
		if a.PrivateDNS != nil && !a.Deposed {
			if expected, origin = a.PrivateDNS, &a.Origin; *expected == s.live.PrivateDNS {
				return
			}
		}
	}
	if expected == nil || *expected == s.live.PrivateDNS {
		return
	}
	onOff := map[bool]string{true: "on", false: "off"}
	v := s.verdict("private DNS")
	v.Clue.Live = []string{fmt.Sprint(s.live.PrivateDNS)}
	v.At, v.Expected, v.Actual = at(origin), onOff[*expected], onOff[s.live.PrivateDNS]
	v.Title = fmt.Sprintf("Private DNS of endpoint %s was turned %s", paths.DescribeEndpoint(s.live), v.Actual)
	v.Message = fmt.Sprintf("Private DNS of endpoint %s is %s, and is recorded as %s.", s.ID, v.Actual, v.Expected)
	v.Impact = "Clients in its VPC that use the service's usual name no longer go through this endpoint."
	if s.live.PrivateDNS {
		v.Impact = "Clients in its VPC that use the service's usual name now go through this endpoint."
	}
	p.Report(v)
}

func (s endpointSettings) verdict(setting string) Verdict {
	return Verdict{Scope: s.Scope, Resource: s.ID, Identity: []string{setting}, Stages: []paths.Key{{Within: s.ID, ID: setting}},
		Title: fmt.Sprintf("Endpoint %s has other %s than recorded", paths.DescribeEndpoint(s.live), setting),
		Clue:  results.Clue{Setting: setting},
		Remedy: fix.Remedy{Apply: true, Edit: fmt.Sprintf(
			"If the change to the %s of %s was meant, first put it in the configuration. The apply undoes it where the configuration says otherwise.", setting, s.ID)}}
}
