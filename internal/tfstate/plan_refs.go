package tfstate

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/inventory"
)

// PlannedRef is what the index of references holds of one value in a planned object.
type PlannedRef struct {
	// Value, Attribute, Form and Role are those of an inventory.Ref. An Inline role is left as it is.
	Value, Attribute string
	Form             inventory.Form
	Role             inventory.Role
	// InBlock is set if the attribute is a nested block, which a dynamic block may have written.
	InBlock bool
}

// InlineParent returns the type whose inline argument a resource type changes, as aws_route changes an aws_route_table's, or "".
func InlineParent(resourceType string) string { return inlineParents[resourceType] }

// objectReader reads the objects in a plan. It hands each to the decoder of
// states, so that a plan check and an audit recognise the same references.
type objectReader struct {
	source bytes.Reader
	states decoder
}

func newObjectReader() *objectReader {
	return &objectReader{states: decoder{stream: stream{dec: new(jsontext.Decoder)}, build: newBuilder()}}
}

// read returns an object's values, and the object itself for finding its secrets. Sensitive values are searched too.
func (r *objectReader) read(name entryName, text jsontext.Value, unknown any) (Values, any, error) {
	var object any
	if text.Kind() != '{' {
		return valuesOf(nil, unknown), nil, nil
	}
	if err := json.Unmarshal(text, &object, lenient...); err != nil {
		return Values{}, nil, err
	}
	v := valuesOf(object, unknown)

	d := &r.states
	r.source.Reset(text)
	d.dec.Reset(&r.source, lenient...)
	d.build.state.Records, d.build.state.Managed, d.build.sources = inventory.Records{}, nil, nil
	var in instance
	d.attributes(name.Type, &in)
	// An object that is yet to be created has no ID, so the builder's complaints about one do not count.
	d.build.add(resource{kind: name.Type, data: name.Mode == "data"}, func() string { return "" }, &in)

	attrs, _ := object.(map[string]any)
	for _, ref := range d.build.state.Refs {
		v.Refs = append(v.Refs, PlannedRef{ref.ID, ref.Attribute, ref.Form, ref.Role, len(objectList(attrs[ref.Attribute])) > 0})
	}
	v.Fills = d.build.state.Filled
	v.addOwnAddresses(name.Type, &recording{builder: &d.build, in: &in})
	return v, object, nil
}

func (v *Values) addOwnAddresses(kind string, r *recording) {
	for _, f := range r.in.found {
		if f.form != inventory.FormAddress || roleOf(kind, f.path).role != inventory.Own {
			continue
		}
		addr := parseAddr(f.value)
		if v.Subnet != "" {
			v.Addresses = append(v.Addresses, addr)
		} else if subnets := r.closest(f.path, inventory.FormSubnet); len(subnets) > 0 {
			v.SubnetAddresses = append(v.SubnetAddresses, inventory.SubnetAddress{Subnet: subnets[0], Address: addr})
		} else {
			v.Addresses = append(v.Addresses, addr)
		}
	}
	v.Addresses = inventory.SortedAddrs(v.Addresses)
}

// Holds reports whether any attribute holds a value.
func (v *Values) Holds(value string) bool {
	return slices.ContainsFunc(v.Refs, func(ref PlannedRef) bool { return ref.Value == value })
}
