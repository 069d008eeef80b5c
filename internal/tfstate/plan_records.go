package tfstate

import (
	"bytes"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Object is a resource's attributes in a plan. It is kept only for the types that records are made of.
// It can hold secrets, so nothing of it may be printed.
type Object struct {
	text jsontext.Value
	// unknown is the tree of marks that the plan gives as after_unknown, or nil if it has none.
	unknown any
}

// Exists reports whether the object was kept.
func (o Object) Exists() bool { return o.text != nil }

// Unknown stands for a value that is unknown until the apply.
type Unknown struct{}

// MarshalJSON writes it as a state writes what it lacks.
func (Unknown) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// Attributes returns a copy of the attributes, with an Unknown for each value that is not known yet.
func (o Object) Attributes() map[string]any {
	attributes := map[string]any{}
	if o.Exists() {
		// The text has been decoded once already.
		_ = json.Unmarshal(o.text, &attributes, lenient...)
	}
	if marks, isObject := o.unknown.(map[string]any); isObject {
		withUnknowns(attributes, marks)
	}
	return attributes
}

func withUnknowns(value, marks any) any {
	switch node := marks.(type) {
	case bool:
		if node {
			return Unknown{}
		}
	case []any:
		list, _ := value.([]any)
		for i := range min(len(list), len(node)) {
			list[i] = withUnknowns(list[i], node[i])
		}
	case map[string]any:
		object, isObject := value.(map[string]any)
		for name, mark := range node {
			if isObject && hasMark(mark) {
				object[name] = withUnknowns(object[name], mark)
			}
		}
	}
	return value
}

// ObjectOf makes an object of some attributes.
func ObjectOf(attributes map[string]any) Object {
	// Whatever came from JSON can be written as JSON.
	text, _ := json.Marshal(attributes, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return Object{text: text}
}

// DiffersFrom reports whether two objects differ in more than their tags and description.
func (o Object) DiffersFrom(other Object) bool {
	a, b := o.Attributes(), other.Attributes()
	for _, name := range []string{"tags", "tags_all", "description"} {
		delete(a, name)
		delete(b, name)
	}
	return !reflect.DeepEqual(a, b)
}

// Recorder makes of a plan's objects the records that a state's would give. Unlike
// in a state's records, an inline list keeps its copies of standalone resources.
type Recorder struct {
	source bytes.Reader
	states decoder
}

// NewRecorder returns a Recorder that has no records yet.
func NewRecorder() *Recorder {
	return &Recorder{states: decoder{stream: stream{dec: new(jsontext.Decoder)}, build: newBuilder()}}
}

// Add records an object. One that lacks its identity gives no record.
func (r *Recorder) Add(address tfaddr.Address, o Object) {
	if !o.Exists() {
		return
	}
	d := &r.states
	r.source.Reset(o.text)
	d.dec.Reset(&r.source, lenient...)
	var in instance
	d.attributes(address.Type, &in)
	d.build.add(resource{kind: address.Type, data: address.Data}, address.String, &in)
	d.flat.release()
}

// Records returns all that was added.
func (r *Recorder) Records() *inventory.Records { return &r.states.build.state.Records }
