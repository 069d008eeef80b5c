package tfstate

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// recording turns one instance into records and references.
type recording struct {
	*builder
	object
	origin inventory.Origin
	// shared is the copy of origin that the instance's references point to.
	shared *inventory.Origin
	in     *instance
	kind   string
	// refIndex finds the instance's Ref for a value. A value that must have none has -1.
	refIndex map[string]int
}

// newRecording starts on an instance. It reuses the memory of the last one, which must be finished.
func (b *builder) newRecording(kind string, origin inventory.Origin, in *instance) *recording {
	if b.current == nil {
		b.current = &recording{object: object{reader: new(reader)}}
	}
	r := b.current
	*r.reader = reader{flat: b.flat, raw: in.attributes}
	r.builder, r.origin, r.shared, r.in, r.kind = b, origin, nil, in, kind
	// Clearing a map takes as long as its greatest size.
	if len(r.refIndex) > 64 {
		r.refIndex = nil
	}
	clear(r.refIndex)
	return r
}

// record reports false if an essential type lacks its identity.
func (r *recording) record() bool {
	identified := true
	recorder := recorders[r.kind]
	if recorder.essential {
		if zone := r.text("availability_zone"); inventory.RegionOf(zone) != "" && zoneName.MatchString(zone) {
			r.origin.Zone = inventory.NameOf(zone)
		}
	}
	if recorder.record != nil && (!recorder.managedOnly || !r.origin.Data) {
		identified = recorder.record(r) || !recorder.essential
	}
	r.settings()
	r.keptTags()
	for _, f := range r.in.visible() {
		r.recordFound(f)
	}
	return identified
}

// keep appends a record unless part of its identity is missing.
func keep[T any](list *[]T, record T, identity ...string) bool {
	if slices.Contains(identity, "") {
		return false
	}
	*list = append(*list, record)
	return true
}

// owned notes IDs that share the record's scope. It comes before the search's results, and outranks them.
func (r *recording) owned(attribute string, form inventory.Form, role inventory.Role, ids ...string) {
	for _, id := range ids {
		r.ref(inventory.Ref{ID: id, Attribute: inventory.NameOf(attribute), Form: form, Role: role, Kind: inventory.Owned})
	}
}

// ownID notes the record's own ID. byID says whether a lookup asked for it.
func (r *recording) ownID(form inventory.Form, id string, byID bool) {
	ref := inventory.Ref{ID: id, Attribute: inventory.NameOf("id"), Form: form, Role: inventory.Own, Kind: inventory.Owned}
	// Destroying these leaves the thing itself alone.
	if strings.HasPrefix(r.kind, "aws_default_") || strings.HasSuffix(r.kind, "_accepter") {
		ref.Role = inventory.Declared
	}
	ref.ByID = byID && r.origin.Data
	r.ref(ref)
}

// ref adds a reference, or merges it with the instance's other one to the same value.
func (r *recording) ref(ref inventory.Ref) {
	if ref.ID == "" || r.origin.Deposed {
		return
	}
	if r.origin.Data {
		ref.Role = inventory.Lookup
	}
	if r.shared == nil || *r.shared != r.origin {
		r.shared = new(r.origin)
	}
	ref.Origin, ref.ID = r.shared, r.intern(ref.ID)
	i, seen := r.refIndex[ref.ID]
	if !seen {
		r.setRefIndex(ref.ID, len(r.state.Refs))
		r.state.Refs = append(r.state.Refs, ref)
		return
	}
	if i < 0 {
		return
	}
	held := &r.state.Refs[i]
	held.ByID = held.ByID || ref.ByID
	// The choice must not depend on the order of the attributes. An instance can declare the ENI that it calls its own.
	if held.Kind == inventory.Owned && ref.Attribute.String() != "network_interface" {
		return
	}
	if cmp.Or(cmp.Compare(ref.Role, held.Role), cmp.Compare(ref.Attribute.String(), held.Attribute.String())) < 0 {
		held.Role, held.Attribute = ref.Role, ref.Attribute
	}
}

func (r *recording) setRefIndex(value string, i int) {
	if r.refIndex == nil {
		r.refIndex = map[string]int{}
	}
	r.refIndex[value] = i
}

// supplies notes a value that others can copy from the instance, and that has no Ref to show it.
func (r *recording) supplies(value string) {
	if value != "" && !r.origin.Deposed {
		r.sources = append(r.sources, source{value, r.origin.Address})
	}
}

// ownAddresses keeps a record's own addresses out of the index, since they are not copies.
func (r *recording) ownAddresses(addrs ...netip.Addr) {
	for _, addr := range addrs {
		if addr.IsValid() {
			text := addr.String()
			r.setRefIndex(text, -1)
			r.supplies(text)
		}
	}
}

func (r *recording) recordFound(f found) {
	entry := roleOf(r.kind, f.path)
	if entry.ignored {
		return
	}
	if f.form == inventory.FormAddress && entry.role == inventory.Own {
		if _, seen := r.refIndex[f.value]; !seen && entry.owner != "" {
			r.ownedAddress(f, entry.owner)
		}
		return
	}
	ref := inventory.Ref{ID: f.value, Form: f.form, Role: entry.role}
	if r.kind != "output" {
		attribute, _, _ := strings.Cut(f.path, ".")
		ref.Attribute = inventory.NameOf(attribute)
	}
	switch r.kind {
	case "terraform_remote_state", "tfe_outputs":
		ref.Kind = inventory.Unused
	case "aws_network_interfaces":
		ref.Kind = inventory.Listed
	}
	ref.ByID = r.origin.Data && asksByID(r.kind, ref.Attribute.String())
	r.ref(ref)
}

// asksByID reports whether a lookup fails once the ID in this attribute is gone.
// One that returns a list comes back empty instead.
func asksByID(kind, attribute string) bool {
	switch kind {
	case "aws_vpc_endpoint_associations", "aws_ec2_transit_gateway_route_table_associations",
		"aws_ec2_transit_gateway_route_table_propagations", "aws_ec2_transit_gateway_route_table_routes":
		return attribute == "vpc_endpoint_id" || attribute == "transit_gateway_route_table_id"
	case "aws_lb_listener", "aws_alb_listener":
		return attribute == "load_balancer_arn"
	}
	return attribute == "filter" && strings.HasPrefix(kind, "aws_") && !strings.HasSuffix(kind, "s")
}

// ownedAddress records an address with the ENI and subnets that lie closest to it in the resource.
func (r *recording) ownedAddress(f found, kind inventory.OwnerKind) {
	a := inventory.OwnedAddress{Origin: r.origin, Addr: parseAddr(f.value), Owner: inventory.Owner{Kind: kind, ID: r.ownerID(kind)},
		Subnets: r.closest(f.path, inventory.FormSubnet), VPC: cmp.Or(r.idIf("vpc_id", "vpc-"), r.idIf("host_vpc_id", "vpc-"))}
	if enis := r.closest(f.path, inventory.FormENI); len(enis) == 1 {
		a.ENI = enis[0]
	}
	r.state.OwnedAddresses = append(r.state.OwnedAddresses, a)
	r.ownAddresses(a.Addr)
}

// closest returns the values of a form in the innermost block around a path that has any.
func (r *recording) closest(path string, form inventory.Form) []string {
	for block := path; block != ""; {
		block = block[:max(strings.LastIndexByte(block, '.'), 0)]
		var values []string
		for _, f := range r.in.found {
			if f.form == form && (block == "" || within(f.path, block)) {
				values = append(values, r.intern(f.value))
			}
		}
		if values != nil {
			return inventory.Sorted(values)
		}
	}
	return nil
}

// ownerID returns the ID under which inventory.OwnerOfENI knows the owner's ENIs.
func (r *recording) ownerID(kind inventory.OwnerKind) string {
	switch kind {
	case inventory.OwnerBalancer:
		_, id, _ := strings.Cut(r.elbARN(inventory.IsBalancerARN), ":loadbalancer/")
		return id
	case inventory.OwnerFileSystem:
		return cmp.Or(r.idIf("file_system_id", "fs-"), r.idIf("id", "fs-"))
	case inventory.OwnerBroker:
		return brokerID.FindString(cmp.Or(r.text("cluster_arn"), r.text("id")))
	case inventory.OwnerEndpoint:
		return cmp.Or(r.closest("id", inventory.FormEndpoint)...)
	}
	return r.idIf("id", "i-", "nat-", "d-", "rslvr-in-", "rslvr-out-")
}
