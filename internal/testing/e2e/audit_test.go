//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

func (s *stack) moveEndpoint(id string, from, to []string) {
	s.t.Helper()
	s.aws(slices.Concat([]string{"ec2", "modify-vpc-endpoint", "--vpc-endpoint-id", id, "--remove-subnet-ids"}, from, []string{"--add-subnet-ids"}, to)...)
}

func TestMovedEndpointIsFoundPostedAndFixed(t *testing.T) {
	t.Parallel()
	const bucket = "moved-endpoint"
	slack := fakeaws.New()
	if err := slack.Start(); err != nil {
		t.Fatal(err)
	}
	defer slack.Close()

	network := newStack(t, aws6, "stacks/privatelink")
	network.aws("s3api", "create-bucket", "--bucket", bucket, "--region", "eu-west-1", "--create-bucket-configuration", "LocationConstraint=eu-west-1")
	network.useBackend(bucket, "eu-west-1", "live/network.tfstate")
	network.init()
	network.run("workspace", "new", "prod")
	network.run("apply", "-auto-approve")
	enidrift := []string{"ENIDRIFT_CONFIRM_AFTER=0", "SLACK_WEBHOOK_URL=" + slack.Slack().Channel("network").Webhook().URL(),
		"enidrift", "--state", "s3://" + bucket + "/live/", "--memory", "s3://" + bucket + "/memory.json"}
	wantPosts := func(n int, text string) {
		t.Helper()
		if posts := slack.Slack().Messages(); len(posts) != n || n > 0 && !strings.Contains(posts[n-1].Content(), text) {
			t.Fatalf("want %d Slack messages, the last with %q; got %+v", n, text, posts)
		}
	}

	network.audit(nil, enidrift...)
	network.wantViews(enidrift, "ok", "The ENI belongs to endpoint")
	wantPosts(0, "")
	if r := network.exec("env", append(enidrift, "doctor")...); r.code != 0 {
		t.Errorf("doctor exited %d:\n%s%s", r.code, r.stdout, r.stderr)
	}

	endpoint, subnets := network.attributes("aws_vpc_endpoint", "id")[0], network.attributes("aws_subnet", "id")
	network.moveEndpoint(endpoint, subnets[:2], subnets[2:])
	moved := map[string]int{"endpoint-subnets-mismatch": 1, "endpoint-enis-mismatch": 1, "eni-dangling": 2, "target-dangling": 2,
		"endpoint-eni-unregistered": 2, "address-dangling": 2}
	incident := onlyIncident(t, network.audit(moved, enidrift...))
	network.audit(moved, enidrift...)
	network.wantViews(enidrift, "broken", "No ENI has it", "gives it to endpoint "+endpoint, incident.Title)
	wantPosts(1, "0 of 2 targets")

	// The one edit that the fix asks for.
	network.write("terraform.tfvars", "endpoint_subnets = [2, 3]\n")
	network.paste(incident)
	network.audit(nil, enidrift...)
	wantPosts(2, "Resolved")
}

func TestBlindSpotAcrossTwoStates(t *testing.T) {
	t.Parallel()
	network := newStack(t, aws6, "stacks/privatelink")
	// This leaves the first state with the endpoint and its lookups, and a group of no concern.
	network.write("override.tf", `
resource "aws_lb_target_group" "api" { target_type = "instance" }
resource "aws_lb_target_group_attachment" "api" { count = 0 }
`)
	network.init()
	network.run("apply", "-auto-approve")
	edge := newStack(t, aws6, "stacks/copied-targets")
	copyAddresses := func(addresses string) {
		edge.write("terraform.tfvars", fmt.Sprintf("vpc_id = %q\naddresses = %s\n", network.attributes("aws_vpc", "id")[0], addresses))
	}
	copyAddresses(network.run("output", "-json", "endpoint_ips"))
	edge.init()
	edge.run("apply", "-auto-approve")
	both := []string{"enidrift", "--state", network.dir, "--state", edge.dir}
	edge.audit(nil, both...)

	subnets := network.attributes("aws_subnet", "id")
	network.moveEndpoint(network.attributes("aws_vpc_endpoint", "id")[0], subnets[:2], subnets[2:])
	edge.audit(map[string]int{"target-dangling": 2}, "enidrift", "--state", edge.dir)

	// One dead address passes to another ENI, and a target is added by hand.
	edge.aws("ec2", "create-network-interface", "--subnet-id", subnets[0], "--private-ip-address", edge.attributes("aws_lb_target_group_attachment", "target_id")[0])
	edge.aws("ec2", "create-network-interface", "--subnet-id", subnets[0], "--private-ip-address", "10.20.0.99")
	edge.aws("elbv2", "register-targets", "--target-group-arn", edge.attributes("aws_lb_target_group", "arn")[0], "--targets", "Id=10.20.0.99,Port=443")
	if r := edge.try("plan", "-detailed-exitcode"); r.code != 0 {
		t.Fatalf("terraform plan exited %d, so it has no blind spot:\n%s%s", r.code, r.stdout, r.stderr)
	}
	report := edge.audit(map[string]int{"endpoint-subnets-mismatch": 1, "endpoint-enis-mismatch": 1, "eni-dangling": 2,
		"target-dangling": 1, "target-reassigned": 1, "endpoint-eni-unregistered": 2, "target-unmanaged": 1,
		"address-dangling": 1, "address-reassigned": 1}, both...)

	// Only the copied addresses are edited. The endpoint's configuration is not, and the fix must not move it back.
	var fresh []string
	for _, hop := range onlyIncident(t, report).Path {
		if hop.Status == "not registered" {
			fresh = append(fresh, strconv.Quote(strings.TrimSuffix(hop.Target, ":443")))
		}
	}
	copyAddresses("[" + strings.Join(fresh, ", ") + "]")
	edge.paste(report.Incidents[0])
	remembering := slices.Concat(both, []string{"--memory", edge.path("memory.json")})
	edge.audit(nil, remembering...)

	// A clean apply replaces the endpoint, and its state forgets the old one.
	network.run("apply", "-auto-approve", "-replace", "aws_vpc_endpoint.api")
	incident := onlyIncident(t, edge.audit(map[string]int{"target-dangling": 2, "endpoint-eni-unregistered": 2}, remembering...))
	last := len(incident.Fix) - 1
	edge.paste(results.Incident{Fix: incident.Fix[:last]})
	if r := edge.exec("sh", "-c", incident.Fix[last]); r.code == 0 || !strings.Contains(r.stdout, "plan-dead-target") {
		t.Fatalf("with the old addresses still in tfvars, the last step exited %d:\n%s%s", r.code, r.stdout, r.stderr)
	}
	successor := network.run("output", "-json", "endpoint_ips")
	for _, address := range regexp.MustCompile(`[\d.]+`).FindAllString(successor, -1) {
		if !strings.Contains(incident.Steps[last-1].Notes[0], address) {
			t.Errorf("the edit does not name %s: %s", address, incident.Steps[last-1].Notes[0])
		}
	}
	copyAddresses(successor)
	edge.paste(results.Incident{Fix: incident.Fix[last-1:]})
	edge.audit(nil, remembering...)
}

func TestFailedApplyIsFoundAndFixed(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws5, "stacks/privatelink")
	s.init()
	s.run("apply", "-auto-approve")
	s.write("terraform.tfvars", "endpoint_subnets = [2, 3]\n")
	if r := s.try("apply", "-auto-approve"); r.code == 0 {
		t.Fatal("the move succeeded, where provider 5 dies on the old ENI IDs")
	}

	enidrift := []string{"enidrift", "--state", "."}
	s.paste(onlyIncident(t, s.audit(map[string]int{"endpoint-enis-mismatch": 1, "eni-dangling": 2, "target-group-empty": 1}, enidrift...)))
	s.audit(nil, enidrift...)
}

func TestLookupsGatewaysAndPinnedAddresses(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "stacks")
	s.command = "tofu"
	s.useProvider(aws6)
	// OpenTofu would look for a module's provider in its own registry.
	for _, module := range []string{"fixed-ips", "subnet-lookup", "transit-gateway"} {
		s.write(module+"/versions.tf", "terraform {\n  required_providers {\n    aws = { source = \"registry.terraform.io/hashicorp/aws\" }\n  }\n}\n")
	}
	s.write("main.tf", `
variable "look_up" { default = false }
module "pinned" { source = "./fixed-ips" }
module "transit" { source = "./transit-gateway" }
module "lookup" {
  source  = "./subnet-lookup"
  look_up = var.look_up
}
`)
	s.init()
	s.run("apply", "-auto-approve")
	s.run("apply", "-auto-approve", "-var", "look_up=true")
	s.audit(nil, "enidrift", "--state", "terraform.tfstate")
	s.write("shown.json", s.run("show", "-json"))
	s.audit(nil, "enidrift", "--state", "shown.json")

	subnets, vpcs := s.attributes("aws_subnet", "id"), s.attributes("aws_subnet", "vpc_id")
	looked, pinned := subnets[0], subnets[2]
	s.aws("ec2", "delete-subnet", "--subnet-id", looked)
	s.aws("ec2", "create-subnet", "--vpc-id", vpcs[0], "--cidr-block", "10.30.1.0/24")
	s.aws("ec2", "modify-subnet-attribute", "--subnet-id", subnets[1], "--map-public-ip-on-launch")

	s.aws("ec2", "delete-transit-gateway-route", "--destination-cidr-block", "10.40.0.0/16",
		"--transit-gateway-route-table-id", s.attributes("aws_ec2_transit_gateway", "association_default_route_table_id")[0])
	s.aws("ec2", "delete-transit-gateway-vpc-attachment", "--transit-gateway-attachment-id", s.attributes("aws_ec2_transit_gateway_vpc_attachment", "id")[0])

	s.aws("ec2", "detach-network-interface", "--attachment-id", s.attributes("aws_network_interface_attachment", "id")[0])
	s.aws("ec2", "terminate-instances", "--instance-ids", s.attributes("aws_instance", "id")[1])
	// moto keeps a terminated instance's ENI, which AWS deletes.
	s.exec("aws", "ec2", "delete-network-interface", "--network-interface-id", s.attributes("aws_instance", "primary_network_interface_id")[1])
	s.aws("ec2", "create-network-interface", "--subnet-id", pinned, "--private-ip-address", "10.50.1.12")

	s.audit(map[string]int{"subnet-missing": 1, "subnet-lookup-stale": 1, "subnet-mismatch": 1, "tgw-route-mismatch": 1, "tgw-attachment-mismatch": 1, "tgw-association-mismatch": 1,
		"eni-attachment-mismatch": 1, "eni-dangling": 1, "pinned-ip-taken": 1, "target-missing": 1}, "enidrift", "--state", "terraform.tfstate")
}
