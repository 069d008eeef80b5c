package tfstate

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
)

const (
	sensitiveList  = `[{"type": "get_attr", "value": "list"}, {"type": "index", "value": {"value": 1, "type": "number"}}]`
	sensitiveKey   = `[{"type": "get_attr", "value": "map"}, {"type": "index", "value": {"value": "a", "type": "string"}}]`
	sensitiveInput = `[{"type": "get_attr", "value": "input"}, {"type": "get_attr", "value": "hidden"}]`
)

type recordCase struct{ name, state, want string }

var recordCases = append([]recordCase{
	{"modules and keys", stateV4(
		`{"module": "module.net[\"a.b\"].module.inner[0]", "mode": "managed", "type": "aws_instance", "name": "web", "provider": "$AWS.west",
		  "instances": [{"index_key": 0, "attributes": {"id": "i-1"}}, {"index_key": "x\"y", "attributes": {"id": "i-2"}},
		    {"index_key": "0", "attributes": {"id": "i-3"}}, {"index_key": "<é>\u0026${a}", "attributes": {"id": "i-4"}}]}`), `
		Instances module.net["a.b"].module.inner[0].aws_instance.web["0"] Provider=AWS.west ID=i-3
		Instances module.net["a.b"].module.inner[0].aws_instance.web["<é>&$${a}"] Provider=AWS.west ID=i-4
		Instances module.net["a.b"].module.inner[0].aws_instance.web["x\"y"] Provider=AWS.west ID=i-2
		Instances module.net["a.b"].module.inner[0].aws_instance.web[0] Provider=AWS.west ID=i-1`},

	{"tainted counts, and deposed holds no references", stateV4(resourceV4("aws_instance.web",
		`{"status": "tainted", "attributes": {"id": "i-1", "subnet_id": "subnet-0000000a"}}`,
		`{"deposed": "00000001", "attributes": {"id": "i-2", "subnet_id": "subnet-0000000b"}}`,
		`{"deposed": "00000002", "attributes": {}}`)), `
		Instances aws_instance.web Provider=AWS Deposed ID=i-2 Subnet=subnet-0000000b
		Instances aws_instance.web Provider=AWS ID=i-1 Subnet=subnet-0000000a
		Refs aws_instance.web Provider=AWS ID=subnet-0000000a Attribute=subnet_id`},

	{"attributes_flat", stateV4(resourceV4("aws_vpc_endpoint.api", `{"attributes_flat": {"id": "vpce-1", "vpc_id": "vpc-1",
		"subnet_ids.#": "1", "subnet_ids.2817": "subnet-0000000a", "network_interface_ids.#": "0", "tags.%": "1", "tags.Was": "eni-0000000f"}}`)), `
		Endpoints aws_vpc_endpoint.api Provider=AWS ID=vpce-1 VPC=vpc-1 Subnets=[subnet-0000000a] ENIs=[]
		Refs aws_vpc_endpoint.api Provider=AWS ID=subnet-0000000a Attribute=subnet_ids Kind=owned
		Refs aws_vpc_endpoint.api Provider=AWS ID=vpce-1 Attribute=id Role=own Kind=owned`},

	{"a list that the state lacks is not an empty one", stateV4(resourceV4("aws_vpc_endpoint.api",
		withAttributes(`"id": "vpce-1", "subnet_ids": [], "network_interface_ids": null`))), `
		Endpoints aws_vpc_endpoint.api Provider=AWS ID=vpce-1 Subnets=[]
		Refs aws_vpc_endpoint.api Provider=AWS ID=vpce-1 Attribute=id Role=own Kind=owned`},

	{"aws_alb names", stateV4(
		resourceV4("aws_alb_target_group.api", withAttributes(`"id": "$GROUP", "tags": {"b": "1", "elbv2.k8s.aws/cluster": "2"}`)),
		resourceV4("aws_alb_target_group_attachment.api",
			`{"index_key": 0, "attributes": {"target_group_arn": "$GROUP", "target_id": "2001:DB8:0::1", "port": null}}`,
			`{"index_key": 1, "attributes": {"target_group_arn": "$GROUP", "target_id": "i-1", "port": 8080}, "dependencies": ["aws_instance.web"]}`)), `
		Refs aws_alb_target_group.api Provider=AWS ID=$GROUP Attribute=id Role=own Kind=owned
		Refs aws_alb_target_group_attachment.api[0] Provider=AWS ID=2001:db8::1 Attribute=target_id
		Refs aws_alb_target_group_attachment.api[0] Provider=AWS ID=$GROUP Attribute=target_group_arn
		Refs aws_alb_target_group_attachment.api[1] Provider=AWS After=[aws_instance.web] ID=$GROUP Attribute=target_group_arn
		TargetGroups aws_alb_target_group.api Provider=AWS Scope=111122223333/eu-west-1 ARN=$GROUP TagKeys=[b, elbv2.k8s.aws/cluster]
		Targets aws_alb_target_group_attachment.api[0] Provider=AWS Scope=111122223333/eu-west-1 Group=$GROUP ID=2001:db8::1
		Targets aws_alb_target_group_attachment.api[1] Provider=AWS Scope=111122223333/eu-west-1 After=[aws_instance.web] Group=$GROUP ID=i-1 Port=8080`},

	{"OpenTofu's provider on the instance", stateV4(`{"mode": "managed", "type": "aws_sqs_queue", "name": "q", "instances": [
		{"index_key": "a", "provider": "$AWS.by_region[\"a\"]", "attributes": {"arn": "arn:aws:sqs:eu-west-1:111122223333:q"}},
		{"index_key": "b", "provider": "$AWS.by_region[\"b\"]", "attributes": {"arn": "arn:aws:sqs:us-east-2:111122223333:q"}}]}`), `
		Provider AWS.by_region["a"] Acting=[111122223333/eu-west-1]
		Provider AWS.by_region["b"] Acting=[111122223333/us-east-2]`},

	{"what places a provider", stateV4(
		resourceV4("data.aws_ami.base", withAttributes(`"arn": "arn:aws:ec2:eu-west-1:999999999999:image/ami-1", "owner_id": "999999999999"`)),
		resourceV4("aws_vpc_peering_connection_accepter.peer", withAttributes(`"arn": "arn:aws:ec2:eu-west-1:999999999999:pcx/pcx-1"`)),
		resourceV4("data.aws_caller_identity.me", withAttributes(`"account_id": "111122223333"`)),
		resourceV4("data.aws_region.here", withAttributes(`"name": "eu-west-1"`)),
		resourceV4("data.aws_vpc.shared", withAttributes(`"arn": "arn:aws:ec2:eu-west-1:444455556666:vpc/vpc-1"`)),
		resourceV4("aws_route.r", `{"attributes": {"region": "us-east-2"}, "identity": {"account_id": "111122223333"}}`)), `
		Provider AWS Acting=[111122223333/, 111122223333/us-east-2] Seen=[/eu-west-1, 444455556666/eu-west-1]`},

	{"outputs", `{"version": 4, "serial": 1, "resources": [], "outputs": {
		"eni": {"value": "eni-0000000a", "type": "string"},
		"nested": {"value": {"a": [{"b": "subnet-0123456789abcdef0"}], "tags": {"Was": "eni-0000000f"}}},
		"secret": {"value": "eni-0000000f", "sensitive": true}, "text": {"value": "see eni-0000000f"}}}`, `
		Refs output.eni ID=eni-0000000a
		Refs output.nested ID=subnet-0123456789abcdef0`},

	{"remote-state outputs", stateV4(
		resourceV4("data.terraform_remote_state.net", withAttributes(`"outputs": {"value": {"used": "subnet-0000000a", "spare": "subnet-0000000b"},
			"type": ["object", {"used": "string", "spare": "string"}]}`)),
		resourceV4("aws_lb.edge", withAttributes(`"subnets": ["subnet-0000000a", "subnet-0000000c"]`))), `
		Refs aws_lb.edge Provider=AWS ID=subnet-0000000a Attribute=subnets Kind=imported
		Refs aws_lb.edge Provider=AWS ID=subnet-0000000c Attribute=subnets
		Refs data.terraform_remote_state.net Data ID=subnet-0000000a Attribute=outputs Role=lookup Kind=imported Copied
		Refs data.terraform_remote_state.net Data ID=subnet-0000000b Attribute=outputs Role=lookup Kind=unused`},

	{"loose IDs are whole values outside prose", stateV4(
		resourceV4("aws_route_table.main", withAttributes(`"route": [{"network_interface_id": "eni-0000000a", "description": "eni-0000000f"}],
			"tags": {"a": "eni-0000000f"}, "tags_all": {"a": "eni-0000000f"}, "volume_tags": {"a": "eni-0000000f"}, "tag": [{"value": "eni-0000000f"}],
			"description": "eni-0000000f", "name": "subnet-private", "short": "eni-0000f", "upper": "eni-0000000F", "inner": "eni-000x000f",
			"policy": "{\"a\": \"eni-0000000f\"}", "keyed": {"eni-0000000f": 1}, "twice": "eni-0000000a"`)),
		resourceV4("random_shuffle.zone", withAttributes(`"result": ["subnet-0000000a"]`)),
		resourceV4("data.aws_network_interfaces.all", withAttributes(`"id": "eu-west-1", "ids": ["eni-0000000b"]`))), `
		Refs aws_route_table.main Provider=AWS ID=eni-0000000a Attribute=twice
		Refs data.aws_network_interfaces.all Provider=AWS Data Scope=/eu-west-1 ID=eni-0000000b Attribute=ids Role=lookup Kind=listed
		Refs random_shuffle.zone ID=subnet-0000000a Attribute=result`},

	{"sensitive values hold no IDs", stateV4(
		resourceV4("terraform_data.x", `{"attributes": {"list": ["eni-0000000a", "eni-0000000f"], "map": {"a": "eni-0000000f", "ab": "eni-0000000b"},
			"input": {"value": {"hidden": "eni-0000000f", "shown": "eni-0000000c"}, "type": ["object", {"hidden": "string", "shown": "string"}]}},
			"sensitive_attributes": [`+sensitiveList+`,`+sensitiveKey+`,`+sensitiveInput+`]}`),
		resourceV4("terraform_data.unreadable", `{"attributes": {"id": "eni-0000000f"}, "sensitive_attributes": {"a": 1}}`)), `
		Refs terraform_data.x ID=eni-0000000a Attribute=list
		Refs terraform_data.x ID=eni-0000000b Attribute=map
		Refs terraform_data.x ID=eni-0000000c Attribute=input`},

	{"groups that every instance of a manifest fills", stateV4(resourceV4("kubectl_manifest.binding",
		`{"index_key": 0, "attributes": {"yaml_body": "targetGroupARN: $GROUP\n"}}`,
		`{"index_key": 1, "attributes": {"yaml_body": "targetGroupARN: $OTHER\n"}}`)), `
		Filled $GROUP
		Filled $OTHER`},

	{"groups that ECS fills, and a listener does not", stateV4(
		resourceV4("aws_ecs_service.app", withAttributes(`"load_balancer": [{"target_group_arn": "$GROUP"}]`)),
		resourceV4("aws_lb_listener.web", withAttributes(`"default_action": [{"target_group_arn": "$OTHER"}]`))), `
		Filled $GROUP
		Fillers aws_ecs_service.app Provider=AWS Groups=[$GROUP]
		Refs aws_ecs_service.app Provider=AWS ID=$GROUP Attribute=load_balancer
		Refs aws_lb_listener.web Provider=AWS ID=$OTHER Attribute=default_action`},

	{"a plural subnet lookup", stateV4(resourceV4("data.aws_subnets.private", withAttributes(`"id": "eu-west-1", "ids": [],
		"filter": [{"name": "vpc-id", "values": ["vpc-1"]}], "tags": {"Team": "a", "Tier": "private"}`))), `
		SubnetLookups data.aws_subnets.private Provider=AWS Data Scope=/eu-west-1 Plural IDs=[] Filters=[Name=vpc-id Values=[vpc-1], Name=tag:Team Values=[a], Name=tag:Tier Values=[private]]`},

	{"associations and attachments", stateV4(
		resourceV4("aws_vpc_endpoint_subnet_association.a", withAttributes(`"vpc_endpoint_id": "vpce-1", "subnet_id": "subnet-1"`)),
		resourceV4("aws_network_interface_attachment.a", withAttributes(`"network_interface_id": "eni-1", "instance_id": "i-1", "device_index": 2`))), `
		ENIAttachments aws_network_interface_attachment.a Provider=AWS ENI=eni-1 Instance=i-1 Device=2 Source=1
		SubnetAssociations aws_vpc_endpoint_subnet_association.a Provider=AWS Endpoint=vpce-1 Subnet=subnet-1`},

	{"format 3", `{"version": 3, "serial": 1, "modules": [{"path": ["root", "a", "b"],
		"outputs": {"eni": {"sensitive": false, "value": "eni-0000000a"}, "secret": {"sensitive": true, "value": "eni-0000000f"}},
		"resources": {
		  "aws_instance.web.1": {"type": "aws_instance", "provider": "provider.aws.west",
		    "primary": {"id": "i-1", "tainted": true, "attributes": {"private_ip": "10.0.0.5"}}, "deposed": [{"id": "i-2", "attributes": {}}]},
		  "aws_instance.gone": {"type": "aws_instance", "primary": null, "deposed": []},
		  "data.aws_network_interface.x": {"type": "aws_network_interface", "provider": "", "primary": {"id": "eni-1", "attributes": {
		    "private_ips.#": "2", "private_ips.981": "10.0.0.7", "private_ips.17": "10.0.0.6", "description": "VPC Endpoint Interface vpce-1",
		    "attachment.#": "1", "attachment.55.instance_id": "i-1", "attachment.55.device_index": "1"}}}}}]}`, `
		ENIAttachments module.a.module.b.data.aws_network_interface.x Provider=aws Data ENI=eni-1 Instance=i-1 Device=1
		ENIs module.a.module.b.data.aws_network_interface.x Provider=aws Data ID=eni-1 Endpoint=vpce-1 Owner=endpoint/vpce-1 IPv4=[10.0.0.6, 10.0.0.7] ByID
		Instances module.a.module.b.aws_instance.web[1] Provider=provider.aws.west Deposed ID=i-2
		Instances module.a.module.b.aws_instance.web[1] Provider=provider.aws.west ID=i-1 Address=10.0.0.5
		Refs module.a.module.b.data.aws_network_interface.x Provider=aws Data ID=eni-1 Attribute=id Role=lookup Kind=owned ByID
		Refs module.a.module.b.output.eni ID=eni-0000000a`},

	{"show-json", `{"format_version": "1.0", "values": {"outputs": {"eni": {"sensitive": false, "value": "eni-0000000a"}}, "root_module": {"child_modules": [
		{"address": "module.a[0]", "resources": [
		  {"address": "module.a[0].aws_instance.web[\"k\"]", "mode": "managed", "type": "aws_instance", "index": "k", "tainted": true, "values": {"id": "i-1"}},
		  {"address": "module.a[0].aws_instance.web[\"k\"]", "mode": "managed", "type": "aws_instance", "index": "k", "deposed_key": "00000001", "values": {"id": "i-2"}}],
		 "child_modules": [{"address": "module.a[0].module.b", "resources": [
		  {"address": "random_shuffle.as_0_12_writes", "mode": "managed", "type": "random_shuffle", "index": 2,
		   "values": {"result": ["eni-0000000b", "eni-0000000f"]}, "sensitive_values": {"result": [false, true]}}]}]}]}}}`, `
		Instances module.a[0].aws_instance.web["k"] Provider=aws Deposed ID=i-2
		Instances module.a[0].aws_instance.web["k"] Provider=aws ID=i-1
		Refs module.a[0].module.b.random_shuffle.as_0_12_writes[2] ID=eni-0000000b Attribute=result
		Refs output.eni ID=eni-0000000a`},
}, slices.Concat(pathRecordCases, listRecordCases)...)

func TestRecords(t *testing.T) {
	for _, c := range recordCases {
		t.Run(c.name, func(t *testing.T) {
			want := strings.Split(strings.TrimSpace(expand(c.want)), "\n\t\t")
			slices.Sort(want)
			sameLines(t, want, decodeToLines(t, expand(c.state)))
			spellingChangesNothing(t, expand(c.state))
		})
	}
}

// TestEveryKindOfRecordIsDecoded fails for a list in inventory.Records that no recorder fills in any of the cases.
func TestEveryKindOfRecordIsDecoded(t *testing.T) {
	var lines []string
	for _, c := range recordCases {
		lines = append(lines, decodeToLines(t, expand(c.state))...)
	}
	for _, state := range recordedStates(t) {
		lines = append(lines, decodeToLines(t, string(state))...)
	}
	for field := range reflect.TypeFor[inventory.Records]().Fields() {
		// Tags are kept only on request, and have tests of their own.
		if field.Name != "Tagged" && !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, field.Name+" ") }) {
			t.Errorf("no case yields any %s", field.Name)
		}
	}
}
