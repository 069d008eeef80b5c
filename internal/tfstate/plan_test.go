package tfstate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Its keys are in another order than Terraform writes them.
const samplePlan = `{
"resource_changes": [{
  "change": {"after_sensitive": {"list": [false, true]}, "after_unknown": {"subnet_ids": [false, true], "filter": [{}]},
    "after": {"id": null, "list": ["plain-value", "marked-value"], "eni_id": "eni-0000000a", "tags": {"a": "eni-0000000b"}}, "actions": ["create", "delete"]},
  "index": "a.b]\"", "name": "x", "type": "aws_flow_log", "mode": "managed", "module_address": "module.m[\"k.]\"].module.n"}],
"prior_state": {"values": {"root_module": {"child_modules": [{"resources": [
  {"address": "aws_vpc.old", "mode": "managed", "type": "aws_vpc", "name": "old", "index": 1, "values": {"id": "vpc-1"}}], "address": "module.m"}]}}},
"variables": {"cidrs": {"value": "[\"10.0.1.0/24\"]"}, "on": {"value": "false"}, "token": {"value": {"key": "hunter2-hunter2"}}},
"configuration": {"root_module": {"variables": {"token": {"sensitive": true}}, "resources": [{"mode": "data", "type": "aws_subnet", "name": "s",
  "expressions": {"filter": [{"values": {"references": ["aws_vpc.a[0].id", "aws_vpc.a[0]", "aws_vpc.a", "count.index", "module.m.out", "module.m"]}}]}}]}},
"errored": true, "format_version": "1.2"}`

func TestDecodePlan(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(samplePlan)
	for name, text := range map[string]string{"UTF-8": samplePlan + "\r\n", "with a byte-order mark": "\ufeff" + samplePlan, "UTF-16": utf16} {
		t.Run(name, func(t *testing.T) {
			p, err := DecodePlan(strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			c := p.Changes[0]
			got := []any{p.Errored, c.Address.String(), c.Address.Block(), c.Action, c.After.NullID, c.After.Unknown, c.After.Refs,
				p.Prior[0].Address.String(), fmt.Sprint(p.Variables["cidrs"].CIDRs), p.Variables["on"].Off, p.Blocks[0].Arguments["filter"].References}
			want := []any{true, `module.m["k.]"].module.n.aws_flow_log.x["a.b]\""]`, "module.m.module.n.aws_flow_log.x", CreateThenDelete,
				true, []string{"subnet_ids"}, []PlannedRef{{Value: "eni-0000000a", Attribute: "eni_id", Form: inventory.FormENI}}, "module.m.aws_vpc.old[1]", "[10.0.1.0/24]", true,
				[]Reference{{ToResource, "aws_vpc.a", "[0]", []string{"id"}}, {ToModule, "module.m", "", []string{"out"}}}}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for value, want := range map[string]bool{"marked-value": true, "arn:hunter2-hunter2": true, "hunter2": true, "plain-value": false, "a": false} {
				if p.Sensitive(value) != want {
					t.Errorf("Sensitive(%q) = %v", value, !want)
				}
			}
		})
	}
}

func TestDecodePlanNamesTheCause(t *testing.T) {
	const show = "terraform show -json PLAN"
	for _, tc := range []struct{ name, input, cause, advice string }{
		{"binary plan", "PK\x03\x04\x14\x00\xffSECRET", "binary plan", show},
		{"text output", "\x1b[0m\nTerraform used the selected providers SECRET", "text output", show},
		{"text that starts like JSON", "null_resource.SECRET: Refreshing state...", "text output", show},
		{"other text", "[SECRET]", "not a plan's JSON", show},
		{"log stream", `{"@level":"info","@message":"SECRET","type":"version"}` + "\n" + `{"@level":"info"}`, "log stream", show},
		{"state", `{"version":4,"serial":1,"lineage":"SECRET","resources":[]}`, "it is a state", "--state"},
		{"shown state", `{"format_version":"1.0","values":{"root_module":{}}}`, "it is a state", "--state"},
		{"encrypted", `{"meta":{},"encrypted_data":"SECRET"}`, "encrypted", "tofu show -json"},
		{"other JSON", `{"name":"SECRET"}`, "not a Terraform plan", show},
		{"empty", " \n", "empty", ""},
		{"truncated", samplePlan[:200], "truncated", ""},
		{"trailing garbage", samplePlan + "\n::debug::SECRET", "more text after", ""},
		{"two plans", samplePlan + samplePlan, "more text after", ""},
		{"bad JSON", `{"format_version":SECRET}`, "not valid JSON", ""},
		{"wrong shape", `{"format_version":"1.0","resource_changes":"SECRET"}`, "shape", ""},
		{"a later format", `{"format_version":"2.0","planned_values":{}}`, "not supported", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := DecodePlan(strings.NewReader(tc.input))
			if text := fmt.Sprint(err); !strings.Contains(text, tc.cause) || !strings.Contains(text, tc.advice) || strings.Contains(text, "SECRET") {
				t.Errorf("error = %v", err)
			}
		})
	}
}
