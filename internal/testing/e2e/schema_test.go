//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// schemaBlock is a block in the output of `terraform providers schema -json`.
type schemaBlock struct {
	Attributes map[string]struct {
		Type       any
		NestedType *schemaBlock `json:"nested_type"`
		Computed   bool
	}
	BlockTypes map[string]struct{ Block schemaBlock } `json:"block_types"`
}

// strings calls visit for the path of every string in the block, and says whether the provider computes it.
func (b schemaBlock) strings(prefix string, visit func(path string, computed bool)) {
	for name, attribute := range b.Attributes {
		if attribute.NestedType != nil {
			attribute.NestedType.strings(prefix+name+".", visit)
		} else {
			stringsInType(attribute.Type, prefix+name, func(path string) { visit(path, attribute.Computed) })
		}
	}
	for name, nested := range b.BlockTypes {
		nested.Block.strings(prefix+name+".", visit)
	}
}

// stringsInType walks a type such as "string", ["set", TYPE] or ["object", {NAME: TYPE}].
func stringsInType(t any, path string, visit func(string)) {
	switch t := t.(type) {
	case string:
		if t == "string" {
			visit(path)
		}
	case []any:
		stringsInType(t[1], path, visit)
	case map[string]any:
		for name, field := range t {
			stringsInType(field, path+"."+name, visit)
		}
	}
}

// mayHoldReference matches the names under which the provider keeps what the index of references holds.
var mayHoldReference = regexp.MustCompile(`(^|[._])(` + strings.Join([]string{
	`subnets?(_ids?)?`, `vpc_zone_identifier`, `network_interfaces?(_ids?)?`, `eni_(id|address)`, `target_group_arns?`, `load_balancer_arns?`,
	`(vpce|vpc_endpoint)_ids?`, `attachment\.endpoint_id`, `vpc_endpoint_service`, `gateway(_peering)?_attachment_id`,
	`(association|propagation|original)_default_route_table_id`, `ips?`, `ip(v[46])?_address(es|_list)?`, `private_ip_list`,
	`(ingress|egress)\.(ipv6_)?cidr_blocks?`,
}, "|") + `)$|^(inline_policy\.)?policy$`)

// holdsSomethingElse matches the names among those that hold a public address, a setting or an unrelated policy.
var holdsSomethingElse = regexp.MustCompile(`public_ip|preserve_client_ip|source_ip|outside_ip`)

func TestRolesCoverTheProviderSchema(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6)
	s.init()
	var schema struct {
		Providers map[string]struct {
			Resources map[string]struct{ Block schemaBlock } `json:"resource_schemas"`
			Lookups   map[string]struct{ Block schemaBlock } `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal([]byte(s.run("providers", "schema", "-json")), &schema); err != nil {
		t.Fatal(err)
	}
	provider := schema.Providers["registry.terraform.io/hashicorp/aws"]

	table, err := os.ReadFile("../../tfstate/roles.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string][]string{}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 2 && line[0] != '#' {
			listed[fields[0]] = append(listed[fields[0]], fields[2:]...)
		}
	}
	covers := func(entry, path string) bool { return strings.HasPrefix(path+".", entry+".") }

	candidates := 0
	for kind, resource := range provider.Resources {
		resource.Block.strings("", func(path string, computed bool) {
			if !computed || !mayHoldReference.MatchString(path) || holdsSomethingElse.MatchString(path) {
				return
			}
			if candidates++; !slices.ContainsFunc(listed[kind], func(entry string) bool { return covers(entry, path) }) {
				t.Errorf("roles.txt does not say how %s gets its %s", kind, path)
			}
		})
	}
	if t.Logf("%d computed attributes of %d types can hold a reference", candidates, len(provider.Resources)); candidates < 100 {
		t.Error("too few attributes were found for the schema to have been understood")
	}

	for kind, entries := range listed {
		var paths []string
		note := func(path string, _ bool) { paths = append(paths, path) }
		provider.Resources[kind].Block.strings("", note)
		provider.Lookups[kind].Block.strings("", note)
		for _, entry := range entries {
			if !slices.ContainsFunc(paths, func(path string) bool { return covers(entry, path) }) {
				t.Errorf("roles.txt lists %s of %s, which the provider does not have", entry, kind)
			}
		}
	}
}
