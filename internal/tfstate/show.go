package tfstate

import "strings"

// shownValues reads the "values" of `terraform show -json`.
func (d *decoder) shownValues() {
	for key := range d.members() {
		switch string(key) {
		case "outputs":
			d.outputs("")
		case "root_module":
			d.shownModule()
		default:
			d.skip()
		}
	}
}

type shownResource struct {
	res     resource
	address string
	in      instance
}

func (d *decoder) shownModule() {
	var module string
	var resources []shownResource
	for key := range d.members() {
		switch string(key) {
		case "address":
			module = d.text()
		case "resources":
			for range d.elements() {
				resources = append(resources, d.shownResource())
				d.flat.weight += instanceWeight
			}
		case "child_modules":
			for range d.elements() {
				d.shownModule()
			}
		default:
			d.skip()
		}
	}
	for i := range resources {
		r := &resources[i]
		d.build.add(r.res, r.fullAddress(module), &r.in)
	}
}

// fullAddress adds the module and the key, which Terraform 0.12 leaves out.
func (r *shownResource) fullAddress(module string) func() string {
	return func() string {
		full := r.address
		if module != "" && !strings.HasPrefix(full, "module.") {
			full = module + "." + full
		}
		if !strings.HasSuffix(full, "]") {
			full += indexKey([]byte(r.in.key))
		}
		return full
	}
}

func (d *decoder) shownResource() shownResource {
	var r shownResource
	for key := range d.members() {
		switch string(key) {
		case "address":
			r.address = d.text()
		case "mode":
			r.res.data = d.text() == "data"
		case "type":
			r.res.kind = d.text()
		case "index":
			r.in.key = string(d.raw())
		case "provider_name":
			r.res.provider = d.text()
		case "deposed_key":
			r.in.deposed = d.text() != ""
		case "values":
			d.attributes(r.res.kind, &r.in)
		case "identity":
			d.identity(&r.in)
		case "sensitive_values":
			r.in.sensitive = d.flat.marked(d.raw())
		case "depends_on":
			d.build.noteDependencies(r.res.kind, &r.in, d.raw(), false)
		default:
			d.raw()
		}
	}
	return r
}
