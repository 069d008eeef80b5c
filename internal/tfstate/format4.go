package tfstate

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func (d *decoder) resourcesV4() {
	// Instances wait for the end of their resource, since tools that sort keys put them first.
	var instances []instance
	for range d.elements() {
		var res resource
		var module, name string
		instances = instances[:0]
		d.flat.release()
		for key := range d.members() {
			switch string(key) {
			case "module":
				module = d.sharedText()
			case "mode":
				res.data = string(scalar(d.raw())) == "data"
			case "type":
				res.kind = d.sharedText()
			case "name":
				name = d.text()
			case "provider":
				res.provider = d.sharedText()
			case "instances":
				for range d.elements() {
					if in := d.instanceV4(res.kind); redundant(res.kind, &in, instances) {
						last := &instances[len(instances)-1]
						last.others = append(last.others, in.identity)
						d.flat.weight += identityWeight
					} else {
						instances = append(instances, in)
						d.flat.weight += instanceWeight + len(in.key)
					}
				}
			default:
				d.skip()
			}
		}
		for i := range instances {
			in, own := &instances[i], res
			own.provider = cmp.Or(in.provider, res.provider)
			d.build.add(own, func() string { return address(module, res, name) + indexKey([]byte(in.key)) }, in)
		}
	}
}

// redundant reports whether an instance of a type that is not recorded says
// nothing that the last one kept did not.
func redundant(kind string, in *instance, kept []instance) bool {
	if kind == "" || isRecorded(kind) || in.yieldsRecords() || len(kept) == 0 {
		return false
	}
	last := &kept[len(kept)-1]
	return last.provider == in.provider && last.placing == in.placing
}

func address(module string, res resource, name string) string {
	var b strings.Builder
	if module != "" {
		b.WriteString(module + ".")
	}
	if res.data {
		b.WriteString("data.")
	}
	b.WriteString(res.kind + "." + name)
	return b.String()
}

func (d *decoder) instanceV4(kind string) instance {
	var in instance
	for key := range d.members() {
		switch string(key) {
		case "index_key":
			in.key = string(d.raw())
		case "deposed":
			in.deposed = d.text() != ""
		case "provider":
			in.provider = d.text()
		case "attributes", "attributes_flat":
			d.attributes(kind, &in)
		case "identity":
			d.identity(&in)
		case "sensitive_attributes":
			in.sensitive = sensitivePaths(d.raw())
		case "dependencies":
			d.build.noteDependencies(kind, &in, d.raw(), false)
		case "depends_on":
			d.build.noteDependencies(kind, &in, d.raw(), true)
		default:
			d.raw()
		}
	}
	return in
}

// templateEscapes keeps a key from reading as a template when its address is pasted into a command.
var templateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

func indexKey(value []byte) string {
	switch text := scalar(value); {
	case text == nil:
		return ""
	case value[0] == '"':
		return "[" + templateEscapes.Replace(strconv.Quote(string(text))) + "]"
	default:
		return "[" + string(text) + "]"
	}
}

func (d *decoder) identity(in *instance) {
	for key := range d.members() {
		switch string(key) {
		case "account_id":
			in.placing.identity.Account = d.sharedText()
		case "region":
			in.placing.identity.Region = d.sharedText()
		default:
			d.raw()
		}
	}
}

// sensitivePaths turns sensitive_attributes into flat paths. What it cannot
// read, it takes to cover the whole instance.
func sensitivePaths(value []byte) []string {
	if bytes.IndexByte(value, '{') < 0 {
		return nil
	}
	var steps [][]struct {
		Value jsontext.Value `json:"value"`
	}
	if json.Unmarshal(value, &steps) != nil {
		return []string{""}
	}
	var paths []string
	for _, path := range steps {
		var parts []string
		for _, step := range path {
			var index struct {
				Value jsontext.Value `json:"value"`
			}
			if json.Unmarshal(step.Value, &index) == nil {
				step.Value = index.Value
			}
			parts = append(parts, string(scalar(step.Value)))
		}
		paths = append(paths, strings.Join(parts, "."))
	}
	return paths
}

// outputs reads the outputs of a module in any format.
func (d *decoder) outputs(module string) {
	for key := range d.members() {
		name := string(key)
		var in instance
		if d.dec.PeekKind() != '{' {
			d.skip()
			continue
		}
		for field := range d.members() {
			switch string(field) {
			case "value":
				d.flat.search([]byte("value"), d.raw(), &in)
			case "sensitive":
				if d.text() == "true" {
					in.sensitive = []string{""}
				}
			default:
				d.skip()
			}
		}
		if len(in.found) > 0 {
			d.build.addOutput(address(module, resource{kind: "output"}, name), &in)
		}
	}
}
