package tfstate

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"strings"
)

// entryV3 is one of format 3's resources, which has an instance and any deposed ones.
type entryV3 struct {
	key       string
	res       resource
	instances []instance
}

func (d *decoder) modulesV3() {
	for range d.elements() {
		var path []string
		var entries []entryV3
		d.flat.release()
		firstRef := len(d.build.state.Refs)
		for key := range d.members() {
			switch string(key) {
			case "path":
				for i := range d.elements() {
					if name := d.text(); i > 0 {
						path = append(path, "module."+name)
					}
				}
			case "outputs":
				d.outputs("")
			case "resources":
				for name := range d.members() {
					entries = append(entries, d.entryV3(string(name)))
				}
			default:
				d.skip()
			}
		}

		// The module's path may come after its outputs.
		module := strings.Join(path, ".")
		for i := firstRef; module != "" && i < len(d.build.state.Refs); i++ {
			output := *d.build.state.Refs[i].Origin
			output.Address = module + "." + output.Address
			d.build.state.Refs[i].Origin = &output
		}
		for _, entry := range entries {
			d.addV3(module, entry)
		}
	}
}

func (d *decoder) entryV3(key string) entryV3 {
	entry := entryV3{key: key}
	d.flat.weight += instanceWeight + len(key)
	var dependencies []byte
	for field := range d.members() {
		switch string(field) {
		case "type":
			entry.res.kind = d.text()
		case "provider":
			entry.res.provider = d.text()
		case "depends_on":
			dependencies = append(dependencies, d.raw()...)
		case "primary":
			entry.instances = append(entry.instances, d.instanceV3(entry.res.kind, false))
		case "deposed":
			for range d.elements() {
				entry.instances = append(entry.instances, d.instanceV3(entry.res.kind, true))
				d.flat.weight += instanceWeight
			}
		default:
			d.skip()
		}
	}
	for i := range entry.instances {
		d.build.noteDependencies(entry.res.kind, &entry.instances[i], dependencies, true)
	}
	return entry
}

func (d *decoder) instanceV3(kind string, deposed bool) instance {
	in := instance{deposed: deposed}
	var id []byte
	for field := range d.members() {
		switch string(field) {
		case "id":
			id = bytes.Clone(d.raw())
		case "attributes":
			d.attributes(kind, &in)
		default:
			d.skip()
		}
	}
	// The first attribute of a name is the one that is read, so this only stands in for a missing one.
	if len(scalar(id)) > 0 {
		in.attributes = append(in.attributes, rawAttribute{[]byte("id"), id})
		in.identity = cmp.Or(in.identity, maphash.Bytes(hashSeed, scalar(id)))
	}
	return in
}

// addV3 reads the key "[data.]type.name[.index]".
func (d *decoder) addV3(module string, entry entryV3) {
	var rest string
	rest, entry.res.data = strings.CutPrefix(entry.key, "data.")
	_, rest, _ = strings.Cut(rest, ".")
	name, index, counted := strings.Cut(rest, ".")
	if counted {
		name += "[" + index + "]"
	}
	for i := range entry.instances {
		if in := &entry.instances[i]; in.yieldsRecords() || in.placing != (placing{}) {
			d.build.add(entry.res, func() string { return address(module, entry.res, name) }, in)
		}
	}
}
