package preflight

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// views holds the records of the plan and the given states, before and after the apply.
type views struct {
	before, after *inventory.Records
	values        *plannedValues
	// byAddress finds the plan's own instances.
	byAddress map[string]*instance
	// changes lists, by ID, the changes to a resource and to those that add to it.
	changes map[string][]*instance
	// unsure holds the IDs of which something is unknown after the apply. It holds an
	// attribute in parentAttributes if any resource that such an attribute can name may be meant.
	unsure map[string]bool
	lists  lists
	// services lists the endpoint services of each load balancer after the apply. It is built on first use.
	services map[string][]results.Location
}

// anywhere places a plan that names no account or region. No answer depends on it, but paths are built only for placed records.
var anywhere = inventory.Scope{Account: "000000000000", Region: "us-east-1"}

// views returns nil if the plan changes nothing that records are made of, or if it failed and so lacks some changes.
func (m *model) views() *views {
	if m.viewed == nil && !m.plan.Errored && slices.ContainsFunc(m.instances, changesRecords) {
		m.viewed = m.newViews()
	}
	return m.viewed
}

// changesRecords leaves out what is forgotten, since that stays as it is in AWS.
func changesRecords(in *instance) bool {
	return !in.Data && in.pending() && (in.before.Object.Exists() || in.after.Object.Exists())
}

func (m *model) newViews() *views {
	v := &views{byAddress: map[string]*instance{}, changes: map[string][]*instance{}, unsure: map[string]bool{},
		values: &plannedValues{m: m, scope: anywhere, standIns: map[string]*instance{}}}
	if in := first(m.instances, func(in *instance) bool { return !in.Data && inventory.ScopeOfARN(in.before.ARN).Complete() }); in != nil {
		v.values.scope = inventory.ScopeOfARN(in.before.ARN)
	}
	same, old, planned := tfstate.NewRecorder(), tfstate.NewRecorder(), tfstate.NewRecorder()
	for _, in := range m.instances {
		v.byAddress[in.name()] = in
		if !changesRecords(in) {
			// A lookup's copy of something that the plan manages would outlive the change.
			if managed := m.byID[in.before.ID]; !in.Data || managed == nil || managed.Data {
				same.Add(in.Address, in.before.Object)
			}
			continue
		}
		old.Add(in.Address, in.before.Object)
		v.noteChange(in, in.before.Object.Attributes())
		if in.remains() {
			c := v.values.complete(in)
			planned.Add(in.Address, tfstate.ObjectOf(c.attributes))
			v.noteChange(in, c.attributes)
			v.noteUnsure(in, c)
		}
	}
	foreign := m.given.foreignRecords()
	join := func(changed *tfstate.Recorder) *inventory.Records {
		return new(inventory.Join([]*inventory.Records{same.Records(), changed.Records(), foreign}, func(_ int, o *inventory.Origin) {
			o.State, o.Scope, o.Locked = cmp.Or(o.State, m.name), o.Scope.Or(v.values.scope), false
		}))
	}
	v.before, v.after = join(old), join(planned)
	v.lists = v.compareLists()
	return v
}

// instanceAt returns the plan's instance that a record was made of, or nil if a given state has it.
func (v *views) instanceAt(o *inventory.Origin) *instance {
	if o.State != v.values.m.name {
		return nil
	}
	return v.byAddress[o.Address]
}

func (v *views) noteChange(in *instance, attributes map[string]any) {
	if in.action == tfstate.Update && !in.before.Object.DiffersFrom(in.after.Object) {
		return
	}
	for _, name := range append([]string{"id", "subnet_id"}, parentAttributes...) {
		if id := textOf(attributes[name]); id != "" && (len(v.changes[id]) == 0 || v.changes[id][len(v.changes[id])-1] != in) {
			v.changes[id] = append(v.changes[id], in)
		}
	}
}

func (v *views) noteUnsure(in *instance, c completed) {
	if len(c.unsure) == 0 {
		return
	}
	for _, name := range append([]string{"id"}, parentAttributes...) {
		if id := textOf(c.attributes[name]); id != "" {
			v.unsure[id] = true
		}
		v.unsure[name] = v.unsure[name] || slices.Contains(c.unsure, name)
	}
	if in.Type == gatewayAttachmentType {
		v.unsure["transit_gateway_attachment_id"] = true
	}
}

// foreignRecords returns the current records of the given states, less those of what the plan manages.
func (g *givenStates) foreignRecords() *inventory.Records {
	kept := &inventory.Records{Filled: g.Filled}
	from, to := reflect.ValueOf(g.Records).Elem(), reflect.ValueOf(kept).Elem()
	for field := range from.NumField() {
		for i := range from.Field(field).Len() {
			element := from.Field(field).Index(i)
			if record, isRecord := element.Addr().Interface().(inventory.Record); isRecord && g.foreign(*record.Where()) {
				to.Field(field).Set(reflect.Append(to.Field(field), element))
			}
		}
	}
	return kept
}
