package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestForcedReplacement(t *testing.T) {
	const (
		endpoint, endpointBlock = `module.partner.aws_vpc_endpoint.this["kms"]`, "module.partner.aws_vpc_endpoint.this"
		region, group           = "module.partner.data.aws_region.here", "aws_security_group.vpce"
	)
	fires := []string{"forced-replacement " + endpoint}
	forcedBy := func(arguments ...string) func(*sample) {
		return func(s *sample) { s.edit(endpoint, func(c *tfstate.Change) { c.ForcedBy = arguments }) }
	}
	reason := func(text string) func(*sample) {
		return func(s *sample) { s.Plan = load(s.t, "hub/retag", "replace_because_cannot_update", text).Plan }
	}
	throughLocal := func(s *sample) { s.block(endpointBlock).Arguments["service_name"] = expr(ref("local.service")) }
	newVPC := func(s *sample) {
		s.edit("aws_vpc.this", func(c *tfstate.Change) { c.Action, c.After.Unknown = tfstate.DeleteThenCreate, []string{"id"} })
	}
	cases := []testCase{
		{name: "a tag and a module's depends_on", want: fires, says: []string{
			group + " has a pending change and module.partner has depends_on = [" + group + "]",
			group + " > module.partner > " + region + " > " + endpoint, "the service_name of", "module \"partner\" {\n  depends_on = []"}},
		{name: "through a local", edit: throughLocal, want: fires, says: []string{"probably through module.partner.local.service"}},
		{name: "what takes the replaced resource's ID is replaced too", want: []string{"forced-replacement aws_network_interface.nat", fires[0]},
			edit: func(s *sample) {
				s.block("aws_network_interface.nat").Arguments["subnet_id"] = expr(ref(endpointBlock, "id"))
				s.edit("aws_network_interface.nat", func(c *tfstate.Change) {
					c.Action, c.ForcedBy, c.After = tfstate.DeleteThenCreate, []string{"subnet_id"}, tfstate.Values{Unknown: []string{"subnet_id"}}
				})
			}},
		{name: "no cause in sight", edit: func(s *sample) { s.block("module.partner").DependsOn = nil }, want: fires, says: []string{"does not show what defers"}},

		{name: "another argument really changes", edit: forcedBy("service_name", "vpc_endpoint_type")},
		{name: "the plan does not say what forces it", edit: forcedBy()},
		{name: "-replace", edit: reason("replace_by_request")},
		{name: "a taint", edit: reason("replace_because_tainted")},
		{name: "a type that is not on a path", edit: func(s *sample) { s.edit(endpoint, func(c *tfstate.Change) { c.Address.Type = "aws_sqs_queue" }) }},
		{name: "the argument also takes the ID of a new VPC", edit: func(s *sample) {
			newVPC(s)
			s.block(endpointBlock).Arguments["service_name"] = expr(ref("data.aws_region.here", "region"), s.block(endpointBlock).Arguments["vpc_id"].References[0])
		}},
		{name: "a local may hold a new VPC", edit: func(s *sample) { newVPC(s); throughLocal(s) }},
		{name: "the lookup asks for something new", edit: func(s *sample) {
			newVPC(s)
			s.block(region).Arguments["name"] = s.block(endpointBlock).Arguments["vpc_id"]
			s.edit(region, func(c *tfstate.Change) { c.WaitsForChange = false })
		}},
	}
	for i := range cases {
		cases[i].plan = "hub/retag"
	}
	run(t, cases)
}

func TestANewAddressNeedsAMove(t *testing.T) {
	const record = `"zone_id": "Z1", "name": "api.corp", "type": "A", "records": ["10.0.0.5"]`
	old := goes("aws_route53_record.old", record+`, "set_identifier": ""`)
	runWritten(t, []testCase{
		{name: "a record", edit: writing(old, comes("aws_route53_record.new", record, nil)), want: []string{"forced-replacement aws_route53_record.old"},
			says: []string{"moved {\n  from = aws_route53_record.old\n  to   = aws_route53_record.new\n}"}},
		{name: "another set", edit: writing(old, comes("aws_route53_record.new", record+`, "set_identifier": "blue"`, nil))},
		{name: "in a zone that is new", edit: writing(old, comes("aws_route53_record.new", record, references{"zone_id": {ref("local.zone")}}))},
	})
}

func TestAnyAttachmentCanBeReplacedNeedlessly(t *testing.T) {
	replaced := func(address string) func(*sample) {
		return func(s *sample) {
			writing(written{address: address, actions: `"delete", "create"`, before: `"id": "attachment-1"`, after: `"tags": {}`, unknown: `"vpc_arn": true`,
				refers: references{"vpc_arn": {ref("data.aws_vpc.this", "arn")}}})(s)
			s.Changes[0].ForcedBy = []string{"vpc_arn"}
			s.Blocks = append(s.Blocks, &block{Address: "data.aws_vpc.this", Local: "data.aws_vpc.this", Type: vpcType, Name: "this", Data: true})
			s.Changes = append(s.Changes, tfstate.Change{Address: tfaddr.Address{Data: true, Type: vpcType, Name: "this"}, Action: tfstate.Read,
				After: tfstate.Values{Unknown: []string{"arn"}}})
		}
	}
	runWritten(t, []testCase{
		{name: "Cloud WAN's", edit: replaced("aws_networkmanager_vpc_attachment.this"), want: []string{"forced-replacement aws_networkmanager_vpc_attachment.this"}},
		{name: "one that carries no traffic", edit: replaced("aws_iam_role_policy_attachment.this")},
	})
}
