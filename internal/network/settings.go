package network

import (
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

type subjectOf struct {
	subject *inventory.Subject
	id      string
}

type settingDifference struct {
	*Difference
	setting *inventory.Setting
}

// reader returns a subject's live value, or nil if it is gone or not known.
type reader func(n *Network, r topology.Resource) any

func readTopic[V any](topic inventory.Topic[*V]) reader {
	return func(n *Network, r topology.Resource) any {
		if live, _ := evidence.Ask(n.AWS, topic, r.Scope, r.ID); live != nil {
			return live
		}
		return nil
	}
}

func orNil[V any](live *V) any {
	if live == nil {
		return nil
	}
	return live
}

// comparison says how a subject of settings is read, and when its settings are compared if that is not always.
type comparison struct {
	read   reader
	wanted func(n *Network, r topology.Resource) bool
	// standing is that of a difference which takes something away.
	standing Standing
}

var comparisons map[*inventory.Subject]comparison

// The table refers to functions that use it, so it cannot be a plain variable.
func init() {
	comparisons = map[*inventory.Subject]comparison{
		inventory.OfBalancer:           {read: readTopic(inventory.Balancers)},
		inventory.OfBalancerAttributes: {read: readTopic(inventory.BalancerAttributes), wanted: (*Network).hasZoneWithoutTargets},
		inventory.OfListener:           {read: func(n *Network, r topology.Resource) any { return orNil(n.Balancing.Listener(r.ID)) }},
		inventory.OfListenerRule:       {read: func(n *Network, r topology.Resource) any { return orNil(n.Balancing.Rule(r.ID)) }},
		inventory.OfTargetGroup:        {read: readTopic(inventory.TargetGroups)},
		// A host's list of groups lags behind attachment resources, and many a change to it is harmless.
		inventory.OfInstance:     {read: readTopic(inventory.Instances), wanted: (*Network).isTarget, standing: IfItHarms},
		inventory.OfENI:          {read: readTopic(inventory.ENIs), wanted: (*Network).isTarget, standing: IfItHarms},
		inventory.OfEndpoint:     {read: func(n *Network, r topology.Resource) any { live, _ := n.PrivateLink.Endpoint(r); return orNil(live) }},
		inventory.OfDNSSupport:   {read: readTopic(inventory.DNSSupport)},
		inventory.OfDNSHostnames: {read: readTopic(inventory.DNSHostnames)},
		inventory.OfResolverRule: {read: readTopic(inventory.ResolverRules)},
	}
}

func (n *Network) isTarget(r topology.Resource) bool { return n.IsDeclaredTarget(r.ID) }

// SettingDifferences returns the differences in those of a resource's settings that a rule reports.
func (n *Network) SettingDifferences(rule, id string) (found []*Difference) {
	var asked []*inventory.Subject
	for _, record := range n.SettingsOf(id) {
		for _, value := range record.Values {
			if s := inventory.Settings[value.Index]; s.Rule == rule {
				asked = inventory.AppendNew(asked, s.Subject)
			}
		}
	}
	for _, subject := range asked {
		for _, d := range n.settingsOf(subject, id) {
			if d.setting.Rule == rule {
				found = append(found, d.Difference)
			}
		}
	}
	return found
}

// recordedSetting is a setting's value with the record that holds it.
type recordedSetting struct {
	inventory.SettingValue
	*inventory.Origin
}

func (n *Network) recordedSettings(subject *inventory.Subject, id string) (recorded []recordedSetting) {
	for _, record := range n.SettingsOf(id) {
		for _, value := range record.Values {
			if inventory.Settings[value.Index].Subject == subject && record.Scope.Complete() {
				recorded = append(recorded, recordedSetting{value, &record.Origin})
			}
		}
	}
	return recorded
}

func (n *Network) settingsOf(subject *inventory.Subject, id string) []settingDifference {
	recorded := n.recordedSettings(subject, id)
	if len(recorded) == 0 {
		return nil
	}
	return n.settings.Get(n.AWS, subjectOf{subject, id}, func() (found []settingDifference) {
		of, how := topology.Resource{ID: id, Scope: recorded[0].Scope}, comparisons[subject]
		if how.wanted != nil && !how.wanted(n, of) {
			return nil
		}
		live := how.read(n, of)
		for _, r := range recorded {
			s := inventory.Settings[r.Index]
			if live == nil || isOverruled(r, recorded, subject) {
				continue
			}
			// AWS leaves out a value that does not apply, as a TCP health check's path does not.
			now := s.Get(live)
			if slices.Equal(now, r.Values) || slices.Equal(now, []string{""}) {
				continue
			}
			d := &Difference{Key: Key{id, s.Name}, Of: of, Noun: subject.Noun, What: s.Name, Recorded: r.Values, Live: now,
				Secret: s.Secret(), At: []*inventory.Origin{r.Origin}, Standing: how.standing}
			if s.OnlyAdds(r.Values, now) {
				d.Standing = Harmless
			}
			found = append(found, settingDifference{d, s})
		}
		return found
	})
}

// isOverruled reports whether a resource's own record of a setting lags behind another resource, whose whole job is to set it.
func isOverruled(r recordedSetting, all []recordedSetting, subject *inventory.Subject) bool {
	isOwn := func(r recordedSetting) bool { return subject.Types[r.ResourceType()] == "id" }
	return isOwn(r) && slices.ContainsFunc(all, func(other recordedSetting) bool { return other.Index == r.Index && !isOwn(other) })
}

// asViewed returns a live subject with those of its settings undone that the view undoes.
func asViewed[V any](v *View, subject *inventory.Subject, id string, live *V) *V {
	if live == nil {
		return nil
	}
	for _, d := range v.net.settingsOf(subject, id) {
		if v.undoes(d.Difference) {
			live, _ = d.setting.With(live, d.Recorded).(*V)
		}
	}
	return live
}

// hasZoneWithoutTargets reports whether a load balancer serves a zone in which one of its groups has no healthy target, while another zone has.
func (n *Network) hasZoneWithoutTargets(r topology.Resource) bool {
	lb, _ := evidence.Ask(n.AWS, inventory.Balancers, r.Scope, r.ID)
	if lb == nil || lb.Type == "application" {
		return false
	}
	subnets, _ := evidence.Ask(n.AWS, inventory.SubnetsOfVPC, n.PlaceOfVPC(lb.VPC, r.Scope).Scope, lb.VPC)
	for _, arn := range n.GroupsOfBalancer(r.ID) {
		g := n.Groups.Get(arn)
		var zones []string
		for _, t := range g.Targets {
			if !t.Passing() {
				continue
			}
			if host := n.Live().hostOfTarget(g, t); host != nil {
				zones = inventory.AppendNew(zones, zoneOf(subnets, host.Subnet))
			}
		}
		if len(zones) > 0 && len(zones) < len(lb.Subnets) && !slices.Contains(zones, "") {
			return true
		}
	}
	return false
}

func zoneOf(subnets []*inventory.LiveSubnet, id string) string {
	if s := subnetIn(subnets, id); s != nil {
		return s.Zone
	}
	return ""
}

func subnetIn(subnets []*inventory.LiveSubnet, id string) *inventory.LiveSubnet {
	if i := slices.IndexFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.ID == id }); i >= 0 {
		return subnets[i]
	}
	return nil
}
