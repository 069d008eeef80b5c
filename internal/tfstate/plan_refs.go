package tfstate

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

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
	// seen holds the objects of the changes by a hash of their text, since the prior state repeats them.
	seen map[uint64]*Values
}

func newObjectReader() *objectReader {
	return &objectReader{states: decoder{stream: stream{dec: new(jsontext.Decoder)}, build: newBuilder()}, seen: map[uint64]*Values{}}
}

func hashOf(name entryName, text jsontext.Value) uint64 {
	return maphash.Bytes(hashSeed, text) ^ maphash.String(hashSeed, name.Mode+name.Type)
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
	if isRecorded(name.Type) {
		v.Object.text = text
		if len(v.Unknown) > 0 {
			v.Object.unknown = unknown
		}
	}

	d := &r.states
	r.source.Reset(text)
	d.dec.Reset(&r.source, lenient...)
	d.build.state.Records, d.build.state.Managed, d.build.sources = inventory.Records{}, nil, nil
	var in instance
	d.attributes(name.Type, &in)
	// An object that is yet to be created has no ID, so the builder's complaints about one do not count.
	d.build.add(resource{kind: name.Type, data: name.Mode == "data"}, func() string { return "" }, &in)

	attrs, _ := object.(map[string]any)
	v.Refs = plannedRefs(name.Type, d.build.state.Refs, in.found, attrs)
	v.Fills = d.build.state.Filled
	v.addOwnAddresses(name.Type, &recording{builder: &d.build, in: &in})
	d.flat.release()
	return v, object, nil
}

// plannedRefs lists a declared value once for each attribute that declares it, where the index
// names only one. The plan's configuration then tells which of them is really set.
func plannedRefs(kind string, indexed []inventory.Ref, found []found, attrs map[string]any) []PlannedRef {
	var refs []PlannedRef
	seen, declared := map[PlannedRef]bool{}, map[string]bool{}
	add := func(value, attribute string, form inventory.Form, role inventory.Role) {
		list, _ := attrs[attribute].([]any)
		if ref := (PlannedRef{value, attribute, form, role, len(list) > 0 && len(listOf[map[string]any](list[:1])) > 0}); !seen[ref] {
			refs, seen[ref] = append(refs, ref), true
		}
	}
	for _, ref := range indexed {
		add(ref.ID, ref.Attribute.String(), ref.Form, ref.Role)
		declared[ref.ID] = ref.Role == inventory.Declared
	}
	for _, f := range found {
		if entry := roleOf(kind, f.path); declared[f.value] && entry.role == inventory.Declared && !entry.ignored {
			attribute, _, _ := strings.Cut(f.path, ".")
			add(f.value, attribute, f.form, entry.role)
		}
	}
	return refs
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
