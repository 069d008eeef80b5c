package tfstate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
)

func decoded(t *testing.T, resources ...string) *inventory.State {
	t.Helper()
	state, err := Decode(strings.NewReader(stateV4(resources...)))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestWhichReferencesBind(t *testing.T) {
	const (
		byDescription = `"id": "eni-0000000a", "private_ip": "10.0.0.4", "filter": [{"name": "description", "values": ["ELB *"]}]`
		scaling       = `"target_group_arns": ["$GROUP"]`
	)
	group := resourceV4("aws_lb_target_group.g", withAttributes(`"arn": "$GROUP"`))
	for name, c := range map[string]struct {
		// holder is the resource whose only reference is judged.
		holder, instance string
		others           []string
		want             string
	}{
		"a literal":              {"aws_route.x", withAttributes(`"network_interface_id": "eni-0000000a"`), nil, "declared true"},
		"a default ACL":          {"aws_default_network_acl.x", after(`"aws_subnet.s"`, `"subnet_ids": ["subnet-0000000a"]`), nil, "mirror false"},
		"a notebook's ENI":       {"aws_sagemaker_notebook_instance.x", withAttributes(`"network_interface_id": "eni-0000000a"`), nil, "mirror false"},
		"a scaling group, alone": {"aws_autoscaling_group.x", withAttributes(scaling), nil, "inline false"},
		"a scaling group that depends on its target group": {"aws_autoscaling_group.x", after(`"aws_lb_target_group.g"`, scaling), []string{group}, "declared true"},
		"a scaling group that depends on another":          {"aws_autoscaling_group.x", after(`"aws_lb_target_group.other"`, scaling), []string{group}, "inline false"},
		"a scaling group beside an attachment": {"aws_autoscaling_group.x", withAttributes(scaling),
			[]string{resourceV4("aws_autoscaling_attachment.a", withAttributes(`"lb_target_group_arn": "$GROUP"`))}, "mirror false"},
		"an inline rule that depends on its ENI": {"aws_security_group.x", after(`"aws_network_interface.e"`, `"egress": [{"cidr_blocks": ["10.0.0.4/32"]}]`),
			[]string{resourceV4("aws_network_interface.e", withAttributes(`"id": "eni-0000000a", "private_ip": "10.0.0.4"`))}, "declared true"},

		"an ENI found by ID":          {"data.aws_network_interface.x", withAttributes(`"id": "eni-0000000a"`), nil, "lookup true"},
		"an ENI found by description": {"data.aws_network_interface.x", withAttributes(byDescription), nil, "lookup false"},
		"an ENI found by an ID filter": {"data.aws_network_interface.x",
			withAttributes(`"id": "eni-0000000a", "filter": [{"name": "network-interface-id", "values": ["eni-0000000a"]}]`), nil, "lookup true"},
		"an ENI whose ID a list supplies": {"data.aws_network_interface.x", withAttributes(`"id": "eni-0000000a"`),
			[]string{resourceV4("data.aws_network_interfaces.all", withAttributes(`"ids": ["eni-0000000a"]`))}, "lookup false"},
		"an ENI whose address a record copied": {"data.aws_network_interface.x", withAttributes(byDescription),
			[]string{resourceV4("aws_route53_record.r", withAttributes(`"records": ["10.0.0.4"]`))}, "lookup true"},
		"an instance found by tag": {"data.aws_instance.x", withAttributes(`"id": "i-1", "network_interface_id": "eni-0000000a"`), nil, "lookup false"},
		"an instance found by ID":  {"data.aws_instance.x", withAttributes(`"id": "i-1", "instance_id": "i-1", "network_interface_id": "eni-0000000a"`), nil, "lookup true"},
		"an instance that is a target": {"data.aws_instance.x", withAttributes(`"id": "i-1", "network_interface_id": "eni-0000000a"`),
			[]string{resourceV4("aws_lb_target_group_attachment.a", withAttributes(`"target_group_arn": "$GROUP", "target_id": "i-1"`))}, "lookup true"},
		"a singular lookup's filter": {"data.aws_route_table.x", withAttributes(`"filter": [{"name": "association.subnet-id", "values": ["subnet-0000000a"]}]`), nil, "lookup true"},
		"a plural lookup's filter":   {"data.aws_route_tables.x", withAttributes(`"filter": [{"name": "association.subnet-id", "values": ["subnet-0000000a"]}]`), nil, "lookup false"},
	} {
		var got []string
		for _, ref := range decoded(t, append(c.others, resourceV4(c.holder, c.instance))...).Refs {
			if ref.Address == c.holder {
				got = append(got, fmt.Sprint(ref.Role, ref.Binding()))
			}
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnOutputOfAMirrorIsOne(t *testing.T) {
	state := strings.Replace(stateV4(resourceV4("aws_default_network_acl.d", withAttributes(`"subnet_ids": ["subnet-0000000a", "subnet-0000000b"]`)),
		resourceV4("data.aws_subnets.all", withAttributes(`"ids": ["subnet-0000000a", "subnet-0000000c"]`)),
		resourceV4("aws_subnet.b", withAttributes(`"id": "subnet-0000000b"`))),
		`"outputs": {}`, `"outputs": {"ids": {"value": ["subnet-0000000a", "subnet-0000000b", "subnet-0000000c"]}}`, 1)
	sameLines(t, []string{"Refs output.ids ID=subnet-0000000a Role=mirror", "Refs output.ids ID=subnet-0000000b", "Refs output.ids ID=subnet-0000000c"},
		slices.DeleteFunc(decodeToLines(t, state), func(line string) bool { return !strings.Contains(line, "output.") }))
}

func TestManagedInstancesAreCounted(t *testing.T) {
	queues := resourceV4("aws_sqs_queue.q", withAttributes(`"id": "a"`), withAttributes(`"id": "b"`), withAttributes(`"id": "c"`))
	all := decoded(t, queues, resourceV4("aws_sqs_queue_policy.q", withAttributes(`"id": "a"`)),
		resourceV4("data.aws_sqs_queue.q", withAttributes(`"id": "d"`)), resourceV4("terraform_data.none", withAttributes(`"id": ""`))).Managed
	some := decoded(t, queues).Managed
	if len(all) != 4 || len(some) != 3 || len(inventory.Without(some, all)) > 0 {
		t.Errorf("got %v and, of the queues alone, %v", all, some)
	}
}

func TestOwnersInTheRoleTableAreKnown(t *testing.T) {
	known := []inventory.OwnerKind{"", inventory.OwnerBalancer, inventory.OwnerBroker, inventory.OwnerDatabase, inventory.OwnerDirectory,
		inventory.OwnerEndpoint, inventory.OwnerFileSystem, inventory.OwnerInstance, inventory.OwnerNATGateway, inventory.OwnerReplication,
		inventory.OwnerResolver, inventory.OwnerService}
	for kind := range attributeRoles {
		if owner := ownerKindOf(kind); !slices.Contains(known, owner) {
			t.Errorf("%s has the unknown owner %q", kind, owner)
		}
	}
}
