package tfstate

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyNamedTagsAreKept(t *testing.T) {
	sensitive := func(path string) string {
		return `{"attributes": {"id": "vpc-1", "tags": {"Name": "shop", "Team": "hunter2"}, "tags_all": {"Name": "shop", "Team": "hunter2"}},
			"sensitive_attributes": [[{"type": "get_attr", "value": "tags"}` + path + `]]}`
	}
	for name, c := range map[string]struct{ address, instance, want string }{
		"name and a routed tag": {"aws_vpc.a", withAttributes(`"id": "vpc-1", "tags": {"Name": "shop", "Team": "orders", "Token": "x"}`), "vpc-1 map[Name:shop Team:orders]"},
		"a provider's default":  {"aws_vpc.a", withAttributes(`"id": "vpc-1", "tags": null, "tags_all": {"Team": "orders"}`), "vpc-1 map[Team:orders]"},
		"a key with dots":       {"aws_vpc.a", withAttributes(`"id": "vpc-1", "tags": {"corp.io/team": "orders"}`), "vpc-1 map[corp.io/team:orders]"},
		"flat attributes":       {"aws_vpc.a", `{"attributes_flat": {"id": "vpc-1", "tags.%": "1", "tags.Name": "shop"}}`, "vpc-1 map[Name:shop]"},
		"known by its ARN":      {"aws_lb_target_group.a", withAttributes(`"id": "$GROUP", "arn": "$GROUP", "tags": {"Name": "api"}`), "$GROUP map[Name:api]"},
		"one sensitive tag":     {"aws_vpc.a", sensitive(`, {"type": "index", "value": {"value": "Team", "type": "string"}}`), "vpc-1 map[Name:shop]"},
		"all tags sensitive":    {"aws_vpc.a", sensitive(""), ""},
		"no kept tag":           {"aws_vpc.a", withAttributes(`"id": "vpc-1", "tags": {"Token": "x"}`), ""},
		"tags of another shape": {"aws_vpc.a", withAttributes(`"id": "vpc-1", "tags": {"Name": ["x"]}, "tags_all": "x"`), ""},
		"a type not recorded":   {"aws_sqs_queue.a", withAttributes(`"id": "q-1", "vpc_id": "vpc-0000000a", "tags": {"Name": "shop"}`), ""},
		"deposed":               {"aws_vpc.a", `{"deposed": "00000001", "attributes": {"id": "vpc-1", "tags": {"Name": "shop"}}}`, ""},
	} {
		state, err := Decode(strings.NewReader(stateV4(resourceV4(c.address, c.instance))), "Team", "corp.io/team")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := ""
		for _, tagged := range state.Tagged {
			got += fmt.Sprint(tagged.ID, " ", tagged.Tags)
		}
		if got != expand(c.want) {
			t.Errorf("%s: kept %q, want %q", name, got, c.want)
		}
	}
}
