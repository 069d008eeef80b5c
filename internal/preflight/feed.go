package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// feed is where an attachment's target comes from.
type feed struct {
	endpoint *instance
	lookup   *block
}

// feeder returns the endpoint whose ENIs give an attachment its target, and the lookup between them, if any.
func (m *model) feeder(attachment *instance) (endpoint *instance, lookup *block) {
	f, known := m.feeds[attachment]
	if !known {
		f.endpoint, f.lookup = m.findFeeder(attachment)
		m.feeds[attachment] = f
	}
	return f.endpoint, f.lookup
}

func (m *model) findFeeder(attachment *instance) (endpoint *instance, lookup *block) {
	t := m.arguments(attachment.block, "target_id")
	for _, lookup := range t.takes(eniType) {
		if e := m.endpointBehind(lookup, attachment.Module); e != nil {
			return e, lookup
		}
	}
	for _, s := range t.sources {
		if s.block.Type == endpointType && !s.loose {
			return likeliest(m.instancesOf(s, attachment.Module), attachment), nil
		}
	}
	if len(t.locals) == 0 {
		return nil, nil
	}

	// Behind a local, the dependencies in the state are all there is to go by.
	var endpoints []*instance
	for _, address := range attachment.recorded {
		switch b := m.blocks[address]; {
		case b == nil:
		case b.Type == eniType && b.Data:
			lookup = b
		case b.Type == endpointType:
			endpoints = append(endpoints, m.beside(b, attachment.Module)...)
		}
	}
	if lookup == nil {
		return nil, nil
	}
	return likeliest(endpoints, attachment), lookup
}

// endpointBehind returns the endpoint whose ENIs a lookup finds, or nil.
func (m *model) endpointBehind(lookup *block, module modulePath) *instance {
	if !lookup.Data || lookup.Type != eniType {
		return nil
	}
	found := m.beside(lookup, module)
	var endpoints []*instance
	for _, s := range m.prerequisites(lookup).sources {
		if s.block.Type == endpointType {
			endpoints = append(endpoints, m.instancesOf(s, module)...)
		}
	}
	finds := func(e *instance) bool {
		return slices.ContainsFunc(found, func(in *instance) bool { return slices.Contains(e.before.ENIs, in.after.ID) })
	}
	if e := first(m.byKind[endpointType], finds); e != nil {
		return e
	}
	return likeliest(endpoints, nil)
}

// likeliest picks among the instances of an endpoint's block: the one with the
// attachment's address, else one that changes, else the first.
func likeliest(endpoints []*instance, attachment *instance) *instance {
	if e := first(endpoints, func(e *instance) bool {
		return attachment != nil && slices.ContainsFunc(e.before.SubnetAddresses, func(a inventory.SubnetAddress) bool {
			return a.Address.String() == attachment.before.Target
		})
	}); e != nil {
		return e
	}
	if e := first(endpoints, (*instance).pending); e != nil || len(endpoints) == 0 {
		return e
	}
	return endpoints[0]
}

// attachmentsFedBy returns the attachment blocks that take their targets from a lookup.
func (m *model) attachmentsFedBy(lookup *block, module modulePath) []*block {
	return filter(m.plan.Blocks, func(b *block) bool {
		if kindOf(b.Type) != attachmentType || !lookup.Data {
			return false
		}
		t := m.arguments(b, "target_id")
		return slices.Contains(t.takes(eniType), lookup) || len(t.locals) > 0 &&
			slices.ContainsFunc(m.beside(b, module), func(in *instance) bool { return slices.Contains(in.recorded, lookup.Address) })
	})
}
