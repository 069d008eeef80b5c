package tfstate

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// attributes reads an instance's attributes, nested or flat. It searches all of
// them for references. If the type is recorded, or is "" because it is not known
// yet, it also keeps them unparsed, for the type's recorder to read what it wants.
func (d *decoder) attributes(kind string, in *instance) {
	keep := kind == "" || isRecorded(kind)
	in.mayFill = kind == "" || fills(kind)
	in.attributesRead = true
	first := len(d.flat.kept)
	hasARN := false
	for name := range d.members() {
		d.name = append(d.name[:0], name...)
		value := d.raw()
		if len(value) == 0 || value[0] == 'n' {
			continue
		}
		switch string(d.name) {
		case "arn":
			in.placing.arn = d.build.internBytes(withoutResource(scalar(value)))
			if len(value) > len(`""`) {
				in.identity, hasARN = maphash.Bytes(hashSeed, scalar(value)), true
			}
		case "id":
			if !hasARN && len(value) > len(`""`) {
				in.identity = maphash.Bytes(hashSeed, scalar(value))
			}
		case "region":
			in.placing.region = d.build.internBytes(scalar(value))
		}
		if keep {
			d.flat.keep(d.name, value)
		}
		if string(d.name) != "tags" && string(d.name) != "tags_all" {
			d.flat.search(d.name, value, in)
		}
	}
	if keep {
		in.attributes = slices.Clip(d.flat.kept[first:])
	}
}

var hashSeed = maphash.MakeSeed()

// rawAttribute is an attribute as the state wrote it. A flat format's name is a whole path.
type rawAttribute struct{ name, value []byte }

// flattener reduces a value to the flat paths of format 3, such as
// "attachment.0.instance", so that one set of accessors serves every format.
// Its buffers are reused.
type flattener struct {
	stream
	source bytes.Reader
	path   []byte
	// kept holds the attributes of the instances that wait to be recorded, and text their bytes.
	kept []rawAttribute
	text []byte
	// weight estimates the bytes of all that waits to be recorded.
	weight int
}

func (f *flattener) keep(name, value []byte) {
	const sliceHeaders = 48
	f.weight += len(name) + len(value) + sliceHeaders
	// A full buffer is left to the attributes in it, which is cheaper than copying it.
	const bufferSize = 8 << 10
	if size := len(name) + len(value); cap(f.text)-len(f.text) < size {
		f.text = make([]byte, 0, max(size, bufferSize))
	}
	start := len(f.text)
	f.text = append(append(f.text, name...), value...)
	f.kept = append(f.kept, rawAttribute{f.text[start : start+len(name)], f.text[start+len(name):]})
}

// release frees the buffers for reuse, once every instance that was read has been recorded.
func (f *flattener) release() { f.kept, f.text, f.weight = f.kept[:0], f.text[:0], 0 }

// search notes the references in a value.
func (f *flattener) search(name, value []byte, in *instance) {
	if mayHoldReference(value) {
		before := len(in.found)
		f.leaves(name, value, func(path, text []byte, kind jsontext.Kind) {
			if kind == '"' {
				in.noteReferences(path, text)
			}
		})
		f.weight += (len(in.found) - before) * instanceWeight
	}
}

// marked returns the paths at which a value holds true.
func (f *flattener) marked(value []byte) []string {
	var paths []string
	if bytes.Contains(value, []byte("true")) {
		f.leaves(nil, value, func(path, _ []byte, kind jsontext.Kind) {
			if kind == 't' {
				paths = append(paths, strings.TrimPrefix(string(path), "."))
			}
		})
	}
	return paths
}

// leafVisitor is given a string, number or boolean with its text, or a list or object with none.
type leafVisitor func(path, text []byte, kind jsontext.Kind)

// leaves visits everything but null in a value that is known to be valid JSON.
func (f *flattener) leaves(name, value []byte, visit leafVisitor) {
	switch kind := jsontext.Value(value).Kind(); {
	case kind == 'n' || kind == 0:
	case kind != '{' && kind != '[' || len(value) == 2:
		visit(name, scalar(value), kind)
	default:
		f.source.Reset(value)
		if f.dec == nil {
			f.dec = new(jsontext.Decoder)
		}
		f.dec.Reset(&f.source, lenient...)
		f.path = append(f.path[:0], name...)
		f.walk(visit)
	}
}

func (f *flattener) walk(visit leafVisitor) {
	parent := len(f.path)
	switch kind := f.dec.PeekKind(); kind {
	case '{':
		visit(f.path, nil, kind)
		for name := range f.members() {
			f.path = append(append(f.path[:parent], '.'), name...)
			f.walk(visit)
		}
	case '[':
		visit(f.path, nil, kind)
		for i := range f.elements() {
			f.path = strconv.AppendInt(append(f.path[:parent], '.'), int64(i), 10)
			f.walk(visit)
		}
	default:
		if text := scalar(f.raw()); text != nil {
			visit(f.path, text, kind)
		}
	}
}
