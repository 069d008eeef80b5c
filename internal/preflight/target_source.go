package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// targetSource is where an attachment's target comes from.
type targetSource struct {
	// endpoint is nil if the target does not come from one. It can be a stand-in.
	endpoint *instance
	// lookup is the ENI lookup between the endpoint and the attachment, if there is one.
	lookup *block
}

// targetSources remembers what was found out about where targets come from.
type targetSources struct {
	byAttachment map[*instance]targetSource
	// found holds the endpoints whose ENIs the instances of a lookup found.
	found map[*selection]*selection
	// attachments lists the attachment blocks that take their targets from each lookup.
	attachments map[*block][]*block
}

func (m *model) sourceOfTarget(attachment *instance) targetSource {
	return remember(&m.sources.byAttachment, attachment, func() targetSource { return m.findSourceOfTarget(attachment) })
}

func (m *model) findSourceOfTarget(attachment *instance) targetSource {
	t := m.arguments(attachment.block, "target_id")
	for _, lookup := range t.takes(eniType) {
		if e := m.likeliest(m.endpointsBehind(lookup, attachment.Module), attachment); e != nil {
			return targetSource{e, lookup}
		}
	}
	var endpoints []*selection
	for _, s := range t.sources {
		if s.block.Type == endpointType && !s.loose {
			endpoints = append(endpoints, m.instancesOf(s, attachment.Module))
		}
	}
	if len(endpoints) > 0 || len(t.locals) == 0 {
		return targetSource{endpoint: m.likeliest(endpoints, attachment)}
	}

	// Behind a local, the dependencies in the state are all there is to go by.
	var lookup *block
	for _, address := range attachment.dependencies {
		switch b := m.blocks[address]; {
		case b == nil:
		case b.Type == eniType && b.Data:
			lookup = b
		case b.Type == endpointType:
			endpoints = append(endpoints, m.visible(b, attachment.Module))
		}
	}
	if lookup == nil {
		return targetSource{}
	}
	return targetSource{m.likeliest(endpoints, attachment), lookup}
}

// endpointBehind returns the endpoint whose ENIs a lookup finds, or nil.
func (m *model) endpointBehind(lookup *block, module modulePath) *instance {
	return m.likeliest(m.endpointsBehind(lookup, module), nil)
}

// endpointsBehind returns the endpoints whose ENIs a lookup found or, failing that, those that it refers to.
func (m *model) endpointsBehind(lookup *block, module modulePath) []*selection {
	if !lookup.Data || lookup.Type != eniType {
		return nil
	}
	lookups := m.visible(lookup, module)
	found := remember(&m.sources.found, lookups, func() *selection {
		owners := convert(lookups.all, func(in *instance) *instance { return m.endpointOf[in.after.ID] })
		return &selection{all: distinct(filter(owners, func(e *instance) bool { return e != nil }))}
	})
	if !found.empty() {
		return []*selection{found}
	}
	var endpoints []*selection
	for _, s := range m.prerequisites(lookup).sources {
		if s.block.Type == endpointType {
			endpoints = append(endpoints, m.instancesOf(s, module))
		}
	}
	return endpoints
}

// likeliest picks among endpoints: the one with the attachment's address, else the one that changes.
// Where that leaves several, it returns a stand-in for them. The attachment may be nil.
func (m *model) likeliest(endpoints []*selection, attachment *instance) *instance {
	if attachment != nil && attachment.before.Target != "" {
		owners := convert(endpoints, func(s *selection) *selection {
			return s.having(search{name: "address"}, m.recordedAddresses, attachment.before.Target)
		})
		if group := m.byID[attachment.before.Group]; group != nil {
			if e := oneAmong(owners, func(s *selection) *selection {
				return s.having(search{name: "VPC"}, func(e *instance) []string { return []string{e.before.VPC} }, group.before.VPC)
			}); e != nil {
				return e
			}
		}
		if e := oneAmong(owners, whole); e != nil {
			return e
		}
	}
	if e := oneAmong(endpoints, (*selection).pending); e != nil {
		return e
	}
	return oneAmong(endpoints, whole)
}

// recordedAddresses returns an endpoint's addresses, as it and the plan's lookups of its ENIs have them.
func (m *model) recordedAddresses(e *instance) []string {
	addresses := convert(e.before.SubnetAddresses, func(a inventory.SubnetAddress) string { return a.Address.String() })
	for _, id := range e.before.ENIs {
		if eni := m.byID[id]; eni != nil {
			for _, addr := range eni.before.Addresses {
				addresses = append(addresses, addr.String())
			}
		}
	}
	return addresses
}

// attachmentsUsing returns the attachment blocks that take their targets from a lookup.
func (m *model) attachmentsUsing(lookup *block) []*block {
	if m.sources.attachments == nil {
		m.sources.attachments = map[*block][]*block{}
		for _, b := range m.plan.Blocks {
			if kindOf(b.Type) != attachmentType {
				continue
			}
			t := m.arguments(b, "target_id")
			lookups := t.takes(eniType)
			if len(t.locals) > 0 {
				lookups = slices.Concat(lookups, m.dependenciesOf(m.visible(b, nil)))
			}
			for _, from := range distinct(lookups) {
				if from.Data && from.Type == eniType {
					m.sources.attachments[from] = append(m.sources.attachments[from], b)
				}
			}
		}
	}
	return m.sources.attachments[lookup]
}

// dependenciesOf returns the blocks that the state says some instances depend on.
func (m *model) dependenciesOf(instances *selection) []*block {
	var blocks []*block
	for _, in := range instances.all {
		for _, address := range in.dependencies {
			if b := m.blocks[address]; b != nil {
				blocks = append(blocks, b)
			}
		}
	}
	return distinct(blocks)
}
