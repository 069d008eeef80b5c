package tfstate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// resource is what a resource's instances share.
type resource struct {
	kind, provider string
	data           bool
}

// instance is what is kept of one instance while its resource is being read.
type instance struct {
	// key is its index as JSON.
	key, provider string
	deposed       bool
	placing       placing
	dependencies  *inventory.Dependencies
	// identity is a hash of its ARN or ID, and others those of the instances that it stands in for.
	identity uint64
	others   []uint64

	attributesRead bool
	// attributes is empty unless the type is recorded.
	attributes []rawAttribute
	found      []found
	// mentions holds target group ARNs, even within longer text such as a Kubernetes manifest.
	// They are looked for only if mayFill is set.
	mayFill   bool
	mentions  []string
	sensitive []string
}

// yieldsRecords reports whether the instance can add more to a state than its provider's scope.
func (in *instance) yieldsRecords() bool {
	return len(in.attributes)+len(in.found)+len(in.mentions) > 0
}

// isSensitive reports whether a path lies within a sensitive value.
func (in *instance) isSensitive(path string) bool {
	// A state wraps an attribute of dynamic type in {"value", "type"}, and its marks leave that step out.
	unwrapped := path
	if root, rest, _ := strings.Cut(path, "."); len(in.sensitive) > 0 && (rest == "value" || strings.HasPrefix(rest, "value.")) {
		unwrapped = root + rest[len("value"):]
	}
	return slices.ContainsFunc(in.sensitive, func(marked string) bool {
		return marked == "" || within(path, marked) || within(unwrapped, marked)
	})
}

// holdsSensitive reports whether any part of these attributes is sensitive.
func (in *instance) holdsSensitive(attributes ...string) bool {
	return slices.ContainsFunc(in.sensitive, func(marked string) bool {
		return marked == "" || slices.ContainsFunc(attributes, func(name string) bool { return within(marked, name) })
	})
}

func within(path, parent string) bool {
	return strings.HasPrefix(path, parent) && (len(path) == len(parent) || path[len(parent)] == '.')
}

// placing is all that an instance itself says of its account and region, unchecked.
type placing struct {
	// arn is cut off before the resource's name, so that instances share a placing.
	arn, region string
	identity    inventory.Scope
}

func withoutResource(arn []byte) []byte {
	end := 0
	for range 5 {
		end += bytes.IndexByte(arn[end:], ':') + 1
	}
	return arn[:end]
}

func (p placing) scope() inventory.Scope {
	stated := inventory.Scope{Region: inventory.RegionOf(p.region)}
	identity := inventory.Scope{Account: account(p.identity.Account), Region: inventory.RegionOf(p.identity.Region)}
	return inventory.ScopeOfARN(p.arn).Or(stated).Or(identity)
}

func account(s string) string {
	if inventory.IsAccount(s) {
		return s
	}
	return ""
}
