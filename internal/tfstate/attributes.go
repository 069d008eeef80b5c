package tfstate

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Every format's attributes are reduced to the flat paths of format 3, such as
// "attachment.0.instance", so that one set of accessors serves them all.

// auditedAttributes are kept of the audited types.
var auditedAttributes = set(
	"id", "arn", "account_id", "owner_id", "vpc_owner_id", "availability_zone", "availability_zone_id", "name",
	"vpc_id", "subnet_id", "subnet_ids", "subnet_configuration", "vpc_endpoint_id",
	"network_interface_id", "network_interface_ids", "primary_network_interface_id", "network_interface",
	"description", "private_ip", "private_ips", "ipv6_addresses", "attachment", "instance_id", "device_index",
	"cidr_block", "ipv6_cidr_block", "map_public_ip_on_launch", "assign_ipv6_address_on_creation",
	"ids", "filter", "tags", "target_group_arn", "target_id", "port",
	"transit_gateway_id", "transit_gateway_attachment_id", "transit_gateway_route_table_id",
	"default_association_route_table", "default_propagation_route_table",
	"association_default_route_table_id", "propagation_default_route_table_id", "destination_cidr_block", "blackhole",
)

func set(names ...string) map[string]bool {
	s := make(map[string]bool, len(names))
	for _, name := range names {
		s[name] = true
	}
	return s
}

// attributes reads an instance's attributes, nested or flat. kind is "" if the type is not known yet.
func (d *decoder) attributes(kind string, in *instance) {
	all := kind == "" || audited(kind)
	in.mayFill = kind == "" || fills(kind)
	for name := range d.members() {
		d.name = append(d.name[:0], name...)
		value := d.raw()
		if len(value) == 0 || value[0] == 'n' {
			continue
		}
		switch string(d.name) {
		case "arn":
			in.placing.arn = d.build.internBytes(withoutResource(scalar(value)))
		case "region":
			in.placing.region = d.build.internBytes(scalar(value))
		}
		keep := false
		if all {
			root, _, _ := bytes.Cut(d.name, []byte("."))
			keep = auditedAttributes[string(root)]
		}
		d.flat.scan(d.name, value, keep, in)
	}
}

// flattener walks one attribute's value. Its buffers are reused.
type flattener struct {
	stream
	source bytes.Reader
	path   []byte
}

// scan notes the IDs in a value and, with keep, all its leaves.
func (f *flattener) scan(name, value []byte, keep bool, in *instance) {
	hasID := mayHoldID(value)
	if !keep && !hasID {
		return
	}
	if keep && len(value) > 0 && value[0] == '[' {
		in.values = append(in.values, leaf{path: string(name) + ".#"})
	}
	f.leaves(name, value, func(path, text []byte) {
		if keep {
			in.values = append(in.values, leaf{string(path), string(text)})
		}
		if hasID {
			in.noteID(path, text)
		}
	})
}

// marked returns the paths at which a value holds true.
func (f *flattener) marked(value []byte) []string {
	var paths []string
	if bytes.Contains(value, []byte("true")) {
		f.leaves(nil, value, func(path, text []byte) {
			if string(text) == "true" {
				paths = append(paths, strings.TrimPrefix(string(path), "."))
			}
		})
	}
	return paths
}

// leaves visits each string, number and boolean in a value that is known to be valid JSON.
func (f *flattener) leaves(name, value []byte, visit func(path, text []byte)) {
	if len(value) == 0 || value[0] != '{' && value[0] != '[' {
		if text := scalar(value); text != nil {
			visit(name, text)
		}
		return
	}
	if len(value) == 2 {
		return
	}
	f.source.Reset(value)
	if f.dec == nil {
		f.dec = new(jsontext.Decoder)
	}
	f.dec.Reset(&f.source, lenient...)
	f.path = append(f.path[:0], name...)
	f.walk(visit)
}

func (f *flattener) walk(visit func(path, text []byte)) {
	parent := len(f.path)
	switch f.dec.PeekKind() {
	case '{':
		for name := range f.members() {
			f.path = append(append(f.path[:parent], '.'), name...)
			f.walk(visit)
		}
	case '[':
		for i := range f.elements() {
			f.path = strconv.AppendInt(append(f.path[:parent], '.'), int64(i), 10)
			f.walk(visit)
		}
	default:
		if text := scalar(f.raw()); text != nil {
			visit(f.path, text)
		}
	}
}

const (
	groupMark        = ":targetgroup"
	shortestGroupARN = len("arn:aws:elasticloadbalancing:r:123456789012:targetgroup/n/0")
)

var groupARN = regexp.MustCompile(`arn:aws[a-z-]*:elasticloadbalancing:[a-z0-9-]+:\d{12}:targetgroup/[\w-]+/[0-9a-zA-Z]+`)

// isGroupARN reports whether groupARN matches the whole of text. It is much quicker than the match.
func isGroupARN(text string) bool {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	const alphanumeric = lower + digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// take passes over a prefix and then a run of characters, whose length it returns.
	take := func(prefix, characters string) int {
		rest, ok := strings.CutPrefix(text, prefix)
		if !ok {
			return -1
		}
		text = strings.TrimLeft(rest, characters)
		return len(rest) - len(text)
	}
	return take("arn:aws", lower+"-") >= 0 && take(":elasticloadbalancing:", lower+digits+"-") > 0 && take(":", digits) == 12 &&
		take(groupMark+"/", alphanumeric+"_-") > 0 && take("/", alphanumeric) > 0 && text == ""
}

// mayHoldID is the quick test that lets most values go unparsed.
func mayHoldID(value []byte) bool {
	switch {
	case len(value) < len(`"eni-12345678"`):
		return false
	case len(value) >= shortestGroupARN && bytes.Contains(value, []byte("getgroup")):
		// A search is quickest when its first byte is rare.
		return true
	case value[0] == '"':
		return bytes.HasPrefix(value, []byte(`"eni-`)) || bytes.HasPrefix(value, []byte(`"subnet-`))
	}
	for rest := value; ; {
		dash := bytes.IndexByte(rest, '-')
		if dash < 0 {
			return false
		}
		if bytes.HasSuffix(rest[:dash], []byte(`"eni`)) || bytes.HasSuffix(rest[:dash], []byte(`"subnet`)) {
			return true
		}
		rest = rest[dash+1:]
	}
}

// isLooseID reports whether text is, whole, an ENI or subnet ID. It is strict,
// since names such as "subnet-private" are common.
func isLooseID(text []byte) bool {
	digits, ok := bytes.CutPrefix(text, []byte("eni-"))
	if !ok {
		digits, ok = bytes.CutPrefix(text, []byte("subnet-"))
	}
	return ok && (len(digits) == 8 || len(digits) == 17) && len(bytes.Trim(digits, "0123456789abcdef")) == 0
}

// isProse reports whether a path lies within tags or a description.
func isProse(path []byte) bool {
	for part := range bytes.SplitSeq(path, []byte(".")) {
		switch name := string(part); {
		case name == "tags", name == "tags_all", name == "tag", name == "description",
			strings.HasSuffix(name, "_tags"), strings.HasSuffix(name, "_description"):
			return true
		}
	}
	return false
}
